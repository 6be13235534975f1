// The header, the alerts, and the lists of words and utterances.
import { byId, element, replaceIfChanged, row, setText } from "./dom.js";
import { hear, visit } from "./moving.js";
import { middle } from "./recording.js";
import { state } from "./state.js";
import { utterancesInHand } from "./stretches.js";
import { withListedWords } from "./transcript.js";
import { clock, mannerOf, nameOf, signOf, statusOf, toneOf } from "./wording.js";

const LISTED = 30; // rows on each side of the current one; a long recording has thousands

export function showHeader() {
  const { recording, study } = state;
  setText("error", state.unsaved || state.error);
  setText("message", state.message);
  if (!recording) return;
  const name = study.names[recording.number];
  const checked = study.progress.filter((progress) => progress === "checked").length;
  const { items, open, about } = recording;
  const facts = [clock(about.seconds)];
  if (about.speaker) facts.unshift(about.speaker);
  if (study.names.length > 1) {
    facts.push(`recording ${recording.number + 1} of ${study.names.length}`, `${checked} checked`);
  }
  document.title = `${name} – liveclf review`;
  setText("recording", name);
  setText("study", facts.join(" · "));
  setText("left", recording.isChecked ? "✓ checked" : `${open.length} of ${items.length} left`);
  setText("saved", recording.isSaving ? "saving…" : state.unsaved ? "not saved" : "all saved");
  byId("progress").value = items.length ? 1 - open.length / items.length : 1;
  replaceIfChanged(
    "notices",
    recording.notices.map((notice) => element("li", "", notice)),
  );
}

const shown = {};

/** Only when it has changed, so that a list stays where a person has scrolled it. */
function showList(id, records, currentKey, makeRow) {
  const { recording, cursor } = state;
  let at = records.findIndex(({ key }) => key === currentKey);
  if (at < 0)
    at = Math.max(
      0,
      records.findLastIndex(({ start }) => start <= cursor),
    );
  const signature = `${recording.number} ${recording.version} ${at} ${currentKey} ${innerHeight}`;
  if (shown[id] === signature) return;
  shown[id] = signature;
  const first = Math.max(0, at - LISTED);
  const rows = records.slice(first, at + LISTED).map((one) => makeRow(one, one.key === currentKey));
  const list = byId(id);
  list.replaceChildren(...rows);
  list.scrollTop = (rows[at - first]?.offsetTop ?? 0) - list.clientHeight / 3;
}

function itemRow(item, isCurrent) {
  return row(
    toneOf(item),
    isCurrent,
    () => visit(item),
    element("span", "sign", signOf(item)),
    element("span", "main", nameOf(item)),
    element("span", "quiet", item.state === "open" && item.kind === "word" ? "" : statusOf(item)),
    element("span", "quiet", clock(item.start)),
  );
}

function utteranceRow(utterance, isCurrent) {
  const said = utterance.text ? withListedWords(state.recording, utterance) : [mannerOf(utterance)];
  return row(
    state.recording.exclusionAt(middle(utterance)) ? "excluded" : "accepted",
    isCurrent,
    () => hear(utterance),
    element("span", "sign", utterance.status === "predicted" ? "" : "✓"),
    element("span", "main", ...said),
    element("span", "quiet", clock(utterance.start)),
  );
}

export function showLists() {
  const { recording } = state;
  if (!recording) return;
  document.body.classList.toggle("transcribed", recording.isTranscribed);
  showList("items", recording.items, state.key, itemRow);
  showList("utterances", recording.utterances, utterancesInHand()[0]?.key, utteranceRow);
}
