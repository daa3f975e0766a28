// Overlays one seat's pits with `<button>` elements, for touch, keyboard and screen reader input.

import { PITS, SEATS, getPitIndex } from "./board-indexes.js";
import { createElement } from "./elements.js";
import { PIT_RADIUS } from "./geometry.js";
import { translate } from "./translations.js";

const formatPercent = (fraction) => `${100 * fraction}%`;

export class PitButtons {
  #seat;
  #buttons;

  constructor(element, board, seat, onChoose) {
    this.#seat = seat;
    this.#buttons = PITS.map((pit) => {
      const button = createElement("button", { type: "button", class: `pit-button ${SEATS[seat]}`, "data-pit": pit });
      // Not `disabled`, which would drop the keyboard's focus at every turn.
      button.addEventListener("click", () => button.ariaDisabled === "false" && onChoose(pit));
      return button;
    });
    element.addEventListener("layout", () => this.#positionButtons(element, board.layout));
    this.#positionButtons(element, board.layout);
    document.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
      this.#buttons[/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] - 1]?.click();
    });
  }

  /** Enable only the buttons of `legalPits`, and label each with its seed count in the frame. */
  updateButtons(legalPits, { stacks }) {
    this.#buttons.forEach((button, index) => {
      const pit = index + 1;
      button.ariaDisabled = String(!legalPits.includes(pit));
      button.ariaLabel = translate("pit_button", { pit, seeds: stacks[getPitIndex(this.#seat, pit)].length });
    });
  }

  #positionButtons(element, layout) {
    this.#buttons.forEach((button, index) => {
      const [x, y] = layout.getPoint("bowl", getPitIndex(this.#seat, index + 1));
      button.style.left = formatPercent(0.5 + x / layout.width);
      button.style.top = formatPercent(0.5 + y / layout.height);
      button.style.width = formatPercent((2 * PIT_RADIUS + 8) / layout.width);
    });
    element.append(...this.#buttons);
  }
}
