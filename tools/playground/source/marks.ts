// A mark on each line where a process stands.
import { type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter } from "@codemirror/view";
import { element } from "./dom";
import { counted } from "./words";

export interface Mark {
    line: number;
    count: number;
}

class Badge extends GutterMarker {
    constructor(private readonly count: number) {
        super();
    }

    override eq(other: Badge): boolean {
        return other.count === this.count;
    }

    override toDOM(): Node {
        const text = this.count === 1 ? "" : this.count.toLocaleString("en", { notation: "compact" });
        return element("span", { className: "mark", title: `${counted(this.count, "process", "processes")} here` }, text);
    }
}

export const setMarks = StateEffect.define<Mark[]>();

const badges = StateField.define<RangeSet<Badge>>({
    create: () => RangeSet.empty,
    update(current, { effects, changes, newDoc }) {
        const marks = effects.find((effect) => effect.is(setMarks))?.value as Mark[] | undefined;
        if (!marks) return current.map(changes);
        const ranges = marks.flatMap(({ line, count }) =>
            line <= newDoc.lines ? new Badge(count).range(newDoc.line(line).from) : [],
        );
        return RangeSet.of(ranges, true);
    },
});

const tint = Decoration.line({ class: "marked" });

export const marks: Extension = [
    badges,
    gutter({ class: "marks", markers: (view) => view.state.field(badges) }),
    EditorView.decorations.compute([badges], (state) => {
        const lines = [];
        for (const badge = state.field(badges).iter(); badge.value; badge.next()) {
            lines.push(tint.range(state.doc.lineAt(badge.from).from));
        }
        return Decoration.set(lines);
    }),
];

/** Where a line of the running text is in the edited one, or nothing if the edits make that doubtful. */
export function lineAfterEdits(running: string, edited: string, line: number): number | undefined {
    if (running === edited) return line;
    const before = running.split("\n");
    const after = edited.split("\n");
    const moved = line + after.length - before.length;
    if (moved === line || before.slice(0, line).every((text, index) => text === after[index])) return line;
    if (moved > 0 && before.slice(line - 1).every((text, index) => text === after[moved - 1 + index])) return moved;
    const text = before[line - 1] ?? "";
    return after.includes(text) && after.indexOf(text) === after.lastIndexOf(text) ? after.indexOf(text) + 1 : undefined;
}
