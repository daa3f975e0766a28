// Shows whether the draft is saved, and the actions that resolve a failure.

import { DraftSaver } from "./draft-saver.js";
import { getElement, page, translate } from "./page.js";
import { sendRequest } from "./requests.js";

export function createSaver(editor) {
  const saver = new DraftSaver(editor, renderState);
  const workspace = getElement("workspace");
  const notices = getElement("save-notices");

  function renderState(detail = "") {
    const { state, isDurable } = saver;
    getElement("save-status").textContent = translate(state === "saved" || state === "saving" ? state : "not_saved");
    getElement("save-error").textContent = detail;
    for (const notice of notices.querySelectorAll("[data-states]")) {
      notice.hidden = !notice.dataset.states.split(" ").includes(state);
    }
    getElement("no-backup").hidden = isDurable || state === "saving";
    getElement("log-in-again").target = isDurable ? "" : "_blank";
    // The next user of a shared computer may be at the keyboard.
    if (state === "logged_out") {
      workspace.querySelector("dialog[open]")?.close();
      workspace.remove();
    } else if (!workspace.isConnected) notices.after(workspace);
  }

  async function saveCopy() {
    const { name, language, course, assignment, is_coursework } = page.draft;
    const payload = { name, language, course, assignment, is_coursework, files: editor.getFiles() };
    const { url } = await sendRequest("POST", page.urls.drafts, payload);
    saver.discardChanges();
    location.assign(url);
  }

  const actions = { load: () => saver.resolveConflict(true), overwrite: () => saver.resolveConflict(false), copy: saveCopy };
  notices.addEventListener("click", async ({ target }) => {
    const action = actions[target.dataset.resolve];
    if (!action) return;
    try {
      await action();
      editor.focus();
    } catch (error) {
      target.closest(".notice").querySelector(".bad").textContent = error.message;
    }
  });
  saver.start();
  return saver;
}
