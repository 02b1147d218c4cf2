import assert from "node:assert/strict";
import { debugTest } from "./client";

const scene = {
    "main.bide":
        'start("guard", CreateSprite("Ada"));\ntogether {\n    lock("Dawn");\n    {\n        wait(1);\n        print(1);\n    }\n}\n',
    "guard.bide": 'var post = "gate";\nlock(self, "Alarm");\n',
};

debugTest("each process and branch is a thread", scene, async (client) => {
    await client.runTo(6);
    const threads = await client.threads();
    assert.equal(threads.length, 4);
    assert.equal(threads.filter(({ name }) => /main.*Dawn/.test(name)).length, 1);
    const guard = threads.find(({ name }) => /guard of <Sprite.*Alarm/.test(name));
    assert.ok(guard, JSON.stringify(threads));
    client.threadId = guard.id;
    assert.equal((await client.frames())[0]?.line, 2);
    assert.equal(await client.value("post"), '"gate"');
});

debugTest(
    "a crowd's list is cut short, but has the stopped thread",
    "for (i in 0..20000) spawn {\n    wait(1);\n    if (i == 19999)\n        print(i);\n    wait(1);\n};\n",
    async (client) => {
        await client.runTo(4, { maxThreads: 100 });
        const threads = await client.threads();
        assert.equal(threads.length, 102);
        assert.match(threads.at(-1)?.name ?? "", /^19899 more/);
        assert.ok(threads.some(({ id }) => id === client.threadId));
    },
);

const shop = `$gold = 10;
squares = [];
for (i in 0..1000) push(squares, i * i);
clerk = CreateSprite("Bo");
fn buy(item, price) {
    var bag = {item: item};
    $gold -= price;
    print(bag.item, $gold);
}
buy("rope", 3);
fn spin() { while (true) {} }
`;

debugTest("variables come by scope, and containers in pages", shop, async (client) => {
    await client.runTo(7);
    assert.deepEqual(Object.keys(await client.values(await client.scope(/locals/i))), ["item", "price", "bag"]);
    assert.deepEqual(await client.values(await client.scope(/globals/i)), { $gold: "10" });
    const squares = await client.evaluate("squares");
    assert.equal(squares.indexedVariables, 1000);
    const page = await client.values(squares.variablesReference, { filter: "indexed", start: 998, count: 5 });
    assert.deepEqual(Object.values(page), ["996004", "998001"]);
    assert.equal((await client.values((await client.evaluate("clerk")).variablesReference)).name, '"Bo"');
});

debugTest("an evaluation sees its frame, and cannot lock or hang", shop, async (client) => {
    await client.runTo(7);
    assert.equal(await client.value("$gold - price * 2"), "4");
    assert.equal(await client.value("bag.item", "hover"), '"rope"');
    await assert.rejects(client.value("price", "watch", 1), /price/);
    await assert.rejects(client.value("wait(1)", "repl"), /lock/);
    await assert.rejects(client.value("spin()", "repl"), /budget|steps/);
    await assert.rejects(client.value("pop(squares)", "hover"));
    assert.equal(await client.value("len(squares)"), "1000");
});

debugTest("a variable, an item and a global can be set", shop, async (client) => {
    await client.runTo(7);
    const set = async (variablesReference: number, name: string, value: string) =>
        (await client.setVariableRequest({ variablesReference, name, value })).body.value;
    assert.equal(await set(await client.scope(/locals/i), "price", "2 + 3"), "5");
    assert.equal(await set(await client.scope(/globals/i), "$gold", "50"), "50");
    const bag = (await client.evaluate("bag")).variablesReference;
    assert.equal(await set(bag, Object.keys(await client.values(bag))[0] ?? "", '"lamp"'), '"lamp"');
    assert.equal(await client.go("continue"), "exit 0");
    assert.equal(client.printed, "lamp 45\n");
});
