import assert from "node:assert/strict";
import { debugTest } from "./client";

const script = "var n = 1;\nprint(n);\n";
const framed = (body: string) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;

debugTest("a malformed message gets an error, and the stop goes on", script, async (client) => {
    await client.runTo(2);
    // The library drops an answer to a request that it did not send.
    let answers = "";
    client.adapter.stdout.on("data", (bytes) => {
        answers += bytes;
    });
    const bodies = ["", "{", "null", "[]", "{}", '{"seq": "x", "type": "request", "command": 5}', "[".repeat(100_000)];
    for (const message of [...bodies.map(framed), "Content-Length: many\r\n\r\n", "Colour: red\r\n\r\n"]) {
        answers = "";
        client.adapter.stdin.write(message);
        assert.equal(await client.value("n"), "1");
        assert.match(answers, /"success":false/, message.slice(0, 80));
    }
});

debugTest("a request with wrong arguments fails with a reason", script, async (client) => {
    await client.runTo(2);
    const requests: [string, object][] = [
        ["dance", {}],
        ["launch", { program: "main.bide" }],
        ["stackTrace", {}],
        ["stackTrace", { threadId: "one" }],
        ["stackTrace", { threadId: 999 }],
        ["scopes", { frameId: -1 }],
        ["variables", { variablesReference: 1e30 }],
        ["evaluate", { expression: 5 }],
        ["evaluate", { expression: "1 +" }],
        ["setVariable", { variablesReference: 999, name: "n", value: "2" }],
        ["setBreakpoints", { source: 5, breakpoints: "all" }],
        ["source", { sourceReference: 999 }],
        ["next", { threadId: 999 }],
    ];
    for (const [command, given] of requests) {
        await assert.rejects(client.customRequest(command, given), { message: /\w+ \w+/ }, `${command} ${JSON.stringify(given)}`);
    }
    assert.equal(await client.go("continue"), "exit 0");
    assert.equal(client.printed, "1\n");
});

debugTest("a request before the launch fails, and a launch still works", script, async (client) => {
    for (const command of ["stackTrace", "continue", "stepBack", "evaluate"]) {
        await assert.rejects(client.customRequest(command, { threadId: 1, expression: "1" }), command);
    }
    await assert.rejects(client.customRequest("launch", { program: 5 }), /program/);
    await client.runTo(2);
});
