// Each project's saves, as this browser keeps them.
import { erase, keysUnder, newName, read, write } from "./storage";

export interface Save {
    key: string;
    title: string;
    /** In base64. */
    save: string;
}

function folderOf(project: string): string {
    return `save/${project}/`;
}

/** The newest is first. */
export function savesOf(project: string): Save[] {
    return keysUnder(folderOf(project))
        .reverse()
        .map((key) => {
            const [save = "", ...title] = (read(key) ?? "").split(" ");
            return { key, title: title.join(" "), save };
        });
}

export function keepSave(project: string, title: string, save: string): void {
    write(folderOf(project) + newName(), `${save} ${title}`);
}

export function eraseSavesOf(project: string): void {
    for (const key of keysUnder(folderOf(project))) erase(key);
}
