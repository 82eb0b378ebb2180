// Joins the parts of the page.

import { byId, setPressed, setText } from "./dom.js";
import { Gallery } from "./gallery.js";
import { Gestures } from "./gestures.js";
import { Hand } from "./hand.js";
import { askToReplace, showMessages } from "./messages.js";
import { drawMarks, drawPicture } from "./painting.js";
import { Sheet } from "./sheet.js";
import { bindActions } from "./shortcuts.js";
import { Toolbox } from "./toolbox.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = 1.5;
const SETTLE_MS = 80;

const viewButtons = [...byId("views").children];
const views = viewButtons.map((button) => button.dataset.view);
const gallery = new Gallery();
const toolbox = new Toolbox(update);
const viewport = new Viewport(byId("stage"), moved);
const hand = new Hand(byId("marks"), byId("cursor"), viewport, toolbox, (stroke) =>
  edit((journal) => journal.add(stroke)),
);
let sheet = new Sheet(0, views[0], viewport, update);
let frame = null;
let settling = null;

function update() {
  byId("stage").ariaBusy = true;
  frame ??= requestAnimationFrame(render);
}

function render() {
  frame = null;
  drawPicture(byId("picture"), viewport, sheet);
  drawMarks(byId("marks"), viewport, sheet, toolbox.brushes);
  hand.redraw();
  showMessages(sheet, toolbox, gallery.isDone);
  for (const button of viewButtons) setPressed(button, button.dataset.view === sheet.view);
  setText("zoom-value", `${Math.round(100 * viewport.scale)}%`);
  byId("undo").disabled = sheet.isSaving || !sheet.journal.strokes.length;
  byId("redo").disabled = sheet.isSaving || !sheet.journal.undone.length;
  byId("save").disabled = sheet.isSaving || !sheet.state;
  byId("stage").ariaBusy = sheet.isBusy || settling !== null || !(sheet.state || sheet.error);
}

/** Sharper pictures are fetched once the viewport rests. */
function moved() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    sheet.follow();
    update();
  }, SETTLE_MS);
  update();
}

async function edit(change) {
  const hadStrokes = sheet.journal.strokes.length > 0;
  await sheet.edit(change);
  if (hadStrokes !== sheet.journal.strokes.length > 0) await refreshGallery();
}

async function save() {
  if (sheet.isSaving || !sheet.state) return;
  await sheet.save(askToReplace);
  await refreshGallery();
}

async function refreshGallery() {
  await gallery.refresh().catch((error) => (sheet.error = error.message));
  update();
}

async function open(index) {
  if (!gallery.images[index]) return;
  hand.finish();
  if (!sheet.journal.isStored) await sheet.edit(() => {});
  // Leaving now would lose strokes, or hide how the save went.
  if (!sheet.journal.isStored || sheet.isSaving) return gallery.select(sheet.index);
  gallery.select(index);
  toolbox.stock([], true);
  const opened = new Sheet(index, sheet.view, viewport, update);
  sheet = opened;
  await opened.open((state, isFirst) => {
    if (opened !== sheet) return;
    toolbox.stock(state.brushes, isFirst);
    if (isFirst) viewport.fit(state);
  });
}

function show(view) {
  sheet.show(view);
  update();
}

new Gestures(byId("stage"), viewport, hand);
bindActions(
  {
    add: () => toolbox.addSegment(),
    eraser: () => toolbox.choose("eraser"),
    pan: () => toolbox.choose("pan"),
    hide: () => toolbox.hideStrokes(),
    smaller: () => toolbox.resize(-1),
    larger: () => toolbox.resize(1),
    undo: () => sheet.isSaving || edit((journal) => journal.undo()),
    redo: () => sheet.isSaving || edit((journal) => journal.redo()),
    "zoom-in": () => viewport.zoom(ZOOM_STEP),
    "zoom-out": () => viewport.zoom(1 / ZOOM_STEP),
    fit: () => viewport.fit(),
    "next-view": () => show(views[(views.indexOf(sheet.view) + 1) % views.length]),
    previous: () => open(gallery.index - 1),
    next: () => open(gallery.index + 1),
    save,
  },
  toolbox,
);
for (const button of viewButtons) button.addEventListener("click", () => show(button.dataset.view));
byId("images").addEventListener("change", (event) => open(event.target.selectedIndex));
addEventListener("beforeunload", (event) => sheet.journal.isStored || event.preventDefault());

await refreshGallery();
await open(gallery.bookmarked);
