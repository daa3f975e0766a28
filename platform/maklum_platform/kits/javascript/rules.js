// The rules of an ordinary turn, under any ruleset.
//
// A position is { cups, player }. Cups 0-6 are my pits and 7 my store; 8-14 are the other player's pits and
// 15 their store. `player` is who must choose: ME, OTHER, or NOBODY once the game is over.

const ME = 0;
const OTHER = 1;
const NOBODY = 2;
const PITS = [1, 2, 3, 4, 5, 6, 7];

const storeOf = (player) => player * 8 + 7;
const hasSeeds = (cups, player) => PITS.some((pit) => cups[player * 8 + pit - 1] > 0);

function legalPits({ cups, player }) {
  return player === NOBODY ? [] : PITS.filter((pit) => cups[player * 8 + pit - 1] > 0);
}

function lead({ cups }) {
  return cups[storeOf(ME)] - cups[storeOf(OTHER)];
}

// The position after a legal pit is sown through every relay.
function play(rules, position, pit) {
  const { player } = position;
  const cups = position.cups.slice();
  const store = storeOf(player);
  let cup = player * 8 + pit - 1;
  do {
    let hand = lift(cups, cup);
    while (hand > 0) {
      cup = (cup + 1) % 16;
      if (cup !== storeOf(1 - player)) {
        cups[cup]++;
        hand--;
      }
    }
  } while (cup !== store && cups[cup] > 1);

  let again = cup === store && rules.store_again;
  if (cup !== store && cup >> 3 === player && cups[14 - cup] > 0) {
    cups[store] += lift(cups, 14 - cup);
    if (rules.capture_takes_last) cups[store] += lift(cups, cup);
    again = rules.capture_again;
  }

  const next = again ? player : 1 - player;
  if (hasSeeds(cups, next)) return { cups, player: next };
  if (rules.pass_when_empty && hasSeeds(cups, 1 - next)) return { cups, player: 1 - next };
  if (rules.sweep_leftovers) {
    for (const left of PITS) cups[storeOf(1 - next)] += lift(cups, (1 - next) * 8 + left - 1);
  }
  return { cups, player: NOBODY };
}

function lift(cups, cup) {
  const seeds = cups[cup];
  cups[cup] = 0;
  return seeds;
}

module.exports = { ME, OTHER, NOBODY, legalPits, lead, play };
