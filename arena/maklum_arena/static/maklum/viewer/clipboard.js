// Buttons that copy their `data-copy` text.

import { createElement } from "./elements.js";
import { translate } from "./translations.js";

async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // The clipboard API requires a secure context, and a classroom site is usually served over plain HTTP.
  const focused = document.activeElement;
  const field = document.body.appendChild(createElement("textarea", { class: "visually-hidden" }, text));
  field.select();
  document.execCommand("copy");
  field.remove();
  focused.focus();
}

export function bindCopyButtons(root) {
  root.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-copy]");
    const label = button?.textContent;
    if (!button || label === translate("copied")) return;
    await copyText(button.dataset.copy);
    button.textContent = translate("copied");
    setTimeout(() => (button.textContent = label), 1200);
  });
}
