import { button, element, part } from "./dom";
import { reasonOf } from "./words";

/** It stays until it is dismissed, or another takes its place. */
export function notify(message: string, reason = ""): void {
    // A reason of several lines quotes source, and points into it.
    const detail = reason.includes("\n") ? element("pre", {}, reason.slice(0, 2000)) : ` ${reason}`;
    const words = element("div", {}, element("strong", {}, message), detail);
    part("notice").replaceChildren(words, button("quiet", clearNotice, "Dismiss"));
}

export function clearNotice(): void {
    part("notice").replaceChildren();
}

/** Gives a handler for a failed promise, which tells the visitor why. */
export function complaint(what: string): (error: unknown) => void {
    return (error) => notify(what, reasonOf(error));
}
