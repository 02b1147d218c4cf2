import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Visit, visit } from "./visit";

const mine = ': "Mine, ça va? 😀";';

test("work survives a reload, another example and a reset", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("patrol");
    await visitor.write(mine);
    await visitor.page.reload();
    await visitor.sees(".cm-content", mine);
    await visitor.pick("cutscene");
    await visitor.sees(".cm-content", "Halt!");
    await visitor.pick("patrol");
    assert.equal(await visitor.text(), mine);

    await visitor.press("Reset");
    await visitor.answer("Reset");
    await visitor.sees(".cm-content", "thief");
    await visitor.page.selectOption("#project", { label: "A patrol with a race, my version" });
    assert.equal(await visitor.text(), mine);
});

test("two tabs keep each other's edits", async (context) => {
    const visitor = await visit(context);
    const other = new Visit(await visitor.page.context().newPage());
    await other.page.goto(visitor.page.url());
    await other.write(mine);
    await visitor.sees(".cm-content", mine);
});

test("a project of one's own is made, renamed and deleted", async (context) => {
    const visitor = await visit(context);
    await visitor.press("New");
    await visitor.press("Rename or delete");
    await visitor.page.getByRole("textbox", { name: "Name" }).fill("<b>Saga</b>");
    await visitor.answer("Rename");
    await visitor.sees("#project", "<b>Saga</b>");
    await visitor.press("Rename or delete");
    await visitor.answer("Delete");
    await visitor.sees("dialog", "for good");
    await visitor.answer("Delete");
    await visitor.sees(".cm-content", "Halt!");
    assert.equal(await visitor.page.locator("#project option").count(), 6);
});

test("a link shares every file, beside the receiver's own work", async (context) => {
    const sender = await visit(context);
    await sender.pick("translation");
    await sender.replace("Odile", "Zoë");
    const link = await sender.link();

    const receiver = await visit(context);
    await receiver.write(mine);
    await receiver.page.goto(`${link.slice(0, 90)}%0A${link.slice(90)}.`);
    await receiver.sees(".cm-content", "Zoë");
    await receiver.sees("#files", "locale/uk.po");
    await receiver.replace("Zoë", "Ilse");
    await receiver.page.reload();
    await receiver.sees(".cm-content", "Ilse");
    await receiver.pick("cutscene");
    assert.equal(await receiver.text(), mine);

    await (await visit(context, { link })).sees(".bubble", "Zoë");
});

test("a damaged link gets a message, and loses nothing", async (context) => {
    const visitor = await visit(context);
    await visitor.write(mine);
    const link = await visitor.link();
    const holding = (data: unknown) => link.replace(/=.*/, `=${gzipSync(JSON.stringify(data)).toString("base64url")}`);
    const links: [string, string][] = [
        [link.slice(0, -12), "cut short"],
        [link.replace(/=.*/, "="), "damaged"],
        [link.replace(/.(?=.{30}$)/, (letter) => (letter === "A" ? "B" : "A")), "damaged"],
        [holding(null), "holds no project"],
        [holding({ title: "", main: "a.bide", files: {} }), "first script is missing"],
        [holding({ title: "", main: "a.bide", files: { "a.bide": "", "../b.bide": "" } }), "../b.bide"],
        [holding("x".repeat(30_000_000)), "1,000,000 characters"],
    ];
    for (const [damaged, reason] of links) {
        await visitor.page.goto(damaged);
        await visitor.sees("#notice", reason);
        await visitor.press("Dismiss");
    }
    await visitor.page.reload();
    await visitor.sees("#notice", "This link cannot be opened.");
    await visitor.sees(".cm-content", mine);
});

test("with no storage, the visitor is told, and work lasts as long as the page", async (context) => {
    const preparation = () =>
        Object.defineProperty(window, "localStorage", {
            get() {
                throw new DOMException("Denied", "SecurityError");
            },
        });
    const visitor = await visit(context, { preparation });
    await visitor.write(mine);
    await visitor.sees("#notice", "will not keep your latest work");
    await visitor.pick("patrol");
    await visitor.pick("cutscene");
    assert.equal(await visitor.text(), mine);
});
