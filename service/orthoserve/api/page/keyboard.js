// Key handling on the stage, and the shortcuts that apply outside text fields.

import { drawAnnotations } from "./annotation_view.js";
import { getCamera, getStageMatrix, isOnImage, pan, panIntoView, toImage } from "./camera.js";
import { $ } from "./dom.js";
import { findHandleById } from "./handles.js";
import { placeKeypointAt } from "./placement.js";
import { cancelGesture } from "./pointer.js";
import { state, update } from "./state.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const VERTEX_STEPS = { PageUp: -1, PageDown: 1 };
const BUTTONS = {
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "fit",
  1: "full-size",
  i: "invert",
  l: "lines",
  "?": "help",
};
// In screen pixels.
const STEPS = { nudge: 1, aim: 4, pan: 40 };
const SHIFT_FACTOR = 10;

// Repeats of a held key form one drag, and therefore one undo step.
let nudge = null;

function endNudge() {
  nudge?.drag.commit();
  nudge = null;
}

function nudgeHandle(handle, dx, dy) {
  const { x, y } = getStageMatrix().transformPoint(nudge?.position ?? handle.position);
  const position = toImage({ x: x + dx, y: y + dy });
  if (!isOnImage(position)) return;
  const drag = nudge?.drag ?? handle.beginDrag();
  if (!drag) return;
  nudge = { drag, position };
  drag.moveTo(position);
  panIntoView(position);
}

function handleStageKey(event) {
  if (!state.metadata || event.ctrlKey || event.metaKey || event.altKey) return;
  const handle = findHandleById(event.target.id);
  const factor = event.shiftKey ? SHIFT_FACTOR : 1;
  if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((step) => step * factor);
    const stride = state.keypointToPlace ? STEPS.aim : STEPS.pan;
    if (handle?.beginDrag) nudgeHandle(handle, dx * STEPS.nudge, dy * STEPS.nudge);
    else pan(-dx * stride, -dy * stride);
  } else if (event.key in VERTEX_STEPS && handle?.stepVertex) {
    endNudge();
    handle.stepVertex(VERTEX_STEPS[event.key] * factor);
    drawAnnotations();
  } else if (event.key === "Enter" && state.keypointToPlace) {
    placeKeypointAt(getCamera().centre);
  } else {
    return;
  }
  event.preventDefault();
}

function findShortcutButton({ key, ctrlKey, metaKey, altKey, shiftKey, target }) {
  const hasCommand = ctrlKey || metaKey;
  if (hasCommand && key === "Enter") return $("confirm").hidden ? "confirm-next" : "confirm";
  if (altKey || target.matches("select, input:not([type=range], [type=file])")) return null;
  const letter = key.toLowerCase();
  if (!hasCommand) return BUTTONS[letter];
  if (letter === "z") return shiftKey ? "redo" : "undo";
  return letter === "y" ? "redo" : null;
}

function handleShortcutKey(event) {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape" && !cancelGesture()) update({ keypointToPlace: null, ruler: null });
  const button = findShortcutButton(event);
  if (!button) return;
  event.preventDefault();
  $(button).click();
}

export function bindView() {
  $("stage").addEventListener("keydown", handleStageKey);
  for (const name of ["keyup", "focusout"]) $("stage").addEventListener(name, endNudge);
  $("stage").addEventListener("focusin", ({ target }) => {
    const handle = state.metadata && findHandleById(target.id);
    if (handle) panIntoView(handle.position);
  });
  document.addEventListener("keydown", handleShortcutKey);
}
