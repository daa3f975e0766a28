// Presses the button whose `aria-keyshortcuts` lists a key, and sends the organiser's commands without a page load.

import { fetchJson } from "../viewer/http.js";

/** By physical key where possible, so that B is also found on a Thai layout. */
const getKeyName = ({ code, key }) => ({ Space: "Space", Period: "." })[code] ?? code.match(/^Key(.)$/)?.[1] ?? key;

function pressShortcutButton(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const keyName = getKeyName(event);
  // A remote sends the page keys, which must work whichever control has the focus.
  const isForSelect = event.target.matches("select") && !keyName.startsWith("Page");
  if (isForSelect || (keyName === "Space" && event.target.matches("button, input"))) return;
  const buttons = [...document.querySelectorAll(".projector [aria-keyshortcuts]")];
  const button = buttons.find((button) => button.ariaKeyShortcuts.split(" ").includes(keyName));
  if (!button?.checkVisibility()) return;
  event.preventDefault();
  if (!event.repeat) button.click();
}

/** `form` and `errorElement` are null for a spectator. */
export function connectControls(form, errorElement) {
  document.addEventListener("keydown", pressShortcutButton);
  let lastRequest = Promise.resolve();
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    // A clicked button would keep the focus, and Space would press it again instead of pausing.
    if (!event.submitter.matches(":focus-visible")) event.submitter.blur();
    const options = { method: "POST", body: new FormData(form, event.submitter), headers: { Accept: "application/json" } };
    // One request at a time, so that quick key presses apply in order.
    lastRequest = lastRequest
      .then(() => fetchJson(form.action, options))
      .then(({ error }) => error, ({ message }) => message)
      .then((message) => (errorElement.textContent = message));
  });
}
