import { cpp } from '@codemirror/lang-cpp';
import { javascript } from '@codemirror/lang-javascript';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { oneDark } from '@codemirror/theme-one-dark';
import { basicSetup, EditorView } from 'codemirror';
import type { Fault, Language } from '../protocol.js';

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  /** With no `changed` it is read-only. */
  constructor(parent: HTMLElement, label: string, changed?: () => void) {
    this.#view = new EditorView({ parent });
    const own = changed
      ? [lintGutter(), EditorView.updateListener.of(({ docChanged }) => docChanged && changed())]
      : EditorState.readOnly.of(true);
    this.#extensions = [
      own,
      basicSetup,
      oneDark,
      EditorView.lineWrapping,
      // A byte-order mark would take a column here, and none in the compiler.
      EditorView.clipboardInputFilter.of((text) => text.replace(/^\uFEFF/, '')),
      EditorView.contentAttributes.of({ 'aria-label': label }),
    ];
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  load(doc: string, language: Language): void {
    const syntax = language === 'c' ? cpp() : javascript({ typescript: true });
    this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, syntax] }));
  }

  /** Underlines the word at a fault that has a place, or clears the mark. */
  mark(fault?: Fault): void {
    const { state } = this.#view;
    if (!fault?.place) return this.#view.dispatch(setDiagnostics(state, []));
    const { line, column } = fault.place;
    const { from, to } = state.doc.line(Math.min(line, state.doc.lines));
    const at = Math.max(from, Math.min(from + column - 1, to - 1));
    const range = state.wordAt(at) ?? { from: at, to: Math.min(at + 1, to) };
    const message = fault.message.split('\n')[0].replace(/^Line \d+: /, '');
    this.#view.dispatch(
      setDiagnostics(state, [{ from: range.from, to: range.to, severity: 'error', message }]),
    );
  }
}
