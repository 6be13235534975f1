// One recording as the server has it, with the steps that are still being saved laid over it.
import { json } from "./api.js";

export const middle = (stretch) => (stretch.start + stretch.end) / 2;
export const holds = (stretch, time) => stretch.start <= time && time <= stretch.end;
export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

export class Recording {
  #records = new Map();
  #shown = new Map();
  #revision = 0;
  #steps = []; // the first is on its way to the server
  #isPolling = false;
  #onChange;

  constructor(number, onChange) {
    this.number = number;
    this.#onChange = onChange;
    this.version = 0;
  }

  get isSaving() {
    return this.#steps.length > 0;
  }

  get(key) {
    return this.#shown.get(key);
  }

  /** The item that edits call by this start, end and label. */
  named(id) {
    return this.words.find((item) => item.id.every((part, i) => part === id[i]));
  }

  /** The plain word comes first. */
  formsOf(word) {
    return [word, ...(Object.hasOwn(this.about.words, word) ? this.about.words[word] : [])];
  }

  choicesFor(item) {
    return this.get(`choices ${item.label}`)?.words ?? [];
  }

  /** The one at that time, or else one that has just ended. */
  utteranceAt(time) {
    return this.utterances.findLast((u) => u.start <= time && time <= u.end + 2);
  }

  exclusionAt(time) {
    return this.exclusions.find((stretch) => holds(stretch, time));
  }

  /** Fetch whatever has changed, in Praat for example. */
  async poll() {
    if (this.isSaving || this.#isPolling) return;
    this.#isPolling = true;
    try {
      const view = await json(`${this.number}/changes?revision=${this.#revision}`);
      const isNews =
        view.revision > this.#revision ||
        view.checked !== this.isChecked ||
        `${view.notices}` !== `${this.notices}`;
      if (isNews && this.#take(view)) this.#rebuild();
    } finally {
      this.#isPolling = false;
    }
  }

  /**
   * Steps are sent in order. `patches` gives, by key, the fields to show until this one is saved.
   * It replaces the last step if that has the same `group` and is still waiting.
   */
  send(path, body, { patches = {}, group } = {}) {
    return new Promise((resolve, reject) => {
      const isMerged = group && this.#steps.length > 1 && this.#steps.at(-1).group === group;
      if (isMerged) this.#steps.pop();
      this.#steps.push({ path, body, patches, group, resolve, reject });
      this.#rebuild();
      if (this.#steps.length === 1) this.#sendAll();
    });
  }

  async #sendAll() {
    while (this.#steps.length) {
      const step = this.#steps[0];
      try {
        const path = `${this.number}/${step.path}?revision=${this.#revision}`;
        const view = await json(path, step.body);
        this.#take(view);
        this.#steps.shift();
        step.resolve(view);
      } catch (error) {
        // Later steps may rest on this one, as an undo does.
        this.#steps = [];
        step.reject(error);
      }
      this.#rebuild();
    }
  }

  #take(view) {
    if (view.revision < this.#revision) return false; // a poll that a step has overtaken
    if (view.recording) {
      this.about = view.recording;
      const spellings = Object.entries(this.about.words).flat(2);
      this.spellings = new Set(spellings.map((word) => word.toLowerCase()));
      this.#records.clear();
    }
    for (const [key, record] of Object.entries(view.records)) {
      if (record) this.#records.set(key, { ...record, key });
      else this.#records.delete(key);
    }
    this.#revision = view.revision;
    this.isChecked = view.checked;
    this.notices = view.notices;
    return true;
  }

  #rebuild() {
    this.#shown = new Map(this.#records);
    for (const [key, patch] of this.#steps.flatMap((step) => Object.entries(step.patches))) {
      if (this.#shown.has(key)) this.#shown.set(key, { ...this.#shown.get(key), ...patch });
    }
    const records = [...this.#shown.values()];
    const all = (type) => records.filter((r) => r.type === type).sort((a, b) => a.start - b.start);
    this.words = all("item");
    this.items = this.words.filter((item) => item.state !== "excluded");
    this.open = this.items.filter((item) => item.state === "open");
    this.utterances = all("utterance");
    this.isTranscribed = this.utterances.some(({ text }) => text);
    this.blocks = all("block");
    this.exclusions = all("excluded");
    this.notes = all("note");
    this.version += 1;
    this.#onChange(this);
  }
}
