// The data and the messages that the editor's page embeds.

import { readJsonScript } from "../viewer/page-data.js";
import { createTranslator } from "../viewer/translations.js";

export const page = readJsonScript("editor-data");
export const translate = createTranslator("editor-translations");

// Looked up once, because the workspace leaves the document while its user is logged out.
const elements = new Map([...document.querySelectorAll("main [id]")].map((element) => [element.id, element]));
export const getElement = (id) => elements.get(id);
