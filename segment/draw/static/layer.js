// One picture from the server: the whole image, and a sharper close-up of what is on screen.

import { REFUSED, getTile } from "./api.js";

export class Layer {
  whole = null;
  detail = null;
  error = null;
  isBusy = false;
  #wanted = null;
  #held = {};

  constructor(viewport, onChange) {
    Object.assign(this, { viewport, onChange });
  }

  /** The tile that is on screen. */
  get shown() {
    return this.detail ?? this.whole;
  }

  /** Fetch `path` afresh; its tiles get `extras`. What is on screen stays until they are here. */
  load(path, query = {}, extras = {}) {
    this.#wanted = { path, query, extras };
    this.follow();
  }

  stop() {
    this.#wanted = null;
  }

  /** Catch up with the viewport. One request at a time, so answers cannot overtake each other. */
  async follow() {
    if (this.isBusy || !this.#nextMissing()) return;
    this.isBusy = true;
    for (let next; (next = this.#nextMissing()); ) {
      const error = await this.#fetch(next).catch((caught) => caught);
      if (next.wanted !== this.#wanted) continue;
      this.error = error?.message;
      // A refusal means that the old picture is no longer true. Any other failure may pass.
      if (error?.status === REFUSED) this.whole = this.detail = this.#wanted = null;
      if (error) break;
    }
    this.isBusy = false;
    this.onChange();
  }

  #nextMissing() {
    const wanted = this.#wanted;
    for (const [part, region] of Object.entries(wanted ? this.viewport.regions() : {})) {
      const [held, place] = [this.#held[part], JSON.stringify(region)];
      if (held?.wanted !== wanted || held.place !== place) return { part, region, wanted, place };
    }
    return null;
  }

  async #fetch(missing) {
    const { part, region, wanted } = missing;
    const tile = region && (await getTile(wanted.path, wanted.query, region));
    this[part]?.bitmap.close();
    this[part] = tile && { ...tile, ...wanted.extras };
    this.#held[part] = missing;
    if (tile) this.onChange();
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
