// Open a study's recordings, and move on through them.
import { json } from "./api.js";
import { advance, goTo, stop, visit } from "./moving.js";
import { prepare } from "./player.js";
import { ask } from "./prompt.js";
import { Recording } from "./recording.js";
import { retrace } from "./saving.js";
import { changed, complain, say, state } from "./state.js";
import { Tiles } from "./tiles.js";

const POLL_MS = 1000;
const PROGRESS = {
  new: "not begun",
  begun: "begun",
  checked: "✓ checked",
  unreadable: "cannot be read",
};

let finished = null; // the recording that was just left, and the version at which the next opened
let wanted = null;

function noteChange(recording) {
  if (recording.isChecked) state.study.progress[recording.number] = "checked";
  else if (state.study.progress[recording.number] === "checked") {
    state.study.progress[recording.number] = "begun";
  }
  if (recording === state.recording && state.key && !recording.get(state.key)) state.key = null;
  changed();
}

async function open(number) {
  const { study } = state;
  const recording = (wanted = new Recording(number, noteChange));
  say(`Opening ${study.names[number]}…`);
  try {
    await recording.poll();
  } catch (error) {
    study.progress[number] = "unreadable";
    throw new Error(`${error.message} B opens another recording.`);
  } finally {
    say("");
  }
  if (wanted !== recording) return;
  stop();
  Object.assign(state, { recording, tiles: new Tiles(number, study.tiles), key: null, error: "" });
  history.replaceState(null, "", `#${number + 1}`);
  goTo(0);
  const resumed = recording.get(recording.about.resume_at);
  if (resumed) visit(resumed);
  else advance();
}

export async function start() {
  const study = (state.study = await json("study"));
  const asked = Number(location.hash.slice(1)) - 1;
  const opening = open(asked in study.names ? asked : study.resume_at);
  prepare(study.tiles.rate);
  setInterval(() => state.recording?.poll().catch(complain), POLL_MS);
  await opening;
}

export function nextUnchecked() {
  const { progress } = state.study;
  const { number } = state.recording;
  const left = [...progress.keys()].filter(
    (other) => other !== number && ["new", "begun"].includes(progress[other]),
  );
  return left.find((other) => other > number) ?? left[0];
}

/** Mark this recording as checked, and open the next. */
export async function finish() {
  const { recording } = state;
  const name = state.study.names[recording.number];
  if (recording !== wanted && state.study.progress[wanted.number] !== "unreadable") return;
  const isMarked = !recording.isChecked;
  if (isMarked) await recording.send("checked", true);
  const next = nextUnchecked();
  if (next === undefined || state.recording !== recording) return;
  await open(next);
  if (!isMarked) return;
  finished = { number: recording.number, next: state.recording, version: state.recording.version };
  say(`${name} is checked.`);
}

/** Straight after moving on, it returns to the recording that was finished. */
export async function undo() {
  const isUntouched =
    finished?.next === state.recording && finished.version === state.recording.version;
  if (isUntouched) await open(finished.number);
  await retrace("undo");
}

export async function browse() {
  stop();
  state.study = await json("study");
  const { names, progress } = state.study;
  const options = names.map((label, value) => ({
    label,
    detail: PROGRESS[progress[value]],
    value,
  }));
  const answer = await ask("Open a recording", options, { first: state.recording?.number });
  if (answer) await open(answer.value);
}
