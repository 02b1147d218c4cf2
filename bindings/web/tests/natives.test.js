import assert from "node:assert/strict";
import { test } from "node:test";
import { BideError } from "bide";
import { Actor, asking, world } from "./world.js";

test("a promise locks the script, which goes on in the tick after it settles", async () => {
    const { vm, printed, frame } = await world('print(Ask("Go in?")); try { Ask(); } catch (e) { print(e.kind, e.message); }');
    const calls = asking(vm);
    const process = vm.start("main");
    await frame();
    assert.deepEqual([process.state, calls[0].values, printed], ["locked", ["Go in?"], []]);
    calls[0].resolve(["yes"]);
    await frame();
    calls[1].reject(new Error("no answer"));
    await frame();
    assert.deepEqual(printed, ['["yes"]', "native Ask: no answer"]);
    assert.ok(calls.every(({ signal }) => !signal.aborted));
    process.dispose();
    assert.equal(vm.handlesHeld, 0);
});

test("whatever a native throws is thrown in the script", async () => {
    const { vm, printed, errors } = await world("for (i in 0..4) { try { Fail(i); } catch (e) { print(e.kind); } }\nFail(0);");
    const cause = new RangeError("half \ud83d");
    const overflow = () => overflow() + 1;
    vm.function("Fail", (index) => {
        if (index === 3) overflow();
        throw [new Error("plain", { cause }), Object.create(null), new BideError("index", "mine")][index];
    });
    vm.start("main");
    assert.deepEqual(printed, ["native", "native", "index", "native"]);
    assert.deepEqual(
        errors.map(({ kind, file, line, cause }) => [kind, file, line, cause.message]),
        [["native", "main.bide", 2, "plain"]],
    );
});

test("a result that does not convert is an error in the script", async () => {
    const { vm, printed, frame } = await world("for (f in [Now, Later]) { try { f(); } catch (e) { print(e.kind); } }");
    vm.function("Now", () => new Date()).function("Later", async () => new Date());
    vm.start("main");
    await frame();
    assert.deepEqual(printed, ["type", "native"]);
});

test("parameters are checked, and defaults filled in", async () => {
    const { vm, printed } = await world('print(Add(1)); f = Add; try { f("1"); } catch (e) { print(e.kind); }');
    vm.function("Add", (left, right) => left + right, { parameters: "left: Number, right: Number = 10" });
    vm.start("main");
    assert.deepEqual(printed, ["11", "type"]);
    assert.throws(() => vm.function("Add", () => {}), { kind: "usage" });
    assert.throws(() => vm.signal, { kind: "usage" });
});

test("a cancel aborts the signal at once, and a late answer does nothing", async () => {
    const { vm, errors, printed, frame } = await world("Ask(1); print(1);");
    const cancelled = [];
    const calls = asking(vm, { onCancel: (value) => cancelled.push(value) });
    for (const process of [vm.start("main"), vm.start("main")]) {
        process.cancel();
        process.dispose();
    }
    assert.deepEqual(
        [calls.map(({ signal }) => signal.reason.kind), cancelled],
        [
            ["cancelled", "cancelled"],
            [1, 1],
        ],
    );
    calls[0].resolve(1);
    calls[1].reject(new Error("late"));
    await frame();
    assert.deepEqual([printed, errors, vm.handlesHeld], [[], [], 0]);
});

test("only the loser of a race is aborted", async () => {
    const { vm, frame } = await world("race { Ask(); Ask(); }");
    const calls = asking(vm);
    vm.start("main");
    calls[1].resolve();
    await frame();
    assert.deepEqual(
        calls.map(({ signal }) => signal.aborted),
        [true, false],
    );
});

test("a call is aborted when its owner is destroyed", async () => {
    const { vm, frame } = await world("Ask(self);");
    const calls = asking(vm);
    const owner = new Actor("Ann");
    vm.start("main", { owner });
    vm.destroy(owner);
    await frame();
    assert.ok(calls[0].signal.aborted);
});

test("a lost call whose Object is gone is aborted before the script's next call", async () => {
    const { vm, printed, frame } = await world("race { Ask(args); wait_ticks(1); } print(IsAborted());");
    const calls = asking(vm);
    vm.function("IsAborted", () => calls[0].signal.aborted);
    const target = new Actor("Ann");
    vm.start("main", { args: target });
    vm.destroy(target);
    await frame();
    assert.deepEqual(printed, ["true"]);
});

test("a skip takes the handler's result", async () => {
    const { vm, printed, frame } = await world("print(Ask(4), Quiet());");
    const calls = asking(vm, { onSkip: (value) => value * 2 });
    vm.function("Quiet", () => vm.isSkipping);
    vm.start("main").skip();
    await frame();
    assert.deepEqual([printed, calls[0].signal.aborted], [["8 true"], true]);
});

test("a promise where no lock is allowed is an error, and is aborted", async () => {
    const { vm, frame } = await world("fn ask() { return Ask(); }");
    const calls = asking(vm);
    assert.throws(() => vm.findFunction("main", "ask").evaluate(), { kind: "lock" });
    assert.ok(calls[0].signal.aborted);
    calls[0].reject(new Error("unheard"));
    await frame();
});

test("nextTick takes one step a tick, and stops at a cancel", async () => {
    const { vm, frame } = await world("Walk();");
    const steps = [];
    vm.function("Walk", async () => {
        const { signal } = vm;
        try {
            for (;;) steps.push(await vm.nextTick(signal));
        } finally {
            steps.push("stop");
        }
    });
    const process = vm.start("main");
    for (let tick = 0; tick < 2; tick++) await frame();
    vm.tick(1);
    process.cancel();
    await frame();
    assert.deepEqual(steps, [1 / 60, 1 / 60, "stop"]);
});

test("a native can lock on events and time", async () => {
    const { vm, printed } = await world("print(Bell()); print(Door(self)); Nap(); print(time());");
    vm.function("Bell", () => vm.lock("Rung")).function("Door", (door) => vm.lockOn(door, "Opened"));
    vm.function("Nap", () => vm.wait(2));
    const owner = new Actor("Door");
    vm.start("main", { owner });
    vm.raise("Rung", "ding");
    vm.runReady();
    vm.raiseOn(new Actor("Another"), "Opened", "wrong");
    vm.raiseOn(owner, "Opened", "creak");
    vm.runReady();
    vm.tick(2);
    assert.deepEqual([printed, vm.clock, vm.isIdle], [["ding", "creak", "2"], { ticks: 1, seconds: 2 }, true]);
});

test("a line is a string, or a Text where the parameter says so, in the current language", async () => {
    const catalogue = 'msgctxt "halt"\nmsgid "Halt!"\nmsgstr "Halte !"\n';
    const { vm, errors, printed } = await world(': "Halt!" @halt #loud; choose { "A" { print("a"); } "B" { print("b"); } }', {
        scripts: { "locale/fr.po": catalogue },
    });
    const heard = [];
    vm.dialogueFunctions("Subtitle", "Choose");
    vm.function("Subtitle", (...values) => heard.push(...values), { parameters: "speaker: Map<String, Number>?, line: Text" });
    vm.function("Choose", (options) => options.indexOf("B"));
    vm.start("main");
    const [speaker, line] = heard;
    assert.deepEqual([speaker, line.id, line.tags, `${line}`, printed], [null, "halt", ["loud"], "Halt!", ["b"]]);
    vm.setLanguage("fr");
    assert.deepEqual([`${line}`, errors], ["Halte !", []]);
});
