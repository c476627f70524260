// The transform from image coordinates (stored pixels, as in a result) to stage coordinates.

import { getResults, getSelectedResult } from "./selection.js";
import { state, update } from "./state.js";

const MAX_SCALE = 16;
const MIN_FRACTION_OF_FIT = 0.5;

export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

const getOverlayMatrix = () => (getSelectedResult()?.overlay ?? getResults()[0]?.overlay)?.matrix;

/** Returns the matrix that orients the image as the overlay does, with square, unit-width pixels. */
function getUprightMatrix() {
  const matrix = getOverlayMatrix();
  if (!matrix) return new DOMMatrix().scale(1, state.metadata.pixel_aspect);
  const [[a, c], [b, d]] = matrix;
  const column = Math.hypot(a, b);
  return new DOMMatrix([a / column, b / column, c / column, d / column, 0, 0]);
}

function getFittedCamera() {
  const { columns, rows } = state.metadata;
  const size = getUprightMatrix().transformPoint({ x: columns, y: rows });
  const scale = Math.min(
    state.stage.width / Math.abs(size.x),
    state.stage.height / Math.abs(size.y),
  );
  return { scale, centre: { x: (columns - 1) / 2, y: (rows - 1) / 2 } };
}

export const getCamera = () => state.camera ?? getFittedCamera();

export const getStageCentre = () => ({ x: state.stage.width / 2, y: state.stage.height / 2 });

/** Returns the state that `getStageMatrix` reads, for use with `watch`. */
export const getCameraDependencies = () => [
  state.metadata,
  state.camera,
  state.stage,
  getOverlayMatrix()?.join(),
];

export function getStageMatrix() {
  const { scale, centre } = getCamera();
  const centred = new DOMMatrix().translate(getStageCentre().x, getStageCentre().y);
  return centred.scale(scale).multiply(getUprightMatrix()).translate(-centre.x, -centre.y);
}

export function toImage(point) {
  const { x, y } = getStageMatrix().inverse().transformPoint(point);
  return { x, y };
}

export function isOnImage({ x, y }) {
  return x >= 0 && y >= 0 && x <= state.metadata.columns - 1 && y <= state.metadata.rows - 1;
}

export function centreOn({ x, y }, scale = getCamera().scale) {
  const centre = { x: clamp(x, 0, state.metadata.columns), y: clamp(y, 0, state.metadata.rows) };
  update({ camera: { scale, centre } });
}

export function pan(dx, dy) {
  centreOn(toImage({ x: getStageCentre().x - dx, y: getStageCentre().y - dy }));
}

/** Multiplies the scale by `factor`, keeping the stage point `anchor` fixed. */
export function zoom(factor, anchor = getStageCentre()) {
  const { scale, centre } = getCamera();
  const min = Math.min(getFittedCamera().scale * MIN_FRACTION_OF_FIT, 1 / devicePixelRatio);
  const next = clamp(scale * factor, min, MAX_SCALE);
  const fixed = toImage(anchor);
  const interpolate = (axis) => fixed[axis] + ((centre[axis] - fixed[axis]) * scale) / next;
  centreOn({ x: interpolate("x"), y: interpolate("y") }, next);
}

export const fit = () => update({ camera: null });

export const zoomToFullSize = () => zoom(1 / devicePixelRatio / getCamera().scale);

export function panIntoView(point) {
  const { x, y } = getStageMatrix().transformPoint(point);
  if (x < 0 || y < 0 || x > state.stage.width || y > state.stage.height) centreOn(point);
}
