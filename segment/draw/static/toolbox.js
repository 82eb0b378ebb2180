// The brushes, the eraser and their size. A tool is a label's value, "eraser" or "pan".

import { nameBrushes } from "./brushes.js";
import { byId, element, setPressed, setText } from "./dom.js";

const SIZE_STEP = 1.25;

export class Toolbox {
  brushes = new Map();
  tool = null;
  #shown = [];
  #isSpaceHeld = false;

  constructor(onChange) {
    this.onChange = onChange;
    byId("size").addEventListener("input", () => this.#refresh());
    this.#refresh();
  }

  get size() {
    return byId("size").valueAsNumber;
  }

  get isPanning() {
    return this.tool === "pan" || this.#isSpaceHeld;
  }

  /** Offer an image's brushes. A new image starts with the first. */
  stock(brushes, isNewImage) {
    const kept = new Set(isNewImage ? [] : this.#shown.map((brush) => brush.value));
    this.brushes = nameBrushes(brushes);
    this.#list([...this.brushes.values()].filter((brush) => !brush.spare || kept.has(brush.value)));
    const isGone = typeof this.tool === "number" && !this.brushes.has(this.tool);
    this.choose(isNewImage || isGone ? this.#shown[0]?.value : this.tool);
  }

  addSegment() {
    const spare = [...this.brushes.values()].find((brush) => !this.#shown.includes(brush));
    if (!spare) return;
    this.#list([...this.#shown, spare]);
    this.choose(spare.value);
    byId("brushes").lastChild.scrollIntoView({ block: "nearest" });
  }

  choose(tool) {
    this.tool = tool;
    this.#refresh();
    this.onChange();
  }

  chooseBrush(place) {
    if (this.#shown[place]) this.choose(this.#shown[place].value);
  }

  resize(direction) {
    byId("size").value = this.size * SIZE_STEP ** direction + direction / 2;
    this.#refresh();
  }

  holdSpace(isHeld) {
    this.#isSpaceHeld = isHeld;
    this.#refresh();
  }

  hideStrokes(hides = !byId("marks").hidden) {
    byId("marks").hidden = hides;
    setPressed(byId("hide"), hides);
  }

  #list(brushes) {
    this.#shown = brushes;
    byId("brushes").replaceChildren(...brushes.map((brush, place) => this.#button(brush, place)));
  }

  #button({ value, name, role, glyph, color, ink }, place) {
    const swatch = element("span", { className: "glyph", ariaHidden: true }, glyph);
    Object.assign(swatch.style, { background: color, color: ink });
    const words = element("span", {}, name, role ? element("small", {}, role) : "");
    const key = place < 9 ? element("kbd", {}, place + 1) : "";
    const button = element("button", { onclick: () => this.choose(value) }, swatch, words, key);
    button.dataset.tool = value;
    return button;
  }

  #refresh() {
    for (const button of document.querySelectorAll("[data-tool]")) {
      setPressed(button, button.dataset.tool === `${this.tool}`);
    }
    setText("size-value", `${this.size}`);
    byId("cursor").style.width = byId("cursor").style.height = `${this.size}px`;
    byId("stage").classList.toggle("panning", this.isPanning);
  }
}
