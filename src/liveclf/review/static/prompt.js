// Ask for one of several options, or for free text.
import { byId, element, row } from "./dom.js";

const SHOWN = 100;

const plain = (text) => text.normalize("NFC").toLowerCase();

/**
 * Options are {label, detail, value}. Resolves to the one that was picked, or to null.
 * With `free`, which describes it, what was typed is an option too, and the others are completions.
 */
export function ask(question, options, { free, first = 0 } = {}) {
  const dialog = byId("prompt");
  const input = byId("answer");
  let matches;
  let at = first;

  function filter() {
    const label = input.value.trim();
    const typed = plain(label);
    const fits = (text) => (free ? text.startsWith(typed) : text.includes(typed));
    matches = options.filter((option) => fits(plain(option.label)));
    const exact = matches.find((option) => plain(option.label) === typed);
    if (exact) matches = [exact, ...matches.filter((option) => option !== exact)];
    else if (free && typed) matches.push({ label, detail: free });
  }

  return new Promise((resolve) => {
    function finish(option) {
      dialog.close();
      input.blur();
      resolve(option);
    }

    function show() {
      const from = Math.max(0, at - SHOWN / 2);
      const rows = matches.slice(from, from + SHOWN).map((option, i) => {
        const label = element("span", "main", option.label);
        const detail = element("span", "quiet", option.detail ?? "");
        return row("", from + i === at, () => finish(option), label, detail);
      });
      byId("options").replaceChildren(...rows);
      rows[at - from]?.scrollIntoView({ block: "nearest" });
    }

    input.oninput = () => {
      at = 0;
      filter();
      show();
    };
    input.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") finish(null);
      else if (!matches.length) return;
      else if (!step) finish(matches[at]);
      else {
        at = (at + step + matches.length) % matches.length;
        show();
      }
    };
    byId("question").textContent = question;
    input.value = "";
    filter();
    dialog.showModal();
    show();
  });
}
