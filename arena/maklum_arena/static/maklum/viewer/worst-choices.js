// Each side's worst choice in an analysed game, getFragmentNumber to its position.

import { SEATS } from "./board-indexes.js";
import { describeMistake } from "./captions.js";
import { createElement } from "./elements.js";
import { translate } from "./translations.js";

/** The earliest of the seat's choices with the largest loss, or undefined if none lost a seed. */
function findWorstChoice(positions, seat) {
  let worst;
  positions.forEach((position, index) => {
    const choice = position.choices.find((candidate) => candidate.seat === seat);
    if (choice?.loss > (worst?.choice.loss ?? 0)) worst = { choice, position, index };
  });
  return worst;
}

export function renderWorstChoices(list, { positions }, names, getChoiceUrl) {
  list.replaceChildren(
    ...SEATS.map((seatName, seat) => {
      const worst = findWorstChoice(positions, seat);
      const description = worst
        ? [
            createElement(
              "a",
              { href: getChoiceUrl(worst.index), "data-choice": worst.index },
              translate("choice", { number: worst.index + 1 }),
            ),
            `: ${describeMistake(worst.choice, worst.position)}`,
          ]
        : [translate("best_choice")];
      return createElement(
        "li",
        { class: seatName },
        createElement("b", {}, `${translate(seatName)} · ${names[seat]}`),
        ...description,
      );
    }),
  );
}
