// Opening an image, and the queue of tasks that replace its results.

import * as api from "./api.js";
import { confirmAction } from "./dom.js";
import { EditHistory } from "./edit_history.js";
import { showFrame } from "./frames.js";
import { NO_IMAGE, showError, state, update } from "./state.js";

let latestOpening = null;
let queue = Promise.resolve();

export async function loadCatalogue() {
  if (!state.catalogue) update({ catalogue: await api.fetchJson("v1/models"), needsKey: false });
}

export const hasUnsavedChanges = () => Boolean(state.history?.hasUnsavedChanges);

/** Resolves when the open image's queued tasks have ended, and its last step is processed. */
export async function waitUntilIdle() {
  while (state.taskCount > 0) await queue;
  if (hasUnsavedChanges() && !state.history.step.error) await state.history.synchronise();
}

/**
 * Runs `task(history)` after the open image's earlier tasks, so that no change overtakes another.
 * Resolves to whether it completed; an error is shown, with a retry.
 */
export function enqueueTask(task) {
  const { history } = state;
  const runTask = async () => {
    try {
      if (state.history !== history) return false;
      if (history.step.edit) await history.synchronise();
      if (history.step.edit) throw history.step.error ?? new Error("Finish the drag first.");
      return (await task(history)) !== false;
    } catch (error) {
      const prefix = history.step.results.length ? "Nothing was changed. " : "";
      const { status, message } = error;
      if (state.history === history) {
        showError({ status, message: prefix + message }, () => enqueueTask(task));
      }
      return false;
    } finally {
      if (state.history === history) update({ taskCount: state.taskCount - 1 });
    }
  };
  update({ taskCount: state.taskCount + 1, keypointToPlace: null, message: null });
  queue = queue.then(runTask);
  return queue;
}

/**
 * Replaces the open image. `fetchImage` resolves to its `file`, the `load(history)` task that
 * gives it results, and in a review a `decisionStore`. Resolves to whether it is still open.
 */
export async function openImage(fetchImage, { worklistId = null, discardChanges = false } = {}) {
  const opening = Symbol();
  latestOpening = opening;
  if (state.history?.decisionStore || hasUnsavedChanges()) await waitUntilIdle();
  if (opening !== latestOpening) return false;
  const question = "This image's corrections have not been saved. Leave them?";
  const mustAsk = hasUnsavedChanges() && !discardChanges;
  if (mustAsk && !(await confirmAction(question, "Discard corrections"))) return false;
  queue = Promise.resolve();
  update({ ...NO_IMAGE, worklistId, message: { text: "Opening…" } });
  try {
    const { file, load, decisionStore } = await fetchImage();
    if (opening !== latestOpening) return false;
    const history = new EditHistory(file, { route: state.nextRoute }, decisionStore);
    update({ file, history, nextRoute: "auto" });
    showFrame(0);
    await enqueueTask(async () => {
      await loadCatalogue();
      await load(history);
      if (state.history !== history) return;
      update({ windowKeypoints: history.step.results[0]?.keypoints ?? [] });
    });
    return state.history === history;
  } catch (error) {
    if (opening === latestOpening) showError(error, () => openImage(fetchImage, { worklistId }));
    return false;
  }
}
