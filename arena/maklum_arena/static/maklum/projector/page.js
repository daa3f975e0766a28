// Entry point of the projector page. The server pushes its live regions; this script animates and pages their content.

import { connectControls } from "./controls.js";
import { GameScene } from "./game-scene.js";
import { Pager } from "./pager.js";

const scene = new GameScene(document.querySelector(".game-scene"));
const pager = new Pager(document.getElementById("projector-pages"), document.querySelector(".projector-pager"));

function updatePage() {
  scene.showGame(JSON.parse(document.getElementById("presented-game")?.textContent ?? "null"));
  pager.updatePages();
}
updatePage();
// One event changes several regions, each of which emits `region-update`.
document.addEventListener("region-update", () => queueMicrotask(updatePage));
connectControls(document.getElementById("projector-controls"), document.getElementById("projector-error"));

// A spectator does not touch the screen during a game. The browser releases the lock when the tab is hidden.
const requestWakeLock = () => navigator.wakeLock?.request().catch(() => {});
requestWakeLock();
document.addEventListener("visibilitychange", requestWakeLock);
