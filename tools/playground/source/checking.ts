// The checker's findings as one types, and the formatter.
import { button, element, filler, part, prose, span } from "./dom";
import type { Editor } from "./editor";
import type { Engine } from "./engine";
import { complaint } from "./notices";
import type { Files, Place, Problem } from "./protocol";
import { counted, placeName } from "./words";
import type { Workspace } from "./workspace";

const pauseInMilliseconds = 250;
const mostListed = 50;

export function setUpChecking(workspace: Workspace, editor: Editor, engine: Engine, goTo: (place: Place) => void): void {
    const fill = filler(part("problems"), (problems: Problem[]) =>
        problems.map((problem) => {
            const hint = element("span", { className: "faint" }, ...prose(problem.hint && ` · ${problem.hint}`));
            const words = element("span", {}, ...prose(problem.message), hint);
            const row = button(
                "row",
                () => goTo(problem),
                span(`badge ${problem.severity}`, problem.severity),
                words,
                span("place", placeName(problem)),
            );
            return element("li", {}, row);
        }),
    );
    let checked: { files: Files; problems: Problem[] } | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;

    function show(problems: Problem[]): void {
        editor.showProblems(problems.filter(({ file }) => file === workspace.file));
        fill(problems.slice(0, mostListed));
        part("verdict").textContent = problems.length > 0 ? counted(problems.length, "problem") : "No problems";
    }

    async function check(): Promise<void> {
        const { files } = workspace;
        checked = { files, problems: await engine.ask("check", { files }) };
        if (files === workspace.files) show(checked.problems);
    }

    workspace.opened.listen(() => fill([]));
    workspace.changed.listen(() => {
        part<HTMLButtonElement>("format").disabled = !workspace.file.endsWith(".bide");
        clearTimeout(timer);
        const known = checked?.files === workspace.files && checked.problems;
        // The editor may be in the middle of an update.
        timer = setTimeout(
            () => (known ? show(known) : check().catch(complaint("The scripts could not be checked."))),
            known ? 0 : pauseInMilliseconds,
        );
    });

    async function format(): Promise<void> {
        const { file, files, text } = workspace;
        const formatted = await engine.ask("format", { text });
        if (file === workspace.file && files === workspace.files) editor.replaceText(formatted);
    }
    part("format").onclick = () => format().catch(complaint("It cannot be formatted until it parses."));
}
