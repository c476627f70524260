// The header (files, samples, route and API key), the busy indicator and the message line.

import { analyseNewImage, changeRoute } from "./analysis.js";
import * as api from "./api.js";
import { $, onSelectionCommitted } from "./dom.js";
import { showFrame } from "./frames.js";
import { openSavedResults } from "./saved_results.js";
import { isAnalysing, showError, showInfo, state, update, watch } from "./state.js";
import { loadCatalogue, openImage } from "./tasks.js";

const RECONNECT_INTERVAL_MS = 2000;

async function openFiles(files) {
  const resultFiles = files.filter((file) => /\.json$/i.test(file.name));
  const [file, ...extraFiles] = files.filter((candidate) => !resultFiles.includes(candidate));
  if (extraFiles.length) {
    showInfo("Open one image at a time, with its saved results if you have any.");
    return;
  }
  if (file && !(await openImage(() => ({ file, load: analyseNewImage })))) return;
  if (resultFiles.length) await openSavedResults(resultFiles);
}

function openSample(name) {
  $("sample").value = "";
  if (!name) return;
  openImage(async () => ({
    file: await api.fetchFile(`page/samples/${name}`, name),
    load: analyseNewImage,
  }));
}

export async function connectToService() {
  try {
    await loadCatalogue();
    if (state.message?.retry === connectToService) update({ message: null });
  } catch (error) {
    if (!state.file) showError(error, connectToService);
    if (error.status !== 401) setTimeout(connectToService, RECONNECT_INTERVAL_MS);
  }
}

/** Repeats the operation that failed. The corrections stay as they are. */
function retryOperation() {
  const retry = state.message?.retry;
  update({ message: null });
  retry?.();
  if (state.file) showFrame(state.frame);
}

async function submitKey(event) {
  event.preventDefault();
  update({ apiKey: $("key").value.trim() });
  try {
    update({ catalogue: await api.fetchJson("v1/models"), needsKey: false });
    $("key").value = "";
    retryOperation();
  } catch (error) {
    showError(error, state.message?.retry);
  }
}

function renderCatalogue() {
  const { models = [], samples = [] } = state.catalogue ?? {};
  $("route").length = $("sample").length = 1;
  for (const model of models) $("route").add(new Option(model.title, model.name));
  for (const name of samples) $("sample").add(new Option(name.replace(/\.dcm$/, ""), name));
}

/** Returns the message to show: the latest, or else why the image has no result. */
function getMessage() {
  if (state.message) return state.message;
  const { results = [], refusal } = state.history?.step ?? {};
  if (results.length) return {};
  if (isAnalysing()) return { text: "Measuring…" };
  return refusal ? { text: refusal.detail, isError: true } : {};
}

function renderMessage() {
  const { text = "", isError = false, retry = null, retryLabel = "Try again" } = getMessage();
  $("message").hidden = !text;
  $("message").classList.toggle("news", !isError);
  $("message-text").textContent = text;
  Object.assign($("retry"), { hidden: !retry, textContent: retryLabel });
  if (isError) $("message").scrollIntoView({ block: "nearest" });
}

function acceptDrops() {
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      if (state.isReview) return;
      $("stage").classList.toggle("dropping", name === "dragover");
      if (name === "drop") openFiles([...event.dataTransfer.files]);
    });
  }
}

export function bindView() {
  $("file").onchange = () => {
    openFiles([...$("file").files]);
    $("file").value = "";
  };
  onSelectionCommitted($("sample"), openSample, { commitOnBlur: false });
  onSelectionCommitted($("route"), (route) =>
    state.history ? changeRoute(route) : update({ nextRoute: route }),
  );
  $("key-form").onsubmit = submitKey;
  $("retry").onclick = retryOperation;
  $("help").onclick = () => $("help-dialog").showModal();
  acceptDrops();
  watch(() => [state.catalogue], renderCatalogue);
  watch(() => [state.message, state.history?.step, isAnalysing()], renderMessage);
  watch(
    () => [state.needsKey, state.requestCount > 0],
    () => {
      $("key-form").hidden = !state.needsKey;
      $("busy").hidden = state.requestCount === 0;
    },
  );
  watch(
    () => [state.catalogue, state.history?.step.route, state.nextRoute, isAnalysing()],
    () => {
      if (!isAnalysing()) $("route").value = state.history?.step.route ?? state.nextRoute;
    },
  );
}
