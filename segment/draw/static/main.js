// Joins the parts of the page.

import { get, post, reachServer } from "./api.js";
import { byId, setPressed, setText } from "./dom.js";
import { Editor } from "./editing.js";
import { Gallery } from "./gallery.js";
import { Gestures } from "./gestures.js";
import { askToReplace, dismissError, showMessages } from "./messages.js";
import { OpenImage } from "./open_image.js";
import { drawMarks, drawPicture } from "./painting.js";
import { Pointer } from "./pointer.js";
import { bindActions } from "./shortcuts.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = 1.5;
const SETTLE_MS = 80;
const HEARTBEAT_MS = 700;

const [folder] = await Promise.all([get("folder/"), reachServer()]).catch((error) => {
  setText("status", error.message);
  throw error;
});
const viewButtons = [...byId("views").children];
const views = viewButtons.map((button) => button.dataset.view);
const settings = { view: views[0], tint: folder.tint, isPlain: false, method: null };
const gallery = new Gallery(folder.images);
const editor = new Editor(folder, update);
const { toolbox, brushes } = editor;
const viewport = new Viewport(byId("stage"), moved);
const pointer = new Pointer(byId("marks"), byId("cursor"), viewport, toolbox, brushes, {
  onBegin: () => settings.isPlain && look({ isPlain: false }),
  onChange: update,
  onStroke: (stroke) => editor.add(stroke),
  onBox: (box, replaces) => editor.addBox(box, replaces),
  onPick: (place) => editor.pick(place),
});
let [image, frame, settling, away] = [null, null, null, null];
let exported = {};
let [turn, waiting, failedSaves] = [Promise.resolve(), 0, 0];

function update() {
  byId("stage").ariaBusy = true;
  frame ??= requestAnimationFrame(render);
}

function render() {
  frame = null;
  editor.show();
  drawPicture(byId("picture"), viewport, image);
  drawMarks(byId("marks"), viewport, image, brushes, pointer);
  gallery.setStatus(image.status);
  if (exported.state !== image.state) exported = {};
  showMessages(image, brushes, { ...exported, error: away ?? exported.error });
  for (const button of viewButtons) setPressed(button, button.dataset.view === settings.view);
  setPressed(byId("hide"), (byId("marks").hidden = settings.isPlain));
  setText("zoom-value", `${Math.round(100 * viewport.scale)}%`);
  if (image.method) byId("method").value = image.method;
  byId("save").disabled = image.isSaving || !image.state;
  byId("stage").classList.toggle("rough", image.isRough && !away && !image.error);
  byId("stage").ariaBusy = image.isBusy || settling !== null || waiting > 0;
}

/** Sharper pictures are fetched once the viewport rests. */
function moved() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    image.follow();
    update();
  }, SETTLE_MS);
  update();
}

function look(change) {
  Object.assign(settings, change);
  image.showResult();
}

/** Saving, exporting and moving on happen in the order asked. A failed save calls off the rest. */
function inTurn(task) {
  const failedBefore = failedSaves;
  if (document.activeElement.type === "text") document.activeElement.blur();
  waiting += 1;
  update();
  turn = turn.then(async () => {
    if (failedSaves === failedBefore) await task();
    waiting -= 1;
    gallery.select(gallery.index);
    update();
  });
}

async function save() {
  if (!(await image.save(askToReplace))) failedSaves += 1;
  else if (folder.hasExamples) gallery.refresh();
}

async function exportAs(kind) {
  const outcome = await post("folder/export", { kind }).then(
    ({ paths }) => ({ news: `Exported the saved images to ${paths.join(", ")}. Each Save keeps this current.` }),
    (error) => ({ error: error.message }),
  );
  exported = { ...outcome, state: image.state };
}

async function moveTo(index) {
  if (!gallery.images[index]) return;
  pointer.finish();
  if (image.log.pending.length) await image.store();
  if (image.log.pending.length || away) return;
  gallery.setStatus(image.status);
  image.close();
  open(index);
}

async function open(index) {
  image = new OpenImage(gallery.images[index].key, settings, viewport, update);
  gallery.select(index);
  editor.open(image);
  const opened = image;
  await opened.reload();
  if (opened === image) await prepareAhead();
}

/** This image, and then the next while this one is painted. */
async function prepareAhead() {
  const [current, { images, index }] = [image, gallery];
  for (const { key } of images.slice(index, index + 2)) if (current === image) await image.prepare(key);
}

/** Take up what may have changed on disk. */
function refresh() {
  gallery.refresh();
  return image.reload();
}

async function heartbeat() {
  const wasAway = away;
  away = await reachServer().then(() => null, (error) => error.message);
  if (away !== wasAway) update();
  if (!away && wasAway) refresh().then(() => image.showResult());
  if (!away) image.retry();
  setTimeout(heartbeat, HEARTBEAT_MS);
}

const actions = {
  ...Object.fromEntries([...byId("tools").children].map(({ id }) => [id, () => toolbox.choose(id)])),
  brushAt: (place) => editor.paintWith(brushes.list[place]?.value),
  add: () => editor.addSegment(),
  delete: () => editor.deleteSegment(),
  "name-class": () => editor.nameSegment(),
  up: () => brushes.step(-1),
  down: () => brushes.step(1),
  undo: () => editor.edit((log) => log.undo()),
  redo: () => editor.edit((log) => log.redo()),
  smaller: () => toolbox.resize(-1),
  larger: () => toolbox.resize(1),
  space: (isHeld) => toolbox.holdSpace(isHeld),
  hide: () => look({ isPlain: !settings.isPlain }),
  "next-view": () => look({ view: views[(views.indexOf(settings.view) + 1) % views.length] }),
  "zoom-in": () => viewport.zoom(ZOOM_STEP),
  "zoom-out": () => viewport.zoom(1 / ZOOM_STEP),
  fit: () => viewport.fit(),
  previous: () => inTurn(() => moveTo(gallery.index - 1)),
  next: () => inTurn(() => moveTo(gallery.index + 1)),
  save: () => inTurn(save),
  dismiss: dismissError,
};
const choices = {
  images: ({ selectedIndex }) => inTurn(() => moveTo(selectedIndex)),
  method: ({ value }) => {
    image.useMethod(value);
    prepareAhead();
  },
  export: (list) => {
    const kind = list.value;
    list.value = "";
    inTurn(() => exportAs(kind));
  },
};

new Gestures(byId("stage"), viewport, pointer);
bindActions(actions, update);
for (const [id, choose] of Object.entries(choices)) byId(id).addEventListener("change", () => choose(byId(id)));
for (const button of viewButtons) button.addEventListener("click", () => look({ view: button.dataset.view }));
byId("tint").value = settings.tint;
byId("tint").addEventListener("input", () => look({ tint: byId("tint").value }));
byId("method").disabled = folder.hasExamples;
addEventListener("beforeunload", (event) => image.log.pending.length && event.preventDefault());
addEventListener("focus", () => away || refresh());

open(gallery.first);
gallery.refresh();
setTimeout(heartbeat, HEARTBEAT_MS);
