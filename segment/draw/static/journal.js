// One image's unsaved strokes, with undo and redo, kept in step with the server's copy.

import { OUT_OF_DATE, get, post } from "./api.js";

export class Journal {
  strokes = [];
  undone = [];
  #stored = [];
  #revision = null;
  #queue = Promise.resolve();

  /** `onState` gets each fresh state from the server; `onStored` follows each stored change. */
  constructor(index, onState, onStored) {
    Object.assign(this, { index, onState, onStored });
  }

  get isStored() {
    return this.#common === this.strokes.length && this.#common === this.#stored.length;
  }

  /** How many strokes, from the first, the server has too. */
  get #common() {
    const differs = this.strokes.findIndex((stroke, at) => stroke !== this.#stored[at]);
    return differs < 0 ? this.strokes.length : differs;
  }

  add(stroke) {
    this.strokes.push(stroke);
    this.undone = [];
  }

  undo() {
    this.undone.push(...this.strokes.splice(-1));
  }

  redo() {
    this.strokes.push(...this.undone.splice(-1));
  }

  /** Take the server's strokes, and put those that it has not seen on top. */
  async reload() {
    const state = await get(this.index);
    this.strokes = [...state.strokes, ...this.strokes.slice(this.#common)];
    this.#stored = state.strokes;
    this.#revision = state.revision;
    this.onState(state);
  }

  store() {
    return this.#inTurn(() => this.#send());
  }

  save(overwrite) {
    return this.#inTurn(async () => {
      await this.#send();
      try {
        return await post(`${this.index}/save`, { revision: this.#revision, overwrite });
      } finally {
        // Even a failed save may have written the marks.
        await this.reload();
      }
    });
  }

  async #send() {
    while (!this.isStored) {
      const [keep, sent] = [this.#common, [...this.strokes]];
      const change = { revision: this.#revision, keep, add: sent.slice(keep) };
      try {
        this.#revision = (await post(`${this.index}/strokes`, change)).revision;
        this.#stored = sent;
        this.onStored();
      } catch (error) {
        if (error.status !== OUT_OF_DATE) throw error;
        await this.reload();
      }
    }
  }

  #inTurn(task) {
    this.#queue = this.#queue.then(task, task);
    return this.#queue;
  }
}
