// The list of images beside the stage, for a review or a study.

import { $, createElement } from "./dom.js";
import { state, watch } from "./state.js";

const buttons = new Map();

/** Adds the item `id` at the end of the list, or updates it in place. */
export function renderItem(id, { title, details, className = "", onclick }) {
  if (!buttons.has(id)) {
    buttons.set(id, createElement("button"));
    $("worklist-items").append(createElement("li", {}, buttons.get(id)));
  }
  const lines = details.map((line) => createElement("small", {}, line));
  Object.assign(buttons.get(id), { className, onclick }).replaceChildren(title, ...lines);
}

export function renderHeading(text) {
  $("worklist").hidden = false;
  $("progress").textContent = text;
}

function markCurrentItem() {
  $("worklist-items").querySelector("[aria-current]")?.removeAttribute("aria-current");
  buttons.get(state.worklistId)?.setAttribute("aria-current", true);
  buttons.get(state.worklistId)?.scrollIntoView({ block: "nearest" });
}

export function bindView() {
  watch(() => [state.worklistId], markCurrentItem);
}
