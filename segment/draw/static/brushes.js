// The image's segments, each with its brush: which there are, what they are called, and which is chosen.

import { byId, element, setPressed } from "./dom.js";

export class Brushes {
  list = [];
  #spares = [];
  #chosen = null;
  /** A segment that was added but has no edit yet. There is at most one. */
  #added = null;
  #listed = "";

  constructor(onChoose) {
    this.onChoose = onChoose;
  }

  get chosen() {
    return this.get(this.#chosen) ?? this.list[0];
  }

  get objects() {
    return this.list.filter((brush) => !brush.isBackground);
  }

  get(value) {
    return this.list.find((brush) => brush.value === value);
  }

  reset() {
    [this.list, this.#spares, this.#chosen, this.#added] = [[], [], null, null];
  }

  /** The server's brushes, with the edits that it has not had yet. */
  follow({ state, pending }) {
    if (!state) return;
    const brushes = new Map(state.brushes.map((brush) => [brush.value, brush]));
    for (const edit of pending) applyEdit(brushes, edit, state);
    if (brushes.has(this.#added?.value)) this.#added = null;
    this.list = [...brushes.values(), this.#added].filter(Boolean).map(describe);
    this.#spares = state.spares.filter((spare) => !brushes.has(spare.value));
  }

  choose(value) {
    this.#chosen = value;
  }

  step(places) {
    const place = this.list.indexOf(this.chosen) + places;
    this.choose(this.list.at(place % this.list.length)?.value);
  }

  /** Choose a new segment, of the last one's class, unless an unused one is waiting. */
  add() {
    const name = this.chosen?.name ?? this.objects.at(-1)?.name ?? null;
    let brush = this.list.slice(2).find((other) => !other.isMarked);
    if (!brush && this.#spares.length) {
      this.#added = { ...this.#spares[0], name };
      this.list.push((brush = describe(this.#added, this.list.length)));
    }
    if (brush) this.choose(brush.value);
    return brush;
  }

  /** The edit that deletes the chosen segment, if there is anything to store. */
  remove() {
    const { value, isMarked, name } = this.chosen;
    if (this.list.indexOf(this.chosen) > 1) this.choose(this.objects[this.objects.indexOf(this.chosen) - 1].value);
    if (value === this.#added?.value) return (this.#added = null);
    return isMarked || name || value !== this.#chosen ? { value, delete: true } : null;
  }

  /** An added segment's first edit also gives it its class. */
  complete(edit) {
    return edit.value === this.#added?.value && this.#added.name ? { name: this.#added.name, ...edit } : edit;
  }

  /** The object that a new box is for: one that it evidently surrounds, or else a new one. */
  ownerOf([left, top, right, bottom], tags) {
    const inside = new Set(tags.filter(([x, y]) => x > left && x < right && y > top && y < bottom).map((tag) => tag[2]));
    const candidates = this.chosen.isBackground ? this.objects : [this.chosen];
    return candidates.find((brush) => !brush.isMarked || (!brush.box && inside.has(brush.value))) ?? this.add();
  }

  show() {
    const listed = JSON.stringify([this.list.map(({ value, title }) => [value, title]), this.chosen?.value]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    const hadFocus = byId("brushes").contains(document.activeElement);
    byId("brushes").replaceChildren(...this.list.map((brush, place) => this.#button(brush, place)));
    const chosen = byId("brushes").querySelector("[aria-pressed=true]");
    chosen?.scrollIntoView({ block: "nearest" });
    if (hadFocus) chosen?.focus();
  }

  #button({ value, title, glyph, color, ink }, place) {
    const swatch = element("span", { className: "glyph", ariaHidden: true }, glyph);
    Object.assign(swatch.style, { background: color, color: ink });
    const key = place < 9 ? element("kbd", {}, place + 1) : "";
    const button = element("button", { onclick: () => this.onChoose(value) }, swatch, element("span", {}, title), key);
    setPressed(button, value === this.chosen.value);
    return button;
  }
}

function applyEdit(brushes, edit, state) {
  const isIt = (brush) => brush.value === edit.value;
  const brush = brushes.get(edit.value) ?? state.brushes.find(isIt) ?? state.spares.find(isIt);
  if (!brush) return;
  const { name = brush.name, box = brush.box, points } = edit;
  const isMarked = Boolean(brush.isMarked || points || box);
  if (!edit.delete) brushes.set(brush.value, { ...brush, name: name || null, box, isMarked });
  else if (!state.brushes.slice(0, 2).some(isIt)) brushes.delete(brush.value);
  else brushes.set(brush.value, { ...brush, name: null, box: null, isMarked: false });
}

/** A sign or a number backs up each colour. */
function describe(brush, place) {
  const [title, glyph] = [["Object", "+"], ["Background", "−"]][place] ?? [`Segment ${brush.value}`, `${brush.value}`];
  const names = brush.name ? { title: brush.name, glyph: `${brush.value}` } : { title, glyph };
  return { ...brush, ...names, isBackground: place === 1, ink: inkOn(brush.color) };
}

function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.3 * red + 0.6 * green + 0.1 * blue > 110 ? "#000" : "#fff";
}
