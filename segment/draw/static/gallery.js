// The list of images, and which of them are done.

import { get } from "./api.js";
import { byId, element, setText } from "./dom.js";

const STATUSES = {
  done: ["✓", "done"],
  unsaved: ["●", "unsaved strokes"],
  marked: ["◐", "has marks"],
  empty: ["○", "no marks"],
};

export class Gallery {
  images = [];
  index = 0;

  async refresh() {
    this.images = (await get("")).images;
    this.#show();
  }

  /** The place of the image that the address names, which is how a reload returns to it. */
  get bookmarked() {
    const name = new URLSearchParams(location.hash.slice(1)).get("image");
    return Math.max(this.images.findIndex((image) => image.name === name), 0);
  }

  get isDone() {
    return this.images[this.index]?.status === "done";
  }

  select(index) {
    this.index = index;
    history.replaceState(null, "", `#${new URLSearchParams({ image: this.images[index].name })}`);
    this.#show();
  }

  #show() {
    const { images, index } = this;
    const isFolder = images.length > 1;
    document.title = `${images[index].name} – segment draw`;
    setText("name", images[index].name);
    byId("name").hidden = isFolder;
    byId("gallery").hidden = byId("gallery-keys").hidden = !isFolder;
    byId("images").replaceChildren(...images.map(option));
    byId("images").selectedIndex = index;
    byId("previous").disabled = index === 0;
    byId("next").disabled = index === images.length - 1;
    const done = images.filter((image) => image.status === "done");
    setText("progress", `${done.length} of ${images.length} done`);
  }
}

function option({ name, status }) {
  const [sign, words] = STATUSES[status];
  return element("option", {}, `${sign} ${name} (${words})`);
}
