// Turns what the user does with the brushes and tools into edits of the open image.

import { Brushes } from "./brushes.js";
import { ClassField } from "./class_field.js";
import { byId } from "./dom.js";
import { Toolbox } from "./toolbox.js";

export class Editor {
  image = null;
  toolbox = new Toolbox();
  brushes = new Brushes((value) => this.paintWith(value));
  classField = new ClassField(({ value }, name) => this.add({ value, name }));

  /** With `hasExamples`, the examples' classes are all the segments that there can be. */
  constructor({ classes, hasExamples }, onChange) {
    Object.assign(this, { hasExamples, onChange });
    this.classField.offer(classes);
  }

  get takesObjects() {
    return Boolean(this.image.state?.takesObjects) && !this.hasExamples;
  }

  open(image) {
    this.image = image;
    this.brushes.reset();
    if (this.toolbox.tool === "eraser") this.toolbox.choose("brush");
  }

  /** Apply `change` to the image's log. */
  edit(change) {
    this.image.edit(change);
    this.show();
  }

  add(edit) {
    if (edit) this.edit((log) => log.add(this.brushes.complete(edit)));
  }

  paintWith(value) {
    if (value === undefined) return;
    this.brushes.choose(value);
    this.toolbox.choose("brush");
    this.onChange();
  }

  addSegment() {
    if (this.hasExamples || !this.brushes.add()) return;
    if (this.toolbox.tool !== "box") this.toolbox.choose("brush");
  }

  deleteSegment() {
    if (this.brushes.chosen) this.add(this.brushes.remove());
  }

  nameSegment() {
    this.show();
    this.classField.focus();
  }

  /** With `replaces`, it is the chosen object's in any case. */
  addBox(box, replaces) {
    const { brushes } = this;
    const tags = this.image.layers.marks.whole?.tags ?? [];
    const owner = replaces && !brushes.chosen.isBackground ? brushes.chosen : brushes.ownerOf(box, tags);
    if (!owner) return;
    brushes.choose(owner.value);
    this.add({ value: owner.value, box });
  }

  /** Choose the smallest object whose box holds this point. */
  pick([x, y]) {
    const extents = this.image.layers.result.shown?.extents ?? {};
    const area = ({ box: [left, top, right, bottom] }) => (right - left) * (bottom - top);
    const [smallest] = this.brushes.objects
      .map(({ value, box }) => ({ value, box: extents[value] ?? box }))
      .filter(({ box }) => box && x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3])
      .sort((one, other) => area(one) - area(other));
    if (smallest) this.brushes.choose(smallest.value);
  }

  show() {
    const { brushes, image, takesObjects, toolbox } = this;
    brushes.follow(image.log);
    brushes.show();
    this.classField.offer(brushes.list.map((brush) => brush.name));
    this.classField.show(brushes.chosen, takesObjects);
    if (image.state && !takesObjects && toolbox.tool === "box") toolbox.choose("brush");
    byId("box").disabled = !takesObjects;
    byId("add").disabled = !image.state || this.hasExamples;
    byId("undo").disabled = !image.log.edits.length;
    byId("redo").disabled = !image.log.undone.length;
  }
}
