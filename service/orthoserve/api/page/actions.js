// The footer's buttons: undo, confirm, export and send.

import { remeasureResults } from "./analysis.js";
import { $ } from "./dom.js";
import * as downloads from "./downloads.js";
import { canEdit, requireReader } from "./reader.js";
import { isConfirmed } from "./results.js";
import { getSelectedResult, getVisibleResult } from "./selection.js";
import { confirmForSending, sendSnapshot } from "./sending.js";
import { isAnalysing, showError, state, update, watch } from "./state.js";
import { enqueueTask } from "./tasks.js";

const EXPORTS = {
  "save-json": downloads.downloadJson,
  "save-picture": downloads.downloadOverlay,
  "save-dicom": downloads.downloadDicom,
  "show-text": downloads.showTextReport,
};

function runExport(exportSnapshot, snapshot) {
  if (!snapshot.history.step.error) update({ message: null });
  exportSnapshot(snapshot).catch((error) => {
    error.message = `${snapshot.file.name}: ${error.message}`;
    showError(error, () => runExport(exportSnapshot, snapshot));
  });
}

/** Calls `restore` once `step` can be drawn: a step that a review stored has no drawing. */
function restoreStep(step, restore) {
  if (!canEdit()) return;
  if (step.results.every((result) => result.drawing)) {
    restore();
    return;
  }
  enqueueTask(async (history) => {
    step.results = await remeasureResults(history.file, step.results);
    restore();
  });
}

function undoStep() {
  const { history } = state;
  restoreStep(history.past.at(-1), () => history.undo());
}

function revertImage() {
  const { history } = state;
  restoreStep(history.initialStep, () => history.addStep(history.initialStep));
}

async function sendImage() {
  if (!requireReader("the PACS records who sent a result")) return;
  const snapshot = await confirmForSending();
  if (snapshot) runExport(sendSnapshot, snapshot);
}

/** Returns whether each button is enabled, by its element's id. */
function getEnabledButtons() {
  const { history } = state;
  const result = getVisibleResult();
  const isIdle = Boolean(history) && !isAnalysing() && !history.isDragging;
  const isCurrent = isIdle && Boolean(result) && !result.isDraft && !history.step.edit;
  const isDicom = isCurrent && Boolean(result.image.sop_instance_uid);
  return {
    undo: isIdle && history.past.length > 0,
    redo: isIdle && history.future.length > 0,
    revert: isIdle && history.step.results !== history.initialStep.results,
    confirm: isCurrent && !isConfirmed(result),
    // It waits for the queue, so that a click which also submits a field is not lost.
    "confirm-next": Boolean(result) && !result.isDraft,
    "save-json": isCurrent,
    "save-picture": isCurrent,
    "show-text": isCurrent,
    "save-dicom": isDicom,
    send: isDicom && !history.lastSend?.isPending,
  };
}

function renderButtons() {
  $("actions").hidden = !state.history && !state.isReview;
  $("send").hidden = !state.catalogue?.destination;
  for (const [id, isEnabled] of Object.entries(getEnabledButtons())) $(id).disabled = !isEnabled;
}

export function bindView() {
  for (const [id, exportSnapshot] of Object.entries(EXPORTS)) {
    $(id).onclick = () => runExport(exportSnapshot, downloads.takeSnapshot());
  }
  $("send").onclick = sendImage;
  $("undo").onclick = undoStep;
  $("redo").onclick = () => canEdit() && state.history.redo();
  $("revert").onclick = revertImage;
  $("confirm").onclick = () => state.history.confirm(getSelectedResult());
  // Browsers give the clipboard to secure pages only. The text is selected for Ctrl+C anyway.
  $("copy-text").hidden = !navigator.clipboard;
  $("copy-text").onclick = () =>
    navigator.clipboard.writeText($("text").value).then(() => $("text-dialog").close());
  watch(
    () => [state.history, state.catalogue, state.isReview, ...Object.values(getEnabledButtons())],
    renderButtons,
  );
}
