// Accept, reject, relabel, move and add words.
import { advance, isUnplaced, play, replay, stop, take, visit } from "./moving.js";
import { ask } from "./prompt.js";
import { save } from "./saving.js";
import { changed, currentItem, say, state, within } from "./state.js";
import { nameOf } from "./wording.js";

const SHORTEST_SECONDS = 0.03;
const LONGEST_DRAWN_SECONDS = 1.5; // a longer selection is a place to search, not the word itself

/** The item in hand, once it has been heard. Until then, a verdict only plays it. */
function heardItem() {
  const item = currentItem();
  if (!item) say("No word is in hand. Enter goes to the next.");
  else if (!state.isHeard) replay(state.inContext);
  else return item;
}

function placedItem() {
  const item = heardItem();
  if (!item || !isUnplaced(item)) return item;
  say("It has no boundaries yet. Enter looks for it.");
}

function change(item, edit, patch, message, group) {
  const patches = { [item.key]: patch };
  return save([{ ...edit, word: item.id }], message, { patches, group });
}

export function accept() {
  if (state.selection?.label) return add(state.selection);
  if (!currentItem()) return advance();
  const item = heardItem();
  if (!item) return;
  if (isUnplaced(item)) {
    const stretch = { start: within(item.start - state.study.tick_seconds), end: item.end };
    return propose(item.label, stretch, item);
  }
  if (["open", "rejected"].includes(item.state)) {
    change(item, { edit: "confirm-word" }, { state: "accepted" }, `Accepted “${nameOf(item)}”.`);
  }
  advance();
}

export function reject() {
  if (state.selection?.label) return dropSelection();
  const item = heardItem();
  if (!item) return;
  if (item.state !== "rejected") {
    change(item, { edit: "remove-word" }, { state: "rejected" }, `Rejected “${nameOf(item)}”.`);
  }
  advance();
}

export function dropSelection() {
  stop();
  state.unsaved = "";
  const tick = state.selection?.tick;
  state.selection = null;
  if (tick) visit(tick, { silently: true });
}

function relabel(item, label) {
  if (label === item.label && label === nameOf(item)) return accept();
  // Whoever calls "balls" "ball" has heard no ending.
  const typed = label === item.label ? label + state.recording.about.plain_mark : label;
  const patch = { state: "corrected", label, form: label, isStale: true };
  change(
    item,
    { edit: "relabel-word", label: typed },
    patch,
    `“${nameOf(item)}” is now “${label}”.`,
  );
  advance();
}

export function relabelByNumber(number) {
  const item = placedItem();
  const label = item && state.recording.choicesFor(item)[number - 1];
  if (label) relabel(item, label);
}

async function askWord(question) {
  stop();
  const listed = Object.entries(state.recording.about.words);
  const options = [
    ...listed.map(([label]) => ({ label })),
    ...listed.flatMap(([word, forms]) =>
      forms.map((label) => ({ label, detail: `counts as ${word}` })),
    ),
  ];
  return (await ask(question, options, { free: "not in the word list" }))?.label;
}

export async function relabelByName() {
  const item = placedItem();
  const label = item && (await askWord(`Relabel “${nameOf(item)}” as`));
  if (label) relabel(item, label);
}

/** It stays in hand, because another form often ends elsewhere. */
export function nextForm() {
  const item = placedItem();
  if (!item) return;
  const forms = state.recording.formsOf(item.label);
  if (forms.length < 2) return say(`“${item.label}” has no other form.`);
  const form = forms[(forms.indexOf(nameOf(item)) + 1) % forms.length];
  const label = form === item.label ? form + state.recording.about.plain_mark : form;
  const patch = { state: "corrected", form, isStale: true };
  change(item, { edit: "relabel-word", label }, patch, `It is now “${form}”.`);
}

/** That stretch with its "start" or "end" at that time, as far as the other allows. */
export function withEdge(stretch, edge, time) {
  const limited =
    edge === "start"
      ? Math.min(time, stretch.end - SHORTEST_SECONDS)
      : Math.max(time, stretch.start + SHORTEST_SECONDS);
  return { ...stretch, [edge]: Math.round(within(limited) * 1000) / 1000 };
}

/** A held key makes one step of all that have to wait. */
export function move(item, { start, end }, isHeld = false) {
  const patch = { state: "corrected", start, end, isStale: true };
  const message = `Moved “${nameOf(item)}”.`;
  change(item, { edit: "move-word", start, end }, patch, message, isHeld ? item.key : null);
  play({ start, end });
}

export function nudge(edge, seconds, isHeld) {
  const { selection } = state;
  if (selection) {
    state.selection = {
      ...withEdge(selection, edge, selection[edge] + seconds),
      isUtterance: false,
    };
    state.cursor = state.selection[edge];
    return replay();
  }
  const item = placedItem();
  if (item) move(item, withEdge(item, edge, item[edge] + seconds), isHeld);
}

export async function addWord() {
  const label = await askWord("Which word was missed?");
  if (!label) return;
  const { selection, cursor, recording, study } = state;
  if (
    selection &&
    !selection.isUtterance &&
    selection.end - selection.start <= LONGEST_DRAWN_SECONDS
  ) {
    return add({ ...selection, label });
  }
  // Whoever stops the sound has heard the word a moment ago.
  const near = selection ?? recording.utteranceAt(cursor) ?? { start: cursor - 3, end: cursor + 1 };
  const longest = study.search_seconds - 0.1;
  const start = within(Math.max(near.start, Math.min(near.end, cursor + 3) - longest));
  await propose(label, { start, end: within(Math.min(near.end, start + longest)) });
}

async function propose(label, stretch, tick) {
  const { recording } = state;
  say(`Looking for “${label}”…`);
  const { found } = await recording.send("find", [stretch.start, stretch.end, label]);
  if (state.recording !== recording) return;
  take({ start: found[0], end: found[1] }, { label, tick });
  say("");
  replay();
}

async function add({ start, end, label, tick }) {
  const { recording } = state;
  const id = [...[start, end].map((time) => Math.round(time * 1000) / 1000), label];
  const edit = tick
    ? { edit: "move-word", word: tick.id, start, end }
    : { edit: "add-word", word: id };
  state.selection = null;
  if (!(await save([edit], `Added “${label}”.`)) || state.recording !== recording) return;
  const item = recording.named(edit.word);
  const hasMovedOn = state.key || state.selection || state.isListening || state.isFinished;
  if (item && !hasMovedOn) visit(item, { silently: true });
  changed();
}
