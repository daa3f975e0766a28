// Renders the details panel for one position: its analysis, and each bot's time, comment, log and request.

import { SEATS } from "./board-indexes.js";
import { describeMistake } from "./captions.js";
import { createElement } from "./elements.js";
import { translate } from "./translations.js";

const roundSeedCount = (value) => Math.round(Math.abs(value) * 10) / 10;

function createEvaluation({ value, exact, depth, secret: isSimultaneous }) {
  const lead = { seat: translate(SEATS[value > 0 ? 0 : 1]), seeds: roundSeedCount(value), depth };
  const key = `${exact ? "exact" : "estimate"}_${lead.seeds ? "lead" : "draw"}`;
  return createElement(
    "p",
    { class: "evaluation" },
    translate(key, lead),
    isSimultaneous ? ` ${translate("simultaneous")}` : "",
  );
}

const createAssessment = (choice, position) =>
  choice.loss
    ? createElement("p", { class: "mistake" }, describeMistake(choice, position))
    : createElement("p", { class: "best-choice" }, translate("best_choice"));

function createTurnSection({ seat, ms, request, comment, log }, replay, index, position) {
  const pit = replay.choices[index]?.pits[seat];
  const analysedChoice = position?.choices.find((choice) => choice.seat === seat);
  const section = createElement(
    "div",
    { class: `turn ${SEATS[seat]}` },
    createElement(
      "p",
      {},
      createElement("b", {}, replay.names[seat]),
      " ",
      createElement(
        "span",
        { class: "muted" },
        pit ? translate(ms === undefined ? "chose" : "chose_with_time", { pit, ms }) : "",
      ),
    ),
  );
  if (analysedChoice) section.append(createAssessment(analysedChoice, position));
  if (comment) section.append(createElement("q", {}, comment));
  if (log)
    section.append(
      createElement("pre", { class: "log", tabindex: 0, role: "group", "aria-label": translate("log") }, log),
    );
  if (request) {
    const command = `maklum ask BOT --rules ${replay.rules} "${request}"`;
    section.append(
      createElement(
        "div",
        { class: "command" },
        createElement("code", {}, command),
        createElement("button", { type: "button", class: "button quiet", "data-copy": command }, translate("copy")),
      ),
    );
  }
  return section;
}

/** The same kind of control as `removed`, of the same seat if possible; otherwise the panel `element` itself. */
function findEquivalentControl(element, removed) {
  const seat = SEATS.find((name) => removed.closest(`.turn.${name}`));
  const selector = removed.matches(".log") ? ".log" : "button";
  return element.querySelector(`.${seat} ${selector}`) ?? element.querySelector(selector) ?? element;
}

export function renderDetails(element, replay, index, analysis) {
  const hasChoice = index < replay.choices.length;
  const position = hasChoice ? analysis?.positions[index] : undefined;
  const focused = element.contains(document.activeElement) ? document.activeElement : undefined;
  element.replaceChildren(
    createElement("h2", {}, hasChoice ? translate("choice", { number: index + 1 }) : translate("end")),
    hasChoice ? "" : createElement("p", {}, replay.result),
    position ? createEvaluation(position) : "",
    ...replay.turns[index].map((turn) => createTurnSection(turn, replay, index, position)),
  );
  if (focused) findEquivalentControl(element, focused).focus({ preventScroll: true });
}
