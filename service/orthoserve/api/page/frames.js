// Fetches stored pixel values: a single frame, or the chunk of a loop that has the visible frame.

import * as api from "./api.js";
import { FramePixels } from "./frame_pixels.js";
import { showError, state, update } from "./state.js";

let fetchingFile = null;

export async function showFrame(frame) {
  const { file } = state;
  update({ frame });
  if (fetchingFile === file) return;
  fetchingFile = file;
  try {
    while (state.file === file && !state.frames.has(state.frame)) {
      const { metadata, bytes } = await api.fetchFrames(file, state.frame);
      if (state.file === file) update({ metadata, frames: splitFrames(metadata, bytes) });
    }
  } catch (error) {
    // An earlier error keeps its retry, which fetches the frame too.
    if (state.file === file && !state.message?.retry)
      showError(error, () => showFrame(state.frame));
  } finally {
    if (fetchingFile === file) fetchingFile = null;
  }
}

function splitFrames({ rows, columns, bits, first_frame }, bytes) {
  const values = bits === 8 ? new Uint8Array(bytes) : new Uint16Array(bytes);
  const size = rows * columns;
  const frames = new Map();
  for (let i = 0; i * size < values.length; i++) {
    frames.set(
      first_frame + i,
      new FramePixels(values.subarray(i * size, (i + 1) * size), columns, rows),
    );
  }
  return frames;
}
