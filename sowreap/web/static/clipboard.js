// A button that copies a text, and says on itself whether that worked.

import { element } from "./dom.js";

const SHOWN = 2000;  // In milliseconds.

// Browsers offer no clipboard API to a page that another machine serves over plain HTTP.
function copyBySelection(text) {
  const focused = document.activeElement;
  const box = element("textarea", { className: "offstage", readOnly: true, value: text });
  document.body.append(box);
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused?.focus({ preventScroll: true });
  return isCopied;
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelection(text);
  }
}

export function makeCopier(button, textToCopy, onRefusal) {
  const label = button.textContent;
  let timer = null;
  button.onclick = async () => {
    if (!textToCopy()) return;
    if (!(await copy(textToCopy()))) return onRefusal();
    button.textContent = "Copied";
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = label), SHOWN);
  };
}
