// What the page tells the user: the next step, the state of their work, and what went wrong.

import { byId, setText } from "./dom.js";

let [shown, dismissed] = [null, null];

/** `error` and `news` are about the server or the folder, and not about this image. */
export function showMessages(image, brushes, { error, news }) {
  const problem = error ?? image.error ?? image.state?.notice ?? null;
  if (problem !== dismissed) dismissed = null;
  byId("error").hidden = problem === dismissed;
  shown = problem;
  setText("error-text", inPageWords(problem ?? ""));
  const hint = image.state && !image.saved && !news && nextStep(image, brushes);
  byId("hint").hidden = !hint;
  setText("hint", hint || "");
  const notes = image.layers.result.shown?.notes ?? [];
  setText("status", image.state ? [news ?? progress(image, Boolean(error ?? image.error)), ...notes.map(inPageWords)].join(" ") : "");
}

export function dismissError() {
  dismissed = shown;
}

/** Whether the user agrees to replace another program's marks. */
export function askToReplace(reason) {
  const dialog = byId("confirm");
  setText("confirm-reason", reason);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "replace")));
}

function inPageWords(text) {
  return text.replace("--find-all", "the method Find all").replace("--method color", "the method Colour");
}

function nextStep({ layers: { result }, status, log }, { list: [, background], objects, chosen }) {
  const isMarked = objects.some((brush) => brush.isMarked);
  if (result.whole || (isMarked && (result.isBusy || result.error || log.pending.length))) {
    const isGuess = isMarked && !background.isMarked && !objects.some((brush) => brush.box) && status !== "done";
    const step = chosen.isBackground ? "paint there" : "choose Background (key 2) and paint there";
    return isGuess && `If it takes too much, ${step}.`;
  }
  if (chosen.isBackground) return "Now choose Object (key 1) and paint on the object.";
  return "Start by painting or clicking on the object that you want, or draw a box round it (key B).";
}

function progress({ isSaving, saved, log, state, status, method }, isFailing) {
  const count = state.unsaved + log.pending.length;
  const changes = `${count} unsaved change${count > 1 ? "s" : ""}`;
  const size = `${state.width} × ${state.height} pixels.`;
  if (isSaving) return "Saving…";
  if (log.pending.length && isFailing) return `${changes}, not all on disk yet.`;
  if (count) return `${changes}. Paint where the result is wrong, then save.`;
  if (status !== "done" || method !== state.method) {
    return status === "empty" ? size : `${size} Save to write this result.`;
  }
  if (saved) return `Saved ${saved.marks ? `${saved.marks}, and ` : ""}the outputs in ${saved.outputs}.`;
  return `${size} ${state.isApproved ? "Saved." : "The outputs are up to date. Save to approve them."}`;
}
