// A recording's sound and picture, fetched in tiles of equal length and kept for a while.
import { json, request } from "./api.js";

const KEPT = 80;

class Cache {
  #entries = new Map(); // the most recently used comes last
  #load;

  constructor(load) {
    this.#load = load;
  }

  /** Has `promise`, and `value` once that has arrived. */
  get(number) {
    const entry = this.#entries.get(number) ?? this.#fetch(number);
    this.#entries.delete(number);
    this.#entries.set(number, entry);
    if (this.#entries.size > KEPT) this.#entries.delete(this.#entries.keys().next().value);
    return entry;
  }

  #fetch(number) {
    const entry = { number };
    entry.promise = this.#load(number).then((value) => (entry.value = value));
    entry.promise.catch(() => this.#entries.delete(number));
    return entry;
  }
}

const waiting = [];
let isBusy = false;

/** One at a time and the latest first, so that no sound waits behind pictures long passed. */
async function inTurn(load) {
  if (isBusy) await new Promise((resume) => waiting.push(resume));
  isBusy = true;
  try {
    return await load();
  } finally {
    isBusy = waiting.length > 0;
    waiting.pop()?.();
  }
}

export class Tiles {
  /** `shape` says how the server cuts them. */
  constructor(recording, shape) {
    this.shape = shape;
    this.sounds = new Cache(async (number) => {
      const response = await request(`${recording}/sound/${number}`);
      return new Float32Array(await response.arrayBuffer());
    });
    this.pictures = new Cache(async (number) => {
      const { levels, steps } = await inTurn(() => json(`${recording}/picture/${number}`));
      const text = atob(levels);
      const bytes = new Uint8Array(text.length);
      let peak = 0;
      for (let i = 0; i < text.length; i++) peak = Math.max(peak, (bytes[i] = text.charCodeAt(i)));
      return { levels: bytes, peak, steps };
    });
  }

  /** That cache's entries for the stretch. */
  over(cache, { start, end }) {
    const first = Math.max(0, Math.floor(start / this.shape.seconds));
    const count = Math.ceil(end / this.shape.seconds) - first;
    return Array.from({ length: Math.max(0, count) }, (_, i) => cache.get(first + i));
  }

  async samples(stretch) {
    const { rate, seconds } = this.shape;
    const first = Math.round(stretch.start * rate);
    const samples = new Float32Array(Math.max(1, Math.round(stretch.end * rate) - first));
    for (const { number, promise } of this.over(this.sounds, stretch)) {
      const at = number * seconds * rate - first;
      const part = (await promise).subarray(Math.max(0, -at), samples.length - at);
      samples.set(part, Math.max(0, at));
    }
    return samples;
  }
}
