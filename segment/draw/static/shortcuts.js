// Binds buttons and keys to actions. An action is named as its button's id, if it has a button.

import { byId } from "./dom.js";

const KEYS = {
  a: "add", e: "eraser", m: "pan", h: "hide", v: "next-view", s: "save",
  z: "undo", y: "redo", p: "previous", n: "next", "[": "smaller", "]": "larger",
  "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit",
};
const WITH_CONTROL = ["undo", "redo", "save"];

export function bindActions(actions, toolbox) {
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", () => action());
  addEventListener("keydown", (event) => {
    const action = byId("confirm").open ? null : actionFor(event, actions, toolbox);
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener("keyup", (event) => event.key === " " && toolbox.holdSpace(false));
  addEventListener("blur", () => toolbox.holdSpace(false));
}

function actionFor(event, actions, toolbox) {
  const key = event.key.toLowerCase();
  const name = key === "z" && event.shiftKey ? "redo" : KEYS[key];
  // Many keyboards type brackets with AltGr, which Windows reports as Ctrl+Alt.
  if ((event.ctrlKey && !event.altKey) || event.metaKey) return WITH_CONTROL.includes(name) && actions[name];
  // Away from the picture, Space presses the button that has the focus.
  if (key === " ") return byId("stage").matches(":hover") && (() => toolbox.holdSpace(true));
  if (/^[1-9]$/.test(key)) return () => toolbox.chooseBrush(key - 1);
  return actions[name];
}
