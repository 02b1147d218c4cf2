// What outlasts the page. Each thing has a key of its own, so two tabs lose nothing of each other's.
import { notify } from "./notices";

const prefix = "bide-playground/";

/** What the browser has refused to keep. It lasts as long as the page. */
const unkept = new Map<string, string>();

function browserStorage(): Storage | undefined {
    try {
        return localStorage;
    } catch {
        return undefined;
    }
}

export function read(key: string): string | undefined {
    return unkept.get(key) ?? browserStorage()?.getItem(prefix + key) ?? undefined;
}

export function write(key: string, text: string): void {
    try {
        localStorage.setItem(prefix + key, text);
        unkept.delete(key);
    } catch {
        if (!unkept.has(key) && key.includes("/")) {
            notify(
                "This browser will not keep your latest work.",
                "Its storage is full or turned off. Share your scripts, or download and delete some saves.",
            );
        }
        unkept.set(key, text);
    }
}

export function erase(key: string): void {
    unkept.delete(key);
    browserStorage()?.removeItem(prefix + key);
}

export function keysUnder(folder: string): string[] {
    const kept = Object.keys(browserStorage() ?? {}).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
    return [...new Set([...kept, ...unkept.keys()])].filter((key) => key.startsWith(folder)).sort();
}

/** It sorts by age. */
export function newName(): string {
    return `${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;
}

export function onChangeInOtherTab(listener: (key: string) => void): void {
    addEventListener("storage", ({ key }) => {
        if (key?.startsWith(prefix)) listener(key.slice(prefix.length));
    });
}

addEventListener("beforeunload", (event) => {
    if ([...unkept.keys()].some((key) => key.includes("/"))) event.preventDefault();
});
