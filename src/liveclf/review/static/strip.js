// A canvas along which time runs: what the close-up, the timeline and the overview share.
import { byId } from "./dom.js";
import { goTo, pan, reveal, select, stop } from "./moving.js";
import { overlaps } from "./recording.js";
import { changed, currentItem, state } from "./state.js";
import { clock } from "./wording.js";

const DRAG_PIXELS = 4; // a pointer that moves less has clicked
const TICK_STEPS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200];

const style = getComputedStyle(document.documentElement);
const colours = {};
export const colour = (name) => (colours[name] ??= style.getPropertyValue(`--${name}`));

/** A subclass gives `view()`, the stretch that it shows, and `draw()`. Lengths are CSS pixels. */
export class Strip {
  #playhead;

  constructor(id) {
    this.element = byId(id);
    this.canvas = this.element.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    this.#playhead = this.element.querySelector("i");
    this.#playhead.hidden = true;
    this.element.onpointerdown = (event) => this.#press(event);
    this.element.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    new ResizeObserver(changed).observe(this.element);
  }

  x(time) {
    return ((time - this.shown.start) / (this.shown.end - this.shown.start)) * this.width;
  }

  timeAt(x) {
    return this.shown.start + (x / this.width) * (this.shown.end - this.shown.start);
  }

  visible(stretches) {
    return stretches.filter((stretch) => overlaps(stretch, this.shown));
  }

  paint() {
    if (!state.recording) return;
    const { canvas, pen } = this;
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
    this.rem = parseFloat(style.fontSize);
    this.shown = this.view();
    // Setting the size also clears the canvas.
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    this.draw();
  }

  movePlayhead(time) {
    this.#playhead.hidden = time === null || !this.shown;
    if (!this.#playhead.hidden) this.#playhead.style.translate = `${this.x(time)}px`;
  }

  fill(stretch, top, height, name, alpha = 1) {
    const left = this.x(stretch.start);
    this.pen.fillStyle = colour(name);
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(left, top, Math.max(1, this.x(stretch.end) - left), height);
    this.pen.globalAlpha = 1;
  }

  line(time, top, bottom, name, width = 1) {
    this.pen.fillStyle = colour(name);
    this.pen.fillRect(Math.round(this.x(time) - width / 2), top, width, bottom - top);
  }

  /** It also sets the pen's font. */
  widthOf(text, size, bold = false) {
    this.pen.font = `${bold ? 600 : 400} ${size * this.rem}px ${style.fontFamily}`;
    return this.pen.measureText(text).width;
  }

  /** `room` is the width at which the text is cut off. */
  text(
    text,
    x,
    y,
    { name = "ink", size = 0.9, align = "left", bold = false, room = Infinity } = {},
  ) {
    const { pen } = this;
    pen.textAlign = align;
    pen.fillStyle = colour(name);
    const letters = [...text];
    const width = this.widthOf(text, size, bold);
    const kept = width <= room ? letters.length : Math.floor((letters.length * room) / width) - 2;
    if (kept > 0)
      pen.fillText(kept < letters.length ? `${letters.slice(0, kept).join("")}…` : text, x, y);
  }

  /** Inside the part of that stretch that shows. */
  label(stretch, text, y, options) {
    const left = Math.max(0, this.x(stretch.start)) + 4;
    this.text(text, left, y, {
      ...options,
      room: Math.min(this.width, this.x(stretch.end)) - left - 2,
    });
  }

  drawAxis(top, height) {
    const { start, end } = this.shown;
    const least = (6 * this.rem * (end - start)) / this.width;
    const step = TICK_STEPS.find((seconds) => seconds >= least) ?? least;
    const last = Math.min(end, state.recording.about.seconds);
    for (let n = Math.max(0, Math.ceil(start / step)); n * step < last; n++) {
      this.line(n * step, top, top + height, "line");
      const text = clock(n * step, step < 0.1 ? 2 : step < 1 ? 1 : 0);
      this.text(text, this.x(n * step) + 4, top + height / 2 + 1, { name: "quiet", size: 0.75 });
    }
  }

  /** The exclusions, and the selection or the cursor. */
  drawMarks(top, bottom) {
    for (const stretch of this.visible(state.recording.exclusions)) {
      this.fill(stretch, top, bottom - top, "excluded", 0.35);
    }
    if (state.selection) this.fill(state.selection, top, bottom - top, "open", 0.13);
    if (!currentItem() && !state.isListening) this.line(state.cursor, top, bottom, "ink");
  }

  click(time) {
    goTo(time);
  }

  /** What dragging from there does. */
  dragFrom(anchor) {
    return {
      move(time) {
        stop();
        select(anchor, time);
      },
      drop: () => reveal(state.cursor),
    };
  }

  #press(down) {
    if (!this.shown || down.button !== 0) return;
    const { element } = this;
    const anchor = this.timeAt(down.offsetX);
    const drag = this.dragFrom(anchor);
    let hasMoved = false;
    element.setPointerCapture(down.pointerId);
    const follow = (event) => {
      hasMoved ||= Math.abs(event.clientX - down.clientX) >= (drag.isExact ? 1 : DRAG_PIXELS);
      if (hasMoved) drag.move(this.timeAt(down.offsetX + event.clientX - down.clientX));
      changed();
    };
    element.addEventListener("pointermove", follow);
    element.onpointerup = element.onpointercancel = () => {
      element.removeEventListener("pointermove", follow);
      element.onpointerup = element.onpointercancel = null;
      if (hasMoved) drag.drop();
      else if (!drag.isExact) this.click(anchor, down.offsetY);
      changed();
    };
  }

  #scroll(event) {
    if (!this.shown || event.ctrlKey) return;
    event.preventDefault();
    pan(this.timeAt(event.deltaX + event.deltaY) - this.shown.start);
  }
}
