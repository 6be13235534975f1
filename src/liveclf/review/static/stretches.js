// Correct utterances, draw blocks and exclude stretches.
import { advance, stop, take } from "./moving.js";
import { ask } from "./prompt.js";
import { holds, middle, overlaps } from "./recording.js";
import { save } from "./saving.js";
import { currentItem, now, say, state } from "./state.js";
import { REGISTERS, VOICES, clock } from "./wording.js";

const NO_BLOCK = { label: "(no block)", detail: "removes any that is there" };

const timeInHand = () => (currentItem() ? middle(currentItem()) : now());

/** The selected ones, or else the one at the word in hand or at the cursor. */
export function utterancesInHand() {
  const { recording, selection } = state;
  const selected = selection ? recording.utterances.filter((u) => holds(selection, middle(u))) : [];
  const one = recording.utteranceAt(selection ? middle(selection) : timeInHand());
  return selected.length || !one ? selected : [one];
}

function correct(utterances, edit, patch, message) {
  const patches = Object.fromEntries(utterances.map(({ key }) => [key, patch]));
  const stretch = { start: utterances[0].start, end: utterances.at(-1).end };
  const which = utterances.length > 1 ? `${utterances.length} utterances` : "Utterance";
  save([{ ...edit, ...stretch }], `${which}: ${message}.`, { patches });
}

/** Gives their "voice" or "register" its next value. */
export function cycle(field) {
  const utterances = utterancesInHand();
  if (!utterances.length) return say("There is no utterance here.");
  const first = utterances.find(({ voice }) => field === "voice" || voice !== "infant");
  if (!first) return say("An infant’s sounds have no register.");
  const names = field === "voice" ? VOICES : REGISTERS;
  const values = Object.keys(names);
  const value = values[(values.indexOf(first[field]) + 1) % values.length];
  const patch = { [field]: value, status: "corrected" };
  correct(utterances, { edit: `set-${field}`, [field]: value }, patch, names[value]);
}

export function confirmUtterances() {
  const utterances = utterancesInHand();
  if (!utterances.length) return say("There is no utterance here.");
  correct(utterances, { edit: "confirm-utterance" }, { status: "checked" }, "checked");
}

const range = ({ start, end }) => `${clock(start, 1)} to ${clock(end, 1)}`;

/** The selection, or else the utterance. What is excluded already comes back. */
export function toggleExclusion() {
  const { recording, selection } = state;
  const excluded = recording.exclusionAt(selection ? middle(selection) : timeInHand());
  const stretch = selection ?? excluded ?? utterancesInHand()[0];
  if (!stretch) return say("There is no utterance here. Select a stretch to exclude.");
  const { start, end } = stretch;
  if (excluded) {
    const labels = recording.exclusions
      .filter((one) => overlaps(one, stretch))
      .map((one) => one.label);
    const edits = [...new Set(labels)].map((label) => ({
      edit: "remove-exclusion",
      stretch: [start, end, label],
    }));
    return save(edits, `Included ${range(stretch)} again.`);
  }
  const inside = recording.items.filter((item) => holds(stretch, middle(item)));
  const patches = Object.fromEntries(inside.map(({ key }) => [key, { state: "excluded" }]));
  const edit = { edit: "add-exclusion", stretch: [start, end, "excluded"] };
  save([edit], `Excluded ${range(stretch)}.`, { patches });
  if (Object.hasOwn(patches, state.key)) advance();
}

/** Over the selection, or else from the cursor until another block starts or this one ends. */
export async function drawBlock() {
  stop();
  const { recording, selection, cursor } = state;
  const edges = recording.blocks.flatMap(({ start, end }) => [start, end]);
  const until = edges.find((edge) => edge > cursor) ?? recording.about.seconds;
  const stretch = selection ?? { start: cursor, end: until };
  const names = (blocks) => [...new Set(blocks.map(({ label }) => label))];
  const replaced = names(recording.blocks.filter((block) => overlaps(block, stretch)));
  const options = names(recording.blocks).map((label) => ({ label }));
  if (replaced.length) options.push(NO_BLOCK);
  const answer = await ask(`Name the block from ${range(stretch)}`, options, {
    free: "a new name",
  });
  if (!answer) return;
  const over = (edit, label) => ({ edit, stretch: [stretch.start, stretch.end, label] });
  const edits = replaced.map((label) => over("remove-block", label));
  if (answer === NO_BLOCK) return save(edits, `No block from ${range(stretch)}.`);
  return save([...edits, over("add-block", answer.label)], `Block “${answer.label}” drawn.`);
}

export function selectBlock() {
  const block = state.recording.blocks.findLast((one) => holds(one, now()));
  if (block) take(block);
  else say("There is no block here.");
}
