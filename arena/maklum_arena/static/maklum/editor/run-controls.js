// Run and Try this position: sends the editor's files, and shows the progress, the diagnosis and the replays.

import { createElement } from "../viewer/elements.js";
import { getElement, page, translate } from "./page.js";
import { ReplayPanel } from "./replay-panel.js";
import { executeRun } from "./runs.js";

export function bindRunControls(editor) {
  const form = getElement("run-form");
  const replayPanel = new ReplayPanel();
  const linkedGames = page.linked_game ? [page.linked_game] : [];
  let controller;
  let lastStart = { starts: "drawn" };

  function showStatus(text, className = "") {
    const status = getElement("run-status");
    status.className = className;
    if (status.textContent !== text) status.textContent = text; // A live region repeats each assignment.
    if (className !== "waiting" && document.activeElement === getElement("stop-run")) getElement("start-run").focus();
    getElement("stop-run").hidden = className !== "waiting";
  }

  function createMarkerButton({ path, line, message }) {
    const button = createElement("button", { type: "button", class: "marker" }, createElement("code", {}, `${path}:${line}`), " ", message);
    button.addEventListener("click", () => {
      editor.revealLine(path, line);
      editor.focus();
    });
    return button;
  }

  function showOutput(run, files) {
    const [cause, ...details] = run.diagnosis?.split("\n") ?? [];
    showStatus(cause ?? run.summary, cause ? "bad" : "");
    getElement("markers").replaceChildren(...run.markers.map(createMarkerButton));
    const isBuilt = Boolean(run.games.length || run.answer);
    const output = getElement("run-output");
    output.textContent = (!isBuilt && run.build_log) || details.join("\n");
    output.hidden = !output.textContent;
    // A compiler reports the cause first, and a traceback usually last.
    output.scrollTop = isBuilt ? output.scrollHeight : 0;
    getElement("build-log").textContent = run.build_log;
    getElement("build-details").hidden = !run.build_log || !isBuilt;
    // A line number is stale if its file was edited during the run.
    const currentFiles = editor.getFiles();
    const markers = run.markers.filter(({ path }) => currentFiles[path] === files[path]);
    editor.setMarkers(markers);
    if (markers.length) editor.revealLine(markers[0].path, markers[0].line);
  }

  /** Replace the unfinished run, if there is one. Calls `onResult(run)` unless the run is rejected or stopped. */
  async function startRun(parameters, onResult) {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const files = editor.getFiles();
    showStatus(translate("running"), "waiting");
    let run;
    try {
      const showProgress = ({ status, delay }) => showStatus(delay ?? translate(status), "waiting");
      run = await executeRun({ files, ...parameters }, signal, showProgress);
    } catch (error) {
      if (!signal.aborted) showStatus(error.message, "bad");
    }
    if (run) {
      showOutput(run, files);
      onResult(run);
    }
    // On a phone the results are below the code.
    if (!signal.aborted) getElement(run && !run.diagnosis ? "results" : "run-status").scrollIntoView({ block: "nearest" });
  }

  function playPair() {
    const { opponent, terms, starts } = Object.fromEntries(new FormData(form));
    const [termsKind, termsId] = terms.split(":");
    const parameters = { opponent, [termsKind]: termsId, ...(starts === "same" ? lastStart : { starts }) };
    return startRun(parameters, (run) => {
      lastStart = { starts: run.starts, seed: run.seed };
      const openedGame = run.replays.find((game) => game.is_forfeit) ?? run.replays[0] ?? linkedGames[0];
      replayPanel.showGames([...run.replays, ...linkedGames], openedGame);
    });
  }

  function queryPosition() {
    const position = replayPanel.getPosition();
    return startRun({ position }, (run) => run.answer && replayPanel.showAnswer(position, run.answer));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    playPair();
  });
  getElement("stop-run").addEventListener("click", () => {
    controller.abort();
    showStatus(translate("stopped"));
  });
  getElement("query-position").addEventListener("click", queryPosition);
  if (page.linked_game) {
    replayPanel.showGames(linkedGames, page.linked_game);
    queryPosition();
  }
}
