// CodeMirror, set up for a few lines of Python.

import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "./codemirror/codemirror-commands.js";
import { python } from "./codemirror/codemirror-lang-python.js";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "./codemirror/codemirror-language.js";
import { EditorView, keymap, lineNumbers } from "./codemirror/codemirror-view.js";
import { classHighlighter } from "./codemirror/lezer-highlight.js";

export function createEditor(parent, { code, label, helpId, onChange, onRun }) {
  // Tab indents only once the reader has begun to edit, so tabbing through a page changes nothing.
  let isEditing = false;
  let isOurs = false;
  const run = () => (onRun(), true);
  const keys = [
    { key: "Shift-Enter", run },
    { key: "Mod-Enter", run },
    { key: "Tab", run: (view) => isEditing && indentMore(view), shift: (view) => isEditing && indentLess(view) },
  ];
  const view = new EditorView({
    parent,
    doc: code,
    extensions: [
      EditorView.domEventObservers({
        keydown: ({ key }) => {
          if (!["Tab", "Shift"].includes(key)) isEditing = key !== "Escape";
        },
        mousedown: () => (isEditing = true),
        blur: () => (isEditing = false),
      }),
      keymap.of([...keys, ...defaultKeymap, ...historyKeymap]),
      history(),
      lineNumbers(),
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": helpId }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !isOurs) onChange(state.doc.toString());
      }),
    ],
  });
  return {
    focus(point) {
      const anchor = point && view.posAtCoords(point, false);
      view.focus();
      view.dispatch({ selection: { anchor: anchor ?? view.state.doc.length } });
      isEditing = true;
    },
    show(text) {
      if (view.state.toText(text).eq(view.state.doc)) return;
      isOurs = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
      isOurs = false;
    },
  };
}
