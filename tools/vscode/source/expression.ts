// Finds what to evaluate when the pointer rests on a script that is being debugged.

const name = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;
// An index is taken only if it is plain, so that a hover calls nothing.
const index = String.raw`\[(?:-?\d+|\$?${name}|"[^"\\{]*")\]`;
const chainAtEnd = new RegExp(String.raw`(?<![\p{L}\p{M}\p{N}_$])\$?${name}(?:\??\.${name}|${index})*$`, "u");
const names = new RegExp(String.raw`\$?${name}`, "gu");

/** Gives the columns of the name at `column`, with all that leads to it: `$bag[0].count` for `count`. */
export function expressionAt(line: string, column: number): { start: number; end: number } | undefined {
    for (const found of line.matchAll(names)) {
        const end = found.index + found[0].length;
        if (column < found.index || column >= end) continue;
        const start = chainAtEnd.exec(line.slice(0, end))?.index;
        // A member of something else, such as a call's result, is not the variable of that name. Two dots make a range.
        if (start === undefined || /(?<!\.)\.$/.test(line.slice(0, start))) return undefined;
        return { start, end };
    }
    return undefined;
}
