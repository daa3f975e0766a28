import { readFileSync } from "node:fs";
import { play } from "./rules.ts";

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const values = line.split(" ").map(Number);
  const [store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers] = values;
  const rules = { store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers };
  const next = play(rules, { cups: values.slice(5, 21), player: values[21] }, values[22]);
  console.log([...next.cups, next.player].join(" "));
}
