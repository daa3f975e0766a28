// The rules of an ordinary turn, under any ruleset.

export type Rules = Record<string, boolean>;

export interface Position {
  // 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store.
  cups: number[];
  // The player to choose: ME, OTHER, or NOBODY once the game is over.
  player: number;
}

export const ME = 0;
export const OTHER = 1;
export const NOBODY = 2;
const PITS = [1, 2, 3, 4, 5, 6, 7];

const getStoreIndex = (player: number) => player * 8 + 7;
const hasSeeds = (cups: number[], player: number) => PITS.some((pit) => cups[player * 8 + pit - 1] > 0);

export function legalPits({ cups, player }: Position): number[] {
  return player === NOBODY ? [] : PITS.filter((pit) => cups[player * 8 + pit - 1] > 0);
}

export function lead({ cups }: Position): number {
  return cups[getStoreIndex(ME)] - cups[getStoreIndex(OTHER)];
}

// The position after a legal pit is sown through every relay.
export function play(rules: Rules, position: Position, pit: number): Position {
  const { player } = position;
  const cups = position.cups.slice();
  const store = getStoreIndex(player);
  let cup = player * 8 + pit - 1;
  do {
    let hand = liftSeeds(cups, cup);
    while (hand > 0) {
      cup = (cup + 1) % 16;
      if (cup !== getStoreIndex(1 - player)) {
        cups[cup]++;
        hand--;
      }
    }
  } while (cup !== store && cups[cup] > 1);

  let choosesAgain = cup === store && rules.store_again;
  if (cup !== store && cup >> 3 === player && cups[14 - cup] > 0) {
    cups[store] += liftSeeds(cups, 14 - cup);
    if (rules.capture_takes_last) cups[store] += liftSeeds(cups, cup);
    choosesAgain = rules.capture_again;
  }

  const next = choosesAgain ? player : 1 - player;
  if (hasSeeds(cups, next)) return { cups, player: next };
  if (rules.pass_when_empty && hasSeeds(cups, 1 - next)) return { cups, player: 1 - next };
  if (rules.sweep_leftovers) {
    for (const leftoverPit of PITS) cups[getStoreIndex(1 - next)] += liftSeeds(cups, (1 - next) * 8 + leftoverPit - 1);
  }
  return { cups, player: NOBODY };
}

function liftSeeds(cups: number[], cup: number): number {
  const seeds = cups[cup];
  cups[cup] = 0;
  return seeds;
}
