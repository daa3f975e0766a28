// Renders the seeds, counts and hands on top of the boat. CSS transitions animate them between frames.

import { CUPS, PITS, SEATS, getHandIndex, getPitIndex, getStoreIndex, isStore } from "./board-indexes.js";
import { createBoat } from "./boat.js";
import { createSvgElement } from "./elements.js";
import { HAND_RADIUS, PIT_RADIUS, STORE_RADII, createLayout } from "./geometry.js";
import { computeSeedLayout } from "./seed-layout.js";
import { translate } from "./translations.js";

const PHONE_PORTRAIT_QUERY = matchMedia("(max-width: 600px) and (orientation: portrait)");

export class Board {
  #element;
  #allowVertical;
  #flipped = false;
  #lastRenderArguments;
  #layer;
  #seeds;
  #counts;
  #rings;
  #hands;

  /** With `allowVertical`, the board is vertical on a phone. `element` dispatches `layout` after each redraw. */
  constructor(element, { allowVertical = false } = {}) {
    this.#element = element;
    this.#allowVertical = allowVertical;
    if (allowVertical) PHONE_PORTRAIT_QUERY.addEventListener("change", () => this.#rebuildLayers());
    this.#rebuildLayers();
  }

  get flipped() {
    return this.#flipped;
  }

  set flipped(flipped) {
    this.#flipped = flipped;
    this.#rebuildLayers();
  }

  /** `chosenPits` and `bestPits` contain a pit number, or 0, for each seat. The transition lasts `durationMs`. */
  renderFrame(frame, { durationMs = 0, chosenPits = [0, 0], bestPits = [0, 0] } = {}) {
    this.#lastRenderArguments = [frame, { chosenPits, bestPits }];
    this.#element.style.setProperty("--transition-duration", `${durationMs}ms`);
    const handPoints = this.#renderHands(frame, chosenPits);
    frame.stacks.forEach((stack, container) => {
      this.#counts[container].textContent = stack.length;
      this.#counts[container].classList.toggle("zero", !stack.length);
      const centre = container < CUPS ? this.layout.getPoint("bowl", container) : handPoints[container - CUPS];
      this.#renderSeeds(stack, container, centre);
    });
    this.#renderRings(frame, chosenPits, bestPits);
    this.#layer.setAttribute("aria-label", describeBoard(frame));
  }

  #rebuildLayers() {
    const vertical = this.#allowVertical && PHONE_PORTRAIT_QUERY.matches;
    this.layout = createLayout({ vertical, flipped: this.#flipped });
    const cups = Array.from({ length: CUPS }, (_, cup) => cup);
    this.#rings = cups.map((cup) => {
      const [cx, cy] = this.layout.getPoint("bowl", cup);
      const [rx, ry] = this.#getRadii(cup).map((radius) => radius + 1);
      return createSvgElement("ellipse", { class: "ring", cx, cy, rx, ry });
    });
    const cupCounts = cups.map((cup) => {
      const [x, y] = this.layout.getPoint("count", cup);
      return createSvgElement("text", { class: isStore(cup) ? "count store" : "count", x, y, "data-count": cup });
    });
    const handCounts = SEATS.map((_, seat) =>
      createSvgElement("text", { x: 33, y: -19, "data-count": getHandIndex(seat) }),
    );
    this.#hands = SEATS.map((name, seat) =>
      createSvgElement(
        "g",
        { class: `hand ${name}` },
        createSvgElement("circle", { class: "palm", r: HAND_RADIUS, "data-bowl": getHandIndex(seat) }),
        createSvgElement("circle", { class: "badge", cx: 33, cy: -19, r: 15 }),
        handCounts[seat],
      ),
    );
    this.#counts = [...cupCounts, ...handCounts];
    this.#seeds = [];
    this.#layer = createSvgElement(
      "svg",
      { class: "seeds", viewBox: this.layout.viewBox, role: "img" },
      ...this.#rings,
      ...cupCounts,
      ...this.#hands,
    );
    this.#element.classList.toggle("vertical", vertical);
    this.#element.replaceChildren(createBoat(this.layout), this.#layer);
    if (this.#lastRenderArguments) this.renderFrame(...this.#lastRenderArguments);
    this.#element.dispatchEvent(new Event("layout"));
  }

  #getRadii(container) {
    if (container >= CUPS) return [HAND_RADIUS - 3, HAND_RADIUS - 3];
    return isStore(container) ? this.layout.orientPoint(STORE_RADII).map(Math.abs) : [PIT_RADIUS, PIT_RADIUS];
  }

  #renderHands(frame, chosenPits) {
    const cups = chosenPits.map((pit, seat) => (pit ? getPitIndex(seat, pit) : frame.handCups[seat]));
    const isActive = SEATS.map((_, seat) =>
      Boolean(
        chosenPits[seat] || frame.stacks[getHandIndex(seat)].length || frame.moves.some((move) => move.seat === seat),
      ),
    );
    const handsOverlap = isActive[0] && isActive[1] && cups[0] === cups[1];
    return this.#hands.map((hand, seat) => {
      const [x, y] = this.layout.getPoint("hand", cups[seat], handsOverlap ? (seat - 0.5) * 76 : 0);
      hand.style.transform = `translate(${x}px, ${y}px)`;
      hand.classList.toggle("idle", !isActive[seat]);
      hand.classList.toggle("empty", !frame.stacks[getHandIndex(seat)].length);
      return [x, y];
    });
  }

  #renderSeeds(stack, container, [x, y]) {
    const forceSpiral = container < CUPS && isStore(container);
    const { offsets, scale } = computeSeedLayout(stack.length, this.#getRadii(container), { forceSpiral });
    stack.forEach((seed, index) => {
      this.#seeds[seed] ??= this.#layer.appendChild(createSvgElement("use", { class: "seed", href: "#boat-seed" }));
      const [dx, dy] = offsets[index];
      this.#seeds[seed].style.transform =
        `translate(${x + dx}px, ${y + dy}px) rotate(${(seed * 67) % 180}deg) scale(${scale})`;
    });
  }

  #renderRings(frame, chosenPits, bestPits) {
    const ringClasses = new Map();
    SEATS.forEach((name, seat) => {
      if (bestPits[seat]) ringClasses.set(getPitIndex(seat, bestPits[seat]), "best");
      if (chosenPits[seat]) ringClasses.set(getPitIndex(seat, chosenPits[seat]), `active ${name}`);
    });
    for (const { seat, from, to } of frame.moves) {
      for (const container of [from, to]) ringClasses.set(container, `active ${SEATS[seat]}`);
      if (frame.kind === "capture") ringClasses.set(from, "captured");
    }
    this.#rings.forEach((ring, cup) => ring.setAttribute("class", `ring ${ringClasses.get(cup) ?? ""}`));
  }
}

/** A text description of the board, for screen readers. */
export function describeBoard({ stacks }) {
  const seatDescriptions = SEATS.map((name, seat) =>
    translate("side", {
      seat: translate(name),
      pits: PITS.map((pit) => stacks[getPitIndex(seat, pit)].length).join(", "),
      store: stacks[getStoreIndex(seat)].length,
    }),
  );
  return seatDescriptions.join(" ");
}
