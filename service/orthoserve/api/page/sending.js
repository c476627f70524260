// Sending all of an image's results to the PACS, and the line that says what it holds.

import * as api from "./api.js";
import { $, confirmAction } from "./dom.js";
import { takeSnapshot } from "./downloads.js";
import { isConfirmed } from "./results.js";
import { getPrimaryResults, getSelectedResult } from "./selection.js";
import { showInfo, state, update, watch } from "./state.js";
import { formatTitle } from "./tabs.js";

const OBJECT_NAMES = { sc: "picture", sr: "structured report", pr: "presentation state" };

/** Asks, confirms the selected result, and resolves to the snapshot to send or to null. */
export async function confirmForSending() {
  const { history, reader } = state;
  const result = getSelectedResult();
  const patient = state.metadata?.patient_name || state.file.name;
  const unconfirmed = getPrimaryResults().filter(
    (other) => other !== result && !isConfirmed(other),
  );
  const question = [
    `Confirm "${formatTitle(result)}" of ${patient} as ${reader},`,
    "and send this image's results to the PACS?",
    ...unconfirmed.map((other) => `"${formatTitle(other)}" will be sent unconfirmed.`),
  ].join(" ");
  if (!(await confirmAction(question, "Confirm and send"))) return null;
  if (!isConfirmed(result)) await history.confirm(result);
  return state.history === history && !history.step.edit ? takeSnapshot() : null;
}

/** A repeat of the last attempt keeps its idempotency key, so the PACS gets no duplicate. */
export async function sendSnapshot({ history, file, step, corrections }) {
  const previous = history.lastSend;
  const isRepeat = previous?.step === step && previous.reader === corrections.reader;
  const send = {
    step,
    reader: corrections.reader,
    key: isRepeat ? previous.key : api.createRandomId(),
    replaces: isRepeat ? previous.replaces : (previous?.response?.report_uid ?? previous?.replaces),
    isPending: true,
  };
  const headers = { "Idempotency-Key": send.key };
  if (send.replaces) headers["Replaces-Report"] = send.replaces;
  history.lastSend = send;
  update();
  try {
    send.response = await api.sendResults(file, corrections, headers);
  } finally {
    send.isPending = false;
    update();
  }
  history.markExported(step);
  if (state.history !== history && !state.message) showInfo(`${file.name} was sent to the PACS.`);
}

function formatSendStatus() {
  const { lastSend, step } = state.history ?? {};
  if (!lastSend) return "";
  if (lastSend.isPending) return "Sending…";
  if (!lastSend.response) return "Sending failed: the PACS may not have these values.";
  if (lastSend.step !== step) return "Changed since sending: the PACS has the earlier values.";
  const refused = lastSend.response.refused.map((type) => OBJECT_NAMES[type] ?? type);
  const exception = refused.length ? `, which did not take the ${refused.join(" or the ")}` : "";
  return `These values are in the PACS${exception}.`;
}

export function bindView() {
  watch(
    () => [formatSendStatus()],
    () => {
      const { lastSend, step } = state.history ?? {};
      Object.assign($("send-status"), { textContent: formatSendStatus(), hidden: !lastSend });
      $("send-status").classList.toggle(
        "sent",
        Boolean(lastSend?.response) && lastSend.step === step,
      );
    },
  );
}
