// What the page is showing. Whoever changes it calls `changed`.
import { playhead } from "./player.js";

export const state = {
  study: null,
  recording: null,
  tiles: null,
  key: null, // of the item in hand; null on the timeline
  isHeard: false, // whether that item has been played
  isFinished: false, // the last open item has just been decided
  isListening: false, // playing on, with the views following
  inContext: false, // how items are played on arrival
  cursor: 0,
  selection: null, // {start, end}; with `label`, a word that is proposed there
  dragged: null, // {start, end} of the item, while one of its boundaries is held
  middle: 0, // of the close-up
  timelineMiddle: 0,
  span: 2.5, // seconds in the close-up, unless a selection needs more
  message: "",
  error: "", // until the next key
  unsaved: "", // why a step failed, until one succeeds
};

export const currentItem = () => state.recording?.get(state.key);

export const now = () => (state.isListening ? playhead() : null) ?? state.cursor;

export const within = (time) => Math.min(Math.max(0, time), state.recording.about.seconds);

const painters = [];
let isDue = false;

export function onChange(paint) {
  painters.push(paint);
}

export function changed() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    painters.forEach((paint) => paint());
  });
}

export function say(message) {
  state.message = message;
  changed();
}

export function complain(error) {
  state.error = error.message;
  changed();
}
