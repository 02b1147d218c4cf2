// Does what a writer does, with keys and the mouse, in a real VS Code. Each step leaves a picture in build/code-server/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bide, checkout, withProject, writeFiles } from "../../../../tests/lsp/project";
import { type Workbench, withWorkbench } from "./workbench";

const demo = (name: string) => readFileSync(join(checkout, "scripts/demo", name), "utf8");
const ferry = demo("ferry.bide");

// The scene finds its imports only if the debugger takes the root from bide.json.
const game = {
    "bide.json": '{"root": "scripts"}',
    "scripts/scenes/ferry.bide": ferry,
    "scripts/lib/cast.bide": demo("lib/cast.bide"),
    "scripts/lib/watchman.bide": demo("lib/watchman.bide"),
    "scripts/shop.bide": 'import "lib/cast" as cast;\n$takings=2+3 ;\nprint($takngs);\n',
};

const lineOf = (text: string) => ferry.split("\n").findIndex((line) => line.includes(text)) + 1;

async function stoppedAt(code: Workbench, text: string) {
    await code.see(".debug-call-stack .line-number", new RegExp(`^${lineOf(text)}:`));
    await code.see(".statusbar-item", `Ln ${lineOf(text)},`);
}

const steps: Record<string, (code: Workbench, folder: string) => Promise<void>> = {
    async warning(code) {
        await code.open("shop.bide");
        await code.see(".squiggly-warning");
        await code.press("F8");
        await code.see(".marker-widget", /\$takngs.*unset-global/s);
        await code.press("Escape");
    },
    async completion(code) {
        await code.goTo(4);
        await code.page.keyboard.type("cast.");
        await code.click(".suggest-widget .monaco-list-row", "enter");
        await code.line("cast.enter");
        await code.page.keyboard.type('("Clerk", 0, 0);');
        await code.line('cast.enter("Clerk", 0, 0);');
    },
    async rename(code, folder) {
        await code.goTo(4, 7);
        await code.press("F2");
        await (await code.see(".rename-box input")).fill("arrive");
        await code.press("Enter");
        await code.line('cast.arrive("Clerk"');
        await code.open("cast.bide");
        await code.line("fn arrive(name");
        await code.command("File: Save All Files");
        await code.page.locator(".tab.dirty").first().waitFor({ state: "detached" });
        assert.equal(readFileSync(join(folder, "scripts/scenes/ferry.bide"), "utf8"), ferry.replaceAll(".enter(", ".arrive("));
    },
    async format(code) {
        await code.open("shop.bide");
        await code.command("Format Document");
        await code.line("$takings = 2 + 3;");
    },
    async "quick-fix"(code) {
        await code.goTo(3, 9);
        await code.see(".codicon-light-bulb, .codicon-lightbulb-autofix, [class*=codicon-gutter-lightbulb]");
        await code.press("Control+.");
        await code.see(".action-widget .monaco-list-row.focused", "$takings");
        await code.press("Enter");
        await code.line("print($takings);");
        await code.page.locator(".squiggly-warning").waitFor({ state: "detached" });
    },
    async breakpoint(code) {
        await code.open("ferry.bide");
        await code.goTo(lineOf('"My boot!"'));
        await code.press("F9");
        await code.see(".codicon-debug-breakpoint");
        await code.press("F5");
        await stoppedAt(code, '"My boot!"');
        await code.see(".repl .monaco-list-row", "Last crossing tonight!");
    },
    async hover(code) {
        await code.goTo(lineOf("tobin.speed = 45;"), 9);
        await code.press("Control+k", "Control+i");
        await code.see(".debug-hover-widget", "45");
        await code.press("Escape");
    },
    async variable(code) {
        await code.widenSideBar();
        await code.click(".pane-header", /watch/i);
        await code.click(".debug-variables .monaco-list-row", /^Globals/);
        await code.see(".debug-variables .monaco-list-row", /\$coins.*9/);
        await code.click(".debug-variables .monaco-list-row", /^Local store/);
        await code.see(".debug-variables .monaco-list-row", /tobin.*Sprite/);
    },
    async "step-back"(code) {
        await code.goTo(lineOf('"My boot!"'));
        await code.press("F9");
        await code.goTo(lineOf('raise(bell, "Ring"'));
        await code.press("F9", "F5");
        await stoppedAt(code, 'raise(bell, "Ring"');
        await code.click('.debug-toolbar [aria-label^="Step Back"]');
        await stoppedAt(code, "await(patrol)");
        await code.press("Shift+F5");
        await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    },
    async save(code, folder) {
        execFileSync(bide, ["run", "scripts/scenes/ferry.bide", "--ticks", "30", "--save", "jetty.save"], { cwd: folder });
        await code.command("Bide: Open a Save in the Debugger");
        await code.click(".quick-input-list .monaco-list-row", "jetty.save");
        await code.see(".debug-call-stack .monaco-list-row", "lib/watchman");
        await code.see(".debug-variables .monaco-list-row", /^Globals/);
    },
    async "missing-command"(code, folder) {
        await code.press("Shift+F5");
        await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
        writeFiles(folder, { ".vscode/settings.json": '{"bide.path": "tools/bide"}' });
        await code.see(".notification-list-item", /was not found, so scripts are only highlighted/);
        await code.open("shop.bide");
        await code.press("F5");
        await code.see(".monaco-dialog-box", /was not found, so scripts cannot be debugged/);
    },
};

test("VS Code", (context) =>
    withProject(game, (folder) =>
        withWorkbench(folder, async (code) => {
            for (const [name, step] of Object.entries(steps)) {
                await step(code, folder).finally(() => code.picture(name));
                context.diagnostic(name);
            }
        }),
    ));
