// The list of choices. Each row is a link to the position before its choice.

import { SEATS } from "./board-indexes.js";
import { describeChoice } from "./captions.js";
import { createElement } from "./elements.js";
import { getStoreCounts } from "./timeline.js";
import { translate } from "./translations.js";

// The minimum loss, in seeds, at which a choice is marked as a mistake or as a blunder.
const MISTAKE_THRESHOLD = 3;
const BLUNDER_THRESHOLD = 8;

const createScreenReaderText = (text) => createElement("span", { class: "visually-hidden" }, text);
const createAriaHiddenSpan = (className, ...children) =>
  createElement("span", { class: className, "aria-hidden": "true" }, ...children);

function createPitChips({ name, pits }) {
  const isSimultaneous = pits.every(Boolean);
  const chips = pits.flatMap((pit, seat) =>
    pit ? [createElement("b", { class: `chip ${SEATS[seat]}` }, isSimultaneous ? pit : name)] : [],
  );
  return createAriaHiddenSpan("chips", ...chips);
}

function createCaptureLabel({ beats }) {
  const moves = beats.flatMap(([kind, ...moves]) => (kind === "capture" ? moves : []));
  const seeds = moves.reduce((sum, [, , , count]) => sum + count, 0);
  return createElement("span", { class: "captured" }, seeds ? translate("captured_seeds", { seeds }) : "");
}

function createLossLabel(position) {
  const loss = Math.round(Math.max(0, ...(position?.choices ?? []).map((choice) => choice.loss)));
  if (loss < MISTAKE_THRESHOLD) return createElement("span");
  return createElement(
    "span",
    { class: loss < BLUNDER_THRESHOLD ? "loss" : "loss blunder" },
    createAriaHiddenSpan("", `${position.exact ? "" : "≈ "}−${loss}`),
    createScreenReaderText(translate("loss", { seeds: loss })),
  );
}

export function renderChoiceList(list, timeline, { turns, analysis, getChoiceUrl }) {
  const rows = timeline.choices.map((choice, index) => [
    createElement("span", { class: "number" }, index + 1),
    createPitChips(choice),
    createScreenReaderText(describeChoice(choice.pits)),
    createCaptureLabel(choice),
    createLossLabel(analysis?.positions[index]),
    createElement(
      "span",
      { class: "stores" },
      getStoreCounts(timeline.frames[timeline.positionFrameIndexes[index + 1]]).join("–"),
    ),
    ...turns[index].flatMap(({ comment }) => (comment ? [createElement("q", {}, comment)] : [])),
  ]);
  rows.push([createElement("span"), createElement("b", { class: "end" }, translate("end"))]);
  list.replaceChildren(
    ...rows.map((cells, index) =>
      createElement(
        "li",
        {},
        createElement("a", { href: getChoiceUrl(index), "data-choice": index, tabindex: -1 }, ...cells),
      ),
    ),
  );
}

/** Mark row `index` as current, make it the list's only tab stop, and scroll `list` (not the page) to it. */
export function markCurrentChoice(list, index) {
  const row = list.children[index].firstChild;
  const previousRow = list.querySelector("[aria-current]");
  previousRow?.removeAttribute("aria-current");
  previousRow?.setAttribute("tabindex", -1);
  row.setAttribute("aria-current", "step");
  row.setAttribute("tabindex", 0);
  if (previousRow === document.activeElement) row.focus({ preventScroll: true });
  const visibleTop = row.offsetTop - list.scrollTop;
  if (visibleTop < 0 || visibleTop + row.offsetHeight > list.clientHeight)
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
}
