// Saving, loading, and saves as files.
import { fromBase64, toBase64 } from "./base64";
import { onPress } from "./buttons";
import { ask } from "./dialog";
import { button, element, filler, part, span } from "./dom";
import type { Engine } from "./engine";
import type { Deed } from "./examples";
import { clearNotice, complaint } from "./notices";
import { showPanel } from "./panels";
import type { Player } from "./player";
import { checkedProject } from "./project";
import { sentencesOf } from "./report";
import { keepSave, type Save, savesOf } from "./saves";
import * as shelf from "./shelf";
import { erase } from "./storage";
import { counted } from "./words";
import type { Workspace } from "./workspace";

const mostMegabytes = 16;
const loadFailure = "The save could not be loaded.";

function download({ title, save }: Save): void {
    const href = URL.createObjectURL(new Blob([fromBase64(save)]));
    element("a", {
        href,
        download: `${title
            .replace(/\.save$/, "")
            .replaceAll(" ", "-")
            .toLowerCase()}.save`,
    }).click();
    URL.revokeObjectURL(href);
}

/** Gives the function that moves the run to the edited scripts. */
export function setUpSavePanel(
    player: Player,
    workspace: Workspace,
    tools: Engine,
    tell: (deed: Deed) => void,
): () => Promise<void> {
    async function load(save: string, heading: string): Promise<void> {
        const { id } = workspace;
        const sentences = sentencesOf(await player.load(save));
        if (id !== workspace.id) return;
        const items = sentences.map(({ text, isTrouble }) => element("li", { className: isTrouble ? "trouble" : "" }, text));
        part("report").replaceChildren(element("h2", {}, heading), element("ul", {}, ...items));
        showPanel("saves");
        part("saves-panel").scrollTop = 0;
        tell("load");
    }

    function loadKept({ save, title }: Save): Promise<void> {
        clearNotice();
        return load(save, `Loaded: ${title}`);
    }

    function discard({ key }: Save): void {
        erase(key);
        show();
        part("open-save").focus();
    }

    const fill = filler(part("saves"), (saves: Save[]) =>
        saves.map((kept) =>
            element(
                "li",
                { className: "row" },
                element("span", {}, kept.title, span("faint", ` · ${counted(atob(kept.save).length, "byte")}`)),
                button("quiet", () => loadKept(kept).catch(complaint(loadFailure)), "Load"),
                button("quiet", () => download(kept), "Download"),
                button("quiet", () => discard(kept), "Delete"),
            ),
        ),
    );

    function show(): void {
        const saves = savesOf(workspace.id);
        fill(saves);
        part("load").ariaDisabled = String(saves.length === 0);
    }

    async function save(): Promise<void> {
        const { id } = workspace;
        const { save, tick } = await player.save();
        keepSave(id, `Tick ${tick}`, save);
        if (id !== workspace.id) return;
        part("report").replaceChildren();
        show();
        showPanel("saves");
        tell("save");
    }

    async function open(file: File): Promise<void> {
        if (file.size > mostMegabytes * 2 ** 20) throw new Error(`It is larger than ${mostMegabytes} MB.`);
        const save = toBase64(new Uint8Array(await file.arrayBuffer()));
        const { files, file: main } = await tools.ask("unpack", { save });
        const answers = ["Those in the editor", "Its own"];
        const text = "A save carries its scripts, less their comments. They can be opened as a new project.";
        const answer = Object.hasOwn(workspace.files, main)
            ? await ask({ title: "Load it with which scripts?", text, answers })
            : answers[1];
        if (!answer) return;
        if (answer === answers[1]) workspace.open(shelf.add(checkedProject({ title: file.name, main, files })));
        const { id } = workspace;
        await load(save, `Loaded: ${file.name}`);
        keepSave(id, file.name, save);
        show();
    }

    const picker = part<HTMLInputElement>("save-file");
    part("open-save").onclick = () => picker.click();
    picker.onchange = () => {
        const file = picker.files?.[0];
        picker.value = "";
        clearNotice();
        if (file) open(file).catch(complaint(`${file.name} cannot be opened.`));
    };
    onPress("save", save, "It could not be saved.");
    onPress("load", () => savesOf(workspace.id).slice(0, 1).map(loadKept)[0], loadFailure);
    player.started.listen(() => part("report").replaceChildren());
    workspace.opened.listen(show);

    return async () => load((await player.save()).save, "Your edits were applied, by a save and a load");
}
