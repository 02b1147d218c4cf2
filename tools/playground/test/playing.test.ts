import assert from "node:assert/strict";
import { test } from "node:test";
import { visit } from "./visit";

test("sprites walk, and the run can be paused, stepped and rewound", async (context) => {
    const visitor = await visit(context);
    const first = await visitor.picture();
    await visitor.press("Run");
    await visitor.reachesTick(30);
    await visitor.press("Pause");
    await visitor.page.waitForTimeout(300);
    const tick = await visitor.tick();
    const later = await visitor.picture();
    assert.notEqual(later, first);
    await visitor.press("Step");
    await visitor.sees("#clock", new RegExp(`tick ${tick + 1}$`));

    const slider = visitor.page.getByRole("slider", { name: "Rewind" });
    await slider.fill("0");
    await visitor.sees("#clock", /tick 0$/);
    assert.equal(await visitor.picture(), first);
    await slider.fill(String(tick));
    await visitor.sees("#clock", new RegExp(`tick ${tick}$`));
    assert.equal(await visitor.picture(), later);
});

test("skip plays a cutscene to its end", async (context) => {
    const visitor = await visit(context);
    await visitor.press("Skip");
    await visitor.sees("#outcome", "The end");
    await visitor.panel("Output");
    await visitor.sees("#output", "And so the castle fell.");
    assert.ok((await visitor.tick()) < 10);
});

test("a menu is clicked, and after a rewind it is asked again", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("conversation");
    await visitor.press("Run");
    await visitor.sees(".bubble", "Two coins to cross.");
    await visitor.press("Buy a pie");
    await visitor.sees(".bubble", "It is mostly eel.");
    await visitor.button("Go home").waitFor();
    assert.equal(await visitor.button("Buy a pie").count(), 0);
    await visitor.page.getByRole("slider").fill("20");
    await visitor.sees("#clock", /tick 20$/);
    await visitor.press("Run");
    await visitor.button("Buy a pie").waitFor();
});

test("each process says what it waits for, and marks its line", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("patrol");
    await visitor.sees("#processes li", /Thief to arrive.*main\.bide:9$/);
    await visitor.sees("#processes li", /"Noise".*main\.bide:21$/);
    const expected = ["Move(thief, 250, 130);", "race {", "Move(guard, 260, 20);", 'place = lock("Noise");'];
    assert.deepEqual(await visitor.markedLines(), expected);

    await visitor.page.locator("#processes button", { hasText: "Thief" }).click();
    await visitor.page.keyboard.type("// A new line.\n");
    await visitor.press("Step");
    await visitor.sees("#clock", /tick 1$/);
    assert.deepEqual(await visitor.markedLines(), expected);
});

test("the language changes in the middle of a line and of a menu", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("translation");
    await visitor.sees(".bubble", "Good evening.");
    await visitor.page.selectOption("#language", "fr");
    await visitor.sees(".bubble", "Bonsoir.");
    await visitor.press("Run");
    await visitor.sees("#menu", "2 nuits");
    await visitor.page.selectOption("#language", "uk");
    await visitor.press("5 ночей");
    await visitor.sees(".bubble", "55 монет, будь ласка.");
});

test("the explorer finds the fault, a click plays it, and the mended story has none", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("conversation");
    await visitor.panel("Explorer");
    await visitor.press("Explore");
    await visitor.sees("#exploration-summary", "Every path was played: 1 finding, 2 endings");
    await visitor.press("Play the path");
    await visitor.sees("#outcome", "Mira has spent money that she never had");
    await visitor.replace('"Pay the fare" {', '"Pay the fare" if (coins >= 2) {');
    assert.equal(await visitor.button("Play the path").count(), 0);
    await visitor.press("Explore");
    await visitor.sees("#exploration-summary", "0 findings");
});

test("a crowd of 5,000 moves, saves and loads", async (context) => {
    const visitor = await visit(context);
    await visitor.pick("crowd");
    await visitor.sees("#process-count", "5,001");
    await visitor.press("Run");
    await visitor.reachesTick(20);
    await visitor.press("Save");
    await visitor.sees("#saves", "bytes");
    await visitor.press("Load");
    await visitor.sees("#report", "5,000 processes");
    await visitor.reachesTick((await visitor.tick()) + 10);
});

const runaways = {
    "a loop": ["while (true) {}", /budget/],
    "a recursion": ["fn f() { return f() + 1; }\nf();", /calls nest/],
    "a String that doubles": ['text = "x";\nwhile (true) text += text;', /memory|budget/],
    "a flood of prints": ['while (true) print("again");', /budget/],
} as const;

for (const [name, [script, error]] of Object.entries(runaways)) {
    test(`${name} gets its error, and the page goes on`, async (context) => {
        const visitor = await visit(context);
        await visitor.run(script);
        await visitor.sees("#outcome pre", error);
        await visitor.run(': "Still here.";');
        await visitor.sees("#captions", "Still here.");
    });
}

test("a compile error and a deadlock are each explained", async (context) => {
    const visitor = await visit(context);
    await visitor.run("print(nobody);");
    await visitor.sees("#outcome", /This cannot run.*main\.bide:1.*nobody/s);
    await visitor.run('lock("Never");');
    await visitor.sees("#outcome", "Nothing can wake the script");
});

test("a script's text stays text", async (context) => {
    const visitor = await visit(context);
    const markup = "<img src=x id=injected>";
    await visitor.write(`who = CreateSprite("${markup}");\nwho: "${markup}";\nchoose { "${markup}" { throw "${markup}"; } }`);
    await visitor.press("Restart");
    await visitor.sees(".bubble", markup);
    await visitor.sees("#processes", markup);
    await visitor.press(markup);
    await visitor.sees("#outcome", markup);
    await visitor.panel("Explorer");
    await visitor.press("Explore");
    await visitor.sees("#exploration", markup);
    await visitor.panel("Output");
    await visitor.sees("#output", markup);
    assert.equal(await visitor.page.locator("#injected").count(), 0);
});

test("a script that only prints brings its output forward, at its end", async (context) => {
    const visitor = await visit(context);
    await visitor.run('for (number in 0..1000) print("Line", number);');
    await visitor.sees("#output", "Only the last 200");
    await visitor.page.waitForFunction(() => (document.getElementById("output-panel")?.scrollTop ?? 0) > 1000);
});

test("a menu keeps its question in view, and a double click answers only one", async (context) => {
    const visitor = await visit(context);
    await visitor.run(': "Which?";\nchoose { "Outer" { choose { "Inner" {} } } }');
    await visitor.sees("#menu", "Outer");
    await visitor.sees("#captions", "Which?");
    await visitor.press("Outer");
    await visitor.button("Inner").dispatchEvent("click", { detail: 2 });
    await visitor.page.waitForTimeout(300);
    await visitor.sees("#menu", "Inner");
});

test("speakers on one spot stand apart, and their bubbles do not overlap", async (context) => {
    const visitor = await visit(context);
    await visitor.write(
        'ann = CreateSprite("Ann");\nbo = CreateSprite("Bo");\ntogether { ann: "It is mine."; bo: "No, it is mine, and you know it."; }',
    );
    await visitor.page.reload();
    await visitor.sees(".bubble", "you know it");
    const [first, second] = await Promise.all(
        (await visitor.page.locator(".bubble").all()).map((bubble) => bubble.boundingBox()),
    );
    assert.ok(first && second);
    assert.ok(Math.abs(second.y - first.y) >= first.height);
    assert.ok(second.x + second.width / 2 > first.x + first.width / 2);
});
