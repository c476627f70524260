// Pure functions on annotations: objects with lists of `keypoints` and `contours`.

export const NO_ANNOTATIONS = { keypoints: [], contours: [] };

export const getKey = ({ name, side }) => `${name}-${side}`;

export const formatName = ({ name, side }) => `${side ?? ""} ${name.replaceAll("_", " ")}`.trim();

export const listAnnotations = ({ keypoints, contours }) => [...keypoints, ...contours];

/** Returns the items of `list` whose name and side are not in `excluded`. */
export function excludeByKey(list, excluded) {
  const keys = new Set(excluded.map(getKey));
  return list.filter((annotation) => !keys.has(getKey(annotation)));
}

/** Returns the keypoints and contours of both; `newer` wins for the same name and side. */
export function mergeAnnotations(older, newer) {
  return {
    keypoints: [...excludeByKey(older.keypoints, newer.keypoints), ...newer.keypoints],
    contours: [...excludeByKey(older.contours, newer.contours), ...newer.contours],
  };
}

/** Returns the keypoints and contours whose `source` is one of `sources`. */
export function filterBySource({ keypoints, contours }, ...sources) {
  const hasSource = (annotation) => sources.includes(annotation.source);
  return { keypoints: keypoints.filter(hasSource), contours: contours.filter(hasSource) };
}
