import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { BideError, createVm } from "bide";
import { command, folderWith, run } from "./installed.js";
import { errorsOfNesting, nestToTheLimits } from "./nesting.js";
import { Actor, asking, world } from "./world.js";

test("scripts come from an object, a Map, a function or a bundle", async () => {
    const source = "\ufefffn answer() {\r\n return 42; }";
    const folder = folderWith({ "scripts/npc/guard.bide": source });
    run(folder, command, "pack", "scripts", "-o", "game.pack");
    for (const options of [
        { scripts: { "npc/guard": source } },
        { scripts: { "./npc/guard.bide": source } },
        { scripts: new Map([["npc/guard.bide", new TextEncoder().encode(source)]]) },
        { scripts: (file) => (file === "npc/guard.bide" ? source : undefined) },
        { bundle: readFileSync(join(folder, "game.pack")) },
    ]) {
        const vm = await createVm(options);
        assert.equal(vm.findFunction("npc/guard", "answer").evaluate(), 42);
        assert.throws(() => vm.start("constructor"), { kind: "script", message: /constructor/ });
    }
});

test("a function that fails to find a script fails that call alone", async () => {
    const finders = { "async.bide": async () => "", "throws.bide": () => JSON.parse("{"), "uses.bide": () => vm.compile("a") };
    const vm = await createVm({ scripts: (file) => finders[file]() });
    assert.throws(() => vm.start("async"), { kind: "script", message: /cannot be awaited/ });
    assert.throws(() => vm.start("throws"), { kind: "script", message: /JSON/ });
    assert.throws(() => vm.start("uses"), { kind: "script", message: /must not use the VM/ });
});

test("bad options say why", async () => {
    await assert.rejects(createVm({ bundle: Uint8Array.of(1, 2, 3) }), { kind: "bundle" });
    await assert.rejects(createVm({ stepBudget: -1 }), { kind: "argument", message: /stepBudget/ });
    await assert.rejects(createVm({ sourceLanguage: "?" }), { kind: "usage", message: /language tag/ });
});

test("a mistake in a script has its place", async () => {
    const { vm, errors } = await world("x = 1;\nprint(y);");
    assert.throws(() => vm.start("main"), BideError);
    assert.throws(() => vm.start("main"), { kind: "compile", file: "main.bide", line: 2, text: /print\(y\)/ });
    assert.throws(() => vm.tick(Number.NaN), { kind: "usage" });
    assert.deepEqual(errors, []);
});

test("a runaway script gets an error, and the VM goes on", async () => {
    const scripts = {
        loop: "while (true) {}",
        deep: "fn f() { return f() + 1; } f();",
        big: "fn fill() { var list = []; while (true) push(list, [1, 2]); } fill();",
    };
    const { vm, errors, printed } = await world("print(1);", { scripts, memoryCap: 20_000_000 });
    for (const name of ["loop", "deep", "big", "main"]) {
        vm.start(name);
        vm.collect();
    }
    assert.deepEqual([errors.map(({ kind }) => kind), printed], [["budget", "stack", "memory"], ["1"]]);
});

test("every limit of nesting at once fits the engine's stack", async () => {
    assert.equal(await nestToTheLimits(createVm, true), errorsOfNesting);
});

test("if the engine's stack does overflow in the module, that VM stops and says so", async () => {
    const { vm } = await world(`x = ${"[".repeat(150)}${"]".repeat(150)};`);
    let hasOverflowed = false;
    // It climbs back until there is room for the package's JavaScript, but not for the compiler.
    const compileAtTheBottom = () => {
        try {
            compileAtTheBottom();
        } catch (error) {
            if (error instanceof BideError) hasOverflowed = true;
            else vm.compile("main");
        }
    };
    compileAtTheBottom();
    assert.ok(hasOverflowed);
    assert.throws(() => vm.tick(0), { message: /stopped for good/ });
    assert.equal((await world()).vm.start("main").state, "finished");
});

test("what onPrint throws goes to onError", async () => {
    const cause = new Error("no console");
    const { vm, errors } = await world("print(1); $done = true;", { onPrint: () => assert.fail(cause) });
    vm.start("main");
    assert.deepEqual([errors.map((error) => error.cause), vm.getGlobal("done")], [[cause], true]);
});

