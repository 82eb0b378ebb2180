// One picture from the server: the whole image, and a sharper close-up of what is on screen.

import { getTile } from "./api.js";

export class Layer {
  whole = null;
  detail = null;
  isBusy = false;
  #path = null;
  #edition = 0;
  #held = {};

  constructor(viewport, onChange, onError) {
    Object.assign(this, { viewport, onChange, onError });
  }

  /** Fetch `path` afresh. What is on screen stays until its replacement is here. */
  load(path) {
    this.#path = path;
    this.#edition += 1;
    this.follow();
  }

  /** Catch up with the viewport. One request at a time, so answers cannot overtake each other. */
  async follow() {
    if (this.isBusy || !this.#path) return;
    this.isBusy = true;
    try {
      for (let next; (next = this.#nextMissing()); ) await this.#fetch(next);
    } catch (error) {
      this.whole = this.detail = this.#path = null;
      this.onError(error);
    }
    this.isBusy = false;
    this.onChange();
  }

  #nextMissing() {
    for (const [part, region] of Object.entries(this.viewport.regions())) {
      const key = JSON.stringify([this.#edition, region]);
      if (this.#held[part] !== key) return { part, region, key };
    }
    return null;
  }

  async #fetch({ part, region, key }) {
    const [path, edition] = [this.#path, this.#edition];
    const tile = region && (await getTile(path, region).catch((error) => {
      if (edition === this.#edition) throw error;
    }));
    if (path !== this.#path || tile === undefined) return;
    this[part]?.bitmap.close();
    this[part] = tile;
    this.#held[part] = key;
    this.onChange();
  }

  /** Draw in the image's coordinates. */
  draw(context) {
    for (const { bitmap, region } of [this.whole, this.detail].filter(Boolean)) {
      const box = [region.left, region.top, region.right - region.left, region.bottom - region.top];
      context.clearRect(...box);
      context.drawImage(bitmap, ...box);
    }
  }
}
