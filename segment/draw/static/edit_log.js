// One image's edits, with undo and redo. Changes wait in the browser's storage until the server has them.

import { MALFORMED, get, post } from "./api.js";

const MOST_CHANGES_AT_ONCE = 20;

/** Whether changes to the image with this key were left unsent. */
export function hasUnsent(key) {
  return withStorage((storage) => key in storage);
}

export class EditLog {
  state = null;
  pending = [];
  undone = [];
  #queue = Promise.resolve();

  /** `onState` follows each state from the server, and gets the one before it. */
  constructor(key, onState) {
    Object.assign(this, { key, onState });
  }

  /** The server's edits, with the pending changes made to them. */
  get edits() {
    const byId = new Map(this.state?.edits.map((edit) => [edit.id, edit]));
    for (const change of this.pending) {
      if (change.undo) byId.delete(change.undo);
      else byId.set(change.id, change);
    }
    return [...byId.values()];
  }

  add(edit) {
    this.undone = [];
    this.#keep([...this.pending, { id: crypto.randomUUID().slice(-12), ...edit }]);
  }

  undo() {
    const last = this.edits.at(-1);
    if (!last) return;
    this.undone.push(last);
    this.#keep([...this.pending, { undo: last.id }]);
  }

  redo() {
    this.#keep([...this.pending, ...this.undone.splice(-1)]);
  }

  reload() {
    return this.#inTurn(() => this.#reload());
  }

  store() {
    return this.#inTurn(() => this.#send());
  }

  save(method, replace) {
    return this.#inTurn(async () => {
      await this.#send();
      const { revision } = this.state;
      try {
        return await post(`images/${this.key}/save?${new URLSearchParams({ method })}`, { revision, replace });
      } finally {
        // Even a failed save may have written the marks.
        await this.#reload();
      }
    });
  }

  async #reload() {
    const state = await get(`images/${this.key}`);
    if (!this.state) {
      const left = withStorage((storage) => JSON.parse(storage.getItem(this.key)));
      if (left?.width === state.width && left.height === state.height) this.pending = left.changes;
    }
    this.#adopt(state);
  }

  /** Sending a change again does no harm, so an answer that is lost needs no care. */
  async #send() {
    while (this.pending.length) {
      const changes = this.pending.slice(0, MOST_CHANGES_AT_ONCE);
      const forget = () => this.#keep(this.pending.slice(changes.length));
      const state = await post(`images/${this.key}/edits`, { changes }).catch((error) => {
        if (MALFORMED.includes(error.status)) forget();
        throw error;
      });
      forget();
      this.#adopt(state);
    }
  }

  #adopt(state) {
    const before = this.state;
    this.state = state;
    this.onState(before);
  }

  #keep(changes) {
    this.pending = changes;
    const { width, height } = this.state;
    withStorage((storage) =>
      changes.length ? storage.setItem(this.key, JSON.stringify({ width, height, changes })) : storage.removeItem(this.key),
    );
  }

  #inTurn(task) {
    this.#queue = this.#queue.then(task, task);
    return this.#queue;
  }
}

/** Storage may be full or forbidden. Pending changes then last only as long as the tab. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
