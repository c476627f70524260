// Contour editing. All points are { x, y } in stage coordinates.

// A drag's weight falls to 0 over this arc length on the stage, so zooming in narrows it.
const DRAG_FALLOFF_PIXELS = 45;
const PINNED_TOLERANCE_PIXELS = 0.5;

export const computeDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function computeSegmentDistance(point, a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const projection = ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy || 1);
  const fraction = Math.min(Math.max(projection, 0), 1);
  return computeDistance(point, { x: a.x + fraction * dx, y: a.y + fraction * dy });
}

/** Returns the `distance` from `point` to `contour`, and the `index` of the nearest vertex. */
export function findNearestVertex(contour, point) {
  let nearest = { distance: Infinity };
  for (let i = 1; i < contour.length; i++) {
    const [a, b] = [contour[i - 1], contour[i]];
    const distance = computeSegmentDistance(point, a, b);
    if (distance < nearest.distance)
      nearest = {
        distance,
        index: computeDistance(point, a) < computeDistance(point, b) ? i - 1 : i,
      };
  }
  return nearest;
}

/** Returns each vertex's weight, 0 to 1, in a drag of vertex `index`; 0 at any of `keypoints`. */
export function computeDragWeights(contour, index, keypoints) {
  const segmentLengths = contour.map((vertex, i) =>
    i ? computeDistance(vertex, contour[i - 1]) : 0,
  );
  const arcLengths = [];
  for (const step of segmentLengths) arcLengths.push((arcLengths.at(-1) ?? 0) + step);
  const gap = computeDistance(contour[0], contour.at(-1));
  const perimeter = gap <= Math.max(...segmentLengths) ? arcLengths.at(-1) + gap : Infinity;
  return contour.map((vertex, i) => {
    if (keypoints.some((point) => computeDistance(point, vertex) < PINNED_TOLERANCE_PIXELS))
      return 0;
    const separation = Math.abs(arcLengths[i] - arcLengths[index]);
    const fraction = Math.min(separation, perimeter - separation) / DRAG_FALLOFF_PIXELS;
    return fraction < 1 ? (1 + Math.cos(Math.PI * fraction)) / 2 : 0;
  });
}
