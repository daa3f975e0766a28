// Starts a run and waits for its result.

import { waitForContent } from "../events/streams.js";
import { page, translate } from "./page.js";
import { sendRequest } from "./requests.js";

/** Resolves to the finished run at `url`, or to undefined once `signal` aborts. Calls `onProgress(run)` meanwhile. */
function waitForRun(url, signal, onProgress) {
  return waitForContent(url, {
    isFinal: (run) => run.status === "finished",
    fetchContent: () => sendRequest("GET", url),
    onProgress,
    onInterrupt: () => onProgress({ status: "queued", delay: translate("unreachable") }),
    signal,
  });
}

/** As `waitForRun`, for a new run. Aborting `signal` also removes the run from the queue. */
export async function executeRun(payload, signal, onProgress) {
  const { id } = await sendRequest("POST", page.urls.runs, payload);
  const url = `${page.urls.runs}${id}/`;
  const run = await waitForRun(url, signal, onProgress);
  if (!run) sendRequest("DELETE", url).catch(() => {}); // An undeleted run expires.
  return run;
}
