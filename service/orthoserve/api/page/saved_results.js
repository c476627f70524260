// Opening saved results over their image.

import { applyOptions, NO_PART_OPTIONS, omitEmptyOptions, remeasureResults } from "./analysis.js";
import { createError } from "./api.js";
import { confirmAction } from "./dom.js";
import { getPart, getResultKey, getSides, isReviewed } from "./results.js";
import { showError, state, update } from "./state.js";
import { enqueueTask } from "./tasks.js";

/** Returns the options that `results` share. A frame, pane or side of one part is left out. */
export function getSharedOptions(results) {
  const hasParts = results.some((result) => getPart(result, results));
  return omitEmptyOptions({ ...results[0].options, ...(hasParts && NO_PART_OPTIONS) });
}

async function readResults(file) {
  const saved = await new Response(file).json().catch(() => null);
  const results = saved?.results ?? [saved];
  const isResult = (result) => result?.image && result.keypoints;
  if (!Array.isArray(results) || results.length === 0 || !results.every(isResult)) {
    throw createError(`${file.name} is not a result saved by Orthoserve.`, 400);
  }
  return results;
}

/** Returns the one of `results` that `saved` replaces: of its route, and its pane or hip. */
function findReplaced(saved, results) {
  const candidates = results.filter((result) => result.analysis === saved.analysis);
  if (candidates.length < 2) return candidates[0];
  const getPaneOrSide = (result) => result.image.pane ?? getSides(result)[0];
  return candidates.find((result) => getPaneOrSide(result) === getPaneOrSide(saved));
}

/** Adds a step in which `savedResults` replace their tabs. The others take their options. */
async function mergeSavedResults(history, savedResults) {
  const { file, step } = history;
  const saved = await remeasureResults(file, savedResults);
  const replacements = new Map();
  for (const result of saved) {
    const replaced = findReplaced(result, step.results);
    replacements.set(replaced && !replacements.has(replaced) ? replaced : result, result);
  }
  const question = "Replace this image's unsaved corrections with the saved result?";
  const replacesCorrections = step.results.some((r) => replacements.has(r) && isReviewed(r));
  if (replacesCorrections && history.hasUnsavedChanges) {
    if (state.history !== history || !(await confirmAction(question, "Replace"))) return false;
  }
  const others = step.results.filter((result) => !replacements.has(result));
  const sources = [...new Set([...step.results, ...replacements.keys()])];
  const combine = (updated) =>
    sources.map((result) => replacements.get(result) ?? updated[others.indexOf(result)]);
  const options = getSharedOptions([...saved, ...others]);
  const combined = combine(await applyOptions(file, others, options));
  const results = await remeasureResults(file, combined);
  if (state.history !== history) return false;
  history.addStep({ options, results });
  const opened = results.filter((_, index) => replacements.has(sources[index]));
  history.markExported(history.step, opened);
  update({ resultKey: getResultKey(opened[0], results) });
  return true;
}

export async function openSavedResults(files) {
  if (!state.history) {
    showError(new Error("Open the image first, or choose it together with its result."));
    return;
  }
  await enqueueTask(async (history) => {
    const savedResults = await Promise.all(files.map(readResults));
    return mergeSavedResults(history, savedResults.flat());
  });
}
