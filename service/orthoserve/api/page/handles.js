// Draggable handles on the image: keypoints, contours and the two ends of the ruler.
//
// A handle's `beginDrag()` returns an object with `moveTo(point)`, `commit()` and `cancel()`.

import { formatName, getKey, NO_ANNOTATIONS } from "./annotations.js";
import { getStageMatrix, isOnImage } from "./camera.js";
import { computeDistance, computeDragWeights, findNearestVertex } from "./contour.js";
import { canEdit } from "./reader.js";
import { getAnnotations, getSelectedResult, getVisibleResult, getWithheld } from "./selection.js";
import { getModel, isAnalysing, state, update } from "./state.js";

// A smaller hit radius keeps a long contour from capturing drags that are meant to pan.
const CONTOUR_HIT_RADIUS_FRACTION = 0.6;
const activeVertices = new Map();

const roundCoordinate = (value) => Math.round(value * 100) / 100;

export const getVertices = (contour) => contour.points.map(([x, y]) => ({ x, y }));

export function isCorrectable() {
  const result = getVisibleResult();
  return Boolean(result) && !isAnalysing() && getModel(result.analysis).correctable;
}

/** `getChanges(point)` returns the keypoints or contours for the pointer at `point`. */
function beginAnnotationDrag(annotation, getChanges) {
  const [{ history }, result] = [state, getSelectedResult()];
  let lastPoint = null;
  if (!isCorrectable() || !history.canDrag(result, annotation) || !canEdit()) return null;
  history.beginDrag(result);
  return {
    moveTo(point) {
      lastPoint = point;
      if (isOnImage(point)) history.moveDrag({ ...NO_ANNOTATIONS, ...getChanges(point) });
    },
    commit: () => (lastPoint && isOnImage(lastPoint) ? history.commitDrag() : history.cancelDrag()),
    cancel: () => history.cancelDrag(),
  };
}

export function beginKeypointDrag({ name, side }) {
  return beginAnnotationDrag({ name, side }, ({ x, y }) => ({
    keypoints: [{ name, side, x: roundCoordinate(x), y: roundCoordinate(y), source: "reader" }],
  }));
}

export function beginContourDrag(contour, index) {
  const [initial, matrix] = [getVertices(contour), getStageMatrix()];
  const projectToStage = (points) => points.map((point) => matrix.transformPoint(point));
  const weights = computeDragWeights(
    projectToStage(initial),
    index,
    projectToStage(getAnnotations().keypoints),
  );
  return beginAnnotationDrag(contour, ({ x, y }) => {
    const [dx, dy] = [x - initial[index].x, y - initial[index].y];
    const points = initial.map((vertex, i) => [
      roundCoordinate(vertex.x + weights[i] * dx),
      roundCoordinate(vertex.y + weights[i] * dy),
    ]);
    return { contours: [{ name: contour.name, side: contour.side, points, source: "reader" }] };
  });
}

export function beginRulerDrag(end) {
  const before = state.ruler;
  return {
    moveTo: (point) => update({ ruler: state.ruler.with(end, point) }),
    commit() {},
    cancel: () => update({ ruler: before }),
  };
}

function createKeypointHandle(point, type) {
  const label = type === "withheld" ? `${formatName(point)} (withheld)` : formatName(point);
  return {
    id: `point-${getKey(point)}`,
    label,
    type,
    position: point,
    beginDrag: () => beginKeypointDrag(point),
  };
}

function createContourHandle(contour) {
  const id = `outline-${getKey(contour)}`;
  const points = getVertices(contour);
  const index = (activeVertices.get(id) ?? points.length >> 1) % points.length;
  return {
    id,
    label: `${formatName(contour)} contour`,
    type: "vertex",
    position: points[index],
    points,
    beginDrag: () => beginContourDrag(contour, index),
    selectVertex: (vertex) => activeVertices.set(id, vertex),
    stepVertex: (steps) => activeVertices.set(id, (index + steps + points.length) % points.length),
  };
}

export function listHandles() {
  if (state.ruler) {
    return state.ruler.map((position, end) => {
      const label = `end ${end + 1} of the known length`;
      return {
        id: `ruler-${end}`,
        label,
        type: "ruler",
        position,
        beginDrag: () => beginRulerDrag(end),
      };
    });
  }
  if (!getVisibleResult() || !state.showLines) return [];
  const [annotations, withheld] = [getAnnotations(), getWithheld()];
  const keypointHandles = annotations.keypoints.map((point) =>
    createKeypointHandle(point, point.source),
  );
  if (!isCorrectable()) return keypointHandles.map((handle) => ({ ...handle, beginDrag: null }));
  return [
    ...keypointHandles,
    ...withheld.keypoints.filter(isOnImage).map((point) => createKeypointHandle(point, "withheld")),
    ...[...annotations.contours, ...withheld.contours]
      .filter((c) => c.points.length)
      .map(createContourHandle),
  ];
}

export const findHandleById = (id) => listHandles().find((handle) => handle.id === id);

/** Returns the handle within `radius` stage pixels of `point`. Keypoints precede contours. */
export function findHandleAt(point, radius) {
  const matrix = getStageMatrix();
  const findNearest = (candidates, limit) =>
    candidates
      .filter(({ distance }) => distance <= limit)
      .sort((a, b) => a.distance - b.distance)[0];
  const movable = listHandles().filter((handle) => handle.beginDrag);
  const keypointHits = movable
    .filter((handle) => !handle.points)
    .map((handle) => ({
      handle,
      distance: computeDistance(matrix.transformPoint(handle.position), point),
    }));
  const keypointHit = findNearest(keypointHits, radius);
  if (keypointHit) return keypointHit.handle;
  const contourHits = movable
    .filter((handle) => handle.points)
    .map((handle) => ({
      handle,
      ...findNearestVertex(
        handle.points.map((vertex) => matrix.transformPoint(vertex)),
        point,
      ),
    }));
  const contourHit = findNearest(contourHits, radius * CONTOUR_HIT_RADIUS_FRACTION);
  contourHit?.handle.selectVertex(contourHit.index);
  return contourHit && findHandleById(contourHit.handle.id);
}
