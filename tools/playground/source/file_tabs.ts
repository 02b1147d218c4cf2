import { ask, nameField } from "./dialog";
import { button, filler, linkByArrows, part } from "./dom";
import { faultOfName, mostFiles } from "./project";
import type { Workspace } from "./workspace";

const newCatalogue = `# Each entry gives the id of a line, its words as they are written, and its translation.
msgctxt "an_id"
msgid "Hello."
msgstr ""
`;

function completed(name: string): string {
    return /\.\w+$/.test(name) ? name : `${name}.bide`;
}

export function setUpFileTabs(workspace: Workspace): void {
    const fill = filler(part("files"), ({ names, open }: { names: string[]; open: string }) =>
        names.map((name) =>
            Object.assign(
                button("tab", () => workspace.show(name), name),
                { ariaCurrent: String(name === open) },
            ),
        ),
    );
    workspace.changed.listen(() => {
        if (!fill({ names: Object.keys(workspace.files), open: workspace.file })) return;
        const open = part("files").querySelector<HTMLElement>('[aria-current="true"]');
        part("files").scrollLeft = (open?.offsetLeft ?? 0) - 40;
    });
    linkByArrows(part("files"), (tab) => tab.click());

    function faultOfNew(name: string, replaced?: string): string | undefined {
        const others = Object.keys(workspace.files).filter((other) => other !== replaced);
        if (others.length >= mostFiles) return `A project may have ${mostFiles} files at most.`;
        if (others.some((other) => other.toLowerCase() === name.toLowerCase())) return "There is a file of that name.";
        if (replaced === workspace.project.main && !name.endsWith(".bide")) return "The first script must end in .bide.";
        return faultOfName(name);
    }

    part("add-file").onclick = async () => {
        const field = nameField("", (name) => faultOfNew(completed(name)));
        const text = "A script such as lib/inn.bide, or a translation such as locale/de.po.";
        if (!(await ask({ title: "New file", text, field, answers: ["Add"] }))) return;
        const name = completed(field.value.trim());
        workspace.change({ files: { ...workspace.files, [name]: name.endsWith(".po") ? newCatalogue : "" } }, name);
    };

    part("rename-file").onclick = async () => {
        const { file } = workspace;
        const isMain = file === workspace.project.main;
        const field = nameField(file, (name) => faultOfNew(completed(name), file));
        const text = isMain ? "A run starts with this script." : "Scripts that import it are not changed.";
        const answer = await ask({ title: file, text, field, answers: isMain ? ["Rename"] : ["Rename", "Delete"] });
        const name = completed(field.value.trim());
        const entries = Object.entries(workspace.files);
        if (answer === "Rename") {
            const files = Object.fromEntries(entries.map(([other, text]) => [other === file ? name : other, text]));
            workspace.change({ files, main: isMain ? name : workspace.project.main }, name);
        } else if (answer && (await ask({ title: `Delete ${file}?`, text: "This cannot be undone.", answers: ["Delete"] }))) {
            workspace.change({ files: Object.fromEntries(entries.filter(([other]) => other !== file)) });
        }
    };
}
