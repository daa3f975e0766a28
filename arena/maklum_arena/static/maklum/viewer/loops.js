// Plays the animation of every `<figure data-loop="ID">` in a loop while the figure is in the viewport.

import { Board } from "./board.js";
import { describeChoice, describeFrame } from "./captions.js";
import { getParts } from "./elements.js";
import { readJsonScript } from "./page-data.js";
import { Playback, REDUCED_MOTION_QUERY } from "./playback.js";
import { Timeline } from "./timeline.js";
import { translate } from "./translations.js";

const END_DELAY_MS = 2600;
const START_DELAY_MS = 1100;

function mountLoop(figure) {
  const { result, ...animation } = readJsonScript(figure.dataset.loop);
  const parts = getParts(figure);
  const board = new Board(parts.board);
  const timeline = new Timeline(animation);
  let isEnabled = !REDUCED_MOTION_QUERY.matches;
  let isInViewport = false;
  let timer;

  const playback = new Playback(timeline, (durationMs) => {
    const { frame, ended } = playback;
    const chosenPits = frame.kind === "position" ? timeline.choices[frame.choice]?.pits : undefined;
    board.renderFrame(frame, { durationMs, chosenPits });
    parts.caption.textContent = ended ? result : chosenPits ? describeChoice(chosenPits) : describeFrame(frame);
    if (ended) schedulePlayback();
  });
  playback.speed = Number(figure.dataset.speed);

  // The last and the first frame are each followed by a delay, so that both can be read.
  function schedulePlayback() {
    clearTimeout(timer);
    if (!isEnabled || !isInViewport) return;
    if (playback.ended) timer = setTimeout(rewindPlayback, END_DELAY_MS);
    else timer = setTimeout(() => playback.play(), playback.index ? 0 : START_DELAY_MS);
  }

  function rewindPlayback() {
    playback.seek(0, 600);
    schedulePlayback();
  }

  function updatePlayback() {
    parts.toggle.textContent = translate(isEnabled ? "pause" : "play");
    playback.pause();
    schedulePlayback();
  }

  parts.toggle.addEventListener("click", () => {
    isEnabled = !isEnabled;
    updatePlayback();
  });
  new IntersectionObserver(
    (entries) => {
      isInViewport = entries.at(-1).isIntersecting;
      updatePlayback();
    },
    { threshold: 0.4 },
  ).observe(figure);
  updatePlayback();
}

document.querySelectorAll("[data-loop]").forEach(mountLoop);
