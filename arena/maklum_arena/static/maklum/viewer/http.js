// JSON requests to the site.

import { translate } from "./translations.js";

const REQUEST_TIMEOUT_MS = 20_000;

/** The parsed response body. A failure or a timeout throws an Error whose message can be shown to the user. */
export async function fetchJson(url, options) {
  let response, body;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    body = await response.json();
  } catch (cause) {
    throw new Error(translate("unreachable"), { cause });
  }
  if (!response.ok) throw new Error(body.detail);
  return body;
}
