// What an example teaches, with each step ticked off as it is done.
import { element, part } from "./dom";
import { type Deed, examples } from "./examples";
import { exampleOf } from "./shelf";
import type { Workspace } from "./workspace";

/** Gives the function that is told of each deed. */
export function setUpLesson(workspace: Workspace): (deed: Deed) => void {
    const done = new Set<Deed>();

    function show(): void {
        const example = exampleOf(workspace.id);
        part("lesson").hidden = !example;
        if (!example) return;
        const due = example.steps.find(({ deed }) => !done.has(deed));
        const next = examples[examples.indexOf(example) + 1];
        const items = example.steps.map((step) =>
            element("li", { className: done.has(step.deed) ? "done" : "", ariaCurrent: step === due ? "step" : null }, step.text),
        );
        part("lesson-text").textContent = example.lesson;
        part("steps").replaceChildren(...items);
        Object.assign(part("next"), { hidden: due !== undefined || !next, onclick: () => workspace.open(next?.folder) });
    }

    function tell(deed: Deed): void {
        if (done.has(deed)) return;
        done.add(deed);
        show();
    }

    workspace.edited.listen(() => tell("edit"));
    workspace.opened.listen(() => {
        done.clear();
        show();
    });
    return tell;
}
