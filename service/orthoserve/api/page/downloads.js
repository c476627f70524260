// Exporting results. Each function takes a snapshot from `takeSnapshot`.

import * as api from "./api.js";
import { $ } from "./dom.js";
import { excludeDrafts, getResultKey, isCorrected, isReviewed } from "./results.js";
import { getSelectedResult } from "./selection.js";
import { state } from "./state.js";

const DICOM_OBJECT_TYPES = ["sc", "sr", "pr"];
const OBJECT_URL_LIFETIME_MS = 60_000;

/** Returns all that an export needs, since another image may be open when the response arrives. */
export function takeSnapshot() {
  const { history, file } = state;
  const { step } = history;
  const results = excludeDrafts(step.results);
  const reader = (results.some(isReviewed) && state.reader) || null;
  return { history, file, step, result: getSelectedResult(), corrections: { results, reader } };
}

function downloadFile(fileName, data, type) {
  const href = URL.createObjectURL(new Blob([data], { type }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

function formatStem(file, label, results) {
  return [file.name, label, results.some(isCorrected) && "corrected"].filter(Boolean).join(".");
}

function getResultStem({ file, step, result }) {
  return formatStem(file, getResultKey(result, step.results), [result]);
}

/** A file that holds all of the image's results is named after the first route. */
function getImageStem({ file, corrections: { results } }) {
  return formatStem(file, results[0].analysis, results);
}

async function fetchSelectedResult({ file, result, corrections }, overlay) {
  const reader = isReviewed(result) ? corrections.reader : null;
  return (await api.reportResults(file, { results: [result], reader }, { overlay }))[0];
}

export async function downloadJson(snapshot) {
  const json = JSON.stringify(await fetchSelectedResult(snapshot, "none"), null, 1);
  downloadFile(`${getResultStem(snapshot)}.json`, json, "application/json");
  snapshot.history.markExported(snapshot.step, [snapshot.result]);
}

export async function downloadOverlay(snapshot) {
  const { overlay } = await fetchSelectedResult(snapshot, "png");
  const bytes = Uint8Array.from(atob(overlay.data), (character) => character.charCodeAt(0));
  downloadFile(`${getResultStem(snapshot)}.png`, bytes, overlay.media_type);
}

export async function downloadDicom(snapshot) {
  const objects = await api.fetchDicomObjects(snapshot.file, snapshot.corrections);
  for (const [index, data] of objects.entries()) {
    const fileName = `${getImageStem(snapshot)}.${DICOM_OBJECT_TYPES[index]}.dcm`;
    downloadFile(fileName, data, "application/dicom");
  }
  snapshot.history.markExported(snapshot.step);
}

export async function showTextReport(snapshot) {
  const text = await (await api.reportAs("text/plain", snapshot.file, snapshot.corrections)).text();
  // Shown over another image, it would be pasted into the wrong patient's report.
  if (snapshot.file !== state.file) return;
  $("text").value = text;
  $("save-text").onclick = () => downloadFile(`${getImageStem(snapshot)}.txt`, text, "text/plain");
  $("text-dialog").showModal();
  $("text").select();
}
