// Above the spectrogram: what is in hand, its measures and its context.
import { button, byId, element, replaceIfChanged, setText } from "./dom.js";
import { press } from "./keys.js";
import { isUnplaced } from "./moving.js";
import { mayPlay } from "./player.js";
import { middle } from "./recording.js";
import { currentItem, state } from "./state.js";
import { utterancesInHand } from "./stretches.js";
import { nextUnchecked } from "./study.js";
import { aroundItem, withListedWords } from "./transcript.js";
import { REGISTERS, UNMEASURED, VOICES, clock, nameOf, statusOf, toneOf } from "./wording.js";

const key = (cap) => element("kbd", "", cap);
const quiet = (text) => element("span", "quiet", text);
const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`; // a draft is never certain
const milliseconds = (seconds) => `${Math.round(seconds * 1000)} ms`;

function spoken(utterance, item) {
  if (!utterance) return [];
  return item
    ? aroundItem(state.recording, utterance, item)
    : withListedWords(state.recording, utterance);
}

function measuresOf(item) {
  if (isUnplaced(item)) return {};
  const { start, end } = state.dragged ?? item;
  const length = { length: milliseconds(end - start) };
  if (!item.phones) return length;
  const missing = UNMEASURED[item.unmeasured] ?? "–";
  const hertz = (value) => (value ? `${Math.round(value)} Hz` : missing);
  return {
    ...length,
    pitch: hertz(item.f0_median_hz),
    vowel: item.vowel ? `${item.vowel} ${milliseconds(item.vowel_duration)}` : "–",
    F1: hertz(item.f1_hz),
    F2: hertz(item.f2_hz),
  };
}

function itemCard(item) {
  const about = [clock(item.start, 1)];
  if (item.confidence !== null) about.push(`${percent(item.confidence)} likely`);
  if (item.id[2] !== item.label) about.push(`was “${item.id[2]}”`);
  else if (nameOf(item) !== item.label) about.push(`counts as “${item.label}”`);
  let context = spoken(state.recording.utteranceAt(middle(item)), item);
  if (isUnplaced(item))
    context.unshift(key("Enter"), "looks for it in the seconds before the tick. ");
  if (!state.isHeard && !mayPlay())
    context = [key("Space"), "plays it. From then on, each word plays by itself."];
  const measures = measuresOf(item);
  return {
    title: nameOf(item),
    badge: statusOf(item),
    tone: toneOf(item),
    about,
    measures,
    context,
  };
}

function proposalCard(selection) {
  return {
    title: selection.label,
    badge: "best guess",
    tone: "doubt",
    about: [clock(selection.start, 1), "not saved yet"],
    measures: { length: milliseconds(selection.end - selection.start) },
    context: [
      "If this is the word, ",
      key("Enter"),
      "adds it. ",
      ...spoken(utterancesInHand()[0], selection),
    ],
  };
}

function finishCard() {
  const { recording, study } = state;
  const count = (...states) => recording.items.filter((item) => states.includes(item.state)).length;
  const measures = {
    accepted: count("accepted"),
    corrected: count("corrected"),
    rejected: count("rejected"),
  };
  const next = study.names[nextUnchecked()];
  const steps = [];
  if (!recording.isChecked) steps.push("marks this recording as checked");
  if (next) steps.push(`opens ${next}`);
  const unreadable = study.progress.filter((progress) => progress === "unreadable").length;
  const context = steps.length
    ? [
        key("Enter"),
        `${steps.join(" and ")}. `,
        quiet("To look for missed words first, press "),
        key("Home"),
        quiet("and "),
        key("L"),
      ]
    : ["Everything is saved. Ctrl-C in the terminal stops liveclf."];
  if (unreadable) context.push(` ${unreadable} recording(s) cannot be read: see `, key("B"));
  let title = recording.items.length ? "Nothing is left" : "No words were found";
  if (recording.isChecked) title = next || unreadable ? "Checked" : "All checked";
  return { title, badge: "✓", tone: "accepted", measures, context };
}

function timelineCard() {
  const { recording, selection, cursor, isListening } = state;
  const utterances = utterancesInHand();
  const time = selection ? middle(selection) : cursor;
  const block = recording.blocks.findLast(({ start, end }) => start <= time && time <= end);
  return {
    title: selection
      ? `${clock(selection.start, 1)} – ${clock(selection.end, 1)}`
      : clock(cursor, isListening ? 0 : 1),
    badge: recording.exclusionAt(time) ? "excluded" : "",
    about: block ? [block.label] : [],
    measures: selection ? { length: `${(selection.end - selection.start).toFixed(2)} s` } : {},
    context:
      utterances.length > 1 ? [quiet(`${utterances.length} utterances`)] : spoken(utterances[0]),
  };
}

function cardNow(item) {
  if (item) return itemCard(item);
  if (state.selection?.label) return proposalCard(state.selection);
  return state.isFinished && !state.recording.open.length ? finishCard() : timelineCard();
}

/** Of the utterance in hand. Each shows its value, and changes it. */
function mannerButtons() {
  const [utterance] = utterancesInHand();
  if (!utterance || state.isFinished) return [];
  const voice = button(["V"], VOICES[utterance.voice], () => press("v"));
  if (utterance.voice === "infant") return [voice];
  return [voice, button(["T"], REGISTERS[utterance.register], () => press("t"))];
}

export function showCard() {
  if (!state.recording) return;
  const item = currentItem();
  const { title, badge, tone = "", about = [], measures, context } = cardNow(item);
  setText("title", title);
  setText("badge", badge);
  setText("about", about.join(" · "));
  byId("title").className = byId("badge").className = tone;
  byId("context").replaceChildren(...context);
  byId("context").querySelector("mark")?.scrollIntoView({ block: "nearest" });
  replaceIfChanged("manner", mannerButtons());
  byId("measures").className = item?.isStale || state.dragged ? "stale" : "";
  byId("measures").replaceChildren(
    ...Object.entries(measures).map(([name, value]) =>
      element("div", "", element("dt", "", name), element("dd", "", `${value}`)),
    ),
  );
  const choices = item ? state.recording.choicesFor(item) : [];
  const buttons = choices.map((word, i) => button([`${i + 1}`], word, () => press(`${i + 1}`)));
  if (item)
    buttons.push(
      button(["R"], "other…", () => press("r")),
      button(["E"], "ending", () => press("e")),
    );
  replaceIfChanged("choices", buttons);
}
