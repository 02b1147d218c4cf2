// Gives a script with no project file the root that the language server gives it, so that what checks also runs.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";

function withAllAbove(folder: string): string[] {
    return dirname(folder) === folder ? [folder] : [folder, ...withAllAbove(dirname(folder))];
}

/** The outermost folder that holds a script, from `folder` up to `opened`. With a bide.json, that is left to decide. */
export function looseRoot(folder: string, opened: string): string | undefined {
    const folders = withAllAbove(folder).filter(existsSync);
    if (folders.some((each) => existsSync(join(each, "bide.json")))) return undefined;
    return folders
        .filter((each) => join(each, sep).startsWith(join(opened, sep)))
        .reverse()
        .find((each) => readdirSync(each).some((name) => name.endsWith(".bide")));
}
