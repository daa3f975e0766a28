// The file buttons above the code, and the dialog that adds, renames or deletes a file.

import { createElement } from "../viewer/elements.js";
import { getElement, translate } from "./page.js";

export function bindFileTabs(editor) {
  const tabs = getElement("file-tabs");
  const dialog = getElement("file-dialog");
  const pathInput = getElement("file-path");
  let editedPath;

  function renderTabs() {
    const hadFocus = tabs.contains(document.activeElement);
    const createTab = (path) => createElement("button", { type: "button", "aria-pressed": path === editor.openPath }, path);
    tabs.replaceChildren(...editor.getPaths().map(createTab));
    if (hadFocus) tabs.querySelector("[aria-pressed=true]").focus();
  }

  /** `path` is undefined for a new file. */
  function openDialog(path) {
    editedPath = path;
    pathInput.value = path ?? "";
    pathInput.setCustomValidity("");
    getElement("delete-file").hidden = !path || editor.getPaths().length === 1;
    dialog.showModal();
  }

  /** Move the text of `editedPath` to `newPath`, or delete it if `newPath` is undefined. */
  function moveFile(newPath) {
    const files = new Map(Object.entries(editor.getFiles()));
    const text = files.get(editedPath) ?? "";
    files.delete(editedPath);
    if (newPath) files.set(newPath, text);
    editor.setFiles(Object.fromEntries(files));
    editor.openFile(newPath);
    dialog.close();
    editor.focus();
  }

  editor.addEventListener("tabs", renderTabs);
  tabs.addEventListener("click", ({ target }) => target.matches("button") && editor.openFile(target.textContent));
  getElement("add-file").addEventListener("click", () => openDialog());
  getElement("edit-file").addEventListener("click", () => openDialog(editor.openPath));
  pathInput.addEventListener("input", () => {
    const path = pathInput.value.trim();
    const isDuplicate = path !== editedPath && editor.getPaths().includes(path);
    pathInput.setCustomValidity(isDuplicate ? translate("duplicate_file", { path }) : "");
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    moveFile(pathInput.value.trim());
  });
  getElement("delete-file").addEventListener("click", () => {
    if (confirm(translate("confirm_file_deletion", { path: editedPath }))) moveFile();
  });
  renderTabs();
}
