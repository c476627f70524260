// Paints the visible part of the image from its stored pixel values.

import { clamp, getCamera, getCameraDependencies, getStageMatrix, toImage } from "./camera.js";
import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";

// The default window leaves headroom above bone and below soft tissue.
const DEFAULT_OUTPUT_RANGE = 0.8;
const DEFAULT_OUTPUT_CENTRE = 0.45;
const MIN_KEYPOINTS_FOR_RANGE = 4;
const OPAQUE = 0xff000000;

const scratch = document.createElement("canvas");
let lookupTable = null;
let isPaintScheduled = false;

/** Returns the intensity range inside the keypoints' bounding box, which excludes screen text. */
function computeDefaultRange(pixels) {
  const corners = [
    { x: 0, y: 0 },
    { x: pixels.columns, y: pixels.rows },
  ];
  const points = state.windowKeypoints;
  return pixels.computeRange(
    pixels.getBoundingBox(points.length >= MIN_KEYPOINTS_FOR_RANGE ? points : corners),
  );
}

function buildLookupTable(pixels) {
  const [dark, bright] = computeDefaultRange(pixels);
  const { brightness, contrast, invert } = state.window;
  const direction = invert === state.metadata.inverted ? 1 : -1;
  return new Uint32Array(2 ** state.metadata.bits).map((_, value) => {
    const level = (direction * (value - (dark + bright) / 2)) / (bright - dark) + brightness;
    const output = clamp(
      DEFAULT_OUTPUT_CENTRE + level * DEFAULT_OUTPUT_RANGE * 2 ** contrast,
      0,
      1,
    );
    return OPAQUE | (Math.round(255 * output) * 0x010101);
  });
}

function paintImage() {
  isPaintScheduled = false;
  const { width, height } = state.stage;
  const canvas = Object.assign($("pixels"), {
    width: Math.round(width * devicePixelRatio),
    height: Math.round(height * devicePixelRatio),
  });
  const frame = state.frames.get(state.frame);
  if (!frame) return;
  lookupTable ??= buildLookupTable(frame);
  // A canvas downsamples by up to 2 without aliasing; the pyramid does the rest.
  const level = Math.max(Math.floor(-Math.log2(getCamera().scale * devicePixelRatio)), 0);
  const [pixels, block] = [frame.getPyramidLevel(level), 2 ** level];
  const corners = [toImage({ x: 0, y: 0 }), toImage({ x: width, y: height })];
  const box = pixels.getBoundingBox(corners.map(({ x, y }) => ({ x: x / block, y: y / block })));
  if (box.width <= 0 || box.height <= 0) return;
  Object.assign(scratch, { width: box.width, height: box.height });
  scratch.getContext("2d").putImageData(pixels.toImageData(box, lookupTable), 0, 0);
  const context = canvas.getContext("2d");
  // Coordinates name the centres of pixels.
  const transform = getStageMatrix().translate(-0.5, -0.5).scale(block);
  context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(transform));
  context.drawImage(scratch, box.left, box.top);
}

function schedulePaint() {
  if (!isPaintScheduled) requestAnimationFrame(paintImage);
  isPaintScheduled = true;
}

export function bindView() {
  new ResizeObserver(([{ contentRect }]) => {
    update({ stage: { width: contentRect.width, height: contentRect.height } });
  }).observe($("stage"));
  watch(
    () => [state.file, state.frames, state.window, state.windowKeypoints],
    () => {
      lookupTable = null;
      schedulePaint();
    },
  );
  watch(() => [...getCameraDependencies(), state.frame], schedulePaint);
}
