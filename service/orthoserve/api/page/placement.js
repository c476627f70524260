// Placing the keypoints that a result lacks, and starting a manual annotation.

import { changeOptions } from "./analysis.js";
import { excludeByKey, formatName, getKey } from "./annotations.js";
import { centreOn, isOnImage } from "./camera.js";
import { $, createElement } from "./dom.js";
import { beginContourDrag, beginKeypointDrag, getVertices, isCorrectable } from "./handles.js";
import { canEdit } from "./reader.js";
import { createDraft, excludeDrafts, getSides, isManual, SIDES } from "./results.js";
import {
  getAnnotations,
  getResults,
  getSelectedKey,
  getSelectedResult,
  getWithheld,
} from "./selection.js";
import { getModel, isAnalysing, state, update, watch } from "./state.js";
import { getRelevantSkips } from "./table.js";

// The refusals after which `/report` measures a reader's keypoints alone.
const ANNOTATABLE_CODES = [
  "wrong_anatomy",
  "wrong_view",
  "mature_skeleton",
  "immature_skeleton",
  "age_out_of_range",
  "distorted",
  "several_images",
  "side_not_measurable",
];

/** Returns the name and side of every keypoint that the selected result can have. */
function listRouteKeypoints() {
  const result = getSelectedResult();
  const { keypoints, needs_side } = getModel(result.analysis);
  const { side = null } = state.history.step.options;
  let sides = getSides(result);
  if (isManual(result) && needs_side) sides = SIDES;
  else if (sides.length === 0) sides = [side];
  return sides.flatMap((side) => keypoints.map((name) => ({ name, side })));
}

function startPlacing({ name, side, ...predicted }) {
  update({ keypointToPlace: { name, side }, ruler: null, showLines: true });
  if (state.metadata && isOnImage(predicted)) centreOn(predicted);
  $("viewer").focus();
}

/** Prompts for the first missing keypoint that follows `previous`, if there is one. */
function promptForNextKeypoint(previous = {}) {
  const keypoints = listRouteKeypoints();
  const start = keypoints.findIndex((keypoint) => getKey(keypoint) === getKey(previous)) + 1;
  const [next] = excludeByKey(keypoints.slice(start), getAnnotations().keypoints);
  if (next) startPlacing(next);
  else update({ keypointToPlace: null });
}

export async function placeKeypointAt(point) {
  const { keypointToPlace, history } = state;
  const resultKey = getSelectedKey();
  const drag = isOnImage(point) && beginKeypointDrag(keypointToPlace);
  if (!drag) return;
  drag.moveTo(point);
  const committed = drag.commit();
  update({ keypointToPlace: null });
  // The view draws the new keypoint in the microtask that `update` has queued.
  queueMicrotask(() => $(`point-${getKey(keypointToPlace)}`)?.focus());
  const { step } = history;
  await committed;
  const isUnchanged = state.history?.step === step && getSelectedKey() === resultKey;
  if (isUnchanged && !step.error && isManual(getSelectedResult())) {
    promptForNextKeypoint(keypointToPlace);
  }
}

function acceptContour(contour) {
  const index = getVertices(contour).findIndex(isOnImage);
  const drag = index >= 0 && beginContourDrag(contour, index);
  if (!drag) return;
  drag.moveTo(getVertices(contour)[index]);
  drag.commit();
}

function startManualAnnotation() {
  if (!canEdit() || state.history.step.edit) return;
  const draft = createDraft($("manual-route").value, state.frame);
  state.history.addStep({ results: [...excludeDrafts(getResults()), draft] });
  update({ resultKey: draft.analysis });
  promptForNextKeypoint();
}

/** One list holds all that is missing, so that it takes a single row above or below the table. */
function renderMissingAnnotations() {
  const isEditable = Boolean(state.metadata) && isCorrectable();
  const { keypoints = [], contours = [] } = isEditable ? getWithheld() : {};
  const absent = isEditable
    ? excludeByKey(listRouteKeypoints(), [...getAnnotations().keypoints, ...keypoints])
    : [];
  const choices = [
    ...keypoints.map((item) => [`${formatName(item)} (withheld)`, () => startPlacing(item)]),
    ...contours.map((item) => [
      `${formatName(item)} (accept the dashed contour)`,
      () => acceptContour(item),
    ]),
    ...absent.map((item) => [formatName(item), () => startPlacing(item)]),
  ];
  const withheldCount = keypoints.length + contours.length;
  $("adder").hidden = choices.length === 0;
  $("adder").classList.toggle(
    "leading",
    withheldCount > 0 || (isEditable && isManual(getSelectedResult())),
  );
  $("missing-count").textContent = withheldCount ? `${withheldCount} withheld` : "Missing";
  $("other-point").replaceChildren(...choices.map(([label]) => new Option(label)));
  $("place-other").onclick = () => choices[$("other-point").selectedIndex][1]();
}

function renderRefusalActions() {
  const { refusal, route } = state.history?.step ?? {};
  const results = getResults();
  const causes = results.length ? getRelevantSkips() : refusal ? [refusal] : [];
  const isReady = Boolean(state.metadata) && !isAnalysing();
  const annotatable = causes.filter(({ code }) => isReady && ANNOTATABLE_CODES.includes(code));
  const models = (state.catalogue?.models ?? []).filter(
    ({ name, correctable }) =>
      correctable && annotatable.some(({ analysis = name }) => analysis === name),
  );
  $("manual").hidden = models.length === 0;
  $("manual-route").replaceChildren(
    ...models.map(({ name, title }) =>
      createElement("option", { value: name, selected: name === route }, title),
    ),
  );
  $("square-pixels").hidden = !annotatable.some(({ code }) => code === "distorted");
}

export function bindView() {
  $("annotate").onclick = startManualAnnotation;
  $("square-pixels").onclick = () => changeOptions({ pixel_aspect: 1 });
  $("prompt-skip").onclick = () => promptForNextKeypoint(state.keypointToPlace);
  const getDependencies = () => [state.metadata, getSelectedResult(), isAnalysing(), state.frame];
  watch(getDependencies, renderMissingAnnotations);
  watch(() => [...getDependencies(), state.history?.step.refusal], renderRefusalActions);
}
