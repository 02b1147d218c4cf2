import { linkByArrows, part } from "./dom";

const names = ["processes", "output", "saves", "explorer"] as const;

export function showPanel(shown: (typeof names)[number]): void {
    for (const name of names) {
        Object.assign(part(`${name}-tab`), { ariaSelected: String(name === shown), tabIndex: name === shown ? 0 : -1 });
        part(`${name}-panel`).hidden = name !== shown;
    }
}

export function setUpPanels(): void {
    for (const name of names) part(`${name}-tab`).onclick = () => showPanel(name);
    linkByArrows(part("panel-tabs"), (tab) => tab.click());
}
