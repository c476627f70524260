// `orthoserve review`: the batch's worklist, and saving each step under the reader's name.

import { applyOptions, remeasureResults } from "./analysis.js";
import * as api from "./api.js";
import { $ } from "./dom.js";
import { canEdit } from "./reader.js";
import { excludeDrafts, isConfirmed } from "./results.js";
import { getSharedOptions } from "./saved_results.js";
import { getPrimaryResults, getSelectedKey, getSelectedResult } from "./selection.js";
import { showError, showInfo, state, update } from "./state.js";
import { selectResult } from "./tabs.js";
import { loadCatalogue, openImage, waitUntilIdle } from "./tasks.js";
import { renderHeading, renderItem } from "./worklist.js";

const POLL_INTERVAL_MS = 5000;

// By id, in the list's order. `revision` is that of the last response for `listedReader`.
const entries = new Map();
let revision = null;
let listedReader = "";

/** Returns the launch's token. It leaves the address bar, and lasts as long as the browser tab. */
export function readToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("review");
  if (token) {
    sessionStorage.setItem("review", token);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("review");
}

function renderEntry({ id, name, status, findings, refusal, is_done, is_urgent, other_readers }) {
  const readBy = other_readers.length ? `Read by ${other_readers.join(", ")}` : "";
  renderItem(id, {
    title: name,
    details: [status || (refusal ? `Refused: ${refusal}` : findings.join(", ")), readBy],
    className: is_done ? "done" : is_urgent ? "urgent" : "",
    onclick: () => openEntry(id),
  });
}

/** Fetches the entries that changed since the last call, which includes new images. */
async function refreshWorklist(isBackground = false) {
  const reader = listedReader;
  const query = { reader, since: revision };
  const worklist = await api.fetchJson("review/images", { query, isBackground });
  if (reader !== listedReader || worklist.revision < revision) return;
  revision = worklist.revision;
  for (const entry of worklist.images) {
    entries.set(entry.id, entry);
    renderEntry(entry);
  }
  const doneCount = entries
    .values()
    .filter((entry) => entry.is_done)
    .toArray().length;
  renderHeading(`${doneCount} of ${entries.size} done`);
  const problems = worklist.problems.join(" ");
  Object.assign($("review-problems"), { textContent: problems, hidden: !problems });
}

/** All steps of an opened image go under one `reader`, and build on the `baseRevision` opened. */
function createDecisionStore(id, reader, baseRevision) {
  const editor = api.createRandomId();
  async function save({ number, options, results, skipped, refusal, route }) {
    const document = { number, options, results: excludeDrafts(results), skipped, refusal, route };
    const body = { reader, editor, base_revision: baseRevision, document };
    try {
      await api.postJson(`review/images/${id}/decision`, body);
    } catch (error) {
      const action = () => openEntry(id, { discardChanges: true });
      if (error.code === "stale_decision") error.recovery = { label: "Reopen", action };
      throw error;
    }
    // The decision is saved, and the next poll brings the list up to date.
    await refreshWorklist(true).catch(() => {});
  }
  return { reader, save };
}

/** Loads the review's documents into `history`. A batch of 0.1.0 recorded no options. */
async function loadDocuments(history, { current, past, initial, is_outdated }) {
  const results = current.options
    ? await applyOptions(history.file, current.results, current.options)
    : await remeasureResults(history.file, current.results);
  const toStep = (step) => ({
    ...step,
    options: step.results.length ? getSharedOptions(step.results) : (step.options ?? {}),
  });
  const step = toStep({ ...current, results });
  history.reset(step, past.map(toStep), current.number > 0 ? toStep(initial) : null);
  if (is_outdated) history.savedStep = null;
  history.synchronise();
}

function openEntry(id, { discardChanges = false } = {}) {
  const fetchImage = async () => {
    const { reader } = state;
    const [saved, file] = await Promise.all([
      api.fetchJson(`review/images/${id}`, { query: { reader } }),
      api.fetchFile(`review/images/${id}/file`, entries.get(id).name),
    ]);
    return {
      file,
      load: (history) => loadDocuments(history, saved),
      decisionStore: createDecisionStore(id, reader, saved.revision),
    };
  };
  return openImage(fetchImage, { worklistId: id, discardChanges });
}

function formatCompletion() {
  const open = [...entries.values()].filter((entry) => !entry.is_done);
  if (open.some((entry) => !entry.refusal)) return "This is the last image to do.";
  if (open.length === 0) return "Every image is done.";
  return `Every measured image is done. Refused and not annotated: ${open.length}.`;
}

/** Opens the next image that is not done. Only measured ones are offered a second time. */
function openNextEntry() {
  const list = [...entries.values()];
  const index = list.findIndex((entry) => entry.id === state.worklistId);
  const earlier = list.slice(0, Math.max(index, 0)).filter((entry) => !entry.refusal);
  const next = [...list.slice(index + 1), ...earlier].find((entry) => !entry.is_done);
  if (next) openEntry(next.id);
  else showInfo(formatCompletion());
}

async function confirmAndContinue() {
  const { history, taskCount } = state;
  const resultKey = getSelectedKey();
  if (!canEdit()) return;
  await waitUntilIdle();
  // A changed option gives values that the reader has yet to see.
  if (taskCount > 0 || state.history !== history || history.isDragging) return;
  if (history.step.error) await history.synchronise();
  if (history.step.error || getSelectedKey() !== resultKey) return;
  if (!isConfirmed(getSelectedResult())) await history.confirm(getSelectedResult());
  if (state.history !== history || history.hasUnsavedChanges) return;
  const unconfirmed = getPrimaryResults().find((result) => !isConfirmed(result));
  if (unconfirmed) selectResult(unconfirmed);
  else openNextEntry();
}

/** Opens the image again, so that each reader sees their own keypoints and no one else's. */
async function changeReader() {
  const [{ worklistId }, previousReader] = [state, listedReader];
  if (state.reader === previousReader) return;
  [listedReader, revision] = [state.reader, null];
  await Promise.all([worklistId !== null && openEntry(worklistId), refreshWorklist()]);
  const isSameEntry = state.worklistId === worklistId;
  if (!previousReader && isSameEntry && entries.get(worklistId)?.is_done) openNextEntry();
}

async function pollWorklist() {
  try {
    await refreshWorklist(true);
  } catch (error) {
    // A rejected token is final. Any other error is shown by the request that the reader waits for.
    if (error.status === 403) return showError(error);
  }
  setTimeout(pollWorklist, POLL_INTERVAL_MS);
}

async function connectToReview() {
  try {
    await loadCatalogue();
    await refreshWorklist();
    openNextEntry();
    setTimeout(pollWorklist, POLL_INTERVAL_MS);
  } catch (error) {
    showError(error, connectToReview);
  }
}

export function startReview() {
  let isConfirming = false;
  listedReader = state.reader;
  update({ apiKey: readToken(), isReview: true });
  for (const id of ["opener", "confirm"]) $(id).hidden = true;
  for (const id of ["worklist", "confirm-next", "skip"]) $(id).hidden = false;
  // A double click must not confirm a second tab that the reader has not seen.
  $("confirm-next").onclick = async () => {
    if (isConfirming) return;
    isConfirming = true;
    await confirmAndContinue().finally(() => {
      isConfirming = false;
    });
  };
  $("skip").onclick = openNextEntry;
  $("reader").onblur = () => changeReader().catch(showError);
  $("reader").onkeyup = ({ key }) => key === "Enter" && changeReader().catch(showError);
  // A new launch on the same port changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => location.reload());
  connectToReview();
}
