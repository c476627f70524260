// Pure functions on an image's results.

import { filterBySource, listAnnotations, mergeAnnotations } from "./annotations.js";

export const SIDES = ["right", "left"];

export function getSides({ angles, distances, scores, keypoints }) {
  const sides = [...angles, ...distances, ...scores, ...keypoints].map((item) => item.side);
  return SIDES.filter((side) => sides.includes(side));
}

/** Returns the pane or side that tells `result` from another of its route in `results`, or null. */
export function getPart(result, results) {
  if (results.filter((other) => other.analysis === result.analysis).length < 2) return null;
  return result.image.pane ? `pane-${result.image.pane}` : getSides(result)[0];
}

export function getResultKey(result, results) {
  return [result.analysis, getPart(result, results)].filter(Boolean).join(".");
}

export function findResult(results, key) {
  return results.find((result) => getResultKey(result, results) === key);
}

/** Returns whether two results are of one frame and pane, and therefore share their keypoints. */
export function sharesKeypoints(first, second) {
  const getPane = (result) => result.image.pane ?? null;
  if (first.analysis === second.analysis) return first === second;
  return first.image.frame === second.image.frame && getPane(first) === getPane(second);
}

/** Returns a placeholder for a manual annotation that has no keypoint yet. */
export function createDraft(analysis, frame) {
  const lists = ["keypoints", "contours", "withheld", "withheld_contours", "warnings"];
  return {
    ...Object.fromEntries([...lists, "angles", "distances", "scores"].map((name) => [name, []])),
    analysis,
    image: { frame },
    drawing: { strokes: [], cells: [], notes: [], legend: "" },
    isDraft: true,
  };
}

export const excludeDrafts = (results) => results.filter((result) => !result.isDraft);

export function isManual({ isDraft, warnings }) {
  return Boolean(isDraft) || warnings.some((warning) => warning.code === "annotated_manually");
}

/** Returns the annotations of `result` that a reader placed or confirmed. */
export const getReviewedAnnotations = (result) => filterBySource(result, "reader", "confirmed");

export const isReviewed = (result) => listAnnotations(getReviewedAnnotations(result)).length > 0;

export const isCorrected = (result) => listAnnotations(filterBySource(result, "reader")).length > 0;

export function isConfirmed(result) {
  const annotations = listAnnotations(result);
  if (annotations.length === 0) return Boolean(result.reader);
  return annotations.every((annotation) => annotation.source !== "model");
}

/**
 * Returns `target` with the reviewed annotations of `source`, each on the hip that it was made on,
 * or null if `target` is of another frame or lacks that hip.
 */
export function copyReviewedAnnotations(source, target) {
  const [sourceSides, targetSides] = [getSides(source), getSides(target)];
  if (source.image.frame !== target.image.frame) return null;
  if (sourceSides.length === 2 && targetSides.length < 2) return null;
  const isSwapped = source.image.sides_swapped !== target.image.sides_swapped;
  const mapSide = (side) => {
    if (targetSides.length < 2) return targetSides[0] ?? null;
    return isSwapped ? SIDES.find((other) => other !== side) : side;
  };
  const { keypoints, contours } = getReviewedAnnotations(source);
  // A confirmation holds only while the model predicts what the reader saw.
  const getPosition = ({ name, x, y, points }) => JSON.stringify([name, x, y, points]);
  const predicted = new Set(listAnnotations(target).map(getPosition));
  const copyList = (list) =>
    list
      .filter((item) => item.source === "reader" || predicted.has(getPosition(item)))
      .map((item) => ({ ...item, side: mapSide(item.side) }));
  const renamed = { keypoints: copyList(keypoints), contours: copyList(contours) };
  return { ...target, ...mergeAnnotations(target, renamed), reader: source.reader };
}
