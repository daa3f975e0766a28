// The bundle's entry point: what the editor imports from CodeMirror, and a lazily loaded grammar for each file suffix.

import { LanguageDescription, LanguageSupport, StreamLanguage } from "@codemirror/language";

export { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, completeAnyWord } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
export { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { lintGutter, setDiagnostics } from "@codemirror/lint";
export { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
export { Compartment, EditorState } from "@codemirror/state";
export {
  EditorView, drawSelection, highlightActiveLine, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers,
} from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";

const createStreamSupport = (parser) => new LanguageSupport(StreamLanguage.define(parser));

const GRAMMARS = Object.entries({
  py: async () => (await import("@codemirror/lang-python")).python(),
  "js mjs cjs json": async () => (await import("@codemirror/lang-javascript")).javascript(),
  "ts mts cts": async () => (await import("@codemirror/lang-javascript")).javascript({ typescript: true }),
  "c h cc cpp cxx hh hpp hxx": async () => (await import("@codemirror/lang-cpp")).cpp(),
  java: async () => (await import("@codemirror/lang-java")).java(),
  rs: async () => (await import("@codemirror/lang-rust")).rust(),
  go: async () => (await import("@codemirror/lang-go")).go(),
  cs: async () => createStreamSupport((await import("@codemirror/legacy-modes/mode/clike")).csharp),
  kt: async () => createStreamSupport((await import("@codemirror/legacy-modes/mode/clike")).kotlin),
  lua: async () => createStreamSupport((await import("@codemirror/legacy-modes/mode/lua")).lua),
  rb: async () => createStreamSupport((await import("@codemirror/legacy-modes/mode/ruby")).ruby),
  toml: async () => createStreamSupport((await import("@codemirror/legacy-modes/mode/toml")).toml),
}).map(([suffixes, load]) => LanguageDescription.of({ name: suffixes, extensions: suffixes.split(" "), load }));

/** The grammar for the suffix of `path`, or undefined for plain text. */
export const loadGrammar = async (path) => LanguageDescription.matchFilename(GRAMMARS, path.toLowerCase())?.load();
