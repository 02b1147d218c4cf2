// All that was said, printed and chosen, and each error.
import { button, element, filler, part } from "./dom";
import { showPanel } from "./panels";
import type { Player } from "./player";
import type { Output, Place } from "./protocol";
import { placeName } from "./words";

const mostKept = 200;

export function setUpOutput(player: Player, goTo: (place: Place) => void): void {
    const panel = part("output-panel");
    // It may hold no button, and must still scroll by the keyboard.
    panel.tabIndex = 0;
    const scrollToEnd = (): void => panel.scrollTo(0, panel.scrollHeight);
    new ResizeObserver(scrollToEnd).observe(panel);

    function row({ kind, text, place }: Output): HTMLElement {
        const link = kind === "error" && place !== null && button("quiet place", () => goTo(place), placeName(place));
        return element("li", { className: kind }, element("span", { dir: "auto" }, text.trimEnd()), link);
    }
    const fill = filler(part("output"), (output: Output[]) => [
        ...(output.length < mostKept ? [] : [element("li", { className: "faint" }, `Only the last ${mostKept} are kept.`)]),
        ...output.map(row),
    ]);

    let hasComeForward = false;
    player.started.listen(() => {
        hasComeForward = false;
    });
    player.changed.listen(() => {
        const { output = [], spriteCount } = player.scene ?? {};
        if (!fill(output)) return;
        const hasErrors = output.some(({ kind }) => kind === "error");
        const className = hasErrors ? "badge error" : "badge";
        Object.assign(part("output-count"), { textContent: output.length, className, hidden: output.length === 0 });
        scrollToEnd();
        // The stage shows neither a print nor the error of a process other than the main one.
        const isUnseen = hasErrors || (output.length > 0 && spriteCount === 0);
        if (!isUnseen || hasComeForward || part("processes-panel").hidden) return;
        hasComeForward = true;
        showPanel("output");
    });
}
