// A visitor to the built site, in a headless Chromium. Any error in the page, or request to another site, fails the test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, type TestContext } from "node:test";
import { type BuildContext, context } from "esbuild";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

let server: BuildContext;
let browser: Browser;
let address: string;

before(async () => {
    server = await context({});
    // The site lies in a folder, as it would on most hosts.
    const { port } = await server.serve({ servedir: "../../build", host: "127.0.0.1", port: 0 });
    address = `http://127.0.0.1:${port}/playground/`;
    browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--no-sandbox"] });
});

after(async () => {
    await browser.close();
    await server.dispose();
});

export class Visit {
    constructor(readonly page: Page) {}

    button(name: string): Locator {
        return this.page.getByRole("button", { name, exact: true });
    }

    async press(name: string): Promise<void> {
        await this.button(name).first().click();
    }

    async answer(name: string): Promise<void> {
        await this.page.locator("dialog").getByRole("button", { name, exact: true }).click();
    }

    async panel(name: string): Promise<void> {
        await this.page.getByRole("tab", { name }).click();
    }

    /** Waits until something that matches the selector shows the text. */
    async sees(selector: string, text: string | RegExp): Promise<void> {
        try {
            await this.page.locator(selector, { hasText: text }).first().waitFor();
        } catch {
            assert.fail(`${selector} does not show ${text}, but ${await this.page.locator(selector).allTextContents()}`);
        }
    }

    async pick(example: string): Promise<void> {
        await this.page.selectOption("#project", example);
        await this.sees("#clock", "tick 0");
    }

    async tick(): Promise<number> {
        return Number((await this.page.innerText("#clock")).split("tick ")[1]);
    }

    async reachesTick(tick: number): Promise<void> {
        while ((await this.tick()) < tick) await this.page.waitForTimeout(20);
    }

    /** It is copied, as the page holds only the lines that are in view. */
    async text(): Promise<string> {
        const content = this.page.locator(".cm-content");
        await content.press("Control+a");
        return content.evaluate((target) => {
            const clipboardData = new DataTransfer();
            target.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true }));
            return clipboardData.getData("text/plain");
        });
    }

    async write(text: string): Promise<void> {
        await this.page.locator(".cm-content").press("Control+a");
        await this.page.keyboard.insertText(text);
    }

    async replace(old: string, replacement: string): Promise<void> {
        const text = await this.text();
        assert.ok(text.includes(old));
        await this.write(text.replace(old, replacement));
    }

    async run(script: string): Promise<void> {
        await this.write(script);
        await this.press("Restart");
    }

    async markedLines(): Promise<string[]> {
        return (await this.page.locator(".cm-line.marked").allTextContents()).map((line) => line.trim());
    }

    picture(): Promise<string> {
        return this.page.locator("#sprites").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    }

    async openSave(name: string, buffer: Buffer): Promise<void> {
        await this.page.setInputFiles("#save-file", { name, buffer, mimeType: "application/octet-stream" });
    }

    async link(): Promise<string> {
        await this.press("Share");
        const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
        await this.answer("Close");
        return link;
    }
}

interface Options extends BrowserContextOptions {
    link?: string;
    /** Runs in the page before its own script. */
    preparation?: () => void;
}

export async function visit(test: TestContext, { link = address, preparation, ...options }: Options = {}): Promise<Visit> {
    const profile = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    profile.setDefaultTimeout(30_000);
    const faults: string[] = [];
    profile.on("weberror", (fault) => faults.push(String(fault.error().stack)));
    profile.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    profile.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    test.after(async () => {
        await profile.close();
        assert.deepEqual(faults, []);
    });
    if (preparation) await profile.addInitScript(preparation);
    const visitor = new Visit(await profile.newPage());
    await visitor.page.goto(link);
    await visitor.sees("#processes", "waits for");
    return visitor;
}

/** Gives a new folder with these files, and a function that runs the command there. */
export function terminal(test: TestContext, files: Record<string, string>): { folder: string; bide(...words: string[]): string } {
    const folder = mkdtempSync(join(tmpdir(), "playground-"));
    test.after(() => rmSync(folder, { recursive: true }));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const command = resolve("../..", process.env.BIDE_BUILD ?? "build", "tools/bide");
    return { folder, bide: (...words) => execFileSync(command, words, { cwd: folder, encoding: "utf8" }) };
}
