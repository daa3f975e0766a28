// Updates the position of the page's waiting trial from one topic for all authors, so a claim renders no page.

import { subscribe } from "./events/streams.js";

const findPositionElement = () => document.querySelector("[data-queue-job]");
let subscription;

function showPosition({ jobs, max_position: maxPosition }) {
  const element = findPositionElement();
  const position = jobs.indexOf(Number(element.dataset.queueJob)) + 1;
  // A job that is missing from a shorter list was claimed, and the page's next event removes the element.
  if (position > 0 && position < maxPosition) element.textContent = position;
  else if (jobs.length === maxPosition) element.textContent = `${maxPosition}+`;
}

function updateSubscription() {
  const element = findPositionElement();
  if (element && !subscription) {
    subscription = new AbortController();
    subscribe(element.dataset.queueUrl, { onData: showPosition, signal: subscription.signal });
  } else if (!element) {
    subscription?.abort();
    subscription = undefined;
  }
}

document.addEventListener("region-update", updateSubscription);
updateSubscription();
