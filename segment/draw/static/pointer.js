// The stroke or box in progress, and the ring that shows the brush's size.

import { drawLatestPoints } from "./painting.js";

const SHORTEST_STEP = 1.5;
const SMALLEST_BOX = 5;

export class Pointer {
  stroke = null;
  #corners = null;
  #last = null;

  /** `listeners` has `onBegin`, `onChange`, `onStroke`, `onBox` and `onPick`. */
  constructor(canvas, ring, viewport, toolbox, brushes, listeners) {
    Object.assign(this, { canvas, ring, viewport, toolbox, brushes, ...listeners });
  }

  /** The box being dragged, within the image. */
  get box() {
    if (!this.#corners) return null;
    const [[x, y], [otherX, otherY]] = this.#corners.map((place) => this.viewport.nearestCorner(place));
    return [Math.min(x, otherX), Math.min(y, otherY), Math.max(x, otherX), Math.max(y, otherY)];
  }

  wantsPan() {
    return this.toolbox.isPanning;
  }

  begin(place, erases) {
    if (!this.brushes.chosen) return;
    this.onBegin();
    const tool = erases ? "eraser" : this.toolbox.tool;
    if (tool === "box") return (this.#corners = [place, place]);
    // The size is on screen, so zooming in gives a finer brush.
    const size = (tool === "eraser" ? Math.ceil : Math.round)(this.toolbox.sizeOf(tool) / this.viewport.scale);
    this.stroke = { value: tool === "eraser" ? null : this.brushes.chosen.value, size: Math.max(size, 1), points: [] };
    this.#last = null;
    this.extend([place]);
  }

  extend(places) {
    if (this.#corners) {
      this.#corners[1] = places.at(-1);
      this.onChange();
    }
    if (!this.stroke) return;
    for (const place of places) {
      const [x, y] = this.#last ?? [Infinity, Infinity];
      if (Math.hypot(place[0] - x, place[1] - y) < SHORTEST_STEP) continue;
      this.#last = place;
      this.stroke.points.push(this.viewport.toImage(place).map((along) => Math.round(along * 10) / 10));
    }
    drawLatestPoints(this.canvas, this.stroke, places.length, this.brushes);
  }

  finish(isShiftHeld = false) {
    const [stroke, box, corners] = [this.stroke, this.box, this.#corners];
    this.abandon();
    if (stroke && this.viewport.touchesImage(stroke)) this.onStroke(stroke);
    if (!box) return;
    const sides = [box[2] - box[0], box[3] - box[1]].map((side) => side * this.viewport.scale);
    if (Math.min(...sides) >= SMALLEST_BOX) this.onBox(box, isShiftHeld);
    else this.onPick(this.viewport.toImage(corners[0]));
  }

  abandon() {
    this.stroke = this.#corners = null;
    this.onChange();
  }

  hover(place) {
    this.ring.hidden = !place;
    if (place) Object.assign(this.ring.style, { left: `${place[0]}px`, top: `${place[1]}px` });
  }
}
