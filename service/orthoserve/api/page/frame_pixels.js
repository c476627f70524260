// One frame's stored pixel values.

const SAMPLES_PER_AXIS = 200;
// Markers and dead pixels lie in these tails, and would flatten the contrast.
const CLIPPED_FRACTION = 0.005;

export class FramePixels {
  #half = null;

  constructor(values, columns, rows) {
    Object.assign(this, { values, columns, rows });
  }

  /** Returns the frame averaged over blocks of 2 ** `level` pixels a side. */
  getPyramidLevel(level) {
    if (level === 0) return this;
    this.#half ??= this.#downsample();
    return this.#half.getPyramidLevel(level - 1);
  }

  #downsample() {
    const { values } = this;
    const [columns, rows] = [this.columns >> 1, this.rows >> 1];
    const half = new values.constructor(columns * rows);
    for (let y = 0, out = 0; y < rows; y++) {
      let upper = 2 * y * this.columns;
      let lower = upper + this.columns;
      for (let x = 0; x < columns; x++, upper += 2, lower += 2) {
        half[out++] =
          (values[upper] + values[upper + 1] + values[lower] + values[lower + 1] + 2) >> 2;
      }
    }
    return new FramePixels(half, columns, rows);
  }

  /** Returns the integer bounding box of `points`, clipped to the frame. */
  getBoundingBox(points) {
    const getExtent = (values, size) => [
      Math.max(Math.floor(Math.min(...values)), 0),
      Math.min(Math.ceil(Math.max(...values)) + 1, size),
    ];
    const [left, right] = getExtent(
      points.map((point) => point.x),
      this.columns,
    );
    const [top, bottom] = getExtent(
      points.map((point) => point.y),
      this.rows,
    );
    return { left, top, width: right - left, height: bottom - top };
  }

  /** Returns the minimum and maximum value in a box, ignoring CLIPPED_FRACTION at each end. */
  computeRange({ left, top, width, height }) {
    const stride = Math.ceil(Math.max(width, height) / SAMPLES_PER_AXIS);
    const samples = [];
    for (let y = top; y < top + height; y += stride) {
      for (let x = left; x < left + width; x += stride)
        samples.push(this.values[y * this.columns + x]);
    }
    const ordered = Uint16Array.from(samples).sort();
    const skipped = Math.floor(ordered.length * CLIPPED_FRACTION);
    return [ordered[skipped], Math.max(ordered.at(-1 - skipped), ordered[skipped] + 1)];
  }

  /** Returns a box of the frame, with each value mapped to RGBA by `lookupTable`. */
  toImageData({ left, top, width, height }, lookupTable) {
    const { values, columns } = this;
    const imageData = new ImageData(width, height);
    const pixels = new Uint32Array(imageData.data.buffer);
    for (let y = 0, out = 0; y < height; y++) {
      const start = (top + y) * columns + left;
      for (let i = start; i < start + width; i++) pixels[out++] = lookupTable[values[i]];
    }
    return imageData;
  }
}
