// Shows the choice that the server last sent. It has no timer between choices, so all screens stay at the same one.

import { describeChoice, describeFrame } from "../viewer/captions.js";
import { Playback, REDUCED_MOTION_QUERY } from "../viewer/playback.js";
import { Stage } from "../viewer/stage.js";
import { Timeline } from "../viewer/timeline.js";

export class GameScene {
  #element;
  #stage;
  #playback;
  #game = null;

  constructor(element) {
    this.#element = element;
    this.#stage = new Stage(element.querySelector(".stage"));
  }

  /** `game` is the `game` of the API's presentation, or null between games. */
  showGame(game) {
    const previousGame = this.#game;
    this.#game = game;
    this.#element.hidden = !game;
    if (!game) {
      this.#playback?.pause();
      return;
    }
    const getStepKey = ({ names, choice_number, animation, result }) =>
      JSON.stringify([names, choice_number, animation.places, result]);
    if (previousGame && getStepKey(previousGame) === getStepKey(game)) return;

    this.#stage.setNames(game.names);
    this.#element.classList.toggle("finished", game.result !== null);
    if (previousGame && this.#isNextChoice(previousGame)) this.#playChoice();
    else if (previousGame?.choice_number === game.choice_number && game.result) this.#seekToEnd();
    else this.#resetBoard();
    this.#stage.announceFrame(this.#getPositionCaption(), this.#playback.timeline.frames.at(-1));
  }

  #isNextChoice(previousGame) {
    const seedCounts = this.#playback.timeline.frames.at(-1).stacks.map((stack) => stack.length);
    const { choice_number, animation } = this.#game;
    return choice_number === previousGame.choice_number + 1 && String(seedCounts) === String(animation.places);
  }

  /** The timeline is extended, not replaced, so that each seed keeps its element. */
  #playChoice() {
    const { timeline } = this.#playback;
    this.#playback.seek(timeline.lastIndex, 0);
    timeline.addChoice(this.#game.animation.choices[0]);
    if (REDUCED_MOTION_QUERY.matches) this.#seekToEnd();
    else this.#playback.playWithin(this.#game.animation.duration_ms);
  }

  #resetBoard() {
    this.#playback?.pause();
    this.#playback = new Playback(new Timeline(this.#game.animation), (durationMs) => this.#renderFrame(durationMs));
    this.#seekToEnd();
  }

  #seekToEnd() {
    this.#playback.seek(this.#playback.timeline.lastIndex, 0);
  }

  #getPositionCaption() {
    const [choice] = this.#game.animation.choices;
    return this.#game.result ?? (choice ? describeChoice(choice.pits) : "");
  }

  #renderFrame(durationMs) {
    if (!this.#game) return;
    const { frame } = this.#playback;
    // A caption for each dropped seed would change too fast to be read from a distance.
    const caption = ["capture", "sweep"].includes(frame.kind) ? describeFrame(frame) : this.#getPositionCaption();
    this.#stage.renderFrame(frame, { caption, durationMs });
  }
}
