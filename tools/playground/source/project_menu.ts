// Picking, making, resetting and sharing projects. None of it loses work unless it has asked.
import { ask, nameField } from "./dialog";
import { element, filler, part } from "./dom";
import { examples } from "./examples";
import { linkTo, projectIn } from "./link";
import { complaint } from "./notices";
import { eraseSavesOf } from "./saves";
import * as shelf from "./shelf";
import type { Workspace } from "./workspace";

const firstScript = `hero = CreateSprite("Hero");
Move(hero, 200, 80);
hero: "Here I am.";
`;

type Groups = Record<string, [id: string, title: string][]>;

function groups(): Groups {
    return {
        Examples: examples.map(({ folder, title }, index) => [
            folder,
            `${index + 1}. ${title}${shelf.isEdited(folder) ? " (edited)" : ""}`,
        ]),
        Yours: shelf.ownProjects().map(({ id, project }) => [id, project.title]),
    };
}

export function setUpProjectMenu(workspace: Workspace): void {
    const menu = part<HTMLSelectElement>("project");
    const fill = filler(menu, (listed: Groups) =>
        Object.entries(listed)
            .filter(([, entries]) => entries.length > 0)
            .map(([label, entries]) => element("optgroup", { label }, ...entries.map(([id, title]) => new Option(title, id)))),
    );
    function show(): void {
        fill(groups());
        menu.value = workspace.id;
        const isExample = shelf.exampleOf(workspace.id) !== undefined;
        part("reset").hidden = !isExample || !shelf.isEdited(workspace.id);
        part("rename-project").hidden = isExample;
    }
    workspace.opened.listen(show);
    workspace.edited.listen(show);
    menu.onfocus = show;
    menu.onchange = () => workspace.open(menu.value);

    part("new").onclick = () =>
        workspace.open(shelf.add({ title: "Untitled", main: "main.bide", files: { "main.bide": firstScript } }));

    part("reset").onclick = async () => {
        const text = "Your version is kept, as a project of your own.";
        if (!(await ask({ title: "Reset this example?", text, answers: ["Reset"] }))) return;
        shelf.add({ ...workspace.project, title: `${workspace.project.title}, my version` });
        shelf.remove(workspace.id);
        workspace.open(workspace.id);
    };

    part("rename-project").onclick = async () => {
        const { title } = workspace.project;
        const field = Object.assign(
            nameField(title, (name) => (name ? undefined : "It needs a name.")),
            { maxLength: 60 },
        );
        const answer = await ask({ title, text: "It is kept in this browser only.", field, answers: ["Rename", "Delete"] });
        if (answer === "Rename") return workspace.change({ title: field.value.trim() });
        if (
            !answer ||
            !(await ask({ title: `Delete ${title}?`, text: "Its scripts and saves go for good.", answers: ["Delete"] }))
        )
            return;
        shelf.remove(workspace.id);
        eraseSavesOf(workspace.id);
        workspace.open(examples[0].folder);
    };

    async function share(): Promise<void> {
        const field = element("input", { value: await linkTo(workspace.project), readOnly: true, ariaLabel: "Link" });
        const text = "The link itself holds these scripts. Nothing is uploaded.";
        const answers = navigator.clipboard ? ["Copy"] : [];
        if (await ask({ title: "Share", text, field, answers, dismissal: "Close" }))
            await navigator.clipboard.writeText(field.value);
    }
    part("share").onclick = () => share().catch(complaint("It could not be shared."));
}

/** Opens what the address shares as a project of its own, and tells whether there was one. */
export async function openLink(workspace: Workspace): Promise<boolean> {
    const project = await projectIn(location.hash).catch(complaint("This link cannot be opened."));
    if (!project) return false;
    // A reload must open the visitor's edits, and not the link again.
    history.replaceState(null, "", location.pathname + location.search);
    workspace.open(shelf.add(project));
    return true;
}
