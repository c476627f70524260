// One tab for each result. The visible frame follows the selected one.

import { $, createElement, setPressed } from "./dom.js";
import { showFrame } from "./frames.js";
import { getPart, getResultKey, getSides } from "./results.js";
import { getResults, getSelectedKey, getSelectedResult } from "./selection.js";
import { getModel, state, update, watch } from "./state.js";

export function formatTitle(result) {
  const part = getPart(result, getResults());
  const partName = part && (getSides(result)[0] ?? part.replace("-", " "));
  return [getModel(result.analysis).title, partName].filter(Boolean).join(", ");
}

export function selectResult(result) {
  update({ resultKey: getResultKey(result, getResults()), keypointToPlace: null });
  showFrame(result.image.frame);
}

function renderTabs() {
  const [results, selected] = [getResults(), getSelectedResult()];
  const hadFocus = $("tabs").contains(document.activeElement);
  const tabs = results.map((result, index) =>
    createElement(
      "button",
      { onclick: () => selectResult(getResults()[index]) },
      formatTitle(result),
    ),
  );
  const selectedTab = tabs[results.indexOf(selected)];
  for (const tab of tabs) setPressed(tab, tab === selectedTab);
  $("tabs").replaceChildren(...tabs);
  if (hadFocus) selectedTab?.focus();
  $("tabs").hidden = tabs.length < 2;
  $("title").hidden = tabs.length !== 1;
  $("title").textContent = selected ? formatTitle(selected) : "";
  $("result").hidden = $("legend").hidden = !selected;
}

export function bindView() {
  watch(() => [getResults().map(formatTitle).join(), getSelectedKey()], renderTabs);
  watch(
    () => [state.history, getSelectedKey(), getSelectedResult()?.image.frame],
    () => getSelectedResult() && showFrame(getSelectedResult().image.frame),
  );
}
