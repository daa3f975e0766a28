// Entry point of a game's page: the viewer, its analysis, and the links that depend on the current choice.

import { bindAnalysisForm } from "./analysis-request.js";
import { readJsonScript } from "./page-data.js";
import { Viewer, getFragmentNumber } from "./viewer.js";

const getElement = (id) => document.getElementById(id);
const root = document.querySelector(".viewer");
const replay = readJsonScript("replay");
const viewer = new Viewer(root);

root.addEventListener("choice", ({ detail: choiceIndex }) => {
  const link = getElement("play-from-here");
  const playUrl = new URL(link.href);
  playUrl.searchParams.set(
    "choices",
    replay.choices
      .slice(0, choiceIndex)
      .map(({ name }) => name)
      .join(" "),
  );
  link.href = playUrl;
  const isPlayable = replay.turns[choiceIndex].some(({ request }) => request);
  if (!isPlayable && link === document.activeElement) getElement("copy-link").focus({ preventScroll: true });
  link.hidden = !isPlayable;
  const editorLink = getElement("try-position");
  if (editorLink) {
    const editorUrl = new URL(editorLink.href);
    editorUrl.searchParams.set("choice", choiceIndex + 1);
    editorLink.href = editorUrl;
  }
  getElement("copy-link").dataset.copy = new URL(viewer.getChoiceUrl(choiceIndex), location.href);
  const embedButton = getElement("copy-embed");
  if (embedButton) {
    const { code, url } = embedButton.dataset;
    embedButton.dataset.copy = code.replace(url, () => url + viewer.getChoiceUrl(choiceIndex));
  }
});
viewer.loadReplay(replay);
addEventListener("hashchange", () => getFragmentNumber("choice") && viewer.seekToUrlChoice());
bindAnalysisForm(getElement("analyse"), getElement("analysis-status"), readJsonScript("analysis"), (result) => {
  viewer.showAnalysis(result);
  // The form is about to be hidden, which would drop its focus.
  if (getElement("analyse").contains(document.activeElement)) root.querySelector(".worst-choices h2").focus();
});
