// What the page tells the user: the next step, the state of their work, and what went wrong.

import { byId, setText } from "./dom.js";

export function showMessages(sheet, toolbox, isDone) {
  const problem = sheet.state?.problem && `The existing marks were not loaded. ${sheet.state.problem}`;
  showOrHide("error", sheet.error ?? problem);
  showOrHide("hint", sheet.state && nextStep(sheet, toolbox));
  const notes = sheet.layers.result.whole?.notes ?? [];
  setText("status", sheet.state ? [progress(sheet, isDone), ...notes].join(" ") : "");
}

/** Whether the user agrees to replace another program's marks. */
export function askToReplace(reason) {
  const dialog = byId("confirm");
  setText("confirm-reason", reason);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "replace")));
}

function showOrHide(id, text) {
  byId(id).hidden = !text;
  setText(id, text || "");
}

function nextStep({ state, journal, layers, isBusy }, { brushes, tool }) {
  const marks = [...state.tags, ...journal.strokes];
  const used = new Set(marks.map((mark) => mark.value).filter((value) => value !== null));
  if (used.size === 0) return "Start by painting a stroke on the object that you want.";
  if (used.size > 1) {
    return layers.result.whole || isBusy ? null : "Paint with two brushes to see a result.";
  }
  const [object, background] = brushes.values();
  const [missing, key, place] = used.has(object.value)
    ? [background, 2, "what is not the object"]
    : [object, 1, "the object"];
  return tool === missing.value
    ? `Now paint on ${place}.`
    : `Now choose ${missing.name} (key ${key}) and paint on ${place}.`;
}

function progress({ isSaving, saved, journal, state }, isDone) {
  const count = journal.strokes.length;
  if (isSaving) return "Saving…";
  if (count) return `${count} unsaved stroke${count > 1 ? "s" : ""}. Paint where the result is wrong, then save.`;
  if (saved) return `Saved ${saved.marks}, and the outputs in ${saved.outputs}.`;
  return `${state.width} × ${state.height} pixels.${isDone ? " Saved." : ""}`;
}
