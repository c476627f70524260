// The fields for what the header lacks: age, sex, side and scale. What they show is in force.

import { changeOptions } from "./analysis.js";
import { getStageCentre, toImage } from "./camera.js";
import { $, onSelectionCommitted, setPressed } from "./dom.js";
import { getPart, getSides, isManual } from "./results.js";
import { getResults, getSelectedResult } from "./selection.js";
import { getModel, isAnalysing, showError, state, update, watch } from "./state.js";

const DAYS_PER_MONTH = 365.25 / 12;
const AGE_UNITS = {
  years: { option: "age_months", factor: 12 },
  months: { option: "age_months", factor: 1 },
  weeks: { option: "age_days", factor: 7 },
  days: { option: "age_days", factor: 1 },
};
// An error of a pixel at each end of a shorter line would change the scale by over a tenth.
const MIN_RULER_PIXELS = 20;
const NEW_RULER_FRACTION_OF_STAGE = 0.2;
const SPACING_DECIMALS = 5;

// The forms that hold text which is not submitted yet. Rendering leaves them alone.
const editedForms = new Set();

const getOptions = () => state.history?.step.options ?? {};

/** Parses `text` with a decimal point or comma. Returns null if it is empty. */
function parseNumber(text, label) {
  const normalised = text.trim().replace(",", ".");
  if (!normalised) return null;
  if (!/^(\d+\.?\d*|\.\d+)$/.test(normalised)) {
    throw new Error(`The ${label} must be a number, such as 2.5, not "${text}".`);
  }
  return Number(normalised);
}

/** A fraction of a month is sent in days, since `age_months` is an integer. */
function readAge() {
  const count = parseNumber($("age").value, "age");
  const cleared = { age_days: null, age_months: null };
  if (count === null) return cleared;
  const { option, factor } = AGE_UNITS[$("age-unit").value];
  const value = count * factor;
  if (Number.isInteger(value)) return { ...cleared, [option]: value };
  return { ...cleared, age_days: Math.round(value * (option === "age_days" ? 1 : DAYS_PER_MONTH)) };
}

function formatSpacing(height, width) {
  return [height, width].map((mm) => mm.toFixed(SPACING_DECIMALS)).join(",");
}

/** Accepts a pixel's width, or its height and width: `0.14,0.15`, `0,14; 0,15`, `0.14 x 0.15`. */
function readScale() {
  const text = $("scale").value.trim();
  if (!text) return { pixel_spacing_mm: null };
  const separator = text.includes(".") ? /[\s,;x×\\/]+/i : /,?[\s;x×\\/]+|(?<=,\d+),(?=\d+,)/i;
  const values = text.split(separator).map((part) => parseNumber(part, "scale"));
  if (values.length > 2 || values.includes(null)) {
    throw new Error(`The scale must be one number, or two for row and column, not "${text}".`);
  }
  const width = values.at(-1);
  const height = values.length === 2 ? values[0] : width * state.metadata.pixel_aspect;
  return { pixel_spacing_mm: formatSpacing(height, width) };
}

function readRuler() {
  const [from, to] = state.ruler;
  const aspect = getSelectedResult()?.image.pixel_aspect ?? state.metadata.pixel_aspect;
  const pixels = Math.hypot(to.x - from.x, (to.y - from.y) * aspect);
  if (pixels < MIN_RULER_PIXELS) {
    throw new Error(
      `The line is ${pixels.toFixed(0)} pixels long; a scale needs ${MIN_RULER_PIXELS}.`,
    );
  }
  const width = parseNumber($("length").value, "length") / pixels;
  return { pixel_spacing_mm: formatSpacing(width * aspect, width) };
}

const readBall = () => ({ ball_diameter_mm: parseNumber($("ball").value, "ball's diameter") });

async function submitChanges(readChanges) {
  try {
    return await changeOptions(readChanges());
  } catch (error) {
    showError(error);
    return false;
  } finally {
    renderOptions();
  }
}

