// The list of images, and which of them are done.

import { get } from "./api.js";
import { byId, element, setText } from "./dom.js";
import { hasUnsent } from "./edit_log.js";

const STATUSES = {
  done: "✓ done",
  unsaved: "● unsaved",
  marked: "◐ has marks",
  empty: "○ no marks",
  clash: "⚠ name clash",
};

const SLOW_MS = 1500;

export class Gallery {
  index = 0;
  #updates = new Set();
  #isSlow = false;

  constructor(images) {
    this.images = images;
    const isFolder = images.length > 1;
    byId("name").hidden = isFolder;
    byId("gallery").hidden = byId("gallery-keys").hidden = !isFolder;
    for (const image of images) byId("images").append(element("option", {}, image.name));
  }

  /** The image that the address names, as after a reload, or else one with changes left unsent. */
  get first() {
    const name = new URLSearchParams(location.hash.slice(1)).get("image");
    return Math.max(this.images.findIndex((image) => (name ? image.name === name : hasUnsent(image.key))), 0);
  }

  /** Statuses that were set meanwhile stand. A folder that takes long is asked only once. */
  async refresh() {
    if (this.#isSlow) return;
    const began = performance.now();
    this.#isSlow = true;
    this.#updates.clear();
    // The heartbeat tells of a server that is away.
    const statuses = await get("folder/statuses").catch(() => ({}));
    this.#isSlow = performance.now() - began > SLOW_MS;
    for (const [index, { key }] of this.images.entries()) {
      if (!this.#updates.has(index)) this.#label(index, hasUnsent(key) ? "unsaved" : statuses[key]);
    }
    this.#count();
  }

  select(index) {
    const { name } = this.images[index];
    this.index = byId("images").selectedIndex = index;
    history.replaceState(null, "", `#${new URLSearchParams({ image: name })}`);
    document.title = `${name} – segment draw`;
    setText("name", name);
    byId("previous").disabled = index === 0;
    byId("next").disabled = index === this.images.length - 1;
  }

  /** The open image's. */
  setStatus(status) {
    if (!status) return;
    this.#updates.add(this.index);
    if (this.#label(this.index, status)) this.#count();
  }

  /** The status comes first, where a long name cannot push it out of sight. */
  #label(index, status) {
    const image = this.images[index];
    if (!status || status === image.status) return false;
    image.status = status;
    byId("images").options[index].text = `${STATUSES[status]} · ${image.name}`;
    return true;
  }

  #count() {
    const done = this.images.filter((image) => image.status === "done");
    setText("progress", `${done.length} of ${this.images.length} done`);
  }
}
