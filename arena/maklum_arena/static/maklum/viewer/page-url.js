// Keeps the page's URL equal to its state, without adding history entries.

// Browsers reject more than about 100 history updates in 30 seconds, which scrubbing or a held key would exceed.
const WINDOW_MS = 30_000;
const MAX_IMMEDIATE_UPDATES = 50;
const THROTTLE_MS = 1000;

/** Replace the URL with `getUrl()`, unless that is undefined. In a long burst, only the last of each second applies. */
export function createUrlUpdater(getUrl) {
  let updateTimes = [];
  let timer;

  function replaceUrl() {
    timer = undefined;
    const url = getUrl();
    if (url === undefined) return;
    updateTimes.push(performance.now());
    history.replaceState(null, "", url);
  }

  return () => {
    updateTimes = updateTimes.filter((time) => performance.now() - time < WINDOW_MS);
    if (updateTimes.length < MAX_IMMEDIATE_UPDATES) replaceUrl();
    else timer ??= setTimeout(replaceUrl, THROTTLE_MS);
  };
}
