// What each brush is called and how it looks. A sign or a number backs up each colour.

const ROLES = [
  { name: "Object", role: "must-link", glyph: "+" },
  { name: "Background", role: "cannot-link", glyph: "−" },
];

/** The server's brushes by label value, in order. */
export function nameBrushes(brushes) {
  return new Map(
    brushes.map((brush, place) => {
      const names = ROLES[place] ?? { name: `Segment ${brush.value}`, glyph: `${brush.value}` };
      return [brush.value, { ...brush, ...names, ink: inkOn(brush.color) }];
    }),
  );
}

function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.3 * red + 0.6 * green + 0.1 * blue > 110 ? "#000" : "#fff";
}
