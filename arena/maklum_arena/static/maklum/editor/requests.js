// JSON requests to the editor's endpoints, as the user for whom the page was rendered.

import { page, translate } from "./page.js";

const REQUEST_TIMEOUT_MS = 20_000;
// Browsers limit a request that outlives its page to 64 KiB, and a character takes up to 3 bytes.
const MAX_KEEPALIVE_CHARACTERS = 20_000;

/** Dispatches `logout` when a response shows that the page's user is no longer logged in. */
export const session = new EventTarget();

/** `status` is 0 if the request may succeed later unchanged. The server may then have processed it. */
export class RequestError extends Error {
  constructor(status, message = translate("unreachable")) {
    super(message);
    this.status = status;
  }
}

export async function sendRequest(method, url, payload) {
  const body = JSON.stringify(payload);
  const headers = {
    "Content-Type": "application/json",
    // Read for each request, because a login replaces the token.
    "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "",
    "X-Editor-User": page.user_id,
  };
  const keepalive = body?.length < MAX_KEEPALIVE_CHARACTERS;
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const throwConnectionError = () => {
    throw new RequestError(0);
  };
  const response = await fetch(url, { method, headers, body, keepalive, signal, redirect: "manual" }).catch(throwConnectionError);
  // A site that requires a login for every page redirects to its login form.
  if (response.status === 401 || response.type === "opaqueredirect") {
    session.dispatchEvent(new Event("logout"));
    throw new RequestError(401, translate("logged_out"));
  }
  const result = await response.json().catch(throwConnectionError);
  if (!response.ok) throw new RequestError(response.status < 500 ? response.status : 0, result.detail);
  return result;
}
