// Turns a mouse, a pen and fingers into strokes, pans and zooms.

const PEN_ERASER = 5;
const PINCH_DELAY_MS = 300;
const RESTING_PIXELS = 12;

export class Gestures {
  #drags = new Map();
  #painting = null;
  #hasPen = false;

  /** `pointer` has `wantsPan`, `begin`, `extend`, `finish`, `abandon` and `hover`. */
  constructor(element, viewport, pointer) {
    Object.assign(this, { element, viewport, pointer });
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("pointercancel", (event) => this.#up(event));
    element.addEventListener("pointerleave", () => pointer.hover(null));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  #place({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #down(event) {
    const isFinger = event.pointerType === "touch";
    this.#hasPen ||= event.pointerType === "pen";
    if (this.#painting?.pointerType === "touch") this.#interruptFinger(event);
    if (this.#painting) return; // A palm beside the pen.
    this.element.setPointerCapture(event.pointerId);
    const fingerPans = isFinger && (this.#hasPen || this.#drags.size > 0);
    if (fingerPans || this.pointer.wantsPan() || ![0, PEN_ERASER].includes(event.button)) {
      this.#drags.set(event.pointerId, this.#place(event));
    } else {
      this.#drags.clear();
      const { pointerId, pointerType, timeStamp } = event;
      const place = this.#place(event);
      this.#painting = { pointerId, pointerType, timeStamp, place, start: place, reach: 0 };
      this.pointer.begin(place, event.button === PEN_ERASER);
    }
  }

  /** Two fingers never land at once, so a stroke that has barely begun or moved was the start of a pinch. */
  #interruptFinger(event) {
    const { pointerId, timeStamp, place, reach } = this.#painting;
    if (event.timeStamp - timeStamp < PINCH_DELAY_MS || reach < RESTING_PIXELS) this.pointer.abandon();
    else this.pointer.finish();
    this.#drags.set(pointerId, place);
    this.#painting = null;
  }

  #move(event) {
    const place = this.#place(event);
    this.pointer.hover(event.pointerType === "touch" ? null : place);
    if (event.pointerId === this.#painting?.pointerId) {
      const samples = event.getCoalescedEvents?.() ?? [];
      const { start, reach } = this.#painting;
      Object.assign(this.#painting, { place, reach: Math.max(reach, Math.hypot(place[0] - start[0], place[1] - start[1])) });
      this.pointer.extend([...samples, event].map((sample) => this.#place(sample)));
    } else if (this.#drags.has(event.pointerId)) {
      const before = grip(this.#drags);
      const after = grip(this.#drags.set(event.pointerId, place));
      this.viewport.pan(after.centre[0] - before.centre[0], after.centre[1] - before.centre[1]);
      if (before.span && after.span) this.viewport.zoom(after.span / before.span, after.centre);
    }
  }

  #up(event) {
    this.#drags.delete(event.pointerId);
    if (event.pointerId !== this.#painting?.pointerId) return;
    this.#painting = null;
    this.pointer.finish(event.shiftKey);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a trackpad arrives as small steps with Ctrl held.
    const rate = event.ctrlKey ? 0.01 : 0.002;
    this.viewport.zoom(Math.exp(-pixels * rate), this.#place(event));
  }
}

function grip(drags) {
  const [[x, y], [otherX, otherY] = [x, y]] = drags.values();
  return { centre: [(x + otherX) / 2, (y + otherY) / 2], span: Math.hypot(x - otherX, y - otherY) };
}
