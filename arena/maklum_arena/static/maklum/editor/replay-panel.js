// The replays beside the code: a button for each game, the viewer, the bot's log, and the result of a position query.

import { createElement } from "../viewer/elements.js";
import { translate as translateViewer } from "../viewer/translations.js";
import { Viewer } from "../viewer/viewer.js";
import { getElement, translate } from "./page.js";

/** A game has a `title`, a `replay`, the `seat` of the user's bot, and the `origin` that identifies it to the server. */
export class ReplayPanel {
  #viewer;
  #games = [];
  #game;
  #choiceIndex = 0;

  constructor() {
    const panel = getElement("replay-panel");
    const root = panel.querySelector(".viewer");
    this.#viewer = new Viewer(root, { panel });
    root.addEventListener("choice", ({ detail }) => this.#markChoice(detail));
    getElement("game-tabs").addEventListener("click", ({ target }) => {
      if (target.matches("button")) this.#openGame(this.#games[target.value]);
    });
    getElement("game-log").addEventListener("click", ({ target }) => {
      const row = target.closest("[data-choice]");
      if (row && getSelection().isCollapsed) this.#viewer.seekToChoice(Number(row.dataset.choice));
    });
  }

  showGames(games, openedGame) {
    this.#games = games;
    getElement("replay-panel").hidden = !openedGame;
    getElement("game-tabs").replaceChildren(
      ...games.map(({ title }, value) => createElement("button", { type: "button", value }, title)),
    );
    if (openedGame) this.#openGame(openedGame);
    else if (this.#game) this.#viewer.playback.pause();
  }

  /** The current position, or the nearest one before it in which a bot was asked to choose. */
  getPosition() {
    const { replay, seat, origin } = this.#game;
    const index = replay.turns.findLastIndex((turns, index) => index <= this.#choiceIndex && turns.some(({ request }) => request));
    const seats = replay.turns[index].filter(({ request }) => request).map((turn) => turn.seat);
    return { ...origin, choice: index + 1, seat: (seats.includes(seat) ? seat : seats[0]) ? "north" : "south" };
  }

  /** Show a run's `answer` to the query of `position`, unless another game has been opened since. */
  showAnswer(position, answer) {
    if (!Object.entries(this.#game.origin).every(([key, value]) => position[key] === value)) return;
    const seat = Number(position.seat === "north");
    const formatPit = (pit) => (pit ? translate("pit", { pit }) : translate("no_pit"));
    getElement("answer-title").textContent = `${translateViewer("choice", { number: position.choice })} · ${translateViewer(position.seat)}`;
    getElement("played-pit").textContent = formatPit(answer.played_pit);
    getElement("draft-pit").textContent = formatPit(answer.pit);
    getElement("answer-note").textContent = answer.pit ? [translate("ms", answer), answer.comment].filter(Boolean).join(" · ") : "";
    getElement("answer-log").textContent = answer.log;
    getElement("answer-log").hidden = !answer.log;
    getElement("answer").hidden = false;
    this.#viewer.markPit(position.choice - 1, seat, answer.pit ?? 0);
  }

  #openGame(game) {
    this.#game = game;
    for (const tab of getElement("game-tabs").children) tab.ariaPressed = this.#games[tab.value] === game;
    getElement("answer").hidden = true;
    getElement("game-log").replaceChildren(...game.replay.turns.flatMap((turns, index) => this.#createLogRows(turns, index)));
    this.#viewer.loadReplay(game.replay);
    this.#viewer.seekToChoice(game.choice_index, 0);
  }

  #createLogRows(turns, index) {
    const { replay, seat } = this.#game;
    const turn = turns.find((turn) => turn.seat === seat);
    const pit = replay.choices[index]?.pits[seat];
    if (!turn || !(pit || turn.log)) return [];
    const summary = [
      pit ? translateViewer("choice", { number: index + 1 }) : translateViewer("end"),
      pit && translate("pit", { pit }),
      turn.ms !== undefined && translate("ms", turn),
      turn.comment,
    ];
    const heading = createElement("div", { class: "muted" }, summary.filter(Boolean).join(" · "));
    return [createElement("div", { "data-choice": index }, heading, createElement("samp", {}, turn.log ?? ""))];
  }

  #markChoice(index) {
    this.#choiceIndex = index;
    const log = getElement("game-log");
    const currentRow = [...log.children].findLast((row) => row.dataset.choice <= index);
    for (const row of log.children) row.classList.toggle("current", row === currentRow);
    log.scrollTop = currentRow?.offsetTop ?? 0;
  }
}
