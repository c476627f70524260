// Mouse, pen and touch gestures on the stage.

import { showHandleLabel } from "./annotation_view.js";
import { clamp, pan, toImage, zoom } from "./camera.js";
import { computeDistance } from "./contour.js";
import { $ } from "./dom.js";
import { beginRulerDrag, findHandleAt } from "./handles.js";
import { placeKeypointAt } from "./placement.js";
import { state, update } from "./state.js";

// In stage pixels. A press that moves no more than `dragThreshold` is a click.
const MOUSE = { hitRadius: 10, dragThreshold: 4 };
const TOUCH = { hitRadius: 22, dragThreshold: 8 };
const WHEEL_PIXELS_PER_DOUBLING = 350;
const PIXELS_PER_WHEEL_LINE = 30;
const DRAG_PIXELS_PER_UNIT = { brightness: 500, contrast: 200 };
const [MAIN_BUTTON, RIGHT_BUTTON] = [0, 2];

const pointers = new Map();
// The active gesture: `move(to, from)`, and optionally `click()`, `release()` and `cancel()`.
let gesture = null;

function getStagePosition({ clientX, clientY }) {
  const { left, top } = $("viewer").getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

function createPanGesture() {
  return { move: (to, from) => pan(to.x - from.x, to.y - from.y) };
}

function createWindowGesture() {
  const adjustWindow = (name, pixels) =>
    clamp(
      state.window[name] + pixels / DRAG_PIXELS_PER_UNIT[name],
      Number($(name).min),
      Number($(name).max),
    );
  return {
    move(to, from) {
      const [brightness, contrast] = [
        adjustWindow("brightness", from.y - to.y),
        adjustWindow("contrast", to.x - from.x),
      ];
      update({ window: { ...state.window, brightness, contrast } });
    },
  };
}

/** Returns a gesture that keeps the handle's offset from `pressed`, so a finger need not hide it. */
function createDragGesture({ position, beginDrag }, pressed) {
  const start = toImage(pressed);
  let drag = null;
  return {
    move(to) {
      drag ??= beginDrag();
      const { x, y } = toImage(to);
      drag?.moveTo({ x: position.x + x - start.x, y: position.y + y - start.y });
    },
    release: () => drag?.commit(),
    cancel: () => drag?.cancel(),
  };
}

function createRulerGesture(pressed) {
  const position = toImage(pressed);
  const beginDrag = () => {
    const drag = beginRulerDrag(1);
    update({ ruler: [position, position] });
    return drag;
  };
  return createDragGesture({ position, beginDrag }, pressed);
}

function createGesture(event, position, hitRadius) {
  // On a Mac, Control turns a click into a right click.
  if (event.button === RIGHT_BUTTON || event.ctrlKey) return createWindowGesture();
  if (event.button !== MAIN_BUTTON) return createPanGesture();
  if (state.keypointToPlace)
    return { ...createPanGesture(), click: () => placeKeypointAt(toImage(position)) };
  const handle = findHandleAt(position, hitRadius);
  if (handle) {
    $(handle.id).focus({ preventScroll: true });
    return createDragGesture(handle, position);
  }
  return state.ruler ? createRulerGesture(position) : createPanGesture();
}

/** Cancels the active gesture without a correction. Returns whether a gesture was active. */
export function cancelGesture() {
  const cancelled = gesture;
  gesture = null;
  cancelled?.cancel?.();
  return Boolean(cancelled);
}

function handlePointerDown(event) {
  // Blurring the reader's name field can close the image, so the focus moves first.
  $("viewer").focus({ preventScroll: true });
  if (!state.metadata) return;
  const position = getStagePosition(event);
  pointers.set(event.pointerId, position);
  $("viewer").setPointerCapture(event.pointerId);
  cancelGesture();
  if (pointers.size > 1) return;
  const { hitRadius, dragThreshold } = event.pointerType === "touch" ? TOUCH : MOUSE;
  gesture = {
    ...createGesture(event, position, hitRadius),
    pressed: position,
    dragThreshold,
    hasMoved: false,
  };
}

function handlePinch(id, from, to) {
  const [, other] = [...pointers].find(([otherId]) => otherId !== id);
  pan((to.x - from.x) / 2, (to.y - from.y) / 2);
  const between = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
  zoom(
    Math.max(computeDistance(to, other), 1) / Math.max(computeDistance(from, other), 1),
    between,
  );
}

function handleHover(position) {
  const handle = state.keypointToPlace ? null : findHandleAt(position, MOUSE.hitRadius);
  $("viewer").classList.toggle("over-handle", Boolean(handle));
  showHandleLabel(handle);
}

function handlePointerMove(event) {
  if (!state.metadata) return;
  const [from, to] = [pointers.get(event.pointerId), getStagePosition(event)];
  if (!from) {
    handleHover(to);
    return;
  }
  pointers.set(event.pointerId, to);
  if (pointers.size > 1) {
    handlePinch(event.pointerId, from, to);
  } else if (
    gesture &&
    (gesture.hasMoved || computeDistance(to, gesture.pressed) > gesture.dragThreshold)
  ) {
    gesture.move(to, gesture.hasMoved ? from : gesture.pressed);
    gesture.hasMoved = true;
  }
}

function handlePointerUp(event) {
  const ended = gesture;
  pointers.delete(event.pointerId);
  gesture = null;
  if (ended?.hasMoved) ended.release?.();
  else ended?.click?.();
}

function handlePointerCancel(event) {
  if (pointers.delete(event.pointerId)) cancelGesture();
}

function handleWheel(event) {
  event.preventDefault();
  if (!state.metadata) return;
  const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
  const pixels = event.deltaY * (isInPixels ? 1 : PIXELS_PER_WHEEL_LINE);
  zoom(2 ** (-pixels / WHEEL_PIXELS_PER_DOUBLING), getStagePosition(event));
}

export function bindView() {
  const viewer = $("viewer");
  viewer.addEventListener("pointerdown", handlePointerDown);
  viewer.addEventListener("pointermove", handlePointerMove);
  viewer.addEventListener("pointerup", handlePointerUp);
  viewer.addEventListener("pointercancel", handlePointerCancel);
  viewer.addEventListener("wheel", handleWheel, { passive: false });
  // The browser would open its menu, and take the focus from the handle that was pressed.
  for (const name of ["contextmenu", "mousedown"])
    viewer.addEventListener(name, (e) => e.preventDefault());
}
