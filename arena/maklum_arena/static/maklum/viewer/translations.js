// Looks up the messages of replays/viewer/translations.py, which the page embeds in the user's language.

import { readJsonScript } from "./page-data.js";

/** A function that returns the message for `key`, with each `%(name)s` placeholder replaced by `values[name]`. */
export function createTranslator(scriptId) {
  const translations = readJsonScript(scriptId);
  return (key, values = {}) => translations[key].replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

export const translate = createTranslator("viewer-translations");
