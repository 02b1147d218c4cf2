import assert from "node:assert/strict";
import { debugTest } from "./client";

const errand = `fn fetch(count) {
    wait(1);
    $apples += count;
}
$apples = 0;
spawn { wait(0.5); print("meanwhile"); };
fetch(2);
fetch(3);
print($apples);
wait(1);
`;

debugTest("a step crosses a lock, while other processes run", errand, async (client) => {
    await client.runTo(7);
    const first = client.threadId;
    assert.equal(await client.go("stepIn"), "step main.bide:2");
    assert.equal(client.printed, "");
    assert.equal(await client.go("next"), "step main.bide:3");
    assert.deepEqual([client.threadId, client.printed], [first, "meanwhile\n"]);
    assert.equal(await client.go("stepOut"), "step main.bide:8");
    assert.equal(await client.go("next"), "step main.bide:9");
    assert.equal(await client.value("$apples"), "5");
});

debugTest("a step back undoes a statement and its locks", errand, async (client) => {
    await client.runTo(9);
    assert.equal(await client.go("stepBack"), "step main.bide:8");
    assert.deepEqual([await client.value("$apples"), await client.value("round(time())")], ["2", "1"]);
    assert.equal(client.printed, "meanwhile\n", "the replay must print nothing again");
    assert.equal(await client.go("continue"), "breakpoint main.bide:9");
    assert.equal(await client.value("$apples"), "5");
});

debugTest("reverse continue visits earlier breakpoints, and then the start", errand, async (client) => {
    await client.runTo(9);
    await client.breakAt([3]);
    for (const count of ["3", "2"]) {
        assert.equal(await client.go("reverseContinue"), "breakpoint main.bide:3");
        assert.equal(await client.value("count"), count);
    }
    assert.match(await client.go("reverseContinue"), /main\.bide:5$/);
});

debugTest("a step back keeps what was set before", errand, async (client) => {
    await client.runTo(7);
    await client.evaluate("$apples = 100", "repl");
    await client.breakAt([9]);
    await client.go("continue");
    await client.go("stepBack");
    assert.equal(await client.value("$apples"), "102");
});

debugTest("a pause stops a loop that never locks", "$n = 0;\nwhile (true) { $n++; }\n", async (client) => {
    await client.runTo(1);
    await client.continueRequest({ threadId: client.threadId });
    assert.equal(await client.go("pause"), "pause main.bide:2");
});
