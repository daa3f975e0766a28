// Entry point of a match saved as an HTML file: one viewer and a game selector.

import { readJsonScript } from "./page-data.js";
import { Viewer, getFragmentNumber } from "./viewer.js";

const { labels, games } = readJsonScript("match");
for (const [id, text] of Object.entries(labels)) document.getElementById(id).textContent = text;
document.title = document.querySelector("h1").textContent;

const menu = document.getElementById("game-menu");
menu.append(...games.map((game, index) => new Option(`${index + 1}. ${game.result}`, index + 1)));
const viewer = new Viewer(document.querySelector(".viewer"));
let currentGameNumber;

function loadGameFromUrl() {
  const number = Math.max(1, Math.min(getFragmentNumber("game"), menu.length));
  if (number === currentGameNumber) return viewer.seekToUrlChoice();
  currentGameNumber = menu.value = number;
  const replay = games[number - 1];
  const diagnosis = document.getElementById("diagnosis");
  diagnosis.textContent = replay.diagnosis;
  diagnosis.hidden = !replay.diagnosis;
  document.getElementById("other-game").hash = `game=${number % 2 ? number + 1 : number - 1}`;
  viewer.loadReplay(replay, `#game=${number}&`);
}

menu.addEventListener("change", () => (location.hash = `game=${menu.value}`));
addEventListener("hashchange", loadGameFromUrl);
loadGameFromUrl();
