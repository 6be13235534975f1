// An utterance's transcript, with the words that matter marked.
import { element } from "./dom.js";
import { middle } from "./recording.js";

const NEAR_SECONDS = 1; // a recogniser's times are rough

const bare = (word) => word.toLowerCase().replace(/^\P{L}+|[^\p{L}\p{M}]+$/gu, "");

/** Its words, each with the time at which it was said. */
export function writtenWords({ text, text_times }) {
  return (text ? text.split(" ") : []).map((word, i) => ({ word, time: text_times?.[i] }));
}

function marking(words, isMarked) {
  return words.flatMap((one) => [isMarked(one) ? element("mark", "", one.word) : one.word, " "]);
}

/** With that item's own word marked, and no other mention of it. */
export function aroundItem(recording, utterance, item) {
  const words = writtenWords(utterance);
  const distance = ({ time }) => Math.abs(time - middle(item));
  const marked = item.label
    .toLowerCase()
    .split(" ")
    .map((part, i) => {
      const forms = recording.formsOf(item.label).map((form) => form.toLowerCase().split(" ")[i]);
      const mentions = words.filter((one) => [part, ...forms].includes(bare(one.word)));
      return mentions
        .filter((one) => distance(one) < NEAR_SECONDS)
        .sort((a, b) => distance(a) - distance(b))[0];
    });
  return marking(words, (one) => marked.includes(one));
}

/** With every listed word marked, so that one that was missed catches the eye. */
export function withListedWords(recording, utterance) {
  return marking(writtenWords(utterance), ({ word }) => recording.spellings.has(bare(word)));
}
