// The packed package in a fresh Vite project, with no configuration, in Chromium.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { command, freshProject, run } from "../installed.js";
import { filesOf } from "../manual.js";
import { errorsOfNesting } from "../nesting.js";

const mostDownloaded = 400_000;
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const manual = filesOf("docs/embedding/web.md");
const files = {
    ...manual,
    "nesting.js": readFileSync(new URL("../nesting.js", import.meta.url)),
    "main.bide": "wait(1); print(sin(random()));",
    "trial.js": `import { createVm } from "bide";
        import source from "./main.bide?raw";
        import { nestToTheLimits } from "./nesting.js";
        export async function trial() {
            const vm = await createVm({ scripts: { main: source } });
            vm.start("main");
            vm.tick(1 / 60);
            const native = new Uint8Array(await (await fetch("/native.save")).arrayBuffer());
            // A Worker has half of a page's stack.
            return { nesting: await nestToTheLimits(createVm, "document" in globalThis), save: [...vm.save(vm.readSave(native))] };
        }`,
    "worker.js": 'import { trial } from "./trial.js"; trial().catch(String).then((outcome) => postMessage(outcome));',
    "trials.js": `import { trial } from "./trial.js";
        const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        window.outcomes = Promise.all([trial(), new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)))]);`,
    "public/native.save": "",
};

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
after(() => browser.close());

/** Calls `visit` with a page of the project, and with all that it has downloaded. Any complaint fails the test. */
async function serve(folder, mode, visit) {
    const environment = { ...process.env, NO_COLOR: "1" };
    const vite = ["node_modules/vite/bin/vite.js"];
    let said = "";
    if (mode === "preview") {
        const built = spawnSync(process.execPath, [...vite, "build"], { cwd: folder, encoding: "utf8", env: environment });
        said = built.stdout + built.stderr;
        assert.equal(built.status, 0, said);
    }
    const server = spawn(process.execPath, [...vite, mode, "--host", "127.0.0.1", "--port", "0"], {
        cwd: folder,
        env: environment,
    });
    const page = await browser.newPage();
    try {
        const address = await new Promise((resolve, reject) => {
            server.on("exit", () => reject(new Error(said)));
            for (const stream of [server.stdout, server.stderr]) {
                stream.on("data", (text) => {
                    said += text;
                    const found = said.match(/http:\/\/127\.0\.0\.1:\d+\//);
                    if (found) resolve(found[0]);
                });
            }
        });
        const complaints = [];
        const downloads = [];
        page.setDefaultTimeout(120_000);
        page.on("pageerror", (error) => complaints.push(error.message));
        page.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
        const underPolicy = async (route) => {
            if (!route.request().url().startsWith(address)) return route.abort();
            const response = await route.fetch();
            downloads.push(await response.body());
            return route.fulfill({ response, headers: { ...response.headers(), "content-security-policy": policy } });
        };
        // Chromium lets no page that a test has answered open the development server's socket.
        if (mode === "preview") await page.route("**/*", underPolicy);
        await page.goto(address);
        await visit(page, downloads).catch((error) => assert.fail(`${error.stack}\n${complaints.join("\n")}`));
        assert.deepEqual(complaints, []);
        assert.doesNotMatch(said, /externalized|warn|error|\(!\)/i);
    } finally {
        await page.close();
        server.kill();
    }
}

// The first prepares a package with esbuild, and the second with Rolldown.
for (const version of ["6.4.6", "8.4.6"]) {
    const folder = freshProject(files, `vite@${version}`);
    run(folder, command, "run", "main.bide", "--ticks", "1", "--save", "public/native.save");
    for (const mode of ["dev", "preview"]) {
        test(`Vite ${version}, ${mode}: the manual's page plays, saves and loads`, async (context) => {
            writeFileSync(join(folder, "index.html"), manual["index.html"]);
            await serve(folder, mode, async (page, downloads) => {
                const press = (name) => page.getByRole("button", { name }).click();
                await press("Go on");
                await page.getByRole("button", { name: "Nobody." }).waitFor();
                if (mode === "preview") {
                    const size = downloads.reduce((sum, body) => sum + gzipSync(body).length, 0);
                    context.diagnostic(`${size} bytes with gzip`);
                    assert.ok(size > mostDownloaded / 4 && size < mostDownloaded, `${size} bytes`);
                }
                await press("Save");
                await page.reload();
                await page.getByText("Who goes there?").waitFor();
                await press("Load");
                await press("A friend.");
                await page.getByText("Pass, friend.").waitFor();
            });
        });

        test(`Vite ${version}, ${mode}: a page and a Worker make the command's save, and nest to every limit`, async () => {
            writeFileSync(
                join(folder, "index.html"),
                '<link rel="icon" href="/native.save"><script type="module" src="/trials.js"></script>',
            );
            await serve(folder, mode, async (page) => {
                const expected = { nesting: errorsOfNesting, save: [...readFileSync(join(folder, "public/native.save"))] };
                await page.waitForFunction(() => "outcomes" in window);
                assert.deepEqual(await page.evaluate(() => window.outcomes), [expected, expected]);
            });
        });
    }
}
