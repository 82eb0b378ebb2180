// The open image: its strokes, its layers, and what there is to say about them.

import { FOREIGN_MARKS, post } from "./api.js";
import { Journal } from "./journal.js";
import { Layer } from "./layer.js";

export class Sheet {
  state = null;
  error = null;
  saved = null;
  isSaving = false;
  #tasks = 0;

  constructor(index, view, viewport, onChange) {
    Object.assign(this, { index, view, onChange });
    const layer = () => new Layer(viewport, onChange, (error) => (this.error = error.message));
    this.layers = { photo: layer(), marks: layer(), result: layer() };
    this.journal = new Journal(index, (state) => this.#adopt(state), () => this.show(this.view));
  }

  get isBusy() {
    return this.#tasks > 0 || Object.values(this.layers).some((layer) => layer.isBusy);
  }

  /** `onState` gets each state from the server, before any picture of it is fetched. */
  open(onState) {
    this.onState = onState;
    return this.#attempt(async () => {
      await this.journal.reload();
      await post(`${this.index}/prepare`);
    });
  }

  show(view) {
    this.view = view;
    if (this.state) this.layers.result.load(`${this.index}/${view}`);
  }

  follow() {
    for (const layer of Object.values(this.layers)) layer.follow();
  }

  /** Apply `change` to the journal, and store the outcome. */
  edit(change) {
    change(this.journal);
    this.saved = null;
    return this.#attempt(() => this.journal.store());
  }

  /** `mayReplace` asks the user about marks that another program wrote. */
  async save(mayReplace) {
    this.isSaving = true;
    await this.#attempt(async () => {
      this.saved = await this.journal.save(false).catch(async (error) => {
        if (error.status !== FOREIGN_MARKS) throw error;
        return (await mayReplace(error.message)) ? this.journal.save(true) : null;
      });
    });
    this.isSaving = false;
    this.onChange();
  }

  #adopt(state) {
    const isFirst = !this.state;
    this.state = state;
    this.onState(state, isFirst);
    if (isFirst) this.layers.photo.load(`${this.index}/photo`);
    this.layers.marks.load(`${this.index}/marks`);
    this.show(this.view);
  }

  async #attempt(task) {
    this.#tasks += 1;
    this.error = null;
    this.onChange();
    await task().catch((error) => (this.error = error.message));
    this.#tasks -= 1;
    this.onChange();
  }
}
