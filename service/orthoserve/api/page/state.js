// The page's state. Views subscribe with `watch`, and every change goes through `update`.

export const DEFAULT_WINDOW = { brightness: 0, contrast: 0, invert: false };

/** The state that is reset when another image opens. */
export const NO_IMAGE = {
  file: null,
  metadata: null, // the patient and the image size, from /v1/film
  frames: new Map(), // frame index -> FramePixels, for the chunk that is loaded
  frame: 0,
  history: null, // the image's EditHistory
  resultKey: null, // the selected tab
  taskCount: 0, // queued analyses of this image
  windowKeypoints: [], // the default window is computed from their bounding box
  camera: null, // { scale, centre }; null fits the image to the stage
  window: DEFAULT_WINDOW,
  keypointToPlace: null, // the name and side of the keypoint that the next click places
  ruler: null, // the two ends of a line of known length
  message: null, // { text, isError, retry, retryLabel }
};

export const state = {
  ...NO_IMAGE,
  catalogue: null, // the response of /v1/models
  apiKey: "",
  needsKey: false,
  reader: "",
  nextRoute: "auto", // a route that was chosen while no image was open
  requestCount: 0, // requests in flight that the reader is waiting for
  stage: { width: 1, height: 1 },
  showLines: true,
  isReview: false,
  worklistId: null, // the open item of a review or a study
};

const watchers = [];
let isScheduled = false;

/** Applies `changes` and notifies the watchers. Call it bare after mutating `state.history`. */
export function update(changes = {}) {
  Object.assign(state, changes);
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    for (const watcher of watchers) watcher();
  });
}

/** Calls `render` now, and whenever an item of the array from `getDependencies` has changed. */
export function watch(getDependencies, render) {
  let previous = null;
  const watcher = () => {
    const current = getDependencies();
    if (previous && current.every((value, i) => value === previous[i])) return;
    previous = current;
    render();
  };
  watchers.push(watcher);
  watcher();
}

export function showInfo(text) {
  update({ message: { text } });
}

/** Shows `error`, and offers `retry` if the cause is the network, the server or the API key. */
export function showError(error, retry = null) {
  const isTransient = !error.status || error.status >= 500 || [401, 408].includes(error.status);
  update({
    message: {
      text: error.message,
      isError: true,
      retry: error.recovery?.action ?? (isTransient ? retry : null),
      retryLabel: error.recovery?.label,
    },
    needsKey: state.needsKey || (error.status === 401 && !state.isReview),
  });
}

export function getModel(route) {
  return state.catalogue.models.find((model) => model.name === route);
}

export const isAnalysing = () => state.taskCount > 0;
