// The stroke in progress, and the ring that shows the brush's size.

import { drawWet } from "./painting.js";

const SHORTEST_STEP = 1.5;

export class Hand {
  stroke = null;
  #last = null;

  constructor(canvas, ring, viewport, toolbox, onFinish) {
    Object.assign(this, { canvas, ring, viewport, toolbox, onFinish });
  }

  wantsPan() {
    return this.toolbox.isPanning;
  }

  begin(place, erases) {
    const { tool, size, brushes } = this.toolbox;
    if (!brushes.size) return;
    this.toolbox.hideStrokes(false);
    const value = erases || tool === "eraser" ? null : tool;
    // The size is on screen, so zooming in gives a finer brush.
    this.stroke = { value, size: Math.max(Math.round(size / this.viewport.scale), 1), points: [] };
    this.#last = null;
    this.extend([place]);
  }

  extend(places) {
    if (!this.stroke) return;
    for (const place of places) {
      const [x, y] = this.#last ?? [Infinity, Infinity];
      if (Math.hypot(place[0] - x, place[1] - y) < SHORTEST_STEP) continue;
      this.#last = place;
      this.stroke.points.push(this.viewport.toImage(place).map((along) => Math.round(along * 10) / 10));
    }
    this.redraw(places.length);
  }

  redraw(count = Infinity) {
    if (this.stroke) drawWet(this.canvas, this.stroke, count, this.toolbox.brushes);
  }

  finish() {
    const stroke = this.stroke;
    this.stroke = null;
    if (stroke && this.viewport.touchesImage(stroke)) this.onFinish(stroke);
  }

  abandon() {
    this.stroke = null;
    this.toolbox.onChange();
  }

  hover(place) {
    this.ring.hidden = !place || this.wantsPan();
    if (place) Object.assign(this.ring.style, { left: `${place[0]}px`, top: `${place[1]}px` });
  }
}
