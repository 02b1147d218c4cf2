import { readFileSync } from "node:fs";
import { join } from "node:path";
import { project } from "./installed.js";

/** The snippets of a page, by the name in the first line of each. Those of JavaScript that have none make `rest.js`. */
export function filesOf(page) {
    const files = {};
    for (const [, language, text] of readFileSync(join(project, page), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms)) {
        const name = text.match(/^(?:\/\/|<!--) file: (\S+)/)?.[1] ?? (language === "js" ? "rest.js" : undefined);
        if (name) files[name] = (files[name] ?? "") + text;
    }
    return files;
}

export function expectedOf(program) {
    return [...program.matchAll(/\/\/ expect: (.*)/g)].map((match) => `${match[1]}\n`).join("");
}
