// What an example teaches, with each step ticked off as it is done in its turn.
import { element, part } from "./dom";
import { type Deed, examples } from "./examples";
import type { Player } from "./player";
import { exampleOf } from "./shelf";
import type { Workspace } from "./workspace";

/** Gives the function that is told of each deed. */
export function setUpLesson(workspace: Workspace, player: Player): (deed: Deed) => void {
    let stepsDone = 0;

    function show(remark?: string): void {
        const example = exampleOf(workspace.id);
        part("lesson").hidden = !example;
        if (!example) return;
        const next = examples[examples.indexOf(example) + 1];
        const items = example.steps.map(({ text }, index) =>
            element("li", { className: index < stepsDone ? "done" : "", ariaCurrent: index === stepsDone ? "step" : null }, text),
        );
        part("lesson-text").textContent = remark ?? example.lesson;
        part("steps").replaceChildren(...items);
        Object.assign(part("next"), { hidden: stepsDone < items.length || !next, onclick: () => workspace.open(next?.folder) });
    }

    function tell(deed: Deed): void {
        const due = exampleOf(workspace.id)?.steps[stepsDone];
        if (due?.deed !== deed) return;
        const isLate = (player.scene?.tick ?? 0) >= (due.beforeTick ?? Infinity);
        if (!isLate) stepsDone++;
        show(isLate ? "That was too late. Drag the slider back, and try again." : undefined);
    }

    workspace.edited.listen(() => tell("edit"));
    workspace.opened.listen(() => {
        stepsDone = 0;
        show();
    });
    return tell;
}
