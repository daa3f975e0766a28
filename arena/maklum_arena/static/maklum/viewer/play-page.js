// Entry point of the play page. The URL encodes the whole game against a house bot; the server stores nothing.

import { SEATS } from "./board-indexes.js";
import { describeChoice, describeFrame } from "./captions.js";
import { getParts } from "./elements.js";
import { fetchJson } from "./http.js";
import { readJsonScript } from "./page-data.js";
import { createUrlUpdater } from "./page-url.js";
import { PitButtons } from "./pit-buttons.js";
import { Playback } from "./playback.js";
import { Stage } from "./stage.js";
import { Timeline, getStoreCounts } from "./timeline.js";
import { translate } from "./translations.js";

const root = document.querySelector(".play");
const parts = getParts(root);
const { animation, game, state: initialState } = readJsonScript("play-data");
const seat = SEATS.indexOf(game.seat);
const timeline = new Timeline(animation);
const stage = new Stage(parts.stage);
const playback = new Playback(timeline, renderFrame);
const buttons = new PitButtons(parts.board, stage.board, seat, playChoices);
let gameState = initialState;
let isRequestPending = false;
// The user's pit by seat, highlighted on the board until the response arrives.
let pendingPits;
let isSkipping = false;
let onFrame = () => {};
let announcedChoiceCount = timeline.choices.length;

const getChoiceNames = () => timeline.choices.map(({ name }) => name);

function buildGameUrl(choices, overrides = {}) {
  return `?${new URLSearchParams({ ...game, start: game.start.join(" "), choices: choices.join(" "), ...overrides })}`;
}

const updateUrl = createUrlUpdater(() => buildGameUrl(getChoiceNames()));

function getStatusText(frame) {
  if (gameState.over) {
    const stores = getStoreCounts(frame);
    const [userScore, botScore] = [stores[seat], stores[1 - seat]];
    const key = userScore > botScore ? "won" : userScore < botScore ? "lost" : "drawn";
    return translate(key, { user_score: userScore, bot_score: botScore });
  }
  if (isRequestPending || !gameState.pits.length) return translate("thinking");
  return translate({ both: "your_simultaneous_choice", race: "your_race_choice", turn: "your_turn" }[gameState.phase]);
}

function renderFrame(durationMs) {
  const { frame, ended } = playback;
  const chosenPits = frame.kind === "position" ? (timeline.choices[frame.choice]?.pits ?? pendingPits) : undefined;
  const caption = ended ? getStatusText(frame) : chosenPits ? describeChoice(chosenPits) : describeFrame(frame);
  const isIdle = ended && !isRequestPending;
  stage.renderFrame(frame, { durationMs, chosenPits, caption });
  buttons.updateButtons(isIdle ? gameState.pits : [], frame);
  root.dataset.state = !isIdle ? "busy" : gameState.over ? "over" : "waiting";
  parts.skip.ariaDisabled = String(ended);
  onFrame();
  if (isIdle) {
    const unannouncedCaptions = timeline.choices.slice(announcedChoiceCount).map(({ pits }) => describeChoice(pits));
    stage.announceFrame([...unannouncedCaptions, caption].join(" "), frame);
    announcedChoiceCount = timeline.choices.length;
  }
}

/** Resolve when playback reaches the last choice. This spreads a long turn's requests over its animation. */
async function waitForPlayback() {
  while (playback.frame.choice < timeline.choices.length - 1) await new Promise((resolve) => (onFrame = resolve));
}

function skipAnimation() {
  isSkipping = true;
  playback.seek(timeline.lastIndex);
}

function updateUndoLink() {
  // A pit whose request is pending is the user's latest choice.
  const index = pendingPits?.[seat]
    ? timeline.choices.length
    : timeline.choices.findLastIndex(({ pits }) => pits[seat]);
  parts.undo.hidden = index < 0;
  parts.undo.href = buildGameUrl(getChoiceNames().slice(0, index));
}

/** Play the user's `pit`, if not null, and then each following choice that the bot makes alone. */
async function playChoices(pit = null) {
  [isRequestPending, isSkipping] = [true, false];
  pendingPits = SEATS.map((_, index) => (index === seat && pit) || 0);
  if (parts.retry === document.activeElement) parts.board.querySelector(".pit-button").focus();
  parts.error.hidden = true;
  updateUndoLink();
  if (playback.ended) renderFrame(0);
  try {
    do {
      await waitForPlayback();
      const body = JSON.stringify({ ...game, choices: getChoiceNames(), pit });
      const headers = { "Content-Type": "application/json" };
      const { choice, ...nextState } = await fetchJson(root.dataset.url, { method: "POST", headers, body });
      [gameState, pit, pendingPits] = [nextState, null, undefined];
      timeline.addChoice(choice);
      updateUrl();
      updateUndoLink();
      if (isSkipping) skipAnimation();
      else if (!playback.playing) playback.play();
    } while (!gameState.over && !gameState.pits.length);
  } catch (error) {
    parts["error-message"].textContent = error.message;
    parts.retry.onclick = () => playChoices(pit);
    parts.error.hidden = false;
  }
  [isRequestPending, pendingPits] = [false, undefined];
  updateUndoLink();
  if (playback.ended) renderFrame(0);
}

const setSpeed = () => (playback.speed = Number(parts.speed.value));
parts.speed.addEventListener("change", setSpeed);
parts.skip.addEventListener("click", skipAnimation);
parts.resume.addEventListener("click", () => {
  const fields = Object.fromEntries(new FormData(parts.resume.form));
  location.assign(buildGameUrl(getChoiceNames(), { ...fields, previous_rules: game.rules }));
});
// The back-forward cache restores the last selected values, which may differ from this game's.
addEventListener("pageshow", ({ persisted }) => persisted && parts.resume.form.reset());
setSpeed();
stage.setNames(seat ? [game.bot, translate("you")] : [translate("you"), game.bot]);
if (seat) stage.flipBoard();
if (new URLSearchParams(location.search).has("previous_rules")) updateUrl();
updateUndoLink();
playback.seek(timeline.lastIndex, 0);
if (!gameState.over && !gameState.pits.length) playChoices();