/** Submits the form on Enter, and when the focus leaves it after an edit. */
function bindForm(form, readChanges) {
  const submitForm = () => editedForms.delete(form) && submitChanges(readChanges);
  form.oninput = () => form.elements[0].value.trim() && editedForms.add(form);
  form.elements[0].oninput = () => editedForms.add(form);
  form.onsubmit = (event) => {
    event.preventDefault();
    submitForm();
  };
  form.addEventListener("focusout", ({ relatedTarget }) => {
    if (!form.contains(relatedTarget)) submitForm();
  });
  return submitForm;
}

function toggleRuler() {
  const { x, y } = getStageCentre();
  const halfLength = (state.stage.width * NEW_RULER_FRACTION_OF_STAGE) / 2;
  const ends = [x - halfLength, x + halfLength].map((end) => toImage({ x: end, y }));
  update({ ruler: state.ruler ? null : ends, keypointToPlace: null });
  $("length").value = "";
}

function renderAge() {
  const options = getOptions();
  const units = [$("age-unit").value, ...Object.keys(AGE_UNITS)];
  const getCount = (unit) => options[AGE_UNITS[unit].option] / AGE_UNITS[unit].factor;
  const unit = units.find((candidate) => Number.isInteger(getCount(candidate)));
  $("age").value = unit ? getCount(unit) : "";
  if (unit) $("age-unit").value = unit;
}

function renderScale() {
  const [height, width = height] = getOptions().pixel_spacing_mm?.split(",").map(Number) ?? [];
  const hasHeaderAspect = Math.abs(height / width / state.metadata.pixel_aspect - 1) < 0.005;
  $("scale").value = height ? (hasHeaderAspect ? width : `${height}, ${width}`) : "";
}

function renderOptions() {
  $("details").disabled = !state.metadata;
  if (!state.metadata) editedForms.clear();
  if (!state.metadata) for (const id of ["age", "scale", "ball", "sex", "side"]) $(id).value = "";
  if (!state.metadata || isAnalysing()) return;
  const [options, result] = [getOptions(), getSelectedResult()];
  const hasManualSides =
    Boolean(result) && isManual(result) && getModel(result.analysis).needs_side;
  const hasBothSides = hasManualSides || (Boolean(result) && getSides(result).length === 2);
  const part = result && getPart(result, getResults());
  if (!editedForms.has($("age-form"))) renderAge();
  if (!editedForms.has($("scale-form"))) renderScale();
  if (!editedForms.has($("ball-form"))) $("ball").value = options.ball_diameter_mm ?? "";
  $("age").placeholder = state.metadata.age || "unknown";
  $("scale").placeholder = result?.image.spacing_mm?.[1].toPrecision(3) ?? "unknown";
  $("sex").value = options.sex ?? "";
  // The hips of a loop are told apart by their sides, which the screen's text gave.
  $("side").hidden = hasBothSides || (Boolean(part) && !result.image.pane);
  const partSide = part && result.image.side_source === "caller" && getSides(result)[0];
  $("side").value = (part ? partSide : options.side) || "";
  $("swap").hidden = !hasBothSides;
  setPressed($("swap"), options.swap_sides);
}

export function bindView() {
  onSelectionCommitted($("age-unit"), bindForm($("age-form"), readAge));
  bindForm($("scale-form"), readScale);
  bindForm($("ball-form"), readBall);
  $("length-form").onsubmit = async (event) => {
    event.preventDefault();
    if (await submitChanges(readRuler)) update({ ruler: null });
  };
  for (const name of ["sex", "side"]) {
    onSelectionCommitted($(name), (value) => submitChanges(() => ({ [name]: value || null })));
  }
  $("swap").onclick = () => submitChanges(() => ({ swap_sides: !getOptions().swap_sides }));
  $("draw-length").onclick = toggleRuler;
  watch(
    () => [
      Boolean(state.metadata),
      state.history?.step.options,
      getSelectedResult(),
      isAnalysing(),
    ],
    renderOptions,
  );
  watch(
    () => [Boolean(state.ruler)],
    () => {
      $("length-form").hidden = !state.ruler;
      setPressed($("draw-length"), state.ruler);
    },
  );
}
