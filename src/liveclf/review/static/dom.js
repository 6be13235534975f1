// Users' text reaches the page only as text nodes, which is all that `element` makes of strings.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** It never takes the focus, or Enter and Space would press it again. */
export function button(keys, label, action) {
  const made = element("button", "", ...keys.map((key) => element("kbd", "", key)), label);
  made.tabIndex = -1;
  made.onmousedown = (event) => event.preventDefault();
  made.onclick = action;
  return made;
}

export function row(className, isCurrent, action, ...children) {
  const made = element("li", className, ...children);
  made.dataset.pick = "";
  made.onclick = action;
  if (isCurrent) made.ariaCurrent = "true";
  return made;
}

/** A button that is replaced between the mouse's press and its release gets no click. */
export function replaceIfChanged(id, children) {
  const parent = byId(id);
  const isSame = (child, i) => child.isEqualNode(parent.children[i]);
  if (children.length !== parent.children.length || !children.every(isSame))
    parent.replaceChildren(...children);
}

/** Leaves an unchanged text alone, so that a screen reader does not repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
