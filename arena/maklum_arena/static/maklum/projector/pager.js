// Shows one of the projector's pages at a time. All of them arrive in one event, so turning a page needs no request.

import { getParts } from "../viewer/elements.js";

const PAGE_DURATION_MS = 10_000;
const WIDE_SCREEN_QUERY = matchMedia("(width >= 52rem)");

export class Pager {
  #container;
  #navigation;
  #parts;
  #pages = [];
  #index = 0;
  #contentKey;
  #timer;

  constructor(container, navigation) {
    this.#container = container;
    this.#navigation = navigation;
    this.#parts = getParts(navigation);
    this.#parts.rotation.checked = WIDE_SCREEN_QUERY.matches;
    this.#parts.rotation.addEventListener("change", () => this.#turnPage(0));
    this.#parts.previous.addEventListener("click", () => this.#turnPage(-1));
    this.#parts.next.addEventListener("click", () => this.#turnPage(1));
  }

  /** A new round starts at the first page. A result within the round does not interrupt the rotation. */
  updatePages() {
    this.#pages = [...this.#container.querySelectorAll("[data-page]")];
    const contentKey = `${this.#container.dataset.round} ${this.#pages.length}`;
    if (contentKey === this.#contentKey) return this.#renderPage();
    this.#contentKey = contentKey;
    this.#index = 0;
    this.#turnPage(0);
  }

  #turnPage(offset) {
    clearTimeout(this.#timer);
    this.#index = (this.#index + offset + this.#pages.length) % this.#pages.length || 0;
    this.#renderPage();
    // On a phone, a bracket is wider than the screen.
    for (const column of this.#container.querySelectorAll(".shown .column.current")) {
      column.parentElement.scrollLeft = column.offsetLeft - column.parentElement.offsetLeft;
    }
    if (this.#parts.rotation.checked) this.#timer = setTimeout(() => this.#turnPage(1), PAGE_DURATION_MS);
  }

  #renderPage() {
    this.#pages.forEach((page, index) => page.classList.toggle("shown", index === this.#index));
    this.#navigation.hidden = this.#pages.length < 2;
    this.#parts.position.textContent = `${this.#index + 1} / ${this.#pages.length}`;
  }
}
