import { button, element, part } from "./dom";
import { reasonOf } from "./words";

/** It stays until it is dismissed, or another takes its place. */
export function notify(message: string): void {
    const dismiss = button("quiet", clearNotice, "Dismiss");
    part("notice").replaceChildren(element("div", {}, element("p", {}, message.slice(0, 2000)), dismiss));
}

export function clearNotice(): void {
    part("notice").replaceChildren();
}

/** Gives a handler for a failed promise, which tells the visitor why. */
export function complaint(what: string): (error: unknown) => void {
    return (error) => notify(`${what} ${reasonOf(error)}`);
}
