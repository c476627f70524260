// The reader's name. It lasts as long as the browser tab, since a workstation is shared.

import { $ } from "./dom.js";
import { state, update } from "./state.js";

/** Returns whether a name is set. If not, asks for one, giving `purpose` as the reason. */
export function requireReader(purpose) {
  if (state.reader) return true;
  update({ message: { text: `Type your name first: ${purpose}.`, isReaderPrompt: true } });
  $("reader").focus();
  return false;
}

/** Returns whether the image may be changed: a review saves each step under the reader's name. */
export function canEdit() {
  if (!state.isReview) return true;
  if (!requireReader("each decision is saved under it")) return false;
  // Leaving the field opens the image again under a name that has just been typed.
  $("reader").blur();
  return state.history?.decisionStore.reader === state.reader;
}

export function bindView() {
  $("reader").value = sessionStorage.getItem("reader") ?? "";
  update({ reader: $("reader").value });
  $("reader").oninput = () => {
    update({ reader: $("reader").value.trim() });
    if (state.message?.isReaderPrompt) update({ message: null });
    sessionStorage.setItem("reader", state.reader);
  };
}
