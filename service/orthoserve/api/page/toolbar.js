// The controls under the stage: zoom, window and frame selection.

import { changeOptions } from "./analysis.js";
import { centreOn, fit, zoom, zoomToFullSize } from "./camera.js";
import { $, setPressed } from "./dom.js";
import { showFrame } from "./frames.js";
import { findHandleById } from "./handles.js";
import { getSelectedResult, getVisibleResult } from "./selection.js";
import { DEFAULT_WINDOW, isAnalysing, state, update, watch } from "./state.js";

const ZOOM_STEP = 1.4;

const setWindow = (changes) => update({ window: { ...state.window, ...changes } });

/** Zooms in, and centres the view on the focused keypoint if there is one. */
function zoomIn() {
  const handle = findHandleById(document.activeElement?.id);
  zoom(ZOOM_STEP);
  if (handle) centreOn(handle.position);
}

function renderViewControls() {
  $("tools").disabled = !state.metadata;
  for (const name of ["brightness", "contrast"]) $(name).value = state.window[name];
  setPressed($("invert"), state.window.invert);
  setPressed($("lines"), state.showLines);
}

function renderFrameControls() {
  const frames = state.metadata?.frames ?? 1;
  $("loop").hidden = frames === 1;
  Object.assign($("frame"), { max: frames - 1, value: state.frame });
  $("frame-number").textContent = `${state.frame} (0 to ${frames - 1})`;
  $("use-frame").disabled = isAnalysing() || Boolean(getVisibleResult());
  $("back-to-frame").hidden = !getSelectedResult() || Boolean(getVisibleResult());
  $("best-frame").hidden = !getVisibleResult();
}

export function bindView() {
  $("zoom-in").onclick = zoomIn;
  // A click must leave the focus on the keypoint.
  $("zoom-in").onmousedown = (event) => event.preventDefault();
  $("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
  $("fit").onclick = fit;
  $("full-size").onclick = zoomToFullSize;
  for (const name of ["brightness", "contrast"]) {
    $(name).oninput = () => setWindow({ [name]: $(name).valueAsNumber });
  }
  $("invert").onclick = () => setWindow({ invert: !state.window.invert });
  $("reset-window").onclick = () => setWindow(DEFAULT_WINDOW);
  $("lines").onclick = () => update({ showLines: !state.showLines });
  $("frame").oninput = () => showFrame($("frame").valueAsNumber);
  $("use-frame").onclick = () => changeOptions({ frame: state.frame });
  $("best-frame").onclick = () => changeOptions({ frame: null });
  $("back-to-frame").onclick = () => showFrame(getSelectedResult().image.frame);
  watch(() => [state.metadata, state.window, state.showLines], renderViewControls);
  watch(
    () => [state.metadata, state.frame, getSelectedResult(), isAnalysing()],
    renderFrameControls,
  );
}
