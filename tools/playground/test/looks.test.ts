// Each state in each theme and at each width. The pictures go to build/playground-pictures, to be looked at.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { type Visit, visit } from "./visit";

const axe = readFileSync("node_modules/axe-core/axe.min.js", "utf8");

const states: Record<string, (visitor: Visit) => Promise<void>> = {
    first: (visitor) => visitor.sees("#verdict", "No problems"),
    async loaded(visitor) {
        await visitor.press("Run");
        await visitor.reachesTick(10);
        await visitor.press("Save");
        await visitor.replace("Halt! Who goes there?", "Halt! Is that a pie?");
        await visitor.press("Load");
        await visitor.sees(".bubble", "Is that a pie?");
        await visitor.press("Pause");
    },
    async explored(visitor) {
        await visitor.pick("conversation");
        await visitor.press("Skip");
        await visitor.panel("Explorer");
        await visitor.press("Explore");
        await visitor.sees("#exploration", "ending");
    },
    async failed(visitor) {
        await visitor.press("Play the path");
        await visitor.sees("#outcome", "failed");
        await visitor.panel("Output");
    },
    async translated(visitor) {
        await visitor.pick("translation");
        await visitor.page.selectOption("#language", "uk");
        await visitor.press("locale/uk.po");
        await visitor.sees(".bubble", "Добрий");
    },
    async crowd(visitor) {
        await visitor.pick("crowd");
        await visitor.press("Run");
        await visitor.reachesTick(300);
        await visitor.press("Pause");
    },
    async mistaken(visitor) {
        await visitor.pick("patrol");
        await visitor.press("Step");
        await visitor.replace("guard.speed", "gaurd.speed");
        await visitor.press("Apply the edit");
        await visitor.sees("#notice", "gaurd");
        await visitor.sees("#problems", "gaurd");
    },
    async completing(visitor) {
        await visitor.press("Dismiss");
        await visitor.write('hero = CreateSprite("Hero");\n');
        await visitor.page.keyboard.type("hero.");
        await visitor.sees(".cm-tooltip-autocomplete", "animation");
    },
    async sharing(visitor) {
        await visitor.press("Share");
        await visitor.sees("dialog", "Nothing is uploaded.");
    },
};

const viewports = { desktop: { width: 1280, height: 800 }, phone: { width: 320, height: 640 } };

for (const colorScheme of ["light", "dark"] as const) {
    for (const [device, viewport] of Object.entries(viewports)) {
        test(`each state fits the width and passes axe's checks: ${colorScheme}, ${device}`, async (context) => {
            const visitor = await visit(context, { colorScheme, viewport });
            const { page } = visitor;
            await page.evaluate(axe);
            for (const [state, reach] of Object.entries(states)) {
                await reach(visitor);
                await page.screenshot({
                    path: `../../build/playground-pictures/${device}-${colorScheme}-${state}.png`,
                    fullPage: true,
                });
                assert.equal(await page.evaluate("document.documentElement.scrollWidth"), viewport.width, state);
                const load = await visitor.button("Load").first().boundingBox();
                assert.ok(load && load.x + load.width < viewport.width - 12, state);
                const violations = "axe.run().then((all) => all.violations.map((one) => [one.id, one.nodes[0].html].join()))";
                assert.deepEqual(await page.evaluate(violations), [], state);
            }
        });
    }
}

test("the theme can be picked, and is remembered", async (context) => {
    const visitor = await visit(context, { colorScheme: "light" });
    const background = () => visitor.page.evaluate("getComputedStyle(document.body).backgroundColor");
    assert.equal(await background(), "rgb(243, 241, 236)");
    await visitor.press("Dark colours");
    await visitor.page.reload();
    await visitor.sees("#clock", "tick 0");
    assert.equal(await background(), "rgb(20, 20, 28)");
});

test("all of it works from the keyboard", async (context) => {
    const visitor = await visit(context);
    const { keyboard } = visitor.page;
    async function tabTo(id: string): Promise<void> {
        for (let presses = 0; !(await visitor.page.evaluate(`!!document.activeElement.closest("#${id}")`)); presses++) {
            assert.ok(presses < 60, `Tab never reaches ${id}`);
            await keyboard.press("Tab");
        }
    }
    await tabTo("project");
    await keyboard.press("ArrowDown");
    await visitor.sees(".bubble", "Two coins");
    await tabTo("play");
    await keyboard.press("Space");
    await visitor.sees("#menu :focus", "Buy a pie");
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await visitor.sees(".bubble", "It is wet.");
    await visitor.sees("#menu :focus", "Buy a pie");
    await keyboard.press("Control+s");
    await visitor.sees("#saves", "Tick");
    await keyboard.press("Digit4");
    await visitor.sees("#outcome", "The end");
    await tabTo("slider");
    await keyboard.press("Home");
    await visitor.sees("#clock", /tick 0$/);
    await keyboard.press("Control+o");
    await visitor.sees("#menu", "Go home");

    await tabTo("editor");
    await keyboard.press("Control+a");
    await keyboard.insertText(':"Typed.";');
    await keyboard.press("Shift+Alt+f");
    await visitor.sees(".cm-line", ': "Typed.";');
    await keyboard.press("Control+Shift+Enter");
    await visitor.sees("#captions", "Typed.");
    await tabTo("panel-tabs");
    await keyboard.press("ArrowRight");
    await tabTo("explore");
    await keyboard.press("Enter");
    await visitor.sees("#exploration", "Typed.");
});
