// The replay viewer: connects the stage, controls, choice list, charts and details panel to one playback.

import { describeChoice, describeFrame, describeMistake } from "./captions.js";
import { renderDetails } from "./choice-details.js";
import { markCurrentChoice, renderChoiceList } from "./choice-list.js";
import { bindCopyButtons } from "./clipboard.js";
import { bindControls } from "./controls.js";
import { getParts } from "./elements.js";
import { renderEvaluationChart, renderStoresChart } from "./game-charts.js";
import { createUrlUpdater } from "./page-url.js";
import { Playback } from "./playback.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { translate } from "./translations.js";
import { renderWorstChoices } from "./worst-choices.js";

/** The integer value of parameter `name` in the URL fragment, or 0. */
export const getFragmentNumber = (name) => Number.parseInt(new URLSearchParams(location.hash.slice(1)).get(name)) || 0;

export class Viewer {
  #root;
  #parts;
  #stage;
  #replay;
  #analysis;
  #linkPrefix;
  #renderedChoiceIndex;
  #ownsUrl;
  #markedPit;
  #updateUrl = createUrlUpdater(() => {
    const index = this.playback.frame.choice;
    return (getFragmentNumber("choice") || 1) === index + 1 ? undefined : this.getChoiceUrl(index);
  });

  /**
   * `root` dispatches `choice` when the current choice changes. Its `detail` is the number of choices played.
   * With `panel`, the viewer is one part of a page: its keys work only inside that element, and the URL is unchanged.
   */
  constructor(root, { panel } = {}) {
    this.#root = root;
    this.#ownsUrl = !panel;
    this.#parts = getParts(root);
    this.#stage = new Stage(this.#parts.stage);
    this.playback = new Playback(null, (durationMs) => this.#renderFrame(durationMs));
    bindControls(root, this.#parts, this.playback, () => this.#stage.flipBoard(), panel ?? document);
    bindCopyButtons(document);
    this.#parts.choices.addEventListener("click", (event) => this.#openChoiceLink(event));
    this.#parts["worst-choices"].addEventListener("click", (event) => {
      // On a phone these links are below the board.
      if (this.#openChoiceLink(event)) this.#parts.stage.scrollIntoView({ block: "nearest" });
    });
  }

  /** Load `replay` and seek to the choice in the URL fragment. Links to its choices start with `linkPrefix`. */
  loadReplay(replay, linkPrefix = "#") {
    this.#replay = replay;
    this.#linkPrefix = linkPrefix;
    this.#markedPit = undefined;
    const timeline = (this.playback.timeline = new Timeline(replay));
    this.#stage.setNames(replay.names);
    this.#parts.scrubber.max = timeline.lastIndex;
    renderStoresChart(this.#parts["stores-chart"], timeline);
    this.#renderChoiceList();
    this.seekToUrlChoice(0);
  }

  seekToUrlChoice(durationMs) {
    this.seekToChoice(getFragmentNumber("choice") - 1, durationMs);
  }

  /** Seek to the position after `index` choices, clamped to the game. */
  seekToChoice(index, durationMs) {
    const { positionFrameIndexes } = this.playback.timeline;
    this.playback.seek(positionFrameIndexes[Math.max(0, Math.min(index, positionFrameIndexes.length - 1))], durationMs);
  }

  /** Seek to the position after `index` choices, and mark `pit` of `seat` there as an alternative to the one played. */
  markPit(index, seat, pit) {
    this.#markedPit = { index, seat, pit };
    this.seekToChoice(index, 0);
  }

  getChoiceUrl(index) {
    return `${this.#linkPrefix}choice=${index + 1}`;
  }

  showAnalysis(analysis) {
    this.#analysis = analysis;
    this.#parts.evaluation.hidden = false;
    renderEvaluationChart(this.#parts["evaluation-chart"], this.playback.timeline, analysis);
    this.#parts["worst-section"].hidden = false;
    renderWorstChoices(this.#parts["worst-choices"], analysis, this.#replay.names, (index) => this.getChoiceUrl(index));
    const listHadFocus = this.#parts.choices.contains(document.activeElement);
    this.#renderChoiceList();
    this.#renderFrame(0);
    if (listHadFocus) this.#parts.choices.querySelector("[aria-current]").focus({ preventScroll: true });
  }

  /** Seek to a clicked link's choice instead of navigating, so that Back leaves the game. Returns whether it seeked. */
  #openChoiceLink(event) {
    const link = event.target.closest("[data-choice]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return false;
    event.preventDefault();
    this.playback.seek(this.playback.timeline.positionFrameIndexes[link.dataset.choice]);
    return true;
  }

  #renderChoiceList() {
    const options = {
      turns: this.#replay.turns,
      analysis: this.#analysis,
      getChoiceUrl: (index) => this.getChoiceUrl(index),
    };
    renderChoiceList(this.#parts.choices, this.playback.timeline, options);
    this.#renderedChoiceIndex = undefined;
  }

  #renderFrame(durationMs) {
    const { frame, index, playing, ended, timeline } = this.playback;
    const isPositionFrame = frame.kind === "position";
    const chosenPits = isPositionFrame ? timeline.choices[frame.choice]?.pits : undefined;
    const position = chosenPits && this.#analysis?.positions[frame.choice];
    const mistakes = position?.choices.filter(({ loss }) => loss) ?? [];
    const bestPits = [0, 1].map((seat) => mistakes.find((mistake) => mistake.seat === seat)?.best ?? 0);
    if (isPositionFrame && this.#markedPit?.index === frame.choice) bestPits[this.#markedPit.seat] = this.#markedPit.pit;
    let caption = ended ? this.#replay.result : isPositionFrame ? describeChoice(chosenPits) : describeFrame(frame);
    if (mistakes.length && !position.secret) caption += ` ${describeMistake(mistakes[0], position)}`;
    const clocks = this.#replay.clocks.map((remainingMs) =>
      remainingMs
        ? translate("seconds", { seconds: (remainingMs[frame.choice + !isPositionFrame] / 1000).toFixed(3) })
        : "",
    );
    this.#stage.renderFrame(frame, { durationMs, chosenPits, bestPits, caption, clocks });
    if (!playing) this.#stage.announceFrame(caption, frame);

    this.#root.classList.toggle("playing", playing);
    this.#parts.toggle.setAttribute("aria-label", translate(playing ? "pause" : "play"));
    this.#parts.scrubber.value = index;
    this.#parts.scrubber.setAttribute(
      "aria-valuetext",
      ended ? translate("end") : translate("choice", { number: frame.choice + 1 }),
    );
    this.#parts.charts.style.setProperty("--progress", index / (timeline.lastIndex || 1));
    if (frame.choice !== this.#renderedChoiceIndex) this.#renderChoice(frame.choice);
  }

  #renderChoice(index) {
    this.#renderedChoiceIndex = index;
    if (this.#ownsUrl) this.#updateUrl();
    markCurrentChoice(this.#parts.choices, index);
    renderDetails(this.#parts.details, this.#replay, index, this.#analysis);
    this.#root.dispatchEvent(new CustomEvent("choice", { detail: index }));
  }
}
