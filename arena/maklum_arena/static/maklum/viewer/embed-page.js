// Entry point of the replay page that other sites embed in an iframe.

import { readJsonScript } from "./page-data.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const viewer = new Viewer(root);

root.addEventListener(
  "choice",
  ({ detail: index }) => (document.getElementById("open-game").hash = viewer.getChoiceUrl(index)),
);
viewer.loadReplay(readJsonScript("replay"));
addEventListener("hashchange", () => viewer.seekToUrlChoice());
