// Board coordinates. The origin is the centre; `along` is the long axis and `across` the short one.

import { getCupOwner, getPitNumber, isStore } from "./board-indexes.js";

export const PIT_RADIUS = 45;
export const STORE_RADII = [68, 86];
export const HAND_RADIUS = 33;

const LENGTH = 1240;
const BREADTH = 412;

// [along, across] for the near seat; the far seat's are rotated by 180°. A pit's own offset is added to `along`.
const ANCHOR_POINTS = {
  bowl: { pit: [0, 79], store: [-428, 0] },
  count: { pit: [0, 17.5], store: [-531, 0] },
  number: { pit: [0, 141] },
  hand: { pit: [0, 169], store: [-452, 138] },
};

/** `vertical` rotates the board by 90° for a phone. `flipped` makes North the near seat. */
export function createLayout({ vertical, flipped }) {
  const [width, height] = vertical ? [BREADTH, LENGTH] : [LENGTH, BREADTH];
  const orientPoint = ([along, across]) => (vertical ? [across, -along] : [along, across]);
  const getSeatSign = (seat) => (seat === Number(flipped) ? 1 : -1);
  return {
    width,
    height,
    orientPoint,
    viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`,
    rotation: vertical ? "rotate(-90)" : "rotate(0)",
    getPoint(kind, cup, shift = 0) {
      const [along, across] = ANCHOR_POINTS[kind][isStore(cup) ? "store" : "pit"];
      const pitOffset = isStore(cup) ? 0 : (4 - getPitNumber(cup)) * 100;
      const sign = getSeatSign(getCupOwner(cup));
      return orientPoint([sign * (along + pitOffset) + shift, sign * across]);
    },
  };
}
