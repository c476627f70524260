// Fixed text over the stage: the patient, the study date, the side letters and the prompt.

import { formatName } from "./annotations.js";
import { getCameraDependencies, getStageCentre, getStageMatrix } from "./camera.js";
import { $ } from "./dom.js";
import { getSides, isManual } from "./results.js";
import { getVisibleResult } from "./selection.js";
import { state, update, watch } from "./state.js";

const joinLines = (...parts) => parts.filter(Boolean).join("\n");

function renderHeader() {
  const { patient_name, patient_id, sex, age, study_date } = state.metadata ?? {};
  $("patient").textContent = joinLines(
    patient_name,
    patient_id,
    [sex, age].filter(Boolean).join(", "),
  );
  $("study").textContent = joinLines(study_date, state.file?.name);
  $("empty").hidden = Boolean(state.file || state.isReview);
}

/** Returns the sides of `result` at the stage's left and right edge; a single side takes the nearer. */
function getEdgeSides(result) {
  const matrix = getStageMatrix();
  const getMeanX = (side) => {
    const points = [...result.keypoints, ...result.withheld].filter((point) => point.side === side);
    return points.reduce((sum, point) => sum + matrix.transformPoint(point).x, 0) / points.length;
  };
  const sides = getSides(result);
  if (sides.length === 2) return getMeanX("right") > getMeanX("left") ? sides.toReversed() : sides;
  return getMeanX(sides[0]) > getStageCentre().x ? [null, sides[0]] : [sides[0], null];
}

function renderSides() {
  const result = state.metadata && getVisibleResult();
  const qualifier = result?.image.side_source === "assumed" && "assumed";
  const [left, right] = result ? getEdgeSides(result) : [];
  $("side-at-left").textContent = left ? joinLines(left[0].toUpperCase(), qualifier) : "";
  $("side-at-right").textContent = right ? joinLines(right[0].toUpperCase(), qualifier) : "";
}

function getPromptText() {
  if (state.keypointToPlace)
    return `Click or tap the ${formatName(state.keypointToPlace)}, or press Enter at the cross.`;
  return state.ruler ? "Draw a line of known length, or move its ends, then type its length." : "";
}

function renderPrompt() {
  $("prompt-text").textContent = getPromptText();
  $("prompt").hidden = !getPromptText();
  const result = state.keypointToPlace && getVisibleResult();
  $("prompt-skip").hidden = !(result && isManual(result));
  $("crosshair").hidden = !state.keypointToPlace;
  $("viewer").classList.toggle("aiming", Boolean(getPromptText()));
}

export function bindView() {
  $("prompt-cancel").onclick = () => update({ keypointToPlace: null, ruler: null });
  watch(() => [state.metadata, state.file, state.isReview], renderHeader);
  watch(() => [...getCameraDependencies(), getVisibleResult()], renderSides);
  watch(() => [state.keypointToPlace, state.ruler], renderPrompt);
}
