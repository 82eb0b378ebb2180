// Draws the two canvases: the picture, and the marks over it.

import { drawTag, visibleTags } from "./tags.js";

const CHECKER_SIDE = 10;

const dry = { canvas: new OffscreenCanvas(1, 1), basis: [], strokes: [] };
const checker = checkerTile();

export function drawPicture(canvas, viewport, sheet) {
  const context = begin(canvas, viewport);
  if (!sheet.state) return;
  const { photo, result } = sheet.layers;
  (result.whole ? result : photo).draw(context);
  if (!result.whole || sheet.view !== "cutout") return;
  const pattern = context.createPattern(checker, "repeat");
  pattern.setTransform(new DOMMatrix().scale(1 / viewport.scale));
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = pattern;
  context.fillRect(0, 0, sheet.state.width, sheet.state.height);
}

export function drawMarks(canvas, viewport, sheet, brushes) {
  const context = begin(canvas, viewport);
  if (!sheet.state) return;
  context.save();
  context.resetTransform();
  if (canvas.width && canvas.height) context.drawImage(dryMarks(canvas, viewport, sheet, brushes), 0, 0);
  context.restore();
  for (const tag of visibleTags(sheet.state, sheet.journal.strokes)) {
    drawTag(context, viewport, tag, brushes.get(tag.value));
  }
  clipToImage(context, sheet.state);
}

/** The saved marks and the finished strokes. While the view rests, only new strokes are drawn. */
function dryMarks({ width, height }, viewport, { state, layers: { marks }, journal: { strokes } }, brushes) {
  const basis = [width, height, viewport.scale, viewport.x, viewport.y, state, marks.whole, marks.detail];
  const startsWith = (list, start) => start.every((item, at) => item === list[at]);
  const context = dry.canvas.getContext("2d");
  if (!startsWith(dry.basis, basis) || !startsWith(strokes, dry.strokes)) {
    clipToImage(begin(dry.canvas, viewport), state);
    marks.draw(context);
    dry.strokes = [];
  }
  for (const stroke of strokes.slice(dry.strokes.length)) {
    drawLine(context, pathThrough(stroke.points), stroke, brushes);
  }
  Object.assign(dry, { basis, strokes: [...strokes] });
  return dry.canvas;
}

/** Add the latest points of a stroke in progress to what `drawMarks` drew. */
export function drawWet(canvas, stroke, count, brushes) {
  drawLine(canvas.getContext("2d"), pathThrough(stroke.points.slice(-count - 1)), stroke, brushes);
}

/** A cleared context in the image's coordinates. */
function begin(canvas, { scale, x, y, element }) {
  const ratio = devicePixelRatio;
  // Setting the size also clears the canvas and its clip.
  canvas.width = Math.round(element.clientWidth * ratio);
  canvas.height = Math.round(element.clientHeight * ratio);
  const context = canvas.getContext("2d");
  context.setTransform(scale * ratio, 0, 0, scale * ratio, x * ratio, y * ratio);
  return context;
}

function clipToImage(context, { width, height }) {
  context.beginPath();
  context.rect(0, 0, width, height);
  context.clip();
}

function pathThrough(points) {
  const path = new Path2D();
  // A line of no length would leave no dot.
  path.moveTo(points[0][0] + 0.01, points[0][1]);
  for (const point of points) path.lineTo(...point);
  return path;
}

function drawLine(context, path, { value, size }, brushes) {
  const brush = brushes.get(value);
  context.globalCompositeOperation = brush ? "source-over" : "destination-out";
  context.strokeStyle = brush?.color ?? "#000";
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
