// Draws the two canvases: the picture, and the marks over it.

import { drawBox, drawObjects, drawTag } from "./tags.js";

const CHECKER_SIDE = 10;

const checker = checkerTile();
const drawn = new WeakMap();

export function drawPicture(canvas, viewport, { state, layers: { photo, result } }) {
  const layer = result.whole ? result : photo;
  const context = begin(canvas, viewport, [layer.whole, layer.detail]);
  if (!context) return;
  layer.draw(context);
  if (!layer.whole?.hasAlpha) return;
  const pattern = context.createPattern(checker, "repeat");
  pattern.setTransform(new DOMMatrix().scale(1 / viewport.scale));
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = pattern;
  context.fillRect(0, 0, state.width, state.height);
}

/** The server draws the marks, so they are exactly what counts. Strokes stand in until it has. */
export function drawMarks(canvas, viewport, { state, log, layers: { marks, result } }, brushes, pointer) {
  const strokes = [...log.edits.filter((edit) => edit.points && !marks.shown?.ids.has(edit.id)), pointer.stroke];
  const extents = result.shown?.extents ?? {};
  const shapes = JSON.stringify([strokes.map((stroke) => stroke && [stroke.id]), brushes.list, brushes.chosen, extents, pointer.box]);
  const context = begin(canvas, viewport, [marks.whole, marks.detail, shapes]);
  if (!context || !state) return;
  context.save();
  clipToImage(context, state);
  marks.draw(context);
  for (const stroke of strokes.filter(Boolean)) drawLine(context, stroke.points, stroke, brushes);
  context.restore();
  for (const [x, y, value] of marks.shown?.tags ?? []) drawTag(context, viewport, [x, y], brushes.get(value));
  drawObjects(context, viewport, brushes, extents);
  if (pointer.box) drawBox(context, viewport, pointer.box, "#fff", true);
  clipToImage(context, state);
}

/** Add the latest points of a stroke in progress to what `drawMarks` drew. */
export function drawLatestPoints(canvas, stroke, count, brushes) {
  drawn.delete(canvas);
  drawLine(canvas.getContext("2d"), stroke.points.slice(-count - 1), stroke, brushes);
}

/** A cleared context in the image's coordinates, or null if the canvas shows these `parts` already. */
function begin(canvas, { scale, x, y, element }, parts) {
  const ratio = devicePixelRatio;
  const [width, height] = [element.clientWidth, element.clientHeight].map((side) => Math.round(side * ratio));
  const wanted = [width, height, scale, x, y, ...parts];
  if (drawn.get(canvas)?.every((part, at) => part === wanted[at])) return null;
  drawn.set(canvas, wanted);
  // Setting the size also clears the canvas and its clip.
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(scale * ratio, 0, 0, scale * ratio, x * ratio, y * ratio);
  return context;
}

function clipToImage(context, { width, height }) {
  context.beginPath();
  context.rect(0, 0, width, height);
  context.clip();
}

function drawLine(context, points, { value, size }, brushes) {
  const path = new Path2D();
  // A line of no length would leave no dot.
  path.moveTo(points[0][0] + 0.01, points[0][1]);
  for (const point of points) path.lineTo(...point);
  context.globalCompositeOperation = value === null ? "destination-out" : "source-over";
  context.strokeStyle = brushes.get(value)?.color ?? (value === null ? "#000" : "transparent");
  context.lineWidth = size;
  context.lineCap = context.lineJoin = "round";
  context.stroke(path);
}

function checkerTile() {
  const tile = new OffscreenCanvas(2 * CHECKER_SIDE, 2 * CHECKER_SIDE);
  const context = tile.getContext("2d");
  context.fillStyle = "#d9dbe0";
  context.fillRect(0, 0, tile.width, tile.height);
  context.fillStyle = "#f6f7f9";
  for (const corner of [0, CHECKER_SIDE]) context.fillRect(corner, corner, CHECKER_SIDE, CHECKER_SIDE);
  return tile;
}
