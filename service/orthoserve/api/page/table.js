// The selected result's table and notes. All of their wording comes from the service.

import { getKey } from "./annotations.js";
import { $, createElement } from "./dom.js";
import { getSides, isConfirmed, isCorrected, sharesKeypoints } from "./results.js";
import {
  getResults,
  getSelectedResult,
  getSelectionDependencies,
  getVisibleResult,
} from "./selection.js";
import { getModel, isAnalysing, state, watch } from "./state.js";

// Severity is not shown by colour alone.
const SEVERITY_SUFFIXES = { borderline: " *", abnormal: " **" };
// A route that was skipped with one of these codes is for another patient or another view.
const NOT_APPLICABLE_CODES = [
  "mature_skeleton",
  "immature_skeleton",
  "age_out_of_range",
  "wrong_view",
];

const formatSuffix = ({ mark, corrected }) =>
  (SEVERITY_SUFFIXES[mark] ?? "") + (corrected ? " †" : "");

/** Returns the skipped routes worth a note. All are when only a supplementary route measured. */
export function getRelevantSkips() {
  const results = getResults();
  const hasPrimaryResult = results.some((result) => !getModel(result.analysis).is_supplementary);
  return (state.history?.step.skipped ?? []).filter(
    ({ analysis, code }) =>
      !results.some((result) => result.analysis === analysis) &&
      !(hasPrimaryResult && NOT_APPLICABLE_CODES.includes(code)),
  );
}

function listCells({ angles, distances, scores, drawing }) {
  const measurements = new Map(
    [...angles, ...distances, ...scores].map((measurement) => [getKey(measurement), measurement]),
  );
  return drawing.cells.map((cell) => ({ ...cell, measurement: measurements.get(getKey(cell)) }));
}

/** Returns the cells of `result`. During an edit only those in a current preview are not stale. */
function listCurrentCells(result) {
  const { step, isPreviewCurrent } = state.history;
  const cells = listCells(result);
  const isEdited = step.edit && sharesKeypoints(step.edit.result, result);
  if (isAnalysing()) return cells.map((cell) => ({ ...cell, isStale: true }));
  if (!isEdited) return cells;
  if (step.error) {
    return cells.map((cell) => ({ ...cell, text: "–", label: "", detail: "", measurement: {} }));
  }
  const hasPreview = step.preview && step.edit.result === result;
  const previewCells = hasPreview ? listCells(step.preview.findings) : [];
  return cells.map((cell) => {
    const preview = previewCells.find((other) => getKey(other) === getKey(cell));
    const reason = preview?.measurement.reason;
    if (!preview || (reason && reason !== cell.measurement.reason)) {
      return { ...cell, isStale: true };
    }
    // A preview has no intervals, so a value that has not changed keeps its own cell.
    const isUnchanged = ["value", "label"].every(
      (field) => preview.measurement[field] === cell.measurement[field],
    );
    const current = isUnchanged && !preview.measurement.corrected ? cell : preview;
    return { ...current, isStale: !isPreviewCurrent };
  });
}

function createCell(cell, colSpan = 1) {
  if (!cell) return createElement("td");
  const { text, label, detail, measurement, isStale } = cell;
  return createElement(
    "td",
    { id: getKey(cell), colSpan, className: isStale ? "stale" : "" },
    createElement("span", { className: measurement.mark ?? "" }, text + formatSuffix(measurement)),
    " ",
    createElement("span", { className: "label" }, label),
    createElement("small", {}, detail),
  );
}

function formatStatus(result) {
  const { step, decisionStore, hasUnsavedChanges } = state.history;
  if (!getVisibleResult()) return `Of frame ${result.image.frame}`;
  if (step.error) return decisionStore ? "Not saved" : "Not computed";
  if (isAnalysing() || step.edit) return "Computing…";
  const terms = [isCorrected(result) && "corrected", isConfirmed(result) && "confirmed"];
  if (decisionStore && hasUnsavedChanges) terms.push("saving…");
  else if (decisionStore && (step.number > 0 || terms.some(Boolean))) terms.push("saved");
  return terms.filter(Boolean).join(", ");
}

function renderValues(result) {
  const sides = getSides({ ...result, keypoints: [] });
  const noSide = getModel(result.analysis).needs_side ? "" : "side unknown";
  const headings = (sides.length ? sides : [noSide]).map((side) =>
    createElement("th", { scope: "col" }, side),
  );
  const status = createElement("td", { id: "standing" }, formatStatus(result));
  $("sides").replaceChildren(status, ...headings);
  const cellsByName = Map.groupBy(listCurrentCells(result), (cell) => cell.name);
  const rows = [...cellsByName.values()].map((cells) => {
    const values = cells[0].side
      ? sides.map((side) => createCell(cells.find((cell) => cell.side === side)))
      : [createCell(cells[0], headings.length)];
    const heading = createElement("th", { scope: "row" }, cells[0].title);
    return createElement("tr", {}, heading, ...values);
  });
  $("values").replaceChildren(...rows);
}

function renderNotes({ drawing: { notes, legend } }) {
  const skips = getRelevantSkips().map(
    ({ analysis, detail }) => `${getModel(analysis).title} gave no result. ${detail}`,
  );
  $("notes").classList.toggle("stale", isAnalysing() || Boolean(state.history.step.edit));
  $("notes").replaceChildren(
    ...notes.map((note) => createElement("li", {}, note)),
    ...skips.map((note) => createElement("li", { className: "muted" }, note)),
  );
  $("legend").textContent = legend;
}

export function bindView() {
  watch(getSelectionDependencies, () => {
    const result = getSelectedResult();
    if (result) {
      renderValues(result);
      renderNotes(result);
    } else {
      for (const id of ["sides", "values", "notes"]) $(id).replaceChildren();
    }
  });
}
