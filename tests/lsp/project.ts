// A game in a temporary folder whose path has spaces and accents. The tests run from tools/vscode.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const checkout: string = resolve("../..");
export const bide: string = join(checkout, "build/tools/bide");

export type Files = Record<string, string>;

export function writeFiles(folder: string, files: Files): void {
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
    }
}

export async function withProject(files: Files, body: (folder: string) => Promise<void> | void): Promise<void> {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "bide jeu d'été #")));
    try {
        writeFiles(folder, files);
        await body(folder);
    } finally {
        rmSync(folder, { recursive: true });
    }
}
