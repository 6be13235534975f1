// The timeline around the cursor, and the overview of the whole recording.
import { closeUpView, hear, take, timelineView, visit } from "./moving.js";
import { state } from "./state.js";
import { Strip } from "./strip.js";
import { writtenWords } from "./transcript.js";
import { mannerOf, nameOf, signOf, toneOf } from "./wording.js";

/** Each lane's top and height, in rem. */
const LANES = { axis: [0.15, 1.1], blocks: [1.3, 1.3], utterances: [2.75, 2.7], words: [5.6, 1.7] };
const TEXT_SIZE = 0.85; // rem
const REACH_PIXELS = 3; // by which a click may miss

const tintOf = ({ voice, register }) =>
  ["child", "infant"].includes(voice) ? "other-voice" : `to-${register}`;

export class Timeline extends Strip {
  view = timelineView;

  constructor() {
    super("lanes");
  }

  #lane(name) {
    return LANES[name].map((size) => size * this.rem);
  }

  draw() {
    this.fill(closeUpView(), 0, this.height, "panel");
    this.drawAxis(...this.#lane("axis"));
    this.#drawBlocks(...this.#lane("blocks"));
    this.#drawUtterances(...this.#lane("utterances"));
    this.#drawWords(...this.#lane("words"));
    this.drawMarks(this.#lane("blocks")[0], this.height);
  }

  /** Each stretch, with the room that its label has before the next one's. */
  #spaced(stretches) {
    return this.visible(stretches).map((one, i, all) => {
      const until = Math.min(this.width, this.x(all[i + 1]?.start ?? this.shown.end));
      return [one, until - Math.max(0, this.x(one.start)) - 6];
    });
  }

  #drawBlocks(top, height) {
    const { blocks, notes } = state.recording;
    const y = top + height / 2;
    for (const block of this.visible(blocks)) {
      this.fill(block, top, height, "block");
      this.line(block.start, top, top + height, "accepted", 2);
      this.label(block, block.label, y, { size: 0.85, bold: true });
    }
    for (const [note, room] of this.#spaced(notes)) {
      this.fill(note, top, height, "fault", note.start < note.end ? 0.25 : 1);
      this.text(note.label, this.x(note.start) + 4, y, { name: "fault", size: 0.85, room });
    }
  }

  #drawUtterances(top, height) {
    for (const [utterance, room] of this.#spaced(state.recording.utterances)) {
      this.fill(utterance, top, height, tintOf(utterance));
      this.line(utterance.start, top, top + height, "rejected");
      const left = Math.max(0, this.x(utterance.start)) + 4;
      const tick = utterance.status === "predicted" ? "" : "✓ ";
      if (!utterance.text) {
        this.text(tick + mannerOf(utterance), left, top + height / 2, {
          name: "quiet",
          size: 0.8,
          room,
        });
        continue;
      }
      // What was said before the left edge has scrolled away with its sound.
      const words = writtenWords(utterance).filter(({ time }) => !(time < this.shown.start));
      const text = tick + words.map(({ word }) => word).join(" ");
      const [first, rest] = this.#twoLines(text, this.x(utterance.end) - left, room);
      this.text(first, left, top + 0.29 * height, { size: TEXT_SIZE, room });
      this.text(rest, left, top + 0.73 * height, { size: TEXT_SIZE, room });
    }
  }

  /** Within that width if two lines are enough, and never beyond the room. */
  #twoLines(text, width, room) {
    const limit = Math.min(room, Math.max(width, 0.6 * this.widthOf(text, TEXT_SIZE)));
    const words = text.split(" ");
    const firstLine = (count) => words.slice(0, count).join(" ");
    let count = 1;
    while (count < words.length && this.widthOf(firstLine(count + 1), TEXT_SIZE) <= limit) count++;
    return [firstLine(count), words.slice(count).join(" ")];
  }

  /** The word in hand is named in full, over any neighbour's label. */
  #drawWords(top, height) {
    const labelOf = (item) => `${signOf(item)} ${nameOf(item)}`;
    let takenUntil = -Infinity;
    for (const [item, room] of this.#spaced(state.recording.words)) {
      const tone = toneOf(item);
      const isCurrent = item.key === state.key;
      const left = this.x(item.start);
      this.fill(item, top, 0.25 * height, tone);
      if (left < takenUntil) continue;
      if (isCurrent) {
        this.fill(item, 0, top, tone, 0.2);
        takenUntil = left + this.widthOf(`${labelOf(item)} `, TEXT_SIZE, true);
      }
      const options = { name: tone, size: TEXT_SIZE, bold: isCurrent };
      this.text(
        labelOf(item),
        left,
        top + 0.66 * height,
        isCurrent ? options : { ...options, room },
      );
    }
  }

  click(time, y) {
    const { recording } = state;
    const reach = this.timeAt(REACH_PIXELS) - this.shown.start;
    const hit = (lane, stretches) => {
      const [top, height] = this.#lane(lane);
      const isIn = top <= y && y <= top + height;
      return (
        isIn && stretches.find(({ start, end }) => start - reach <= time && time <= end + reach)
      );
    };
    const item = hit("words", recording.items);
    const utterance = hit("utterances", recording.utterances);
    const block = hit("blocks", recording.blocks);
    if (item) visit(item);
    else if (utterance) hear(utterance);
    else if (block) take(block);
    else super.click(time);
  }
}

export class Overview extends Strip {
  view = () => ({ start: 0, end: Math.max(0.001, state.recording.about.seconds) });

  constructor() {
    super("overview");
  }

  draw() {
    const { recording } = state;
    const band = this.height - 1.05 * this.rem;
    for (const block of recording.blocks) {
      this.fill(block, band, this.height - band, "block");
      this.line(block.start, band, this.height, "accepted", 2);
    }
    for (const utterance of this.#thinned(recording.utterances))
      this.fill(utterance, 0, band, tintOf(utterance));
    const kept = recording.items.filter(({ state }) => state !== "open" && state !== "rejected");
    for (const item of this.#thinned(kept))
      this.line(item.start, 0.5 * band, band, toneOf(item), 2);
    for (const item of this.#thinned(recording.open))
      this.line(item.start, 0.15 * band, band, toneOf(item), 2);
    this.drawAxis(band, this.height - band);
    this.drawMarks(0, band);
    const { start, end } = timelineView();
    this.pen.strokeRect(
      this.x(start),
      0.5,
      Math.max(3, this.x(end) - this.x(start)),
      this.height - 1,
    );
  }

  /** A long recording has many to a pixel, and one is enough. */
  #thinned(stretches) {
    const pixel = (stretch) => Math.floor(this.x(stretch.end));
    return stretches.filter((stretch, i) => !i || pixel(stretch) !== pixel(stretches[i - 1]));
  }
}
