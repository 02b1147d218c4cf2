// Opens a folder in code-server, with the packed extension, in a headless Chromium. `./dev code-server-test` installs both.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Locator, type Page } from "playwright-core";
import { bide, checkout, writeFiles } from "../../../../tests/lsp/project";

export const pictures: string = join(checkout, "build/code-server");

/** Only a failing test waits this many milliseconds. */
const patience = 60_000;

const settings = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": false,
    "extensions.autoUpdate": false,
    "chat.disableAIFeatures": true,
    "git.enabled": false,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "window.title": "The last ferry",
    // Only the language server may suggest, and only when it is asked.
    "editor.wordBasedSuggestions": "off",
    "editor.quickSuggestions": { other: "off" },
    "files.autoSave": "off",
};

export class Workbench {
    constructor(readonly page: Page) {}

    /** Waits until it is on the screen. */
    async see(selector: string, hasText?: string | RegExp): Promise<Locator> {
        const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
        await found.waitFor();
        return found;
    }

    async click(selector: string, hasText?: string | RegExp): Promise<void> {
        await (await this.see(selector, hasText)).click();
    }

    async press(...keys: string[]): Promise<void> {
        for (const key of keys) await this.page.keyboard.press(key);
    }

    /** Types into the box at the top, whose first character says what it looks for. */
    async pick(text: string, row: string): Promise<void> {
        await this.press("F1");
        await (await this.see(".quick-input-box input")).fill(text);
        await this.click(".quick-input-list .monaco-list-row", row);
    }

    command(title: string): Promise<void> {
        return this.pick(`>${title}`, title);
    }

    async open(name: string): Promise<void> {
        await this.pick(name, name);
        await this.see(`.editor-instance .monaco-editor[data-uri$="${name}"] .view-line`);
    }

    async goTo(line: number, column = 1): Promise<void> {
        await this.pick(`:${line}:${column}`, `line ${line}`);
        await this.see(".statusbar-item", `Ln ${line}, Col ${column}`);
    }

    /** Waits for a line of the open script. The editor draws each space as a no-break one. */
    line(text: string): Promise<Locator> {
        return this.see(".editor-instance .view-line", new RegExp(text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s")));
    }

    async widenSideBar(): Promise<void> {
        const box = (await this.page.locator(".part.sidebar").boundingBox()) ?? assert.fail("there is no side bar");
        await this.page.mouse.move(box.x + box.width, box.y + 15);
        await this.page.mouse.down();
        await this.page.mouse.move(box.x + 480, box.y + 15, { steps: 2 });
        await this.page.mouse.up();
    }

    async picture(name: string): Promise<void> {
        await this.page.screenshot({ path: join(pictures, `${name}.png`) });
    }
}

async function addressIn(log: NodeJS.ReadableStream): Promise<string> {
    for await (const line of createInterface(log)) {
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
        if (address !== undefined) return address;
    }
    throw new Error("code-server ended before it listened");
}

async function browse(address: string, password: string, folder: string, body: (workbench: Workbench) => Promise<void>) {
    const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
    try {
        const page = await browser.newPage({ viewport: { width: 1320, height: 760 } });
        page.setDefaultTimeout(patience);
        await page.route(
            (url) => url.origin !== address,
            (route) => route.abort(),
        );
        await page.request.post(`${address}/login`, { form: { password } });
        await page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
        const workbench = new Workbench(page);
        await workbench.see(".explorer-item");
        await body(workbench);
    } finally {
        await browser.close();
    }
}

export async function withWorkbench(folder: string, body: (workbench: Workbench) => Promise<void>): Promise<void> {
    const prefix = process.env.CODE_SERVER;
    assert.ok(prefix, "CODE_SERVER must name the folder where conda-forge's code-server is installed");
    rmSync(pictures, { recursive: true, force: true });
    mkdirSync(pictures, { recursive: true });
    const home = mkdtempSync(join(tmpdir(), "bide-code-server-"));
    const password = randomUUID();
    writeFiles(home, {
        "data/User/settings.json": JSON.stringify(settings),
        // A remote window takes a machine's settings only from here.
        "data/Machine/settings.json": JSON.stringify({ "bide.path": bide }),
        "config.yaml": `password: ${password}\n`,
    });
    // The package's own launcher splits paths at spaces, and takes whatever Node is on PATH.
    const node = join(prefix, "bin/node");
    const common = [
        join(prefix, "share/code-server/out/node/entry.js"),
        `--config=${home}/config.yaml`,
        `--user-data-dir=${home}/data`,
        `--extensions-dir=${home}/extensions`,
    ];
    const env = { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: "{}" };
    try {
        execFileSync(node, [...common, "--install-extension", join(checkout, "build/bide.vsix")], { env });
        const offline = ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
        // It gets a process group of its own, so that its children end with it.
        const server = spawn(node, [...common, ...offline, "--disable-workspace-trust"], {
            env,
            detached: true,
            stdio: ["ignore", "pipe", "inherit"],
        });
        const exited = once(server, "exit");
        const end = (): void => void (server.pid && server.exitCode === null && process.kill(-server.pid, "SIGKILL"));
        process.once("SIGINT", end).once("SIGTERM", end);
        try {
            const address = await addressIn(server.stdout);
            server.stdout.resume();
            await browse(address, password, folder, body);
        } finally {
            end();
            await exited;
        }
    } finally {
        rmSync(home, { recursive: true, maxRetries: 5 });
    }
}
