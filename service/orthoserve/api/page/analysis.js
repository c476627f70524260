// Running the networks: on a new image, and again when an option or the route changes.

import * as api from "./api.js";
import { confirmAction } from "./dom.js";
import { canEdit } from "./reader.js";
import {
  copyReviewedAnnotations,
  excludeDrafts,
  findResult,
  getPart,
  getResultKey,
  getSides,
  isManual,
  isReviewed,
} from "./results.js";
import { getResults, getSelectedKey, getSelectedResult } from "./selection.js";
import { state } from "./state.js";
import { enqueueTask } from "./tasks.js";

const DISCARD_QUESTION = "Your corrections do not fit the new result. Continue without them?";

export const NO_PART_OPTIONS = { frame: null, pane: null, side: null };

export function omitEmptyOptions(options) {
  return Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== null && value !== false),
  );
}

/** Resolves to `results` and `skipped`, or to the `refusal` if no route measures the image. */
async function runRoute(route, file, options) {
  try {
    return { ...(await api.analyseImage(route, file, options)), refusal: null };
  } catch (error) {
    if (error.status !== 422) throw error;
    return { results: [], skipped: [], refusal: { code: error.code, detail: error.message } };
  }
}

/** The `load` task of an image that has no saved results. */
export async function analyseNewImage(history) {
  const { route, options } = history.step;
  history.reset({ route, options, ...(await runRoute(route, history.file, options)) });
}

/**
 * Resolves to `results` measured again with the option `changes`, in which null clears an option.
 * No network runs, and a reader's keypoint in one result reaches the others.
 */
export async function remeasureResults(file, results, changes = {}) {
  const measured = excludeDrafts(results);
  if (measured.length === 0) return results;
  const clearOptions = (result) => {
    const entries = Object.entries(result.options ?? {});
    const options = Object.fromEntries(entries.filter(([name]) => changes[name] !== null));
    return result.options ? { ...result, options } : result;
  };
  const query = { ...changes, ...api.DRAWING_OPTIONS };
  const updated = await api.reportResults(file, { results: measured.map(clearOptions) }, query);
  return results.map((result) => updated[measured.indexOf(result)] ?? result);
}

/** Resolves to `results` measured with exactly `options`, but each with its frame, pane and side. */
export function applyOptions(file, results, options) {
  const names = results.flatMap((result) => Object.keys(result.options ?? {}));
  const cleared = Object.fromEntries(names.map((name) => [name, null]));
  const { frame, pane, side, ...changes } = { ...cleared, swap_sides: false, ...options };
  return remeasureResults(file, results, changes);
}

/**
 * Combines the `previous` results with those of a new analysis. Returns the `results`, those of
 * them that were `retained` unchanged, and whether any reviewed annotation was lost.
 */
function combineResults(previous, analysed, shouldRetain) {
  const [combined, retained] = [new Map(), []];
  let hasLostAnnotations = false;
  for (const result of previous) {
    const match = findResult(analysed, getResultKey(result, previous));
    if (shouldRetain(result, match)) {
      retained.push(result);
      combined.set(match ?? result, result);
    } else if (isReviewed(result)) {
      const copy = match && copyReviewedAnnotations(result, match);
      if (copy) combined.set(match, copy);
      else hasLostAnnotations = true;
    }
  }
  const sources = new Set([...analysed, ...combined.keys()]);
  const results = [...sources].map((result) => combined.get(result) ?? result);
  return { results, retained, hasLostAnnotations };
}

async function reanalyseImage(history, changes, route = history.step.route) {
  const { file, step } = history;
  const options = omitEmptyOptions({ ...step.options, ...changes });
  const analysis = await runRoute(route, file, options);
  const { results, retained, hasLostAnnotations } = combineResults(
    step.results,
    analysis.results,
    (result, match) => {
      if ("frame" in changes) return false;
      // A pane or a hip of a loop keeps the frame and side that were chosen for it.
      if (match && getPart(result, step.results)) return true;
      // Saved coordinates stand, even if another pack is loaded now.
      if (match) return !isManual(result) && result.model.sha256 !== match.model.sha256;
      const isOtherRoute = ![result.analysis, "auto"].includes(route);
      return isManual(result) || (isOtherRoute && route === step.route);
    },
  );
  if (results.length === 0 && excludeDrafts(step.results).length > 0) {
    throw api.createError(analysis.refusal.detail, 422);
  }
  const updated = await remeasureResults(file, retained, changes);
  const combined = results.map((result) => updated[retained.indexOf(result)] ?? result);
  const next = { ...analysis, route, options, results: combined };
  return commitResults(history, next, hasLostAnnotations);
}

/** Analyses only the pane or hip with the given `key`, with a frame or side of its own. */
async function reanalysePart(history, key, changes) {
  const { results, options } = history.step;
  const result = findResult(results, key);
  const { pane, frame, side_source } = result.image;
  const side = !pane || side_source === "caller" ? getSides(result)[0] : null;
  const query = { ...options, pane, side, frame, ...changes };
  const [analysed] = (await api.analyseImage(result.analysis, history.file, query)).results;
  const copy = isReviewed(result) ? copyReviewedAnnotations(result, analysed) : analysed;
  const next = { results: results.with(results.indexOf(result), copy ?? analysed) };
  return commitResults(history, next, !copy);
}

async function commitResults(history, changes, hasLostAnnotations) {
  const results = changes.results.some(isReviewed)
    ? await remeasureResults(history.file, changes.results)
    : changes.results;
  if (state.history !== history) return false;
  if (hasLostAnnotations && !(await confirmAction(DISCARD_QUESTION, "Discard corrections"))) {
    return false;
  }
  history.addStep({ ...changes, results });
  return true;
}

/** Adds a step with the option `changes`, in which null clears. Resolves to whether it did. */
export async function changeOptions(changes) {
  if (!state.history || !canEdit()) return false;
  const key = getSelectedKey();
  const isPart = Boolean(key && getPart(getSelectedResult(), getResults()));
  if (isPart && ("frame" in changes || "side" in changes)) {
    return enqueueTask((history) => reanalysePart(history, key, changes));
  }
  return enqueueTask((history) => reanalyseImage(history, changes));
}

export function changeRoute(route) {
  return enqueueTask((history) => reanalyseImage(history, {}, route));
}
