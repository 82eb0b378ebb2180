// Draws the two canvases: the picture, and the marks over it.

const TAG_RADIUS = 9;
const CHECKER_SIDE = 10;

const paths = new WeakMap();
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
  clipToImage(context, sheet.state);
  sheet.layers.marks.draw(context);
  let tags = sheet.state.tags;
  for (const stroke of sheet.journal.strokes) {
    if (!paths.has(stroke)) paths.set(stroke, pathThrough(stroke.points));
    drawLine(context, paths.get(stroke), stroke, brushes);
    tags = [...tags.filter((tag) => !covers(context, paths.get(stroke), tag)), ...tagOf(stroke, sheet.state)];
  }
  context.restore();
  for (const tag of tags) drawTag(context, viewport, tag, brushes.get(tag.value));
  clipToImage(context, sheet.state);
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

function covers(context, path, tag) {
  const { x, y } = context.getTransform().transformPoint({ x: tag.x, y: tag.y });
  return context.isPointInStroke(path, x, y);
}

function tagOf({ value, points }, { width, height }) {
  const first = points.find(([x, y]) => x >= 0 && y >= 0 && x < width && y < height);
  return first && value !== null ? [{ x: first[0], y: first[1], value }] : [];
}

function drawTag(context, { scale }, { x, y }, brush) {
  if (!brush) return;
  context.save();
  context.translate(x, y);
  context.scale(1 / scale, 1 / scale);
  context.font = "bold 13px system-ui, sans-serif";
  const reach = Math.max(TAG_RADIUS, context.measureText(brush.glyph).width / 2 + 3);
  context.beginPath();
  context.roundRect(-reach, -TAG_RADIUS, 2 * reach, 2 * TAG_RADIUS, TAG_RADIUS);
  Object.assign(context, { fillStyle: brush.color, strokeStyle: "#fff", lineWidth: 1.5 });
  context.fill();
  context.stroke();
  Object.assign(context, { fillStyle: brush.ink, textAlign: "center", textBaseline: "middle" });
  context.fillText(brush.glyph, 0, 0.5);
  context.restore();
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
