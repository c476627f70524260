// The selected tab's result, derived from the state.

import { excludeByKey } from "./annotations.js";
import { findResult, getResultKey } from "./results.js";
import { getModel, state } from "./state.js";

export const getResults = () => state.history?.step.results ?? [];

export function getSelectedResult() {
  return findResult(getResults(), state.resultKey) ?? getResults()[0] ?? null;
}

export function getSelectedKey() {
  return getSelectedResult() && getResultKey(getSelectedResult(), getResults());
}

/** Returns the selected result if it is of the visible frame, or else null. */
export function getVisibleResult() {
  return getSelectedResult()?.image.frame === state.frame ? getSelectedResult() : null;
}

/** Returns the selected result's keypoints and contours, including an edit in progress. */
export const getAnnotations = () => state.history.getAnnotations(getSelectedResult());

/** Returns the keypoints and contours that the model withheld and the reader has not placed. */
export function getWithheld() {
  const [result, { keypoints, contours }] = [getSelectedResult(), getAnnotations()];
  return {
    keypoints: excludeByKey(result.withheld, keypoints),
    contours: excludeByKey(result.withheld_contours, contours),
  };
}

/** Returns the results that need a reader's decision: a supplementary one only if it is alone. */
export function getPrimaryResults() {
  const primary = getResults().filter((result) => !getModel(result.analysis).is_supplementary);
  return primary.length ? primary : getResults();
}

/** Returns the state that changes whenever the selected result or its edit does, for `watch`. */
export function getSelectionDependencies() {
  const { step, savedStep, isPreviewCurrent } = state.history ?? {};
  const edit = [step?.edit, step?.preview, step?.error, isPreviewCurrent];
  return [step, savedStep, getSelectedResult(), state.frame, state.taskCount, ...edit];
}
