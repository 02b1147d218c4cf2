import assert from "node:assert/strict";
import { debugTest } from "./client";

const counting = `$total = 0;
for (i in 0..5) {
    // A comment is no place to stop.
    $total += i;
}
print($total);
`;

debugTest("a breakpoint moves to the next statement", counting, async (client) => {
    await client.prepare();
    const [moved, beyond] = await client.breakAt([3, 99]);
    assert.deepEqual([moved?.verified, moved?.line, beyond?.verified], [true, 4, false]);
    assert.equal(await client.go("configurationDone"), "breakpoint main.bide:4");
    await client.breakAt([]);
    assert.equal(await client.go("continue"), "exit 0");
});

for (const [kind, breakpoint, i] of [
    ["condition", { condition: "$total == 3" }, "3"],
    ["hit count", { hitCondition: "5" }, "4"],
] as const) {
    debugTest(`a breakpoint with a ${kind}`, counting, async (client) => {
        await client.prepare();
        await client.breakAt([{ line: 4, ...breakpoint }]);
        assert.equal(await client.go("configurationDone"), "breakpoint main.bide:4");
        assert.equal(await client.value("i"), i);
        assert.equal(await client.go("continue"), "exit 0");
    });
}

debugTest("a log message does not stop", counting, async (client) => {
    await client.prepare();
    await client.breakAt([{ line: 4, condition: "i > 2", logMessage: "round {i} has {$total}" }]);
    assert.equal(await client.go("configurationDone"), "exit 0");
    assert.equal(client.logged, "round 3 has 3\nround 4 has 6\n");
});

const failing = 'try { throw "caught"; } catch (_e) {}\nfn open(door) {\n    throw "{door} is stuck";\n}\nopen("gate");\n';

debugTest("an uncaught error stops where it was thrown", failing, async (client) => {
    await client.prepare();
    await client.setExceptionBreakpointsRequest({ filters: ["uncaught"] });
    assert.equal(await client.go("configurationDone"), "exception main.bide:3");
    assert.match((await client.exceptionInfoRequest({ threadId: client.threadId })).body.description ?? "", /gate is stuck/);
    assert.equal(await client.value("door"), '"gate"');
    assert.equal(await client.go("continue"), "exit 1");
});

debugTest("a breakpoint on an event", 'raise("Dawn");\nwait(1);\nraise("Dusk");\n', async (client) => {
    await client.prepare();
    await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: "Dusk" }] });
    assert.match(await client.go("configurationDone"), /main\.bide:3$/);
    assert.equal(await client.go("continue"), "exit 0");
});

debugTest("a filter stops at the events in its condition", 'raise("Dawn");\nraise("Noon");\nraise("Dusk");\n', async (client) => {
    await client.prepare();
    await client.setExceptionBreakpointsRequest({ filters: [], filterOptions: [{ filterId: "event", condition: "Dusk, Dawn" }] });
    assert.equal(await client.go("configurationDone"), "exception main.bide:1");
    assert.equal(await client.go("continue"), "exception main.bide:3");
});

debugTest("a breakpoint on a write to a global", "$gold = 1;\n$fame = 1;\n$fame = 2;\n$gold += 5;\n", async (client) => {
    await client.runTo(2);
    const variablesReference = await client.scope(/globals/i);
    const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: "$gold" })).body;
    assert.ok(dataId);
    await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
    assert.equal(await client.go("continue"), "data breakpoint main.bide:4");
    assert.equal(await client.value("$gold"), "6");
});
