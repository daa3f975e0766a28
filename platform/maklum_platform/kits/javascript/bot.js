// A starter Mak Lum bot that searches one choice ahead.

const readline = require("node:readline");
const { ME, legalPits, lead, play } = require("./rules.js");

const EXTRA_CHOICE_BONUS = 10; // The estimated value of an extra choice, in seeds.

// Return the heuristic value of `position` for ME.
function evaluatePosition(position) {
  return lead(position) + (position.player === ME ? EXTRA_CHOICE_BONUS : 0);
}

// Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
function choose(rules, position, msLeft) {
  let best = { pit: 0, value: -Infinity };
  for (const pit of legalPits(position)) {
    const value = evaluatePosition(play(rules, position, pit));
    if (value > best.value) best = { pit, value };
  }
  return best.pit;
}

const rules = {};
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const tokens = line.trim().split(/\s+/);
  if (tokens[0] === "maklum") {
    for (const [key, value] of tokens.map((token) => token.split("="))) rules[key] = value === "1";
    console.log("ready");
  } else if (tokens[0] === "choose") {
    // choose SEAT C1 ... C16 PHASE HAND AT MS
    const position = { cups: tokens.slice(2, 18).map(Number), player: ME };
    console.log(`\nsow ${choose(rules, position, Number(tokens[21]))}`);
  }
});
