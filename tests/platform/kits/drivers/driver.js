const { play } = require("./rules.js");

for (const line of require("node:fs").readFileSync(0, "utf8").trim().split("\n")) {
  const n = line.split(" ").map(Number);
  const [store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers] = n;
  const rules = { store_again, capture_again, capture_takes_last, pass_when_empty, sweep_leftovers };
  const after = play(rules, { cups: n.slice(5, 21), player: n[21] }, n[22]);
  console.log([...after.cups, after.player].join(" "));
}
