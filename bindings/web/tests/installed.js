// Fresh projects with the packed package in them.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const project = fileURLToPath(new URL("../../..", import.meta.url));
export const tarball = join(project, "build/bide-web.tgz");
export const command = resolve(project, process.env.BIDE_BUILD ?? "build", "tools/bide");

/** It is removed when the tests end. */
export function folderWith(files = {}) {
    const folder = mkdtempSync(join(tmpdir(), "bide-web-"));
    process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
    write(folder, files);
    return folder;
}

export function write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
    }
}

export function run(folder, program, ...words) {
    return execFileSync(program, words, { cwd: folder, encoding: "utf8", timeout: 300_000 });
}

export function freshProject(files, ...otherPackages) {
    const folder = folderWith({ "package.json": '{ "private": true, "type": "module" }', ...files });
    run(folder, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline", tarball, ...otherPackages);
    return folder;
}
