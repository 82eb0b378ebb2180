// Binds buttons and keys to actions. An action is named as its button's id, if it has a button.

import { byId } from "./dom.js";

const KEYS = {
  a: "add", c: "name-class", delete: "delete", backspace: "delete", arrowup: "up", arrowdown: "down",
  d: "brush", b: "box", e: "eraser", m: "pan", "[": "smaller", "]": "larger", z: "undo", y: "redo",
  h: "hide", v: "next-view", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit",
  s: "save", p: "previous", n: "next", escape: "dismiss",
};
const WITH_CONTROL = ["undo", "redo", "save"];
const REPEATING = ["up", "down", "smaller", "larger", "undo", "redo", "zoom-in", "zoom-out", "previous", "next"];

/** `actions.brushAt` gets the place of a number key, and `actions.space` whether Space is held. */
export function bindActions(actions, onChange) {
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", () => action());
  addEventListener("keydown", (event) => byId("confirm").open || press(event, actions));
  for (const kind of ["click", "keydown"]) addEventListener(kind, onChange);
  addEventListener("keyup", (event) => event.key === " " && actions.space(false));
  addEventListener("blur", () => actions.space(false));
  // A control that was clicked must not keep Space and the arrows for itself.
  addEventListener("click", (event) => event.detail && event.target.closest("button, [type=range]")?.blur());
  for (const list of document.querySelectorAll("select")) {
    list.addEventListener("pointerdown", () => list.addEventListener("change", () => list.blur(), { once: true }));
  }
}

function press(event, actions) {
  const { target, ctrlKey, altKey, metaKey } = event;
  const key = event.key?.toLowerCase() ?? "";
  const name = key === "z" && event.shiftKey ? "redo" : KEYS[key];
  // Many keyboards type brackets with AltGr, which Windows reports as Ctrl+Alt.
  const hasControl = (ctrlKey && !altKey) || metaKey;
  if (target.type === "text" && !(hasControl && name === "save")) return;
  if (hasControl ? !WITH_CONTROL.includes(name) : key.startsWith("arrow") && target.matches("input, select")) return;
  if (key === " ") {
    actions.space(true);
    // Away from the picture, Space also presses the button that the keyboard has reached.
    if (target.matches("button") && !byId("stage").matches(":hover")) return;
  } else if (/^[1-9]$/.test(key)) actions.brushAt(key - 1);
  else if (!name) return;
  else if (!event.repeat || REPEATING.includes(name)) actions[name]();
  event.preventDefault();
}
