// Updates the elements that `render_live_attributes` marks, through one stream for the page.

import { morphElement } from "./morph.js";
import { subscribe } from "./streams.js";

const CSRF_SELECTOR = "input[name=csrfmiddlewaretoken]";
const hasLiveRegion = () => document.querySelector("[data-region=live]") !== null;

/** Events contain no CSRF token, because clients share them. */
function getCsrfToken() {
  return document.querySelector(CSRF_SELECTOR)?.value || document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] || "";
}

/** Calls `prepareElement` on new content before it is shown. A changed region then emits `region-update`. */
export function followLiveRegions(prepareElement) {
  if (!hasLiveRegion()) return;
  const completion = new AbortController();
  const appliedHtml = new Map();

  function updateRegions({ regions }) {
    for (const [id, html] of Object.entries(regions)) {
      const region = document.getElementById(id);
      if (!region || appliedHtml.get(id) === html) continue;
      appliedHtml.set(id, html);
      const source = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
      for (const input of source.querySelectorAll(CSRF_SELECTOR)) input.value = getCsrfToken();
      prepareElement(source);
      morphElement(region, source);
      region.dispatchEvent(new Event("region-update", { bubbles: true }));
    }
    if (!hasLiveRegion()) completion.abort();
  }

  subscribe(location.pathname + location.search, { onData: updateRegions, signal: completion.signal });
}
