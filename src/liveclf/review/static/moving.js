// Move about a recording, and listen to it.
import * as player from "./player.js";
import { ask } from "./prompt.js";
import { middle } from "./recording.js";
import { changed, complain, currentItem, now, say, state, within } from "./state.js";
import { clock, parseClock } from "./wording.js";

const BEFORE_SECONDS = 1.2; // of context
const AFTER_SECONDS = 0.6;
const TICK_HEARD_SECONDS = 4;
const FETCHED_AHEAD = 3; // items
const SHORTEST_SPAN = 0.6;
const LONGEST_SPAN = 10;
const TIMELINE_SPANS = 8; // close-ups that the timeline holds

export const isUnplaced = (item) => item.start === item.end;

function soundOf(item, inContext) {
  if (isUnplaced(item)) return { start: within(item.start - TICK_HEARD_SECONDS), end: item.end };
  if (!inContext) return item;
  return { start: within(item.start - BEFORE_SECONDS), end: within(item.end + AFTER_SECONDS) };
}

const around = (time, span) => ({ start: time - span / 2, end: time + span / 2 });

let fitted = 0; // the span that the stretch in hand needs

export const closeUpView = () => around(state.middle, Math.max(state.span, fitted));

/** It stops at the recording's ends. */
export function timelineView() {
  const span = state.span * TIMELINE_SPANS;
  const latest = state.recording.about.seconds - span / 2;
  return around(Math.max(span / 2, Math.min(state.timelineMiddle, latest)), span);
}

function centre(stretch) {
  fitted = Math.min(LONGEST_SPAN, 1.2 * (stretch.end - stretch.start));
  const isWhole = fitted < LONGEST_SPAN;
  state.middle = isWhole ? middle(stretch) : stretch.start + 0.45 * LONGEST_SPAN;
  reveal(state.middle);
}

/** Turn the page in any view that does not show that time. */
export function reveal(time) {
  for (const [name, view] of [
    ["middle", closeUpView()],
    ["timelineMiddle", timelineView()],
  ]) {
    const span = view.end - view.start;
    if (Math.abs(time - middle(view)) <= 0.45 * span) continue;
    state[name] = state.isListening ? time + 0.4 * span : time;
    changed();
  }
}

export function pan(seconds) {
  state.middle = within(state.middle + seconds);
  state.timelineMiddle = within(state.timelineMiddle + seconds);
  changed();
}

export function zoom(factor) {
  const { start, end } = closeUpView();
  state.span = Math.min(Math.max(SHORTEST_SPAN, (end - start) * factor), LONGEST_SPAN);
  fitted = 0;
  state.timelineMiddle = state.middle;
}

export function stop() {
  state.cursor = now();
  state.isListening = false;
  player.stop();
}

export async function play(stretch) {
  stop();
  const { key } = state;
  if (state.recording.about.has_audio) {
    if (!player.mayPlay()) return;
    await player.play(state.tiles, stretch).catch(complain);
  }
  if (state.key === key) state.isHeard = true;
  changed();
}

/** The item or the selection. With neither, it listens on from the cursor. */
export function replay(inContext = false) {
  const stretch = state.selection ?? currentItem();
  if (state.isListening || !stretch) listen();
  else if (stretch.end - stretch.start > LONGEST_SPAN) listen(stretch);
  else play(soundOf(stretch, inContext));
}

/** Starts or stops. */
export function listen(stretch = { start: state.cursor, end: state.recording.about.seconds }) {
  if (state.isListening) return stop();
  if (stretch.start >= stretch.end) return say("This is the end. Home goes to the start.");
  leaveItem();
  play(stretch);
  state.isListening = player.playhead() !== null;
}

export function toggleContext() {
  state.inContext = !state.inContext;
  say(state.inContext ? "Words now play in context." : "Words now play alone.");
  if (currentItem()) replay(state.inContext);
}

export function leaveItem() {
  state.key = null;
  state.isFinished = false;
}

export function visit(item, { silently = false } = {}) {
  stop();
  leaveItem();
  Object.assign(state, { key: item.key, isHeard: silently, selection: null, cursor: item.start });
  if (!silently) play(soundOf(item, state.inContext));
  centre(soundOf(item, false));
  state.timelineMiddle = state.middle;
  fetchAhead(item);
  changed();
}

