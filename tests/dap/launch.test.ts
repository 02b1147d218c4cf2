import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { bide, writeFiles } from "../lsp/project";
import { debugTest } from "./client";

debugTest("a launch runs to the end", 'print("é😀");\nwait(1);\nprint(2);\n', async (client) => {
    await client.prepare();
    const terminated = client.waitForEvent("terminated");
    assert.equal(await client.go("configurationDone"), "exit 0");
    await terminated;
    assert.equal(client.printed, "é😀\n2\n");
});

const project = {
    "bide.json": '{"root": "scripts", "host": "natives.json"}',
    "natives.json": '{"version": 1, "natives": [{"name": "Dance", "parameters": [], "result": "Nil", "locks": true}]}',
    "scripts/act/inn.bide": 'import "lib/tunes" as tunes;\nDance();\nprint(tunes.FIRST);\n',
    "scripts/lib/tunes.bide": 'const FIRST = "jig";\n',
};

debugTest("a launch takes the root and the host from bide.json, and can stop on entry", project, async (client) => {
    await client.prepare({ program: "scripts/act/inn.bide", stopOnEntry: true });
    assert.equal(await client.go("configurationDone"), "entry inn.bide:2");
    assert.equal(await client.go("continue"), "exit 0");
    assert.match(client.printed, /jig\n$/);
});

const lottery = 'print(random(), Choose(["a", "b", "c"]));\nwait(9);\nprint("late");\n';

debugTest("a launch takes the options of bide run", lottery, async (client) => {
    await client.prepare({ seed: 7, choose: [2], ticks: 5 });
    assert.equal(await client.go("configurationDone"), "exit 0");
    const run = ["run", "main.bide", "--seed=7", "--choose=2", "--ticks=5"];
    assert.equal(client.printed, execFileSync(bide, run, { cwd: client.folder, encoding: "utf8", stdio: "pipe" }));
});

debugTest("a launch of a missing script says so", {}, async (client) => {
    await assert.rejects(client.prepare(), /main/);
});

const vigil = "$gold = 7;\nfn watch(hours) {\n    wait(hours);\n    print(hours);\n}\nwatch(3);\n";

debugTest("a save is opened with no scripts", { "game/main.bide": vigil }, async (client) => {
    execFileSync(bide, ["run", "game/main.bide", "--ticks=2", "--save=night.save"], { cwd: client.folder, stdio: "pipe" });
    writeFiles(client.folder, { "game/main.bide": "" });
    await client.prepare({ program: undefined, inspect: "night.save" });
    assert.match(await client.go("configurationDone"), /main.*:3$/);
    const frames = await client.frames();
    assert.deepEqual(
        frames.map(({ line }) => line),
        [3, 6],
    );
    assert.deepEqual(await client.values(await client.scope(/locals/i)), { hours: "3" });
    assert.deepEqual(await client.values(await client.scope(/globals/i)), { $gold: "7" });
    const source = frames[0]?.source;
    assert.equal((await client.sourceRequest({ source, sourceReference: source?.sourceReference ?? 0 })).body.content, vigil);
    await assert.rejects(client.go("continue"), /save/);
});

debugTest("a file that is no save is refused", { "night.save": "junk" }, async (client) => {
    await assert.rejects(client.prepare({ program: undefined, inspect: "night.save" }), /save/);
});

const greeting = 'fn greet() { print("helo"); }\nwait(1);\nwait(1);\ngreet();\n';

debugTest("an edit while stopped is reloaded when the run goes on", greeting, async (client) => {
    await client.runTo(2);
    writeFiles(client.folder, { "main.bide": greeting.replace("helo", "hello") });
    assert.equal(await client.go("continue"), "exit 0");
    assert.equal(client.printed, "hello\n");
});

debugTest("an edit that does not compile is reported, and the old script goes on", greeting, async (client) => {
    await client.runTo(2);
    writeFiles(client.folder, { "main.bide": `${greeting}fn (` });
    assert.match(await client.go("continue"), /^exit/);
    assert.equal(client.printed, "helo\n");
    assert.match(client.logged, /main\.bide:5/);
});
