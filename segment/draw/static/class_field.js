// The field for the chosen object's class, which completes the names that the project has.

import { byId, element } from "./dom.js";

export class ClassField {
  #names = new Set();
  #field = byId("class");
  #brush = null;

  /** `onName` gets a brush and its new class. */
  constructor(onName) {
    const field = this.#field;
    field.addEventListener("input", (event) => event.inputType === "insertText" && this.#complete());
    field.addEventListener("keydown", (event) => {
      if (event.key === "Escape") field.value = this.#brush?.name ?? "";
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) field.blur();
    });
    field.addEventListener("blur", () => {
      const name = field.value.trim();
      // The field keeps the focus, and its half-typed name, when the window loses it.
      const isLeft = document.activeElement !== field;
      if (isLeft && this.#brush && name !== (this.#brush.name ?? "")) onName(this.#brush, name);
    });
  }

  offer(names) {
    for (const value of names.filter((name) => name && !this.#names.has(name))) {
      this.#names.add(value);
      byId("classes").append(element("option", { value }));
    }
  }

  focus() {
    this.#field.focus();
    this.#field.select();
  }

  show(brush, isEnabled) {
    if (document.activeElement === this.#field) return;
    this.#brush = brush;
    this.#field.value = brush?.name ?? "";
    this.#field.disabled = !isEnabled || !brush || brush.isBackground;
  }

  /** The rest of the first name that starts so is selected, so that typing on replaces it. */
  #complete() {
    const typed = this.#field.value;
    const name = [...this.#names].find((known) => known.startsWith(typed));
    if (!name || this.#names.has(typed) || this.#field.selectionStart < typed.length) return;
    this.#field.value = name;
    this.#field.setSelectionRange(typed.length, name.length);
  }
}
