// Converts the server's animation to frames. Each seed has an id, and each container is a stack of seed ids.

import { CUPS, getStoreIndex } from "./board-indexes.js";

/** Has one frame for each entry of a choice's `beats`, and a `position` frame before each choice and at the end. */
export class Timeline {
  frames = [];
  choices = [];
  /** The index of the frame before each choice, then of the last frame. */
  positionFrameIndexes = [];

  constructor({ places: seedCounts, hand_at: handCup, choices }) {
    let seedId = 0;
    const stacks = seedCounts.map((count) => Array.from({ length: count }, () => seedId++));
    this.#addPositionFrame({ stacks, handCups: [handCup, handCup] });
    for (const choice of choices) this.addChoice(choice);
  }

  get lastIndex() {
    return this.frames.length - 1;
  }

  addChoice(choice) {
    for (const [kind, ...rows] of choice.beats) {
      const moves = rows.map(([seat, from, to, seeds]) => ({ seat, from, to, seeds }));
      const previousFrame = this.frames.at(-1);
      const stacks = [...previousFrame.stacks];
      const handCups = [...previousFrame.handCups];
      for (const { seat, from, to, seeds } of moves) {
        stacks[to] = [...stacks[to], ...stacks[from].slice(-seeds)];
        stacks[from] = stacks[from].slice(0, -seeds);
        if (from >= CUPS || to >= CUPS) handCups[seat] = Math.min(from, to);
      }
      this.frames.push({ kind, moves, stacks, handCups, choice: this.choices.length });
    }
    this.choices.push(choice);
    this.#addPositionFrame(this.frames.at(-1));
  }

  /** The index of the nearest frame that ends a `unit` (seed, lap or choice), in `direction` (1 or -1). */
  findStepIndex(startIndex, direction, unit) {
    const isBoundary = {
      seed: () => true,
      lap: (index) =>
        this.frames[index].kind === "position" || !["drop", "position"].includes(this.frames[index + 1].kind),
      choice: (index) => this.frames[index].kind === "position",
    };
    let index = startIndex + direction;
    while (index > 0 && index < this.lastIndex && !isBoundary[unit](index)) index += direction;
    return Math.max(0, Math.min(index, this.lastIndex));
  }

  #addPositionFrame({ stacks, handCups }) {
    this.positionFrameIndexes.push(this.frames.length);
    this.frames.push({ kind: "position", moves: [], stacks, handCups, choice: this.choices.length });
  }
}

export const getStoreCounts = ({ stacks }) => [0, 1].map((seat) => stacks[getStoreIndex(seat)].length);
