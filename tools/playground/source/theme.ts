import { part } from "./dom";
import { read, write } from "./storage";

/** It follows the system until the visitor picks. */
export function setUpTheme(redraw: () => void): void {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const isDark = (): boolean => (read("theme") ?? (system.matches ? "dark" : "light")) === "dark";

    function show(): void {
        document.documentElement.dataset.theme = isDark() ? "dark" : "light";
        part("theme").ariaPressed = String(isDark());
        redraw();
    }

    part("theme").onclick = () => {
        write("theme", isDark() ? "light" : "dark");
        show();
    };
    system.onchange = show;
    show();
}
