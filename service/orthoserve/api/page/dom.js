// DOM helpers. Strings are always inserted as text, never as markup.

// A list that a key has opened may swallow the keyup event.
const MAX_KEY_DELAY_MS = 500;

export const $ = (id) => document.getElementById(id);

export function createElement(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

export function createSvgElement(name, attributes = {}) {
  return setAttributes(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
}

export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
  return target;
}

export function setPressed(button, pressed) {
  button.setAttribute("aria-pressed", Boolean(pressed));
}

/** Shows `question` in a dialog, and resolves to whether the reader chose `action`. */
export function confirmAction(question, action) {
  const dialog = $("question");
  $("question-text").textContent = question;
  $("yes").textContent = action;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

/**
 * Calls `commit(value)` when the reader has chosen an option of `select`. Arrow keys on a closed
 * list change its value at each press, so a keyboard choice is committed by Enter or on blur.
 */
export function onSelectionCommitted(select, commit, { commitOnBlur = true } = {}) {
  let keyDownTime = -Infinity;
  let isPending = false;
  const commitPending = () => {
    if (!isPending) return;
    isPending = false;
    commit(select.value);
  };
  select.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isPending) {
      event.preventDefault();
      commitPending();
    }
    keyDownTime = event.key === "Enter" ? -Infinity : performance.now();
  });
  select.addEventListener("keyup", () => {
    keyDownTime = -Infinity;
  });
  select.addEventListener("change", () => {
    isPending = true;
    if (performance.now() - keyDownTime > MAX_KEY_DELAY_MS) commitPending();
  });
  select.addEventListener("blur", () => {
    if (isPending && !commitOnBlur) select.selectedIndex = 0;
    commitPending();
  });
}
