// The board, both player bars and the caption. The replay viewer and the play page share it.

import { SEATS } from "./board-indexes.js";
import { Board, describeBoard } from "./board.js";
import { getParts } from "./elements.js";
import { getStoreCounts } from "./timeline.js";

export class Stage {
  #element;
  #parts;

  constructor(element) {
    this.#element = element;
    this.#parts = getParts(element);
    this.board = new Board(this.#parts.board, { allowVertical: true });
  }

  setNames(names) {
    SEATS.forEach((seat, index) => (this.#parts[`${seat}-name`].textContent = names[index]));
  }

  flipBoard() {
    this.board.flipped = !this.board.flipped;
    this.#element.classList.toggle("flipped", this.board.flipped);
  }

  renderFrame(frame, { caption, clocks = ["", ""], ...boardOptions }) {
    this.board.renderFrame(frame, boardOptions);
    this.#parts.caption.textContent = caption;
    this.#parts.caption.dataset.kind = frame.kind;
    getStoreCounts(frame).forEach((store, seat) => {
      this.#parts[`${SEATS[seat]}-store`].textContent = store;
      this.#parts[`${SEATS[seat]}-clock`].textContent = clocks[seat];
    });
  }

  /** Write `message` and a description of `frame` to the live region, for screen readers. */
  announceFrame(message, frame) {
    this.#parts.announcer.textContent = `${message} ${describeBoard(frame)}`;
  }
}
