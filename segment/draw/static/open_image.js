// The open image: its edits, its layers, and how the work on it is going.

import { FOREIGN_MARKS, MALFORMED, post } from "./api.js";
import { EditLog } from "./edit_log.js";
import { Layer } from "./layer.js";

const PAUSE_BEFORE_REFINING_MS = 300;

export class OpenImage {
  method = null;
  saved = null;
  isSaving = false;
  #errors = {};
  #tasks = 0;
  #refining = null;

  /** `settings` has the user's `view`, `tint`, `isPlain` and `method`, which outlast an image. */
  constructor(key, settings, viewport, onChange) {
    Object.assign(this, { key, settings, viewport, onChange });
    this.log = new EditLog(key, (before) => this.#adopt(before));
    this.layers = {
      photo: new Layer(viewport, onChange),
      marks: new Layer(viewport, onChange),
      result: new Layer(viewport, () => this.#resultChanged()),
    };
  }

  get state() {
    return this.log.state;
  }

  get status() {
    return this.log.pending.length ? "unsaved" : this.state?.status;
  }

  get isBusy() {
    return this.#tasks > 0 || Object.values(this.layers).some((layer) => layer.isBusy);
  }

  /** Whether the result on screen was solved on a smaller copy. */
  get isRough() {
    return this.layers.result.shown?.isExact === false;
  }

  get error() {
    const layers = Object.values(this.layers).map((layer) => layer.error);
    return [...Object.values(this.#errors).map((error) => error?.message), ...layers].find(Boolean);
  }

  /** Take up the server's state, and send what it lacks. */
  async reload() {
    await this.#attempt("reload", () => this.log.reload());
    if (this.state) await this.store();
  }

  /** Have the server get an image ready. If that fails, opening it will say why. */
  prepare(key) {
    const method = (key === this.key ? this.method : this.settings.method) ?? "";
    return post(`images/${key}/prepare?${new URLSearchParams({ method })}`).catch(() => {});
  }

  close() {
    this.viewport = null;
    clearTimeout(this.#refining);
    for (const layer of Object.values(this.layers)) layer.stop();
  }

  showResult() {
    if (!this.state || !this.viewport) return;
    const { view, tint, isPlain } = this.settings;
    this.layers.result.load(`images/${this.key}/${view}`, { method: this.method, tint, ...(isPlain && { plain: 1 }) });
    this.onChange();
  }

  useMethod(method) {
    this.method = this.settings.method = method;
    this.saved = null;
    this.#errors = {};
    this.showResult();
  }

  follow() {
    for (const layer of Object.values(this.layers)) layer.follow();
  }

  /** Try again whatever failed and may yet succeed. */
  retry() {
    if (this.#tasks) return;
    if (this.#errors.reload?.isAway) this.reload();
    else if (this.log.pending.length) this.store();
    for (const layer of Object.values(this.layers)) if (layer.error) layer.follow();
  }

  /** Apply `change` to the log, and store the outcome. */
  edit(change) {
    if (!this.state) return;
    change(this.log);
    this.saved = null;
    this.#errors = { store: this.#errors.store };
    this.store();
  }

  store() {
    return this.#attempt("store", () =>
      this.log.store().catch((error) => {
        const remedy = error.status && !MALFORMED.includes(error.status) ? " The page keeps trying." : "";
        throw Object.assign(error, { message: error.message + remedy });
      }),
    );
  }

  /** Whether it was saved. `mayReplace` asks the user about marks that another program wrote. */
  async save(mayReplace) {
    [this.isSaving, this.saved] = [true, null];
    await this.#attempt("save", async () => {
      this.saved = await this.log.save(this.method, false).catch(async (error) => {
        if (error.status !== FOREIGN_MARKS) throw error;
        return (await mayReplace(error.message)) ? this.log.save(this.method, true) : null;
      });
    });
    this.isSaving = false;
    return Boolean(this.saved);
  }

  #adopt(before) {
    const { state, layers, key } = this;
    this.method ??= (!state.isApproved && this.settings.method) || state.method;
    if (!this.viewport) return;
    const isNewPhoto = state.photo !== before?.photo;
    if (isNewPhoto) {
      this.viewport.fit(state);
      layers.photo.load(`images/${key}/photo`);
    }
    if (isNewPhoto || state.revision !== before.revision) {
      this.showResult();
      layers.marks.load(`images/${key}/marks`, {}, { ids: new Set(state.edits.map((edit) => edit.id)) });
    }
    this.onChange();
  }

  /** A rough result gives way to the one that Save would write, once the user pauses. */
  #resultChanged() {
    clearTimeout(this.#refining);
    if (this.isRough && this.viewport) this.#refining = setTimeout(() => this.#refine(), PAUSE_BEFORE_REFINING_MS);
    this.onChange();
  }

  async #refine() {
    if (this.layers.result.isBusy) return;
    const { state, method } = this;
    try {
      await post(`images/${this.key}/refine?${new URLSearchParams({ method })}`);
      if (state.revision === this.state.revision && !this.log.pending.length) this.showResult();
    } catch (error) {
      this.#errors.refine = error.isAway ? null : error;
      this.onChange();
    }
  }

  /** An error stays until a task of its kind succeeds. */
  async #attempt(kind, task) {
    this.#tasks += 1;
    this.onChange();
    const error = await task().then(() => null, (caught) => caught);
    this.#errors[kind] = error?.isAway && kind === "save" ? new Error("The server did not answer: save again.") : error;
    this.#tasks -= 1;
    this.onChange();
  }
}
