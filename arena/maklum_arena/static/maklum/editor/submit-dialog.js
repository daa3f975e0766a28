// The dialog that submits the draft as a version or to an assignment.

import { getElement, page, translate } from "./page.js";
import { sendRequest } from "./requests.js";

export function bindSubmitDialog(saver) {
  const dialog = getElement("submit-dialog");
  const { name, destination, hold } = dialog.querySelector("form").elements;
  const errorMessage = getElement("submit-error");
  let isSubmitting = false;

  function renderDestination() {
    const [kind] = destination.value.split(":");
    for (const element of dialog.querySelectorAll("[data-destinations]")) {
      element.hidden = !element.dataset.destinations.split(" ").includes(kind);
    }
  }

  async function submitDraft() {
    if (!(await saver.save())) throw new Error(translate("save_first"));
    const [kind, id] = destination.value.split(":");
    const payload = { name: name.value, revision: saver.revision, hold: hold.checked, [kind]: id ?? true };
    location.assign((await sendRequest("POST", page.urls.submit, payload)).url);
  }

  getElement("open-submit").addEventListener("click", () => {
    errorMessage.textContent = "";
    renderDestination();
    dialog.showModal();
  });
  destination.addEventListener("change", renderDestination);
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    await submitDraft().catch((error) => (errorMessage.textContent = error.message));
    isSubmitting = false;
  });
}
