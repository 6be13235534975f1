// Every key, in one table, from which the help and the hints are made too.
import { button, byId, element, replaceIfChanged } from "./dom.js";
import * as moving from "./moving.js";
import { retrace } from "./saving.js";
import { changed, complain, currentItem, state } from "./state.js";
import * as stretches from "./stretches.js";
import * as study from "./study.js";
import * as words from "./words.js";

const NUDGE_SECONDS = 0.01;
const SHIFTED = 5; // times as far
const CAPS = {
  " ": "Space",
  Escape: "Esc",
  Backspace: "⌫",
  Delete: "Del",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

const nudge = (edge, earlier) => (event, key) => {
  const steps = (key === earlier ? -1 : 1) * (event.shiftKey ? SHIFTED : 1);
  words.nudge(edge, steps * NUDGE_SECONDS, event.repeat);
};
const enter = () =>
  state.isFinished && !state.recording.open.length ? study.finish() : words.accept();
const undo = (event) => (event.shiftKey ? retrace("redo") : study.undo());

/** Only a key that `repeats` acts again when it is held. */
const KEYS = {
  Words: [
    { keys: ["Enter"], help: "Accept, and go to the next open word", run: enter },
    { keys: ["Backspace", "Delete"], help: "Reject, and go on", run: words.reject },
    {
      keys: [..."123456789"],
      caps: ["1–9"],
      help: "Relabel as the word with that number",
      run: (_, key) => words.relabelByNumber(Number(key)),
    },
    { keys: ["r"], help: "Relabel by typing", run: words.relabelByName },
    { keys: ["e"], help: "Another ending, such as the plural", run: words.nextForm },
    {
      keys: ["a", "s"],
      help: "Start 10 ms earlier or later; Shift: 50 ms",
      run: nudge("start", "a"),
      repeats: true,
    },
    {
      keys: ["d", "f"],
      help: "End 10 ms earlier or later; Shift: 50 ms",
      run: nudge("end", "d"),
      repeats: true,
    },
    {
      keys: ["ArrowUp", "ArrowDown"],
      help: "Previous or next word, without deciding",
      run: (_, key) => moving.stepItems(key === "ArrowUp" ? -1 : 1),
      repeats: true,
    },
    { keys: ["w"], help: "Add a missed word here", run: words.addWord },
  ],
  Listening: [
    { keys: [" "], help: "Play the word or the selection", run: () => moving.replay() },
    { keys: ["c"], help: "Play it in context", run: () => moving.replay(true) },
    {
      keys: ["m"],
      help: "Switch between playing words alone and in context",
      run: moving.toggleContext,
    },
    { keys: ["l"], help: "Listen on from here, or stop", run: () => moving.listen() },
  ],
  Timeline: [
    {
      keys: [",", "."],
      help: "Previous or next utterance",
      run: (_, key) => moving.stepUtterances(key === "," ? -1 : 1),
      repeats: true,
    },
    {
      keys: ["ArrowLeft", "ArrowRight"],
      help: "Move the cursor; Shift selects",
      run: (event, key) => moving.moveCursor(key === "ArrowLeft" ? -1 : 1, event.shiftKey),
      repeats: true,
    },
    {
      keys: ["Home", "End"],
      help: "Go to the start or the end",
      run: (_, key) => moving.goTo(key === "Home" ? 0 : Infinity),
    },
    { keys: ["g"], help: "Go to a time", run: moving.askTime },
    { keys: ["/"], help: "Search the transcript", run: moving.searchTranscript },
    {
      keys: ["i", "o"],
      help: "Start a selection here; end it here",
      run: (_, key) => (key === "i" ? moving.markStart() : moving.markEnd()),
    },
    { keys: ["k"], help: "Select this block", run: stretches.selectBlock },
    { keys: ["Escape"], help: "Stop, and drop the selection", run: words.dropSelection },
    {
      keys: ["+", "-", "="],
      caps: ["+", "-"],
      help: "Zoom in or out",
      run: (_, key) => moving.zoom(key === "-" ? 2 : 0.5),
    },
  ],
  "Utterances and stretches": [
    {
      keys: ["v"],
      help: "Voice: adult, child, infant or unsure",
      run: () => stretches.cycle("voice"),
    },
    {
      keys: ["t"],
      help: "Register: to an infant, to an adult or unsure",
      run: () => stretches.cycle("register"),
    },
    { keys: ["y"], help: "Voice and register are right", run: stretches.confirmUtterances },
    {
      keys: ["x"],
      help: "Exclude the selection or utterance, or include it again",
      run: stretches.toggleExclusion,
    },
    { keys: ["n"], help: "Name a block: the selection, or from here on", run: stretches.drawBlock },
  ],
  Everywhere: [
    { keys: ["u"], help: "Undo, as does Ctrl-Z; Shift redoes", run: undo },
    { keys: ["b"], help: "Browse the recordings", run: study.browse, needsNothing: true },
    { keys: ["?"], help: "This list", run: () => byId("help").showModal(), needsNothing: true },
  ],
};
const ACTIONS = new Map(
  Object.values(KEYS)
    .flat()
    .flatMap((action) => action.keys.map((key) => [key, action])),
);

const capOf = (key) => CAPS[key] ?? (key.length === 1 ? key.toUpperCase() : key);

export async function press(key, event = {}) {
  const action = ACTIONS.get(key);
  if (!state.study || !(state.recording || action.needsNothing)) return;
  if (event.repeat && !action.repeats) return;
  if (state.recording) state.error = "";
  try {
    changed();
    await action.run(event, key);
  } catch (error) {
    state.message = "";
    complain(error);
  }
  changed();
}

function onKey(event) {
  if (byId("prompt").open) return;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if ((event.ctrlKey || event.metaKey) && !event.altKey && key === "z") key = "u";
  else if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph"))
    return;
  if (!ACTIONS.has(key)) return;
  event.preventDefault();
  if (byId("help").open) byId("help").close();
  else press(key, event);
}

function hintsNow() {
  const last = [
    ["u", "undo"],
    ["?", "all keys"],
  ];
  const edges = [
    ["as", "start"],
    ["df", "end"],
  ];
  if (!state.recording) return [["b", "recordings"]];
  if (state.selection?.label)
    return [
      [["Enter"], "add it"],
      [["Escape"], "drop it"],
      [" ", "play"],
      ["c", "context"],
      ...edges,
    ];
  if (currentItem()) {
    const yes = moving.isUnplaced(currentItem()) ? "find it" : "accept";
    return [
      [["Enter"], yes],
      [["Backspace"], "reject"],
      [" ", "play"],
      ["c", "context"],
      ...edges,
      ["w", "add word"],
      ...last,
    ];
  }
  const back = state.recording.open.length ? "next word" : "finish";
  const sound = state.isListening ? "stop" : "play";
  return [
    [["Enter"], back],
    [" ", sound],
    [",.", "utterances"],
    ["w", "add word"],
    ["x", "exclude"],
    ["n", "block"],
    ...last,
  ];
}

export function showHints() {
  const buttons = hintsNow().map(([keys, label]) =>
    button([...keys].map(capOf), label, () => press(keys.at(-1))),
  );
  replaceIfChanged("hints", buttons);
}

export function bindKeys() {
  document.addEventListener("keydown", onKey);
  for (const [title, actions] of Object.entries(KEYS)) {
    const lines = actions.map(({ keys, caps, help }) => {
      const shown = (caps ?? keys).map((key) => element("kbd", "", capOf(key)));
      return element("p", "", element("span", "", ...shown), help);
    });
    byId("help").append(element("section", "", element("h2", "", title), ...lines));
  }
  byId("help").onclick = () => byId("help").close();
  byId("recording").onclick = () => press("b");
}
