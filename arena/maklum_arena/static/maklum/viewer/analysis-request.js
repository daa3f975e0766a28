// Requests a game's analysis and waits for its result.

import { waitForContent } from "../events/streams.js";
import { createElement } from "./elements.js";
import { fetchJson } from "./http.js";
import { translate } from "./translations.js";

/** `analysis` is the state at page load. `onResult` receives the finished analysis. */
export function bindAnalysisForm(form, statusElement, analysis, onResult) {
  const button = form.querySelector("button");

  async function waitForAnalysis(initialResponse) {
    // Not `disabled`, which would drop the focus.
    button.ariaDisabled = "true";
    statusElement.replaceChildren(createElement("p", { class: "notice waiting" }, translate("analysing")));
    try {
      let response = await initialResponse;
      const isFinal = ({ status }) => status !== "waiting";
      if (!isFinal(response)) {
        response = await waitForContent(form.getAttribute("action"), { isFinal, fetchContent: () => fetchJson(form.action) });
      }
      if (!response.result) throw new Error(translate("analysis_failed"));
      statusElement.replaceChildren(createElement("p", { class: "visually-hidden" }, translate("analysed")));
      onResult(response.result);
      form.hidden = true;
    } catch (error) {
      statusElement.replaceChildren(createElement("p", { class: "notice error" }, error.message));
      button.ariaDisabled = "false";
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (button.ariaDisabled !== "true")
      waitForAnalysis(fetchJson(form.action, { method: "POST", body: new FormData(form) }));
  });
  if (analysis.result) onResult(analysis.result);
  if (analysis.status === "waiting") waitForAnalysis(analysis);
}
