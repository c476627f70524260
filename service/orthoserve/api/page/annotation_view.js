// Draws the result's strokes, contours and handles over the image.

import { filterBySource } from "./annotations.js";
import { clamp, getCameraDependencies, getStageMatrix } from "./camera.js";
import { $, createSvgElement, setAttributes } from "./dom.js";
import { findHandleById, getVertices, listHandles } from "./handles.js";
import {
  getAnnotations,
  getSelectionDependencies,
  getVisibleResult,
  getWithheld,
} from "./selection.js";
import { state, watch } from "./state.js";

const RADIUS = { withheld: 7, ruler: 5, other: 3.2 };
const LABEL_OFFSET = 16;
const LABEL_MARGIN = 90;

function createPolyline(points, attributes) {
  const matrix = getStageMatrix();
  const path = points.map((point) => matrix.transformPoint(point)).map(({ x, y }) => `${x},${y}`);
  return createSvgElement("polyline", { points: path.join(" "), ...attributes });
}

function drawStrokes(result) {
  const { edit, preview } = state.history?.step ?? {};
  const findings = (edit?.result === result && preview?.findings) || result;
  const strokes = findings?.drawing.strokes ?? [];
  $("strokes").classList.toggle("stale", Boolean(edit) && !state.history.isPreviewCurrent);
  $("strokes").replaceChildren(
    ...strokes.map((stroke) =>
      createPolyline(getVertices(stroke), {
        stroke: `rgb(${stroke.colour})`,
        class: stroke.dashed ? "dashed" : "",
      }),
    ),
  );
}

function drawContours(result) {
  const corrected = result ? filterBySource(getAnnotations(), "reader").contours : [];
  const withheld = result ? getWithheld().contours : [];
  $("contours").replaceChildren(
    ...corrected.map((contour) => createPolyline(getVertices(contour))),
    ...withheld.map((contour) => createPolyline(getVertices(contour), { class: "withheld" })),
    ...(state.ruler ? [createPolyline(state.ruler, { class: "ruler" })] : []),
  );
}

/** Updates existing circles in place, so that the one being dragged keeps the focus. */
function drawHandles() {
  const currentHandles = state.metadata ? listHandles() : [];
  const ids = new Set(currentHandles.map((handle) => handle.id));
  for (const circle of [...$("handles").children]) if (!ids.has(circle.id)) circle.remove();
  for (const { id, label, type, position, beginDrag } of currentHandles) {
    const { x, y } = getStageMatrix().transformPoint(position);
    const circle = $(id) ?? $("handles").appendChild(createSvgElement("circle", { id }));
    setAttributes(circle, {
      cx: x,
      cy: y,
      r: RADIUS[type] ?? RADIUS.other,
      class: type,
      "aria-label": label,
    });
    if (beginDrag) setAttributes(circle, { tabindex: 0, role: "button" });
    else for (const name of ["tabindex", "role"]) circle.removeAttribute(name);
  }
}

/** Shows the label of `hoveredHandle`, or else of the focused handle. */
export function showHandleLabel(hoveredHandle = null) {
  const handle = state.metadata && (hoveredHandle ?? findHandleById(document.activeElement?.id));
  $("point-name").textContent = handle?.label ?? "";
  if (!handle) return;
  const { x, y } = getStageMatrix().transformPoint(handle.position);
  const labelX = clamp(x, LABEL_MARGIN, state.stage.width - LABEL_MARGIN);
  setAttributes($("point-name"), { x: labelX, y: Math.max(y - LABEL_OFFSET, LABEL_OFFSET) });
}

export function drawAnnotations() {
  const result = state.metadata && state.showLines && !state.ruler ? getVisibleResult() : null;
  drawStrokes(result);
  drawContours(result);
  drawHandles();
  showHandleLabel();
}

export function bindView() {
  watch(
    () => [...getCameraDependencies(), ...getSelectionDependencies(), state.showLines, state.ruler],
    drawAnnotations,
  );
  // On the stage, because a focus listener would make the SVG's groups tab stops.
  for (const name of ["focusin", "focusout"])
    $("stage").addEventListener(name, () => showHandleLabel());
}
