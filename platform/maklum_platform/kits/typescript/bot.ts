// A starter Mak Lum bot that searches one choice ahead.

import { createInterface } from "node:readline";
import { ME, legalPits, lead, play, type Position, type Rules } from "./rules.ts";

const EXTRA_CHOICE_BONUS = 10; // The estimated value of an extra choice, in seeds.

// Return the heuristic value of `position` for ME.
function evaluatePosition(position: Position): number {
  return lead(position) + (position.player === ME ? EXTRA_CHOICE_BONUS : 0);
}

// Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
function choose(rules: Rules, position: Position, msLeft: number): number {
  let best = { pit: 0, value: -Infinity };
  for (const pit of legalPits(position)) {
    const value = evaluatePosition(play(rules, position, pit));
    if (value > best.value) best = { pit, value };
  }
  return best.pit;
}

const rules: Rules = {};
createInterface({ input: process.stdin }).on("line", (line: string) => {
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