/** Sounds first, since the ear will not wait for a picture. */
async function fetchAhead(item) {
  const { recording, tiles } = state;
  if (!recording.about.has_audio) return;
  const next = recording.items[recording.items.findIndex(({ key }) => key === item.key) + 1];
  const open = recording.open.filter((other) => other.start > item.start).slice(0, FETCHED_AHEAD);
  const views = [...(next ? [next] : []), ...open].map((other) => ({
    sound: soundOf(other, true),
    picture: around(middle(other), state.span),
  }));
  const wanted = [
    ...views.map(({ sound }) => [tiles.sounds, sound]),
    ...views.map(({ picture }) => [tiles.pictures, picture]),
  ];
  for (const [cache, stretch] of wanted) {
    if (state.key !== item.key) return;
    await Promise.allSettled(tiles.over(cache, stretch).map((entry) => entry.promise));
  }
}

function isAhead(item) {
  const current = currentItem();
  return current ? item.key !== current.key && item.start >= current.start : item.end > now();
}

/** To the next open item, round to any that was skipped, and then to the finish. */
export function advance() {
  const { open } = state.recording;
  const next = open.find(isAhead) ?? open[0];
  if (next) return visit(next);
  stop();
  Object.assign(state, { key: null, selection: null, isFinished: true });
  changed();
}

/** To the next or the previous item, decided or not. */
export function stepItems(step) {
  const { items } = state.recording;
  const at = items.findIndex((item) => item.key === state.key);
  const earlier = items.findLast((item) => item.start <= now());
  const next = at >= 0 ? items[at + step] : step > 0 ? items.find(isAhead) : earlier;
  if (next) visit(next);
  else say(step > 0 ? "That is the last word." : "That is the first word.");
}

export function goTo(time) {
  const wasListening = state.isListening;
  stop();
  leaveItem();
  state.selection = null;
  state.cursor = within(time);
  reveal(state.cursor);
  if (wasListening) listen();
  changed();
}

/** Between two times. The cursor goes to the second. */
export function select(anchor, time) {
  leaveItem();
  const [start, end] = [within(anchor), within(time)].sort((a, b) => a - b);
  state.selection = start < end ? { start, end } : null;
  state.cursor = within(time);
  changed();
}

/** Select an utterance, a block or a proposed word, and show it. */
export function take(stretch, extra = {}) {
  stop();
  select(stretch.end, stretch.start);
  state.selection &&= { ...state.selection, ...extra };
  centre(stretch);
}

export function hear(utterance) {
  take(utterance, { isUtterance: true });
  replay();
}

export function stepUtterances(step) {
  const { utterances } = state.recording;
  const time = now();
  const next =
    step > 0
      ? utterances.find((utterance) => utterance.start > time)
      : utterances.findLast((utterance) => utterance.start < time);
  if (next) hear(next);
  else say(step > 0 ? "That is the last utterance." : "That is the first utterance.");
}

export function moveCursor(direction, isSelecting) {
  if (!isSelecting) return goTo(now() + direction * (state.isListening ? 3 : state.span / 10));
  stop();
  const { selection, cursor } = state;
  const anchor = !selection ? cursor : cursor === selection.start ? selection.end : selection.start;
  select(anchor, cursor + (direction * state.span) / 50);
  reveal(state.cursor);
}

let markedStart = 0;

export function markStart() {
  markedStart = now();
  state.selection = null;
  say(`From ${clock(markedStart, 1)}. Go to the end, and press O.`);
}

export function markEnd() {
  stop();
  select(markedStart, state.cursor);
}

export async function askTime() {
  stop();
  const answer = await ask("Go to a time, such as 4:30", [], { free: "time" });
  if (!answer) return;
  const time = parseClock(answer.label);
  if (Number.isNaN(time)) throw new Error(`“${answer.label}” is no time. Type it like 4:30.`);
  goTo(time);
}

export async function searchTranscript() {
  stop();
  if (!state.recording.isTranscribed)
    return say("There is no transcript. report --transcribe makes one.");
  const written = state.recording.utterances.filter((utterance) => utterance.text);
  const options = written.map((u) => ({ label: u.text, detail: clock(u.start), value: u }));
  const answer = await ask("Search the transcript", options);
  if (answer) hear(answer.value);
}
