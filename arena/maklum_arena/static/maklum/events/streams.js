// Subscribes to a topic: the URL of a view that calls `declare_topic`.

const MIN_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 8000;

/**
 * Calls `onData(data)` with the current content of `url`, and again after each change, until `signal` aborts.
 * `onEnd(status)` is called if the server refuses the subscription, and `onInterrupt()` if the connection is lost.
 *
 * A hidden tab holds no connection, because HTTP/1.1 allows a browser only six to one host. Each new connection
 * starts with the current content, so nothing is missed.
 */
export function subscribe(url, { onData, onEnd, onInterrupt, signal }) {
  const streamUrl = `/events/?${new URLSearchParams({ url, language: document.documentElement.lang })}`;
  const ending = new AbortController();
  const lifetime = AbortSignal.any([ending.signal, signal].filter(Boolean));
  let source, retryTimer;
  let retryDelayMs = MIN_RETRY_DELAY_MS;

  function disconnect() {
    clearTimeout(retryTimer);
    source?.close();
  }

  function connect() {
    disconnect();
    if (document.hidden || lifetime.aborted) return;
    source = new EventSource(streamUrl);
    source.addEventListener("message", (event) => {
      retryDelayMs = MIN_RETRY_DELAY_MS;
      onData(JSON.parse(event.data));
    });
    source.addEventListener("end", (event) => {
      ending.abort();
      onEnd?.(JSON.parse(event.data).status);
    });
    // EventSource would not retry after a proxy's 502, and a whole crowd would retry at the same instant.
    source.addEventListener("error", () => {
      disconnect();
      retryTimer = setTimeout(connect, retryDelayMs * (1 + Math.random()));
      retryDelayMs = Math.min(retryDelayMs * 2, MAX_RETRY_DELAY_MS);
      onInterrupt?.();
    });
  }

  lifetime.addEventListener("abort", disconnect);
  document.addEventListener("visibilitychange", connect, { signal: lifetime });
  addEventListener("online", connect, { signal: lifetime });
  connect();
}

/**
 * Resolves to the first content of `url` that satisfies `isFinal`, or to undefined once `signal` aborts. Other content
 * goes to `onProgress`. After a refusal it calls `fetchContent`, whose error has the server's message.
 */
export function waitForContent(url, { isFinal, fetchContent, onProgress, onInterrupt, signal }) {
  const completion = new AbortController();
  return new Promise((resolve, reject) => {
    const onData = (content) => (isFinal(content) ? resolve(content) : onProgress?.(content));
    const options = {
      onData,
      onInterrupt,
      onEnd: () => fetchContent().then(() => setTimeout(subscribe, MAX_RETRY_DELAY_MS, url, options), reject),
      signal: completion.signal,
    };
    if (signal?.aborted) return resolve();
    signal?.addEventListener("abort", () => resolve(), { signal: completion.signal });
    subscribe(url, options);
  }).finally(() => completion.abort());
}
