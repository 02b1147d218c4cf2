// What each process waits for, and its mark in the editor.
import { button, element, part, span } from "./dom";
import type { Editor } from "./editor";
import { lineAfterEdits } from "./marks";
import type { Player } from "./player";
import type { Place, Waiters } from "./protocol";
import { counted, placeName } from "./words";
import type { Workspace } from "./workspace";

function cells({ count, name, waitsFor, isBranch, isPaused, isOnOldSource, place }: Waiters): Node[] {
    const who = isBranch ? "branch" : name;
    const what = element(
        "span",
        {},
        span("faint", `${count === 1 ? "" : "the first "}${isPaused ? "is paused, and " : ""}waits for `),
        waitsFor,
    );
    if (isOnOldSource) what.append(" ", span("badge warning", "old source"));
    return [
        span(isBranch ? "name branch" : "name", count === 1 ? who : `${who} × ${count.toLocaleString("en")}`),
        what,
        span("place", place ? placeName(place) : ""),
    ];
}

export function setUpProcesses(player: Player, workspace: Workspace, editor: Editor, goTo: (place: Place) => void): void {
    const list = part("processes");
    let shown: Waiters[] = [];

    function placeInEditor({ place, isOnOldSource }: Waiters): Place | undefined {
        if (!place || isOnOldSource) return undefined;
        const line = lineAfterEdits(player.files[place.file] ?? "", workspace.files[place.file] ?? "", place.line);
        return line ? { file: place.file, line } : undefined;
    }

    function visit(index: number): void {
        const place = shown[index] && placeInEditor(shown[index]);
        if (place) goTo(place);
    }

    /** The rows stay and only their words change, so that one can be clicked while the scripts run. */
    function showList(all: Waiters[]): void {
        while (list.childElementCount > all.length) list.lastElementChild?.remove();
        for (const [index, waiters] of all.entries()) {
            const item =
                list.children[index] ??
                list.appendChild(
                    element(
                        "li",
                        {},
                        button("row", () => visit(index)),
                    ),
                );
            if (JSON.stringify(waiters) !== JSON.stringify(shown[index]))
                item.firstElementChild?.replaceChildren(...cells(waiters));
        }
        shown = all;
    }

    function showMarks(): void {
        const counts = new Map<number, number>();
        for (const waiters of shown) {
            const line = waiters.place?.file === workspace.file && placeInEditor(waiters)?.line;
            if (line) counts.set(line, (counts.get(line) ?? 0) + waiters.count);
        }
        editor.showMarks([...counts].map(([line, count]) => ({ line, count })));
    }

    player.changed.listen(() => {
        const count = player.scene?.processCount ?? 0;
        Object.assign(part("process-count"), {
            textContent: count.toLocaleString("en"),
            title: counted(count, "process", "processes"),
        });
        showList(player.scene?.waiters ?? []);
        showMarks();
    });
    // The editor may be in the middle of an update.
    workspace.changed.listen(() => queueMicrotask(showMarks));
}
