// Saves the editor's files to the server, retries after failures, and detects changes from another tab.

import { subscribe } from "../events/streams.js";
import { deleteBackup, findBackup, writeBackup } from "./backups.js";
import { page } from "./page.js";
import { sendRequest, session } from "./requests.js";

const SAVE_DELAY_MS = 700;
const RETRY_DELAY_MS = 3000;
const STATES_BY_STATUS = { 0: "offline", 401: "logged_out", 404: "deleted", 409: "conflict" };

const hasEqualFiles = (first, second) =>
  Object.keys(first).length === Object.keys(second).length &&
  Object.entries(first).every(([path, text]) => second[path] === text);

export class DraftSaver {
  /** The server's revision on which the editor's files are based. */
  revision = page.draft.revision;
  /** `saved`, `saving`, `rejected` or a value of STATES_BY_STATUS. */
  state = "saved";
  /** False while changes exist only in this tab's memory. */
  isDurable = true;
  /** As the editor returns them, with its line endings. */
  #savedFiles;
  /** Sent without a response. Resent before newer files, which would conflict if the server had stored these. */
  #unconfirmedFiles;
  #editor;
  #onChange;
  #timer;
  #pendingSave;
  #isSubscribed = false;

  /** `onChange(detail)` is called after `state` is set, with the server's message if there is one. */
  constructor(editor, onChange) {
    this.#editor = editor;
    this.#savedFiles = editor.getFiles();
    this.#onChange = onChange;
  }

  start() {
    this.#editor.addEventListener("change", () => this.#scheduleSave());
    session.addEventListener("logout", () => this.#setState("logged_out"));
    for (const type of ["online", "focus"]) addEventListener(type, () => this.#refresh());
    document.addEventListener("visibilitychange", () => (document.hidden ? this.save() : this.#refresh()));
    this.#subscribeToDraft();
    addEventListener("beforeunload", (event) => this.isDurable || event.preventDefault());
    this.#setState("saved");
    this.#restoreBackup();
  }

  /** Resolves to whether the server has the editor's files. */
  save() {
    clearTimeout(this.#timer);
    return (this.#pendingSave ??= this.#sendChanges().finally(() => (this.#pendingSave = undefined)));
  }

  /** Resolve a conflict in favour of the server's files if `useServerFiles`, and otherwise of this tab's. */
  async resolveConflict(useServerFiles) {
    this.#adoptRevision(await sendRequest("GET", page.urls.files), useServerFiles);
    await this.save();
  }

  /** Call this once the changes are stored elsewhere, before leaving the page. */
  discardChanges() {
    this.#savedFiles = this.#editor.getFiles();
    this.#updateBackup();
  }

  #hasChanges() {
    return Boolean(this.#unconfirmedFiles) || !hasEqualFiles(this.#editor.getFiles(), this.#savedFiles);
  }

  #setState(state, detail) {
    this.state = state;
    this.#onChange(detail);
  }

  #updateBackup() {
    if (this.#hasChanges()) {
      const files = this.#editor.getFiles();
      this.isDurable = writeBackup({ revision: this.revision, files, unconfirmedFiles: this.#unconfirmedFiles });
    } else {
      deleteBackup();
      this.isDurable = true;
    }
  }

  #restoreBackup() {
    const backup = findBackup();
    if (!backup) return;
    if (!hasEqualFiles(backup.files, this.#savedFiles)) {
      this.revision = backup.revision;
      this.#unconfirmedFiles = backup.unconfirmedFiles;
      this.#editor.setFiles(backup.files);
    }
    if (this.isDurable) deleteBackup(backup.name);
  }

  #scheduleSave() {
    this.#updateBackup();
    if (this.state === "saved") this.#setState("saving");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  #adoptRevision({ revision, files }, replacesEditorFiles) {
    this.revision = revision;
    if (replacesEditorFiles) this.#editor.setFiles(files);
    this.#savedFiles = replacesEditorFiles ? this.#editor.getFiles() : files;
    this.#updateBackup();
  }

  async #sendChanges() {
    try {
      while (this.#hasChanges()) {
        const files = (this.#unconfirmedFiles ??= this.#editor.getFiles());
        this.#updateBackup();
        const { revision } = await sendRequest("PUT", page.urls.files, { revision: this.revision, files });
        this.#unconfirmedFiles = undefined;
        this.#adoptRevision({ revision, files }, false);
        if (this.state === "logged_out") this.#setState("saving");
      }
    } catch (error) {
      // Only a response from the draft's own endpoint shows that the files were not stored.
      if (error.status !== 0 && error.status !== 401) this.#unconfirmedFiles = undefined;
      this.#updateBackup();
      this.#reportFailure(error);
      return false;
    }
    if (this.state !== "logged_out") this.#setState("saved");
    return true;
  }

  #reportFailure({ status, message }) {
    if (status === 0) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#refresh(), RETRY_DELAY_MS);
    }
    // A lost connection must not reveal the code of a user who has logged out.
    if (status !== 0 || this.state !== "logged_out") this.#setState(STATES_BY_STATUS[status] ?? "rejected", message);
  }

  /** A refresh follows another tab's save, and the end of the login or of the draft. */
  #subscribeToDraft() {
    if (this.#isSubscribed) return;
    this.#isSubscribed = true;
    subscribe(page.urls.files, {
      onData: async ({ revision }) => {
        await this.#pendingSave; // The event of this tab's own save can precede its response.
        if (revision > this.revision) this.#refresh();
      },
      onEnd: () => this.#refresh().finally(() => (this.#isSubscribed = false)),
    });
  }

  /** Check the login. Then save this tab's changes, or load those of another tab. */
  async #refresh() {
    const { revision } = this;
    let draft;
    try {
      draft = await sendRequest("GET", `${page.urls.files}?revision=${revision}`);
    } catch (error) {
      return this.#reportFailure(error);
    }
    this.#subscribeToDraft();
    if (draft.files && revision === this.revision && !this.#hasChanges()) this.#adoptRevision(draft, true);
    if (this.state === "logged_out") this.#setState("saving");
    await this.save();
  }
}
