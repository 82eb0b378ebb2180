// The tools and their size. A tool is "brush", "box", "eraser" or "pan".

import { byId, setPressed, setText } from "./dom.js";

const SIZE_STEP = 1.25;
/** No hand retraces a stroke exactly, so the eraser is this much wider than the brush. */
const ERASER_MARGIN = 3;

export class Toolbox {
  tool = "brush";
  #isSpaceHeld = false;

  constructor() {
    byId("size").addEventListener("input", () => this.#refresh());
    this.#refresh();
  }

  get isPanning() {
    return this.tool === "pan" || this.#isSpaceHeld;
  }

  /** On screen. */
  sizeOf(tool) {
    return byId("size").valueAsNumber + (tool === "eraser" ? ERASER_MARGIN : 0);
  }

  choose(tool) {
    this.tool = tool;
    this.#refresh();
  }

  resize(direction) {
    byId("size").value = this.sizeOf("brush") * SIZE_STEP ** direction + direction / 2;
    this.#refresh();
  }

  holdSpace(isHeld) {
    this.#isSpaceHeld = isHeld;
    this.#refresh();
  }

  #refresh() {
    for (const button of byId("tools").children) setPressed(button, button.id === this.tool);
    setText("size-value", byId("size").value);
    byId("cursor").style.width = byId("cursor").style.height = `${this.sizeOf(this.tool)}px`;
    byId("stage").dataset.tool = this.isPanning ? "pan" : this.tool;
  }
}
