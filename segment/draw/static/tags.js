// The sign on each mark, and the name and box of each object, so that colour is never the only cue.

const RADIUS = 9;

export function drawTag(context, viewport, place, brush) {
  if (brush) drawLabel(context, viewport, place, brush.glyph, brush, false);
}

/** A solid box is an object's extent in the result, and a dashed one is the box that it was given. */
export function drawObjects(context, viewport, { objects, chosen }, extents) {
  const isLabelling = objects.filter((brush) => brush.isMarked).length > 1 || objects.some((brush) => brush.name);
  for (const brush of [...objects.filter((other) => other !== chosen), chosen]) {
    const [extent, isChosen] = [extents[brush.value], brush === chosen];
    if (brush.box && (isChosen || !extent || !isLabelling)) drawBox(context, viewport, brush.box, brush.color, true);
    if (!isLabelling || !(extent ?? brush.box)) continue;
    if (extent) drawBox(context, viewport, extent, brush.color, false, isChosen ? 2 : 1);
    drawLabel(context, viewport, extent ?? brush.box, brush.name ? `${brush.value} ${brush.name}` : brush.title, brush, true);
  }
}

export function drawBox(context, { scale }, [left, top, right, bottom], color, isDashed, width = 1.5) {
  context.save();
  Object.assign(context, { strokeStyle: color, lineWidth: width / scale });
  context.setLineDash(isDashed ? [6 / scale, 4 / scale] : []);
  context.strokeRect(left, top, right - left, bottom - top);
  context.restore();
}

/** Centred on the place, or else standing on it like a tab. */
function drawLabel(context, { scale }, [x, y], text, { color, ink }, isTab) {
  context.save();
  context.translate(x, y);
  context.scale(1 / scale, 1 / scale);
  context.font = "bold 13px system-ui, sans-serif";
  const reach = Math.max(RADIUS, context.measureText(text).width / 2 + 4);
  if (isTab) context.translate(reach, -RADIUS);
  context.beginPath();
  context.roundRect(-reach, -RADIUS, 2 * reach, 2 * RADIUS, isTab ? [4, 4, 0, 0] : RADIUS);
  Object.assign(context, { fillStyle: color, strokeStyle: isTab ? color : "#fff", lineWidth: 1.5 });
  context.fill();
  context.stroke();
  Object.assign(context, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
  context.fillText(text, 0, 0.5);
  context.restore();
}
