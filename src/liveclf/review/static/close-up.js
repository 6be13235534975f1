// The waveform, and the spectrogram with pitch, formants and phones.
import { closeUpView, isUnplaced, replay } from "./moving.js";
import { overlaps } from "./recording.js";
import { changed, complain, currentItem, state } from "./state.js";
import { Strip, colour } from "./strip.js";
import { writtenWords } from "./transcript.js";
import { nameOf, toneOf } from "./wording.js";
import { move, withEdge } from "./words.js";

const RANGE_DB = 55; // from black to white
const QUIETEST_PEAK = 160; // as a level; without it, a pause's hiss would be black
const PITCH_HZ = [75, 1000];
const PITCH_TICKS = [100, 200, 400, 800];
const JOINED_SECONDS = 0.03; // pitch values further apart have a gap between them
const GRIP_PIXELS = 8;

export class CloseUp extends Strip {
  view = closeUpView;

  constructor() {
    super("close-up");
    this.element.addEventListener("pointermove", (event) => {
      const isOnEdge = this.shown && this.#edgeAt(this.timeAt(event.offsetX));
      this.element.style.cursor = isOnEdge || state.dragged ? "ew-resize" : "";
    });
  }

  /** The stretch whose boundaries can be dragged. */
  get #held() {
    const stretch = state.selection ?? state.dragged ?? currentItem();
    return stretch && !isUnplaced(stretch) ? stretch : null;
  }

  #edgeAt(time) {
    const held = this.#held;
    if (!held) return null;
    const edge = Math.abs(time - held.start) < Math.abs(time - held.end) ? "start" : "end";
    return Math.abs(this.x(time) - this.x(held[edge])) <= GRIP_PIXELS ? edge : null;
  }

  dragFrom(anchor) {
    const edge = this.#edgeAt(anchor);
    if (!edge) return super.dragFrom(anchor);
    const held = this.#held;
    const item = state.selection ? null : currentItem();
    return {
      isExact: true,
      move(time) {
        const moved = withEdge(held, edge, held[edge] + time - anchor);
        if (item) state.dragged = moved;
        else state.selection = { ...moved, isUtterance: false };
      },
      drop() {
        if (item) move(item, state.dragged);
        else replay();
        state.dragged = null;
      },
    };
  }

  /** A click in the word plays it, and keeps it in hand. */
  click(time) {
    const held = this.#held;
    if (held && held.start <= time && time <= held.end) replay();
    else super.click(time);
  }

  draw() {
    const { rem, height } = this;
    this.top = 0.16 * height; // of the spectrogram
    this.bottom = height - 4.5 * rem;
    const tiersEnd = height - 1.2 * rem;
    if (state.recording.about.has_audio) {
      this.#drawWaveform(this.#arrived(state.tiles.sounds));
      const pictures = this.#arrived(state.tiles.pictures);
      this.#drawSpectrogram(pictures);
      this.#drawTracks(pictures.flatMap(({ value }) => value.steps));
      this.#drawScales();
    }
    this.drawMarks(0, tiersEnd);
    this.#drawTranscript((this.bottom + 3 * tiersEnd) / 4);
    for (const item of this.visible(state.recording.words)) {
      const isCurrent = item.key === state.key;
      if (isCurrent || item.state !== "rejected") this.#drawWord(item, isCurrent, tiersEnd);
    }
    const { selection } = state;
    if (selection?.label) {
      this.#drawWord({ ...selection, state: "open", kind: "added" }, true, tiersEnd);
    } else if (selection) this.#drawEdges(selection, "open", tiersEnd);
    this.drawAxis(tiersEnd, 1.2 * rem);
  }

  /** The tiles in view that are here. The others bring a new painting when they come. */
  #arrived(cache) {
    const { start, end } = this.shown;
    const entries = state.tiles.over(cache, { start, end });
    const ahead = state.isListening
      ? state.tiles.over(cache, { start: end, end: 2 * end - start })
      : [];
    for (const entry of [...entries, ...ahead].filter(
      ({ value, isAwaited }) => !value && !isAwaited,
    )) {
      entry.isAwaited = true;
      // Painting again after a failure would ask again, without end.
      entry.promise.then(changed, (error) => error.message === state.error || complain(error));
    }
    return entries.filter(({ value }) => value);
  }

  #drawWaveform(sounds) {
    const { rate, seconds } = state.tiles.shape;
    const lows = new Float32Array(this.width);
    const highs = new Float32Array(this.width);
    for (const { number, value } of sounds) {
      const indexAt = (x) => Math.round((this.timeAt(x) - number * seconds) * rate);
      for (let x = 0; x < this.width; x++) {
        const end = Math.min(value.length, indexAt(x + 1));
        for (let i = Math.max(0, indexAt(x)); i < end; i++) {
          if (value[i] < lows[x]) lows[x] = value[i];
          else if (value[i] > highs[x]) highs[x] = value[i];
        }
      }
    }
    const scale = (0.45 * this.top) / Math.max(0.02, ...highs, -Math.min(...lows));
    this.pen.fillStyle = colour("quiet");
    for (let x = 0; x < this.width; x++) {
      this.pen.fillRect(
        x,
        this.top / 2 - highs[x] * scale,
        1,
        Math.max(0.5, (highs[x] - lows[x]) * scale),
      );
    }
  }

  #drawSpectrogram(pictures) {
    const { seconds } = state.tiles.shape;
    const peak = Math.max(QUIETEST_PEAK, ...pictures.map(({ value }) => value.peak));
    for (const { number, value } of pictures) {
      if (value.imagePeak !== peak)
        Object.assign(value, { image: imageOf(value.levels, peak), imagePeak: peak });
      const left = Math.round(this.x(number * seconds));
      const right = Math.round(this.x((number + 1) * seconds));
      this.pen.drawImage(value.image, left, this.top, right - left, this.bottom - this.top);
    }
  }

  #yOfHertz(hertz) {
    return this.bottom - (hertz / state.tiles.shape.top_hz) * (this.bottom - this.top);
  }

  #yOfPitch(hertz) {
    const [lowest, highest] = PITCH_HZ;
    return (
      this.bottom -
      (Math.log(hertz / lowest) / Math.log(highest / lowest)) * (this.bottom - this.top)
    );
  }

  #drawTracks(steps) {
    const { pen, rem } = this;
    const dots = new Path2D();
    const contour = new Path2D();
    let last = [-Infinity, 0];
    for (const [time, pitch, ...formants] of steps) {
      const x = this.x(time);
      for (const y of formants.map((hertz) => this.#yOfHertz(hertz))) {
        dots.moveTo(x, y);
        dots.arc(x, y, 0.15 * rem, 0, 2 * Math.PI);
      }
      if (!pitch) continue;
      const isJoined =
        time - last[0] < JOINED_SECONDS && Math.abs(Math.log2(pitch / last[1])) < 0.3;
      if (!isJoined) contour.moveTo(x - 0.1, this.#yOfPitch(pitch));
      contour.lineTo(x, this.#yOfPitch(pitch));
      last = [time, pitch];
    }
    pen.fillStyle = colour("formant");
    pen.fill(dots);
    pen.lineCap = pen.lineJoin = "round";
    for (const [style, width] of [
      ["white", 0.36],
      [colour("pitch"), 0.22],
    ]) {
      pen.strokeStyle = style;
      pen.lineWidth = width * rem;
      pen.stroke(contour);
    }
  }

  #drawScales() {
    const { pen, rem, width } = this;
    pen.fillStyle = "#ffffffcc";
    pen.fillRect(0, this.top, 2.8 * rem, this.bottom - this.top);
    pen.fillRect(width - 3.4 * rem, this.top, 3.4 * rem, this.bottom - this.top);
    for (let hertz = 1000; hertz < state.tiles.shape.top_hz; hertz += 1000) {
      this.text(`${hertz / 1000} kHz`, 4, this.#yOfHertz(hertz), { name: "quiet", size: 0.75 });
    }
    for (const hertz of PITCH_TICKS) {
      const options = { name: "open", size: 0.75, align: "right" };
      this.text(`${hertz} Hz`, width - 4, this.#yOfPitch(hertz), options);
    }
  }

  /** Each written word at about its time, wherever no other label stands. */
  #drawTranscript(y) {
    const { recording, selection } = state;
    const labelled = this.visible(recording.words).filter(
      (item) => item.key === state.key || item.state !== "rejected",
    );
    if (selection?.label) labelled.push(selection);
    const taken = labelled.map(({ start, end }) => ({ start: this.x(start), end: this.x(end) }));
    for (const { word, time } of this.visible(recording.utterances).flatMap(writtenWords)) {
      const half = this.widthOf(word, 0.95) / 2 + 2;
      const place = { start: this.x(time) - half, end: this.x(time) + half };
      if (taken.some((other) => overlaps(other, place))) continue;
      taken.push(place);
      this.text(word, this.x(time), y, { name: "quiet", size: 0.95, align: "center" });
    }
  }

  #drawWord(item, isCurrent, tiersEnd) {
    const place = isCurrent ? (state.dragged ?? item) : item;
    const tone = toneOf(item);
    const split = (this.bottom + tiersEnd) / 2;
    this.fill(place, split, tiersEnd - split, tone, isCurrent ? 0.25 : 0.12);
    const centre = (stretch) => this.x((stretch.start + stretch.end) / 2);
    const options = { name: tone, size: 1, align: "center", bold: isCurrent };
    this.text(nameOf(item), centre(place), (split + tiersEnd) / 2, options);
    const isMeasured = !item.isStale && place === item;
    const phones = isMeasured ? (item.phones ?? []).filter(({ start }) => start !== null) : [];
    for (const phone of phones) {
      this.fill(phone, this.bottom, split - this.bottom, tone, 0.06);
      this.line(phone.start, this.bottom, split, "rejected");
      if (isCurrent)
        this.fill(
          { start: phone.start, end: phone.start },
          this.top,
          this.bottom - this.top,
          tone,
          0.4,
        );
      this.text(phone.phone, centre(phone), (this.bottom + split) / 2, {
        size: 1.05,
        align: "center",
      });
    }
    if (!isCurrent) return;
    this.fill(place, 0, this.top, tone, 0.12);
    this.#drawEdges(place, tone, tiersEnd);
  }

  #drawEdges(stretch, tone, bottom) {
    for (const time of [stretch.start, stretch.end]) {
      this.line(time, 0, bottom, tone, 2);
      this.line(time, 0, 1.1 * this.rem, tone, 8);
    }
  }
}

function imageOf(levels, peak) {
  const { columns, rows, levels_per_db } = state.tiles.shape;
  const greys = Uint8ClampedArray.from(
    { length: 256 },
    (_, level) => (255 * (peak - level)) / (RANGE_DB * levels_per_db),
  );
  const image = new ImageData(columns, rows);
  const { data } = image;
  for (let i = 0; i < levels.length; i++) {
    data[4 * i] = data[4 * i + 1] = data[4 * i + 2] = greys[levels[i]];
    data[4 * i + 3] = 255;
  }
  const canvas = new OffscreenCanvas(columns, rows);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
