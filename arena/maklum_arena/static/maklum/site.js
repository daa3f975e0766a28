// Behaviour shared by every page: local times, live regions, the theme and language switches, and upload size checks.

import { followLiveRegions } from "./events/live-regions.js";

const root = document.documentElement;
// `dateStyle` and `timeStyle` cannot be combined with `timeZoneName`.
const timeOptions = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const minuteFormat = new Intl.DateTimeFormat(root.lang, timeOptions);
const secondFormat = new Intl.DateTimeFormat(root.lang, { ...timeOptions, second: "2-digit" });

function showLocalTimes(container) {
  for (const time of container.querySelectorAll("time[datetime]")) {
    const formatter = "seconds" in time.dataset ? secondFormat : minuteFormat;
    time.textContent = formatter.format(new Date(time.dateTime));
  }
}
showLocalTimes(document);
followLiveRegions(showLocalTimes);

document.querySelector("[data-switch-theme]")?.addEventListener("click", () => {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

// Scripts update the URL after the page has loaded, and the server never receives its fragment.
document.querySelector("[data-language-form]")?.addEventListener("submit", (event) => {
  event.target.elements.next.value = location.pathname + location.search + location.hash;
});

for (const link of document.querySelectorAll(".site-header nav a")) {
  if (location.pathname.startsWith(link.pathname)) link.setAttribute("aria-current", "true");
}

// Check the size before sending: if the server rejects an upload midway, the browser shows only a connection error.
for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > Number(input.dataset.maxBytes);
    input.setCustomValidity(isTooLarge ? input.dataset.sizeError : "");
  });
}

// A new course or tournament starts in the browser's time zone.
const timeZoneSelect = document.querySelector("select[data-browser-time-zone]");
const browserTimeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (timeZoneSelect && [...timeZoneSelect.options].some((option) => option.value === browserTimeZone)) {
  timeZoneSelect.value = browserTimeZone;
}
