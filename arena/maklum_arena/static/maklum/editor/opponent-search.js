// Adds the bots whose name matches a search to the opponent menu.

import { createElement } from "../viewer/elements.js";
import { getElement, page, translate } from "./page.js";
import { sendRequest } from "./requests.js";

export function bindOpponentSearch() {
  const menu = getElement("opponent");
  const dialog = getElement("opponent-dialog");
  const results = getElement("opponent-results");

  function createResultButton({ opponent, label }) {
    const button = createElement("button", { type: "button", class: "button small" }, label);
    button.addEventListener("click", () => {
      if (![...menu.options].some(({ value }) => value === opponent)) menu.append(new Option(label, opponent));
      menu.value = opponent;
      dialog.close();
      menu.focus();
    });
    return button;
  }

  getElement("find-opponent").addEventListener("click", () => dialog.showModal());
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      const { items } = await sendRequest("GET", `${page.urls.opponents}?${new URLSearchParams(new FormData(event.target))}`);
      results.replaceChildren(...(items.length ? items.map(createResultButton) : [translate("no_opponent")]));
    } catch (error) {
      results.replaceChildren(error.message);
    }
  });
}
