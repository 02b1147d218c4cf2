import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { terminal, type Visit, visit } from "./visit";

const walk = 'ann = CreateSprite("Ann");\nMove(ann, 60, 0);\nann: "I am at {ann.x}.";\n';

async function saveInMidMove(visitor: Visit): Promise<void> {
    await visitor.press("Run");
    await visitor.reachesTick(10);
    await visitor.press("Save");
    await visitor.sees("#saves", "bytes");
}

test("the first minute: save in a move, edit, load, and hear the new words", async (context) => {
    const visitor = await visit(context);
    await saveInMidMove(visitor);
    const tick = await visitor.tick();
    await visitor.replace("Halt! Who goes there?", "Is that a pie?");
    await visitor.press("Load");
    await visitor.sees("#report", "main.bide has changed since the save.");
    await visitor.sees("#report", "goes on in the new script");
    assert.ok((await visitor.tick()) >= tick);
    assert.equal(await visitor.button("Apply the edit").count(), 0);
    await visitor.sees(".bubble", "Is that a pie?");
    assert.equal(await visitor.page.locator("#steps .done").count(), 4);
    await visitor.press("Next example");
    await visitor.sees(".cm-content", "ferryman");
});

test("an edit to another file is applied to the run, which keeps its variables", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("patch");
    await visitor.press("Run");
    await visitor.sees(".bubble", "That is sack 1, and my purse holds -1.");
    await visitor.press("Pause");
    await visitor.press("lib/wages.bide");
    await visitor.replace("return -1", "return 10");
    await visitor.press("Apply the edit");
    await visitor.sees("#report li", "or import one that has: lib/wages.bide and main.bide.");
    await visitor.sees(".bubble", "That is sack 2, and my purse holds 9.");
});

test("the report says which process stays on old source", async (context) => {
    const visitor = await visit(context);
    await saveInMidMove(visitor);
    await visitor.write('print("Another story.");');
    await visitor.press("Load");
    await visitor.sees("#report .trouble", "goes on in the old script");
});

test("a load into a script that does not compile is refused, and the save is kept", async (context) => {
    const visitor = await visit(context);
    await saveInMidMove(visitor);
    await visitor.replace("together {", "together {{");
    await visitor.press("Load");
    await visitor.sees("#notice", /could not be loaded.*main\.bide:/s);
    await visitor.replace("together {{", "together {");
    await visitor.page.reload();
    await visitor.press("Load");
    await visitor.sees("#report", "No script has changed");
});

test("a downloaded save goes on under bide run", async (context) => {
    const visitor = await visit(context);
    const { folder, bide } = terminal(context, { "main.bide": walk.replace("60", "600").replace("I am", "Patched") });
    await visitor.write(walk.replace("60", "600"));
    await saveInMidMove(visitor);
    const downloading = visitor.page.waitForEvent("download");
    await visitor.press("Download");
    await (await downloading).saveAs(join(folder, "page.save"));
    assert.equal(bide("run", "main.bide", "--load", "page.save"), "Ann: Patched at 600.\n");
});

test("a save from bide run opens with its own scripts, or with the editor's", async (context) => {
    const visitor = await visit(context);
    const { folder, bide } = terminal(context, { "walk.bide": walk.replaceAll("\n", "\r\n") });
    bide("run", "walk.bide", "--ticks", "30", "--save", "walk.save");
    const save = readFileSync(join(folder, "walk.save"));
    await visitor.openSave("walk.save", save);
    await visitor.sees(".bubble", "I am at 60.");
    assert.equal(await visitor.text(), walk);

    await visitor.replace("I am", "Now");
    await visitor.openSave("walk.save", save);
    await visitor.answer("Those in the editor");
    await visitor.sees(".bubble", "Now at 60.");
});

test("a damaged save gets a message, and changes nothing", async (context) => {
    const visitor = await visit(context);
    const { folder, bide } = terminal(context, { "main.bide": walk });
    bide("run", "main.bide", "--ticks", "30", "--save", "walk.save");
    const save = readFileSync(join(folder, "walk.save"));
    const text = await visitor.text();
    const damaged = {
        "empty.save": Buffer.alloc(0),
        "cut.save": save.subarray(0, -9),
        "flipped.save": Buffer.from(save.map((byte, index) => (index === save.length - 20 ? ~byte : byte))),
        "script.save": Buffer.from(walk),
        "large.save": Buffer.alloc(17 * 2 ** 20),
    };
    for (const [name, bytes] of Object.entries(damaged)) {
        await visitor.openSave(name, bytes);
        await visitor.sees("#notice", new RegExp(`${name} cannot be opened\\. \\w+`));
    }
    assert.equal(await visitor.text(), text);
    await visitor.press("Skip");
    await visitor.sees("#outcome", "The end");
});

test("a save that is too late for the lesson is explained", async (context) => {
    const visitor = await visit(context);
    await visitor.press("Run");
    await visitor.sees(".bubble", "Halt!");
    await visitor.press("Save");
    await visitor.sees("#lesson", "too late");
    await visitor.replace("Halt!", "Stop!");
    await visitor.press("Load");
    await visitor.sees("#report", "keeps its old words");
    assert.equal(await visitor.page.locator("#steps .done").count(), 1);
    await visitor.press("Skip");
    await visitor.sees("#outcome", "The end");
    await visitor.press("Save");
    await visitor.page.locator("#saves li").nth(1).waitFor();
    await visitor.press("Load");
    await visitor.sees("#report", "The scene was over");
});
