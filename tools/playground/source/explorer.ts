// What `bide explore` finds, with a button that plays the way there.
import { onPress } from "./buttons";
import { button, element, part, span } from "./dom";
import { Engine } from "./engine";
import type { Deed } from "./examples";
import { complaint } from "./notices";
import type { Player } from "./player";
import type { Exploration, Path, Place } from "./protocol";
import { counted, placeName } from "./words";
import type { Workspace } from "./workspace";

const seconds = 5;
const mostListed = 100;
const invitation = "The explorer plays every path through the menus, and lists what goes wrong.";

export function setUpExplorer(
    player: Player,
    workspace: Workspace,
    goTo: (place: Place) => void,
    tell: (deed: Deed) => void,
): void {
    const engine = new Engine();
    const summary = part("exploration-summary");
    const list = part("exploration");

    function placeButton(place: Place): HTMLElement {
        return button("quiet place", () => goTo(place), placeName(place));
    }

    function playButton(path: Path): HTMLElement {
        return button(
            "",
            () => player.start(true, path).then(() => tell("follow"), complaint("It could not start.")),
            "Play the path",
        );
    }

    function row(style: string, badge: string, text: string, ...buttons: (HTMLElement | false)[]): HTMLElement {
        return element(
            "li",
            { className: "row" },
            span(`badge ${style}`, badge),
            element("span", { dir: "auto" }, text),
            ...buttons,
        );
    }

    function show({ states, isWhole, findings, endings, unreached }: Exploration): void {
        const extent = isWhole ? "Every path was played" : "The search was cut short";
        summary.textContent = `${extent}: ${counted(findings.length, "finding")}, ${counted(endings.length, "ending")}, ${counted(states, "state")}.`;
        list.replaceChildren(
            ...findings
                .slice(0, mostListed)
                .map(({ kind, message, place, path }) =>
                    row("error", kind, message, place !== null && placeButton(place), playButton(path)),
                ),
            ...endings
                .slice(0, mostListed)
                .map(({ text, path }) => row("good", "ending", text || "Nothing is said.", playButton(path))),
            ...unreached
                .slice(0, mostListed)
                .map(({ source, place }) => row("warning", "never reached", source, placeButton(place))),
        );
    }

    function clear(): void {
        summary.textContent = invitation;
        list.replaceChildren();
    }

    async function explore(): Promise<void> {
        const { files, main } = workspace.project;
        clear();
        summary.textContent = "Exploring…";
        part("explore").ariaDisabled = "true";
        const found = await engine.ask("explore", { files, file: main, seconds }).finally(() => {
            part("explore").ariaDisabled = "false";
            clear();
        });
        if (files !== workspace.files) return;
        show(found);
        tell("explore");
    }

    onPress("explore", explore, "It could not be explored.");
    workspace.opened.listen(clear);
    // A path is a list of positions in menus, which an edit may change.
    workspace.edited.listen(clear);
}
