// One image's options and results, with undo and redo. The service does all the measuring.
//
// A step has a `number`, the `route`, `options`, `results`, `skipped` and `refusal`. While its
// `edit` is set, `results` are those before the edit and `preview` is the geometry of a recent
// position of the drag. `error` is set when measuring or saving the step failed.

import {
  filterBySource,
  getKey,
  listAnnotations,
  mergeAnnotations,
  NO_ANNOTATIONS,
} from "./annotations.js";
import * as api from "./api.js";
import { excludeDrafts, getReviewedAnnotations, sharesKeypoints } from "./results.js";
import { showError, state, update } from "./state.js";

// While previews arrive this quickly, a drag's values count as current, so they do not flicker.
const MAX_PREVIEW_LATENCY_MS = 150;

export class EditHistory {
  past = [];
  future = [];
  isDragging = false;
  lastSend = null;
  #exported = new Set();
  #synchronising = null;
  #isPreviewing = false;
  #isLagging = false;

  /** In a review, `decisionStore` has the `reader` and `save(step)`, and every step is saved. */
  constructor(file, step, decisionStore = null) {
    Object.assign(this, { file, decisionStore });
    this.reset(step);
  }

  /** Makes `step` current and saved, with `past` to undo and `initialStep` to revert to. */
  reset(step, past = [], initialStep = null) {
    this.step = { number: 0, options: {}, results: [], skipped: [], refusal: null, ...step };
    Object.assign(this, { past, savedStep: this.step, initialStep: initialStep ?? this.step });
  }

  getAnnotations(result) {
    const { edit, preview } = this.step;
    if (edit?.result !== result) return result;
    const base = preview?.findings ?? mergeAnnotations(result, edit);
    return mergeAnnotations(base, edit.dragged ?? NO_ANNOTATIONS);
  }

  get isPreviewCurrent() {
    const { edit, preview } = this.step;
    return Boolean(preview) && (preview.edit === edit || (this.#isPreviewing && !this.#isLagging));
  }

  get hasUnsavedChanges() {
    if (this.decisionStore) return this.savedStep !== this.step;
    const changes = listChanges(this.step, this.step.results);
    return Boolean(this.step.edit) || changes.some((change) => !this.#exported.has(change));
  }

  /** Records that `results` of `step` are in a file or in the PACS. */
  markExported(step, results = step.results) {
    for (const change of listChanges(step, results)) this.#exported.add(change);
    update();
  }

  /** Another annotation must wait until the service has said what moved along with the last. */
  canDrag(result, annotation) {
    const { edit, preview } = this.step;
    if (this.isDragging) return false;
    if (!edit) return true;
    if (edit.result !== result || edit.confirm) return false;
    return preview?.edit === edit || getKey(annotation) === getKey(edit.last_moved ?? {});
  }

  /** Starts a step on `result`, which `moveDrag` changes and `commitDrag` or `cancelDrag` ends. */
  beginDrag(result) {
    const { edit, preview } = this.step;
    // An edit that is not measured yet is continued, with the keypoints that moved along with it.
    const corrections = edit && filterBySource(this.getAnnotations(result), "reader");
    this.#push({ edit: { ...NO_ANNOTATIONS, ...edit, ...corrections, result }, preview });
    this.isDragging = true;
  }

  /** `dragged` holds the one keypoint or contour that is being dragged. */
  moveDrag(dragged) {
    const [{ name, side }] = listAnnotations(dragged);
    const { edit } = this.step;
    const last_moved = { name, side };
    this.step.edit = { ...edit, ...mergeAnnotations(edit, dragged), last_moved, dragged };
    if (!edit.result.isDraft) this.#updatePreview();
    update();
  }

  commitDrag() {
    this.isDragging = false;
    this.future = [];
    return this.synchronise();
  }

  cancelDrag() {
    this.isDragging = false;
    this.step = this.past.pop();
    this.synchronise();
  }

  /** Adds a step that differs from the current one by `changes`. */
  addStep(changes) {
    this.#push(changes);
    this.future = [];
    return this.synchronise();
  }

  confirm(result) {
    return this.addStep({ edit: { ...NO_ANNOTATIONS, result, confirm: true } });
  }

  undo() {
    return this.#moveStep(this.past, this.future);
  }

  redo() {
    return this.#moveStep(this.future, this.past);
  }

  /** Measures and saves the current step, one request at a time. Never rejects. */
  synchronise() {
    this.step.error = null;
    update(state.history === this ? { message: null } : {});
    this.#synchronising ??= this.#processSteps().finally(() => {
      this.#synchronising = null;
    });
    return this.#synchronising;
  }

  #push(changes) {
    this.past.push(this.step);
    const number = this.step.number + 1;
    this.step = { ...this.step, edit: null, preview: null, error: null, ...changes, number };
  }

