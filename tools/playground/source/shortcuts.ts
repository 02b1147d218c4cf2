import { part } from "./dom";

function buttonFor({ code, key, ctrlKey, metaKey, shiftKey, altKey, target }: KeyboardEvent): Element | undefined {
    if (ctrlKey || metaKey) {
        if (key === "Enter") return part(shiftKey ? "restart" : "play");
        if (key.toLowerCase() === "s") return part("save");
        if (key.toLowerCase() === "o") return part("load");
        return undefined;
    }
    if (altKey) return shiftKey && code === "KeyF" ? part("format") : undefined;
    const isTyping = (target as Element).closest(".cm-editor, input[type=text], select") !== null;
    return /^Digit[1-9]$/.test(code) && !isTyping ? part("menu").children[Number(code.at(-1)) - 1] : undefined;
}

export function setUpShortcuts(): void {
    addEventListener("keydown", (event) => {
        const button = !event.defaultPrevented && !document.querySelector("dialog") && buttonFor(event);
        if (!(button instanceof HTMLElement)) return;
        event.preventDefault();
        button.click();
    });
}
