// Entry point of a draft's page.

import { CodeEditor } from "./code-editor.js";
import { bindFileTabs } from "./file-tabs.js";
import { bindOpponentSearch } from "./opponent-search.js";
import { getElement, page } from "./page.js";
import { bindRunControls } from "./run-controls.js";
import { createSaver } from "./save-status.js";
import { bindSubmitDialog } from "./submit-dialog.js";

const workspace = getElement("workspace");
const editor = new CodeEditor(getElement("code"), page.draft.files, page.draft.entry);
bindFileTabs(editor);
const saver = createSaver(editor);
bindRunControls(editor);
bindOpponentSearch();
bindSubmitDialog(saver);

workspace.addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("dialog").close());
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.repeat || !workspace.isConnected || workspace.querySelector("dialog[open]")) return;
  // In a Thai layout, the S key produces another character.
  const isSaveKey = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "s" : event.code === "KeyS";
  if (event.key === "Enter") getElement("run-form").requestSubmit();
  else if (isSaveKey) saver.save();
  else return;
  event.preventDefault();
});
// A page that the Back button restores from memory could show the previous user's code.
addEventListener("pagehide", () => workspace.remove());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
