// How times, items and utterances are put into words.

export function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const time = Math.floor(Math.max(0, seconds) * scale + 1e-6) / scale;
  const hours = Math.floor(time / 3600);
  const minutes = `${Math.floor(time / 60) % 60}`;
  const rest = (time % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${minutes.padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** Seconds from "90", "1:30" or "0:01:30.5". NaN for anything else. */
export function parseClock(text) {
  if (!/^\d+(:\d+){0,2}([.,]\d+)?$/.test(text)) return NaN;
  return text
    .replace(",", ".")
    .split(":")
    .reduce((sum, part) => sum * 60 + Number(part), 0);
}

export const nameOf = (item) => item.form || item.label;

/** Names both a class and a colour in the style sheet. */
export const toneOf = (item) =>
  item.state === "open" && item.kind !== "word" ? "doubt" : item.state;

const SIGNS = {
  open: "○",
  doubt: "?",
  accepted: "✓",
  corrected: "✎",
  rejected: "✗",
  excluded: "–",
};
export const signOf = (item) => SIGNS[toneOf(item)];

const OPEN = { word: "found", "near miss": "near miss", tick: "ticked as missed" };
export function statusOf(item) {
  if (item.state === "open") return OPEN[item.kind];
  return ["added", "tick"].includes(item.kind) && item.state === "corrected" ? "added" : item.state;
}

export const VOICES = {
  adult: "adult",
  child: "child",
  infant: "infant’s sounds",
  unsure: "voice unsure",
};
export const REGISTERS = { infant: "to infant", adult: "to adult", unsure: "register unsure" };

export function mannerOf({ voice, register }) {
  const isSaid = voice !== "infant" && register && register !== "unsure";
  return isSaid ? `${VOICES[voice]} ${REGISTERS[register]}` : VOICES[voice];
}

export const UNMEASURED = {
  "no-vowel": "no vowel",
  unvoiced: "unvoiced",
  "too-short": "too short",
  "unclear-formants": "unclear",
};

const EDITS = {
  "add-word": "adding",
  "confirm-word": "accepting",
  "remove-word": "rejecting",
  "move-word": "moving",
  "relabel-word": "relabelling",
  "set-voice": "a voice",
  "set-register": "a register",
  "confirm-utterance": "an utterance’s check",
  "add-block": "a block",
  "remove-block": "removing a block",
  "add-exclusion": "an exclusion",
  "remove-exclusion": "lifting an exclusion",
};
export function describe(edit) {
  const what = EDITS[edit.edit] ?? edit.edit;
  return edit.word ? `${what} “${edit.word[2]}”` : what;
}
