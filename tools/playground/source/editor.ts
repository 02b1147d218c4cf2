// CodeMirror, with a history of its own for each file of each project.
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { assistance } from "./assistance";
import { coloursFor } from "./colours";
import { part } from "./dom";
import type { Engine } from "./engine";
import { type Mark, marks, setMarks } from "./marks";
import type { Problem } from "./protocol";
import type { Workspace } from "./workspace";
import { wrapping } from "./wrapping";

/** Tab is left to move the focus, and Ctrl+Enter to the page. */
const keys = keymap.of([
    { key: "Tab", run: acceptCompletion },
    ...closeBracketsKeymap,
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...searchKeymap,
    ...historyKeymap,
    ...lintKeymap,
]);

export class Editor {
    private readonly view = new EditorView({ parent: part("editor") });
    private readonly states = new Map<string, EditorState>();
    private shown = "";
    private shownMarks = "";

    constructor(
        private readonly workspace: Workspace,
        private readonly engine: Engine,
    ) {}

    /** Shows the workspace's open file, as it is now. */
    follow(): void {
        const { id, file, text } = this.workspace;
        const key = `${id}/${file}`;
        if (key !== this.shown) {
            this.states.set(this.shown, this.view.state);
            this.shown = key;
            this.shownMarks = "";
            const kept = this.states.get(key);
            this.view.setState(kept?.doc.toString() === text ? kept : this.newState(file, text));
            this.view.dispatch({ scrollIntoView: true });
        }
        this.replaceText(text);
    }

    /** Changes only what differs, so that the cursor and the scrolling stay. It can be undone. */
    replaceText(text: string): void {
        const old = this.view.state.doc.toString();
        if (old === text) return;
        const oldLines = old.split("\n");
        const newLines = text.split("\n");
        const pairs =
            oldLines.length === newLines.length ? oldLines.map((line, index) => [line, newLines[index]]) : [[old, text]];
        let start = 0;
        const changes = pairs.map(([before = "", after = ""]) => {
            const change = difference(before, after, start);
            start += before.length + 1;
            return change;
        });
        this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
    }

    showProblems(problems: Problem[]): void {
        const end = this.view.state.doc.length;
        const diagnostics = problems.map(({ from, to, severity, message, hint }) => ({
            from: Math.min(from, end),
            to: Math.min(to, end),
            severity,
            message: hint ? `${message}\n${hint}` : message,
        }));
        this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
    }

    showMarks(lines: Mark[]): void {
        const next = JSON.stringify(lines);
        if (next !== this.shownMarks) this.view.dispatch({ effects: setMarks.of(lines) });
        this.shownMarks = next;
    }

    goToLine(number: number): void {
        const { doc } = this.view.state;
        const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
        const anchor = line.to - line.text.trimStart().length;
        this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
        this.view.focus();
    }

    private newState(file: string, doc: string): EditorState {
        const extensions = [
            lineNumbers(),
            marks,
            history(),
            highlightSpecialChars(),
            indentOnInput(),
            bracketMatching(),
            closeBrackets(),
            keys,
            coloursFor(file),
            assistance(this.engine, file, () => this.workspace.files),
            wrapping,
            EditorView.contentAttributes.of({ "aria-label": `The text of ${file}`, tabindex: "0" }),
            EditorView.updateListener.of(({ docChanged, state }) => {
                if (docChanged) this.workspace.edit(state.doc.toString());
            }),
        ];
        return EditorState.create({ doc, extensions });
    }
}

function difference(before: string, after: string, start: number): { from: number; to: number; insert: string } {
    const shorter = Math.min(before.length, after.length);
    let head = 0;
    while (head < shorter && before[head] === after[head]) head++;
    let tail = 0;
    while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    return { from: start + head, to: start + before.length - tail, insert: after.slice(head, after.length - tail) };
}