  #moveStep(from, to) {
    if (this.isDragging || from.length === 0) return;
    to.push(this.step);
    this.step = from.pop();
    return this.synchronise();
  }

  async #processSteps() {
    while (!this.isDragging && !this.step.error) {
      const { step } = this;
      try {
        if (step.edit) {
          Object.assign(step, { results: await this.#applyEdit(step), edit: null, preview: null });
        } else if (this.decisionStore && this.savedStep !== step) {
          // If the response is lost, the server may hold either step.
          this.savedStep = null;
          await this.decisionStore.save(step);
          this.savedStep = step;
        } else {
          return;
        }
      } catch (error) {
        step.error = error;
        if (step === this.step && state.history === this) {
          showError(error, () => this.synchronise());
        }
      }
      update();
    }
  }

  /** Resolves to the step's results, with its edit in each one that shares the keypoints. */
  async #applyEdit({ edit: { result, dragged, ...edit }, results, options }) {
    const corrections = { ...edit, reader: state.reader || null };
    if (result.isDraft) {
      const query = { ...options, frame: result.image.frame || null };
      const first = await api.reportManualAnnotation(
        result.analysis,
        this.file,
        corrections,
        query,
      );
      return results.with(results.indexOf(result), first);
    }
    const affected = excludeDrafts(results).filter((other) =>
      edit.confirm ? other === result : sharesKeypoints(result, other),
    );
    const updated = await api.reportResults(this.file, { ...corrections, results: affected });
    return results.map((other) => updated[affected.indexOf(other)] ?? other);
  }

  async #updatePreview() {
    if (this.#isPreviewing) return;
    this.#isPreviewing = true;
    this.#isLagging = false;
    let requested = null;
    while (this.step.edit?.dragged && this.step.edit !== requested) {
      requested = this.step.edit;
      const findings = await this.#fetchPreview(requested);
      const { result, last_moved = {} } = this.step.edit ?? {};
      const isSameDrag =
        result === requested.result && getKey(last_moved) === getKey(requested.last_moved);
      if (findings && isSameDrag) this.step.preview = { edit: requested, findings };
      update();
    }
    this.#isPreviewing = false;
  }

  /** Resolves to null on failure: the full report follows the drag, and shows its own error. */
  async #fetchPreview(edit) {
    const startTime = performance.now();
    const timer = setTimeout(() => {
      this.#isLagging = true;
      update();
    }, MAX_PREVIEW_LATENCY_MS);
    const findings = await api
      .measureAnnotations(edit.result, mergeAnnotations(edit.result, edit), edit.last_moved)
      .catch(() => null);
    clearTimeout(timer);
    this.#isLagging = !findings || performance.now() - startTime > MAX_PREVIEW_LATENCY_MS;
    return findings;
  }
}

/** Returns a string for each option of `step` and each reviewed annotation in `results`. */
function listChanges(step, results) {
  const options = excludeDrafts(results).length ? Object.entries(step.options) : [];
  const annotations = results.flatMap((result) =>
    listAnnotations(getReviewedAnnotations(result)).map((annotation) => {
      const { name, side, source, x, y, points } = annotation;
      return [result.image.frame, name, side, source, x, y, points];
    }),
  );
  return [...options, ...annotations].map((change) => JSON.stringify(change));
}
