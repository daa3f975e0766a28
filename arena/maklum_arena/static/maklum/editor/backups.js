// Keeps each tab's unsaved changes in localStorage, encrypted with a key that only the draft's page contains.

import { bytesToHex, hexToBytes, managedNonce, xchacha20poly1305 } from "../../vendor/codemirror/cipher.js";
import { page } from "./page.js";

const LIFETIME_MS = 30 * 24 * 3600 * 1000;
const PREFIX = "maklum-draft:";
const draftPrefix = `${PREFIX}${page.draft.id}:`;
const ownName = draftPrefix + bytesToHex(crypto.getRandomValues(new Uint8Array(8)));
const createCipher = () => managedNonce(xchacha20poly1305)(hexToBytes(page.backup_key));

/** The result of `operation`, or undefined if it throws: storage can be disabled, full or corrupt. */
function tryStorage(operation) {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/** Returns whether `backup` was stored. */
export const writeBackup = (backup) =>
  tryStorage(() => {
    const ciphertext = bytesToHex(createCipher().encrypt(new TextEncoder().encode(JSON.stringify(backup))));
    localStorage.setItem(ownName, `${Date.now()} ${ciphertext}`);
    return true;
  }) ?? false;

export const deleteBackup = (name = ownName) => tryStorage(() => localStorage.removeItem(name));

/** The newest backup of this draft, with its storage `name`. Deletes the expired backups of all drafts. */
export function findBackup() {
  const backups = [];
  for (const name of tryStorage(() => Object.keys(localStorage)) ?? []) {
    if (!name.startsWith(PREFIX)) continue;
    const [time, ciphertext] = localStorage.getItem(name)?.split(" ") ?? [];
    if (Date.now() - time > LIFETIME_MS) deleteBackup(name);
    else if (name.startsWith(draftPrefix)) {
      const backup = tryStorage(() => JSON.parse(new TextDecoder().decode(createCipher().decrypt(hexToBytes(ciphertext)))));
      if (backup) backups.push({ ...backup, name, time });
    }
  }
  return backups.sort((first, second) => second.time - first.time)[0];
}
