// A CodeMirror view over several files. Each file has its own selection, undo history and error markers.

import * as cm from "../../vendor/codemirror/codemirror.js";
import { page, translate } from "./page.js";

const grammar = new cm.Compartment();

function detectIndentUnit(text) {
  if (/^\t/m.test(text)) return "\t";
  return /^ {2}\w/m.test(text) ? "  " : "    ";
}

/** Dispatches `change` after any edit, and `tabs` when the paths or the open file change. */
export class CodeEditor extends EventTarget {
  openPath;
  #view;
  #states = new Map();
  #extensions;

  constructor(parent, files, entry) {
    super();
    this.#extensions = [
      cm.EditorView.cspNonce.of(page.csp_nonce),
      cm.EditorState.phrases.of(page.phrases),
      cm.EditorState.allowMultipleSelections.of(true),
      cm.EditorState.languageData.of(() => [{ autocomplete: cm.completeAnyWord }]),
      cm.EditorView.contentAttributes.of({ "aria-label": translate("code"), "aria-describedby": "editor-keys", tabindex: "0" }),
      cm.EditorView.lineWrapping,
      cm.lineNumbers(),
      cm.lintGutter(),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      cm.highlightSpecialChars(),
      cm.highlightSelectionMatches(),
      cm.drawSelection(),
      cm.history(),
      cm.indentOnInput(),
      cm.bracketMatching(),
      cm.closeBrackets(),
      cm.autocompletion({ icons: false }),
      cm.search({ top: true }),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.keymap.of([
        // The page binds this to Run, in place of CodeMirror's blank line.
        { key: "Mod-Enter", run: () => true },
        { key: "Tab", run: (view) => cm.acceptCompletion(view) || cm.indentMore(view), shift: cm.indentLess },
        ...cm.closeBracketsKeymap,
        ...cm.defaultKeymap,
        ...cm.searchKeymap,
        ...cm.historyKeymap,
      ]),
    ];
    const dispatchTransactions = (transactions) => this.#applyTransactions(transactions);
    this.#view = new cm.EditorView({ parent, extensions: this.#extensions, dispatchTransactions });
    // CodeMirror's own release of the Tab key lapses after 2 s, and is skipped if Escape closed a popup.
    this.#view.contentDOM.addEventListener("keydown", ({ key }) => {
      if (!["Tab", "Shift"].includes(key)) this.#view.setTabFocusMode(key === "Escape");
    });
    // Tab passes through the editor until the user types or clicks in it.
    this.#view.contentDOM.addEventListener("blur", () => this.#view.setTabFocusMode(true));
    this.#view.contentDOM.addEventListener("click", () => this.#view.setTabFocusMode(false));
    this.#view.setTabFocusMode(true);
    for (const [path, text] of Object.entries(files)) this.#createState(path, text);
    this.openFile(entry);
  }

  /** The draft's entry file first, then alphabetical. */
  getPaths() {
    return [...this.#states.keys()].sort().sort((first, second) => (second === page.draft.entry) - (first === page.draft.entry));
  }

  getFiles() {
    return Object.fromEntries([...this.#states].map(([path, { doc }]) => [path, doc.toString().toWellFormed()]));
  }

  /** Replace all files. In a file that remains, Undo reverts the replacement. */
  setFiles(files) {
    for (const path of this.getPaths()) if (!Object.hasOwn(files, path)) this.#states.delete(path);
    for (const [path, text] of Object.entries(files)) {
      const state = this.#states.get(path) ?? this.#createState(path, text);
      const insert = state.toText(text);
      if (state.doc.eq(insert)) continue;
      const selection = { anchor: Math.min(state.selection.main.head, insert.length) };
      this.#updateFile(path, { changes: { from: 0, to: state.doc.length, insert }, selection });
    }
    this.openFile(this.openPath);
    this.dispatchEvent(new Event("change"));
  }

  /** Open `path`, or the first file if it does not exist. */
  openFile(path) {
    this.openPath = this.#states.has(path) ? path : this.getPaths()[0];
    const state = this.#states.get(this.openPath);
    if (state !== this.#view.state) {
      this.#view.setState(state);
      this.#view.dispatch({ scrollIntoView: true });
    }
    this.dispatchEvent(new Event("tabs"));
  }

  /** `markers` have a `path`, a one-based `line` and a `message`. They replace those of all files. */
  setMarkers(markers) {
    for (const [path, state] of this.#states) {
      const diagnostics = markers
        .filter((marker) => marker.path === path)
        .map(({ line, message }) => {
          const { from, to, text } = state.doc.line(Math.min(line, state.doc.lines));
          return { from: from + text.length - text.trimStart().length, to, severity: "error", message };
        });
      this.#updateFile(path, cm.setDiagnostics(state, diagnostics));
    }
  }

  revealLine(path, line) {
    if (!this.#states.has(path)) return;
    this.openFile(path);
    const { doc } = this.#view.state;
    const anchor = doc.line(Math.min(line, doc.lines)).to;
    this.#view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { yMargin: 80 }) });
  }

  focus() {
    this.#view.focus();
  }

  #createState(path, text) {
    const extensions = [this.#extensions, cm.indentUnit.of(detectIndentUnit(text)), grammar.of([])];
    this.#states.set(path, cm.EditorState.create({ doc: text, extensions }));
    cm.loadGrammar(path).then(
      (support) => support && this.#states.has(path) && this.#updateFile(path, { effects: grammar.reconfigure(support) }),
      () => {}, // Without a connection, the file stays plain text.
    );
    return this.#states.get(path);
  }

  #updateFile(path, transactionSpec) {
    const state = this.#states.get(path);
    if (state === this.#view.state) this.#view.dispatch(transactionSpec);
    else this.#states.set(path, state.update(transactionSpec).state);
  }

  #applyTransactions(transactions) {
    this.#view.update(transactions);
    this.#states.set(this.openPath, this.#view.state);
    if (transactions.some(({ docChanged }) => docChanged)) this.dispatchEvent(new Event("change"));
  }
}
