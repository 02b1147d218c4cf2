// All that was said, printed and chosen, and each error.
import { button, element, filler, part } from "./dom";
import type { Player } from "./player";
import type { Output, Place } from "./protocol";
import { counted, placeName } from "./words";

export function setUpOutput(player: Player, goTo: (place: Place) => void): void {
    // It may hold no button, and must still scroll by the keyboard.
    part("output-panel").tabIndex = 0;
    const fill = filler(part("output"), (output: Output[]) =>
        output.map(({ kind, text, place }) =>
            element(
                "li",
                { className: kind },
                element("span", { dir: "auto" }, text.trimEnd()),
                kind === "error" && place !== null && button("quiet place", () => goTo(place), placeName(place)),
            ),
        ),
    );
    player.changed.listen(() => {
        const output = player.scene?.output ?? [];
        if (!fill(output)) return;
        const errors = output.filter(({ kind }) => kind === "error").length;
        Object.assign(part("error-count"), { textContent: errors, title: counted(errors, "error"), hidden: errors === 0 });
        part("output-panel").scrollTop = part("output-panel").scrollHeight;
    });
}
