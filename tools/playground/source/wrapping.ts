// A long line wraps under its own indent.
import type { Extension } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const deepestIndent = 16;

function indents({ state: { doc }, viewport }: EditorView): DecorationSet {
    const lines = [];
    for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
        const { from, text } = doc.line(number);
        const indent = Math.min(deepestIndent, text.search(/[^ ]|$/)) + 2;
        lines.push(Decoration.line({ attributes: { style: `--hang: ${indent}ch` } }).range(from));
    }
    return Decoration.set(lines);
}

export const wrapping: Extension = [EditorView.lineWrapping, EditorView.decorations.of(indents)];
