// Puts the page beside its engine, in one folder of static files.    usage: site ENGINE_FOLDER SITE_FOLDER
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

const [engine = "", site = ""] = process.argv.slice(2);

/** main.bide is the first. */
function filesIn(folder: string): Record<string, string> {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
        statSync(join(folder, name)).isFile(),
    );
    return Object.fromEntries(["main.bide", ...names.sort()].map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const lessons: { folder: string }[] = JSON.parse(readFileSync("examples/lessons.json", "utf8"));
const examples = lessons.map((lesson) => ({ ...lesson, main: "main.bide", files: filesIn(join("examples", lesson.folder)) }));

rmSync(site, { recursive: true, force: true });
mkdirSync(site, { recursive: true });
buildSync({
    entryPoints: ["source/main.ts", "source/worker.ts", "page/style.css"],
    entryNames: "[name]",
    outdir: site,
    bundle: true,
    minify: true,
    format: "esm",
    define: { EXAMPLES: JSON.stringify(examples) },
});
for (const name of ["index.html", "icon.svg"]) copyFileSync(join("page", name), join(site, name));
for (const name of ["engine.mjs", "engine.wasm"]) copyFileSync(join(engine, name), join(site, name));
writeFileSync(join(site, "licences.txt"), execFileSync("sh", ["../vscode/licences.sh"]));
