// Save steps, and take them back.
import { goTo, visit } from "./moving.js";
import { say, state } from "./state.js";
import { describe } from "./wording.js";

/**
 * The page does not wait for it. If it fails, the page returns to where the step was made.
 * Resolves to whether it was saved.
 */
export async function save(edits, message, options) {
  const { recording, key, cursor } = state;
  say(message);
  try {
    await recording.send("edits", edits, options);
    state.unsaved = "";
    return true;
  } catch (error) {
    if (state.recording === recording) {
      if (recording.get(key)) visit(recording.get(key), { silently: true });
      else if (state.key) goTo(cursor);
      state.isHeard = false; // the next verdict may be meant for a later word
    }
    state.unsaved = `Not saved. ${error.message}`;
    say("");
    return false;
  }
}

/** `direction` is "undo" or "redo". It shows the place that changed. */
export async function retrace(direction) {
  const { recording } = state;
  const { edits, unchecked } = await recording.send(direction, null);
  if (unchecked) return say("No longer marked as checked.");
  if (!edits.length) return say(`There is nothing to ${direction}.`);
  const edit = edits.at(-1);
  const item = edit.word && recording.named(edit.word);
  if (item) visit(item);
  else goTo(edit.start ?? (edit.word ?? edit.stretch)[0]);
  say(`${direction === "undo" ? "Undid" : "Redid"} ${describe(edit)}.`);
}
