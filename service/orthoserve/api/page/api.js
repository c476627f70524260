// Requests to the service. A failure becomes an Error with a sentence, a `status` and a `code`.

import { state, update } from "./state.js";

// The page draws the image itself, and needs only the overlay's matrix.
export const DRAWING_OPTIONS = { drawing: true, overlay_size: 256 };
const DICOM_MULTIPART = 'multipart/related; type="application/dicom"';
const VALID_KEY = /^[!-~]*$/;
// Above the service's default deadline of 60 s, so that its own error arrives first.
const TIMEOUT_MS = 70_000;
const BACKGROUND_TIMEOUT_MS = 10_000;
const REOPEN_REVIEW = "Open the address that the new review printed.";

export function createError(message, status, code = null) {
  return Object.assign(new Error(message), { status, code });
}

function createKeyError() {
  if (state.isReview) return createError(`This review has ended. ${REOPEN_REVIEW}`, 403);
  const message = state.apiKey ? "That key was not accepted." : "This service needs an API key.";
  return createError(message, 401);
}

function createNetworkError(timedOut, timeoutMs) {
  if (timedOut) return new Error(`The service did not respond within ${timeoutMs / 1000} s.`);
  const advice = state.isReview ? ` Was the review restarted? ${REOPEN_REVIEW}` : "";
  return new Error(`The service cannot be reached.${advice}`);
}

/**
 * Resolves to a Response whose body has arrived. `init` is as for `fetch`, with `query`, and with
 * `isBackground` for a request that the reader does not wait for.
 */
export async function sendRequest(path, { query = {}, isBackground = false, ...init } = {}) {
  // `fetch` throws on any other character in a header, just as it does when the network fails.
  if (!VALID_KEY.test(state.apiKey)) throw createKeyError();
  const authorization = state.apiKey && { Authorization: `Bearer ${state.apiKey}` };
  const parameters = Object.entries(query).filter(([, value]) => (value ?? null) !== null);
  const url = parameters.length ? `${path}?${new URLSearchParams(parameters)}` : path;
  const timeoutMs = isBackground ? BACKGROUND_TIMEOUT_MS : TIMEOUT_MS;
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  if (!isBackground) update({ requestCount: state.requestCount + 1 });
  let response;
  try {
    const headers = { ...init.headers, ...authorization };
    const streamed = await fetch(url, { ...init, headers, signal: controller.signal });
    response = new Response(await streamed.arrayBuffer(), streamed);
  } catch {
    throw createNetworkError(controller.signal.aborted, timeoutMs);
  } finally {
    clearTimeout(timer);
    if (!isBackground) update({ requestCount: state.requestCount - 1 });
  }
  if (response.ok) return response;
  const { status } = response;
  if (status === 401) throw createKeyError();
  const problem = await response.json().catch(() => ({}));
  throw createError(problem.detail ?? `The service returned ${status}.`, status, problem.code);
}

export async function fetchJson(path, init) {
  return (await sendRequest(path, init)).json();
}

export function postJson(path, value, init = {}) {
  const headers = { "Content-Type": "application/json" };
  return fetchJson(path, {
    ...init,
    method: "POST",
    headers,
    body: JSON.stringify(value, omitRendering),
  });
}

export async function fetchFile(path, fileName, init) {
  return new File([await (await sendRequest(path, init)).blob()], fileName);
}

function postImage(path, { file, corrections, query, headers }) {
  const body = new FormData();
  // A file's name often holds the patient's, and the service has no use for it.
  body.append("file", file, "image");
  if (corrections) body.append("marks", JSON.stringify(corrections, omitRendering));
  return sendRequest(path, { method: "POST", query, headers, body });
}

/** A JSON replacer that drops a result's drawing and overlay pixels, which are rendered again. */
export function omitRendering(key, value) {
  if (key === "overlay" && value?.data) return { ...value, data: "" };
  return key === "drawing" ? undefined : value;
}

/** Resolves to the image's `metadata` and the `bytes` of the chunk of frames that has `frame`. */
export async function fetchFrames(file, frame) {
  const form = await (await postImage("v1/film", { file, query: { frame } })).formData();
  return { metadata: JSON.parse(form.get("about")), bytes: await form.get("greys").arrayBuffer() };
}

/** Runs the networks of `route`, and resolves to `{ results, skipped }`. */
export async function analyseImage(route, file, options) {
  const query = { ...options, ...DRAWING_OPTIONS };
  const body = await (await postImage(`v1/${route}`, { file, query })).json();
  return body.results ? body : { results: [body], skipped: [] };
}

/** Resolves to the geometry of `annotations` on `result`, fast enough to follow a drag. */
export function measureAnnotations({ analysis, flags, image }, annotations, last_moved) {
  const init = { query: { drawing: true }, isBackground: true };
  return postJson(`v1/${analysis}/measure`, { ...annotations, last_moved, flags, image }, init);
}

/** Resolves to the first result of a manual annotation. `options` name its frame. */
export async function reportManualAnnotation(route, file, corrections, options) {
  const query = { ...options, ...DRAWING_OPTIONS };
  return (await postImage(`v1/${route}/report`, { file, corrections, query })).json();
}

/** Resolves to `corrections.results` measured again, in order. No network runs. */
export async function reportResults(file, corrections, query = DRAWING_OPTIONS) {
  return (await (await postImage("v1/auto/report", { file, corrections, query })).json()).results;
}

/** As `reportResults`, but resolves to the Response in `mediaType`. */
export function reportAs(mediaType, file, corrections) {
  return postImage("v1/auto/report", { file, corrections, headers: { Accept: mediaType } });
}

/** Resolves to the bytes of each DICOM object of the image. */
export async function fetchDicomObjects(file, corrections) {
  const response = await reportAs(DICOM_MULTIPART, file, corrections);
  const delimiter = `\r\n--${response.headers.get("Content-Type").split("boundary=")[1]}`;
  const bytes = new Uint8Array(await response.arrayBuffer());
  // One character a byte, so that offsets in the text are offsets in the bytes.
  const body = new TextDecoder("latin1").decode(bytes);
  const objects = [];
  let start = 0;
  for (let end = body.indexOf(delimiter); end > 0; end = body.indexOf(delimiter, end + 1)) {
    objects.push(bytes.slice(body.indexOf("\r\n\r\n", start) + 4, end));
    start = end + delimiter.length;
  }
  return objects;
}

export async function sendResults(file, corrections, headers) {
  return (await postImage("v1/auto/send", { file, corrections, headers })).json();
}

export function createRandomId() {
  // `crypto.randomUUID` exists on secure pages only.
  return crypto.getRandomValues(new BigUint64Array(2)).join("");
}
