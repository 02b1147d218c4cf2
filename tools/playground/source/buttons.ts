// The buttons of index.html, which may be refused for a while.
import { part } from "./dom";
import { clearNotice, complaint } from "./notices";

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
export function allow(id: string, isAllowed: boolean): void {
    part(id).ariaDisabled = String(!isAllowed);
}

export function onPress(id: string, action: () => Promise<unknown> | undefined, failure: string): void {
    part(id).onclick = () => {
        if (part(id).ariaDisabled === "true") return;
        clearNotice();
        action()?.catch(complaint(failure));
    };
}