test("a process can be awaited", async () => {
    const { vm } = await world("fn nap(x) { wait_ticks(1); return 10 / x[0]; }");
    const nap = vm.findFunction("main", "nap");
    const processes = [nap.call([2]), nap.call([]), nap.call([1])];
    const outcomes = () => Promise.all(processes.map((process) => process.finished().catch((error) => error.kind)));
    const early = outcomes();
    processes[2].cancel();
    vm.tick(0);
    for (const each of [early, outcomes()]) assert.deepEqual(await each, [5, "index", "cancelled"]);
    assert.equal(processes[0].result, 5);
});

test("processes, groups and owners can be paused", async () => {
    const { vm, printed } = await world("n = args; fn own() { return n; } wait(1); print(n);");
    const group = vm.group("world");
    const owner = new Actor("Ann");
    const [alone] = [vm.start("main", { args: 1 }), vm.start("main", { args: 2, group }), vm.start("main", { args: 3, owner })];
    assert.deepEqual(
        vm.processes().map(({ number }) => number),
        [1, 2, 3],
    );
    assert.equal(vm.findProcess(2).findFunction("own").evaluate(), 2);
    alone.pause();
    group.timeScale = 0.5;
    vm.pauseOwned(owner);
    vm.tick(1);
    assert.deepEqual([printed, alone.isPaused, group.clock.seconds, group.timeScale], [[], true, 0.5, 0.5]);
    alone.resume();
    vm.resumeOwned(owner);
    vm.tick(1);
    assert.deepEqual(printed.sort(), ["1", "2", "3"]);
});

test("a reload moves a locked script onto the edit, unless that does not compile", async () => {
    const { vm, scripts, printed, frame } = await world('Ask(); print("old");');
    const calls = asking(vm);
    vm.start("main");
    scripts.main = "Ask(); print(";
    assert.throws(() => vm.reload(), { kind: "compile" });
    scripts.main = 'Ask(); print("new");';
    const report = vm.reload();
    assert.deepEqual([report.changedScripts, report.processes[0].fate], [["main"], "moved"]);
    calls[0].resolve();
    await frame();
    assert.deepEqual(printed, ["new"]);
});

test("the command checks scripts against describe", async () => {
    const { vm, actors } = await world();
    vm.function("Jump", () => {}, { parameters: "who: Actor" })
        .constant("Audio.MUSIC", 2)
        .event("Dawn", { type: "Number" });
    actors.event("Hit");
    const folder = folderWith({
        "host.json": vm.describe(),
        "good.bide": "Jump(self); print(Audio.MUSIC);",
        "bad.bide": "Jump();",
    });
    run(folder, command, "check", "--host", "host.json", "good.bide");
    assert.throws(() => run(folder, command, "check", "--host", "host.json", "bad.bide"), { status: 2 });
    assert.match(vm.describe(), /"Hit"[\s\S]*"Dawn"|"Dawn"[\s\S]*"Hit"/);
});

test("dispose aborts what is under way, also from inside a native", async () => {
    const { vm, printed, errors } = await world("spawn Ask(); wait_ticks(1); Quit(); Ask();");
    const calls = asking(vm);
    vm.function("Quit", () => vm.dispose());
    const waiting = vm.start("main");
    vm.tick(0);
    assert.deepEqual([calls.length, calls[0].signal.aborted], [1, true]);
    calls[0].resolve();
    await new Promise(setImmediate);
    assert.throws(() => vm.tick(0), { kind: "usage", message: /disposed/ });
    waiting.dispose();
    vm.dispose();
    assert.deepEqual([printed, errors], [[], []]);
});

test("the collector releases values that are dropped", async () => {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const { vm } = await world();
    (() => {
        for (let count = 0; count < 100; count++) vm.start("main");
    })();
    assert.equal(vm.handlesHeld, 100);
    for (let round = 0; round < 100 && vm.handlesHeld > 0; round++) {
        collect();
        await new Promise(setImmediate);
    }
    assert.equal(vm.handlesHeld, 0);
});
