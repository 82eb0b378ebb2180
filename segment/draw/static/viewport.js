// Which part of the image is on screen. A point of the image shows at point × scale + offset.

const MARGIN = 20;
const CLOSEST = 40;
const MOST_TILE_PIXELS = 2.5e6;
const LONGEST_TILE_SIDE = 4096;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewport {
  scale = 1;
  x = 0;
  y = 0;
  #image = { width: 1, height: 1 };
  #isFitted = true;

  constructor(element, onChange) {
    this.element = element;
    this.onChange = onChange;
    new ResizeObserver(() => (this.#isFitted ? this.fit() : this.pan(0, 0))).observe(element);
  }

  get #fittingScale() {
    const { clientWidth, clientHeight } = this.element;
    const room = (side) => Math.max(side - 2 * MARGIN, 1);
    return Math.min(room(clientWidth) / this.#image.width, room(clientHeight) / this.#image.height);
  }

  fit(image = this.#image) {
    this.#image = image;
    this.#isFitted = true;
    this.scale = this.#fittingScale;
    this.x = (this.element.clientWidth - image.width * this.scale) / 2;
    this.y = (this.element.clientHeight - image.height * this.scale) / 2;
    this.onChange();
  }

  /** Zoom about a point of the screen. */
  zoom(factor, [x, y] = [this.element.clientWidth / 2, this.element.clientHeight / 2]) {
    const fitting = this.#fittingScale;
    const scale = clamp(this.scale * factor, fitting / 2, Math.max(CLOSEST, fitting));
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Move the image, but never out of sight. */
  pan(right, down) {
    const hold = (offset, side, room) => clamp(offset, 2 * MARGIN - side * this.scale, room - 2 * MARGIN);
    this.x = hold(this.x + right, this.#image.width, this.element.clientWidth);
    this.y = hold(this.y + down, this.#image.height, this.element.clientHeight);
    this.#isFitted = false;
    this.onChange();
  }

  toImage([x, y]) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  /** The corner of a pixel of the image that is nearest to a point of the screen. */
  nearestCorner(place) {
    const [x, y] = this.toImage(place).map(Math.round);
    return [clamp(x, 0, this.#image.width), clamp(y, 0, this.#image.height)];
  }

  /** Whether the box around a stroke meets the image. */
  touchesImage({ points, size }) {
    return [this.#image.width, this.#image.height].every(
      (side, axis) =>
        points.some((point) => point[axis] > -size / 2) && points.some((point) => point[axis] < side + size / 2),
    );
  }

  /** The regions to fetch: what is on screen if that is a close-up, and then the whole image. */
  regions() {
    const { width, height } = this.#image;
    const whole = region(0, 0, width, height, this.#fittingScale);
    const [left, top] = this.toImage([0, 0]).map((edge) => Math.max(Math.floor(edge), 0));
    const [right, bottom] = this.toImage([this.element.clientWidth, this.element.clientHeight]).map(Math.ceil);
    const detail = region(left, top, Math.min(right, width), Math.min(bottom, height), this.scale);
    return { detail: this.scale > this.#fittingScale * 1.01 ? detail : null, whole };
  }
}

function region(left, top, right, bottom, scale) {
  const sides = [right - left, bottom - top];
  const density = Math.min(
    scale * devicePixelRatio,
    Math.sqrt(MOST_TILE_PIXELS / (sides[0] * sides[1])),
    LONGEST_TILE_SIDE / Math.max(...sides),
  );
  const [width, height] = sides.map((side) => Math.max(Math.round(side * density), 1));
  return { left, top, right, bottom, width, height };
}
