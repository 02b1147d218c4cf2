import type { Files } from "./protocol";

/** What is edited, kept and shared. */
export interface Project {
    title: string;
    /** The script that a run starts. */
    main: string;
    files: Files;
}

export const mostFiles = 200;
export const mostCharacters = 1_000_000;

/** Gives why a file cannot have this name, or nothing. */
export function faultOfName(name: string): string | undefined {
    if (name.length > 200) return "A name may have 200 characters at most.";
    if (!/\.bide$|^locale\/[\w-]+\.po$/.test(name))
        return "A script ends in .bide, and a translation is named like locale/fr.po.";
    if (name.split("/").some((step) => /^$|^\.|[\\:\p{Cc}]/u.test(step))) {
        return "No part of a name may be empty, start with a dot, or hold a backslash or a colon.";
    }
    return undefined;
}

/** Checks what came from outside, and gives its lines the ends that the editor uses. */
export function checkedProject(data: unknown): Project {
    const { title, main, files } = (data ?? {}) as Record<string, unknown>;
    if (typeof title !== "string" || typeof main !== "string" || typeof files !== "object" || !files) {
        throw new Error("It holds no project.");
    }
    const entries = Object.entries(files).map(([name, text]): [string, string] => {
        const fault = typeof text === "string" ? faultOfName(name) : "It is not text.";
        if (fault) throw new Error(`It has a bad file, ${JSON.stringify(name.slice(0, 60))}. ${fault}`);
        return [name, text.replace(/\r\n?/g, "\n")];
    });
    if (entries.length > mostFiles) throw new Error(`It has more than ${mostFiles} files.`);
    if (!main.endsWith(".bide") || !Object.hasOwn(files, main)) throw new Error("Its first script is missing.");
    return { title: title.trim().slice(0, 60) || "Untitled", main, files: Object.fromEntries(entries) };
}

export function areSame(left: Files, right: Files): boolean {
    const names = Object.keys(left);
    return names.length === Object.keys(right).length && names.every((name) => left[name] === right[name]);
}

export function languagesOf(files: Files): string[] {
    return Object.keys(files).flatMap((name) => /^locale\/(.+)\.po$/.exec(name)?.[1] ?? []);
}
