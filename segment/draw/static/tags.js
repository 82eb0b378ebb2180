// The sign or number on each mark, so that colour is never the only cue.

const RADIUS = 9;

const boxes = new WeakMap();

/** The tags of the saved marks and of the strokes, less those that a later stroke covers. */
export function visibleTags(state, strokes) {
  let tags = state.tags;
  for (const stroke of strokes) {
    tags = [...tags.filter((tag) => !covers(stroke, tag)), ...tagOf(stroke, state)];
  }
  return tags;
}

export function drawTag(context, { scale }, { x, y }, brush) {
  if (!brush) return;
  context.save();
  context.translate(x, y);
  context.scale(1 / scale, 1 / scale);
  context.font = "bold 13px system-ui, sans-serif";
  const reach = Math.max(RADIUS, context.measureText(brush.glyph).width / 2 + 3);
  context.beginPath();
  context.roundRect(-reach, -RADIUS, 2 * reach, 2 * RADIUS, RADIUS);
  Object.assign(context, { fillStyle: brush.color, strokeStyle: "#fff", lineWidth: 1.5 });
  context.fill();
  context.stroke();
  Object.assign(context, { fillStyle: brush.ink, textAlign: "center", textBaseline: "middle" });
  context.fillText(brush.glyph, 0, 0.5);
  context.restore();
}

function tagOf({ value, points }, { width, height }) {
  const first = points.find(([x, y]) => x >= 0 && y >= 0 && x < width && y < height);
  return first && value !== null ? [{ x: first[0], y: first[1], value }] : [];
}

/** The canvas's own isPointInStroke is too slow to ask about every pair of stroke and tag. */
function covers(stroke, { x, y }) {
  if (!boxes.has(stroke)) boxes.set(stroke, boxAround(stroke));
  const { left, top, right, bottom } = boxes.get(stroke);
  if (x < left || x > right || y < top || y > bottom) return false;
  const { points, size } = stroke;
  return points.some((point, at) => distanceToLine(x, y, points[at - 1] ?? point, point) <= size / 2);
}

function boxAround({ points, size }) {
  const edge = (pick, axis) => points.reduce((most, point) => pick(most, point[axis]), points[0][axis]);
  const [left, top] = [0, 1].map((axis) => edge(Math.min, axis) - size / 2);
  const [right, bottom] = [0, 1].map((axis) => edge(Math.max, axis) + size / 2);
  return { left, top, right, bottom };
}

function distanceToLine(x, y, [fromX, fromY], [toX, toY]) {
  const [across, down] = [toX - fromX, toY - fromY];
  const share = ((x - fromX) * across + (y - fromY) * down) / (across ** 2 + down ** 2 || 1);
  const along = Math.min(Math.max(share, 0), 1);
  return Math.hypot(fromX + along * across - x, fromY + along * down - y);
}
