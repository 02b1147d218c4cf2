import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "./visit";

test("each example is free of problems", async (context) => {
    const visitor = await visit(context);
    const examples = await visitor.page
        .locator("#project option")
        .evaluateAll((all: HTMLOptionElement[]) => all.map(({ value }) => value));
    assert.deepEqual(examples, ["cutscene", "conversation", "patrol", "patch", "translation", "crowd"]);
    for (const example of examples) {
        await visitor.pick(example);
        await visitor.sees("#verdict", "No problems");
        await visitor.sees("#processes", "waits for");
    }
});

test("tokens have colours, and a keyword that is used as a name has none", async (context) => {
    const visitor = await visit(context);
    await visitor.write('race = 2; // odds\nrace { wait(1); : "{race, plural, other {# go}}!" @go; }');
    const coloured = (style: string) => visitor.page.locator(`.cm-line .${style}`).allTextContents();
    await visitor.sees(".cm-line .comment", "// odds");
    assert.deepEqual(await coloured("keyword"), ["race", ", plural,"]);
    assert.deepEqual(await coloured("function"), ["wait"]);
    assert.deepEqual(await coloured("string"), ['"', "# go", '!"']);
});

test("errors and warnings come as one types, under the right characters", async (context) => {
    const visitor = await visit(context);
    await visitor.write('print("😀 é", ');
    await visitor.page.keyboard.type("mria);");
    await visitor.sees("#problems", "unknown name mria");
    assert.deepEqual(await visitor.page.locator(".cm-lintRange-error").allTextContents(), ["mria"]);
    await visitor.write("fn f() {\n    return;\n    print(1);\n}\nf();");
    await visitor.sees("#problems", /^warning.*main\.bide:3$/);
    await visitor.write("print(1);");
    await visitor.sees("#verdict", "No problems");
});

test("completion knows the stage's natives and a sprite's members", async (context) => {
    const { page } = await visit(context);
    await page.locator(".cm-content").fill('hero = CreateSprite("Hero");\n');
    await page.keyboard.type("hero.spe");
    await page.getByRole("option", { name: "speed" }).click();
    await page.keyboard.type(" = 2;\nAnim");
    await page.locator(".cm-completionInfo", { hasText: "Sets the Sprite's animation." }).waitFor();
    await page.getByRole("option", { name: "Animate" }).click();
    assert.deepEqual((await page.locator(".cm-line").allTextContents()).slice(1), ["hero.speed = 2;", "Animate"]);
});

test("format lays a script out, can be undone, and leaves a broken one alone", async (context) => {
    const visitor = await visit(context);
    await visitor.write("if(true){\nprint( 1 );}");
    await visitor.press("Format");
    await visitor.sees(".cm-line", "if (true) {");
    assert.equal(await visitor.text(), "if (true) {\n    print(1);\n}\n");
    await visitor.page.locator(".cm-content").press("Control+z");
    assert.equal(await visitor.text(), "if(true){\nprint( 1 );}");
    await visitor.write("if(");
    await visitor.press("Format");
    await visitor.sees("#notice", "It cannot be formatted");
    assert.equal(await visitor.text(), "if(");
});

test("files are added, imported, renamed and deleted", async (context) => {
    const visitor = await visit(context);
    const name = visitor.page.getByRole("textbox", { name: "Name" });
    await visitor.press("New file");
    for (const bad of ["../up", "MAIN.bide", "notes.txt"]) {
        await name.fill(bad);
        assert.notEqual(await name.evaluate((field: HTMLInputElement) => field.validationMessage), "");
    }
    await name.fill("lib/inn");
    await visitor.answer("Add");
    await visitor.sees("#files [aria-current=true]", "lib/inn.bide");
    await visitor.write("fn price() { return 7; }");
    await visitor.press("main.bide");
    await visitor.run('import "lib/inn" as inn;\n: "{inn.price()} coins";');
    await visitor.sees("#captions", "7 coins");

    await visitor.press("lib/inn.bide");
    await visitor.press("Rename or delete this file");
    await name.fill("tavern.bide");
    await visitor.answer("Rename");
    await visitor.page.locator("#problems button", { hasText: "lib/inn" }).click();
    await visitor.sees("#files [aria-current=true]", "main.bide");

    await visitor.press("tavern.bide");
    assert.equal(await visitor.text(), "fn price() { return 7; }");
    await visitor.press("Rename or delete this file");
    await visitor.answer("Delete");
    await visitor.sees("dialog", "cannot be undone");
    await visitor.answer("Delete");
    await visitor.sees("#files", /^main\.bide$/);
});
