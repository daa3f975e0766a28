// Builds the translated captions of frames and choices.

import { SEATS, getHandIndex, getPitNumber } from "./board-indexes.js";
import { translate } from "./translations.js";

/** `pits` contains the chosen pit, or 0, for each seat. */
export const describeChoice = (pits) =>
  pits.flatMap((pit, seat) => (pit ? [translate("chooses", { seat: translate(SEATS[seat]), pit })] : [])).join(" ");

/** The caption of a choice with a positive `loss`. It is worded as certain only if the search was `exact`. */
export const describeMistake = ({ best, loss }, { exact }) =>
  translate(exact ? "exact_mistake" : "estimated_mistake", { pit: best, seeds: loss });

export function describeFrame({ kind, moves, stacks }) {
  if (kind === "sweep") return translate("sweep", { seat: translate(SEATS[moves[0].seat]) });
  const captions = moves.map(({ seat, from, seeds }) => {
    const remaining = stacks[getHandIndex(seat)].length;
    const key = kind === "drop" && !remaining ? "last_drop" : kind;
    return translate(key, { seat: translate(SEATS[seat]), pit: getPitNumber(from), seeds, remaining });
  });
  return captions.join(" ");
}
