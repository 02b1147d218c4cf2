import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, folderWith, run } from "./installed.js";
import { Actor, asking, world } from "./world.js";

// zstd takes other settings and more blocks as a save grows.
for (const size of [3, 2_000, 15_000, 200_000]) {
    test(`a save of ${size} items has the bytes of the command's, and each loads in the other`, async () => {
        const main = `struct Bag { gold = 1; } $bag = Bag(); items = [];
            for (i in 0..${size}) push(items, i % 2 == 0 ? sin(random()) : "é{i / 7}");
            on("Bell", fn () { print("rung"); });
            together { wait(0.5); wait_ticks(40); }
            print(items[${size - 1}], random(), $bag);`;
        const folder = folderWith({ "main.bide": main });
        run(folder, command, "run", "main.bide", "--ticks", "3", "--save", "native.save");
        const native = readFileSync(join(folder, "native.save"));
        const { vm, printed } = await world(main);
        vm.start("main");
        for (let tick = 0; tick < 3; tick++) vm.tick(1 / 60);
        const own = vm.save(vm.readSave(native));
        assert.ok(native.equals(own));

        writeFileSync(join(folder, "own.save"), own);
        vm.load(native);
        for (let tick = 0; tick < 60; tick++) vm.tick(1 / 60);
        assert.equal(printed.length, 1);
        assert.equal(run(folder, command, "run", "main.bide", "--load", "own.save", "--ticks", "60"), `${printed[0]}\n`);
    });
}

test("objects are matched by id, and the game's data comes back", async () => {
    const main = "wait_ticks(1); print(self.name, $friend == nil);";
    const first = await world(main);
    const name = "Ann😀".repeat(40);
    first.vm.setGlobal("friend", new Actor("Bob"));
    const { number } = first.vm.start("main", { owner: new Actor(name) });
    const kept = first.vm.keep([1]);
    const bytes = first.vm.save({ label: "Slot", data: Uint8Array.of(1, 2) });

    const { vm, printed } = await world(main);
    assert.deepEqual(vm.readSave(bytes), { label: "Slot", data: Uint8Array.of(1, 2), ticks: 0, seconds: 0 });
    const report = vm.load(bytes, [new Actor("Stranger"), new Actor(name)]);
    assert.deepEqual(report.unmatchedObjects, [{ className: "Actor", pointer: 1, id: "Bob" }]);
    assert.deepEqual([vm.kept(kept), vm.findProcess(number).state], [[1], "locked"]);
    vm.tick(0);
    vm.load(bytes, new Map([[2, new Actor("By pointer")]]));
    vm.tick(0);
    assert.deepEqual(printed, [`${name} true`, "By pointer true"]);
    vm.releaseKept(kept);
    assert.throws(() => vm.kept(kept), { kind: "argument" });
});

test("data that looks like the table of ids is still the game's", async () => {
    const { vm } = await world();
    const data = new TextEncoder().encode("Bide.NET ids 1\n\xff");
    assert.deepEqual(vm.readSave(vm.save({ data })).data, data);
});

test("two objects with one id stop a save and a load", async () => {
    const { vm } = await world();
    const twins = [new Actor("Ann"), new Actor("Ann")];
    vm.setGlobal("twins", twins);
    assert.throws(() => vm.save(), { kind: "save", message: /"Ann"/ });
    vm.destroy(twins[1]);
    assert.throws(() => vm.load(vm.save(), twins), { kind: "save", message: /"Ann"/ });
});

test("a damaged save changes nothing", async () => {
    const { vm, printed, frame } = await world("print(Ask());");
    const calls = asking(vm);
    vm.start("main").dispose();
    const bytes = vm.save();
    bytes[bytes.length >> 1] ^= 1;
    for (const bad of [bytes, new Uint8Array()]) assert.throws(() => vm.load(bad), { kind: "save" });
    assert.throws(() => vm.load("text"), { kind: "type" });
    calls[0].resolve(1);
    await frame();
    assert.deepEqual([printed, vm.handlesHeld], [["1"], 0]);
});

test("a load aborts what was pending, and the next tick restarts what the save held", async () => {
    const { vm, printed, errors, frame } = await world("print(Ask(self, [1]));");
    const calls = asking(vm, { restartAfterLoad: true });
    const process = vm.start("main", { owner: new Actor("Ann") });
    const ending = process.finished();
    const owner = new Actor("Ann");
    vm.load(vm.save(), [owner]);
    await assert.rejects(ending, { kind: "cancelled" });
    assert.throws(() => process.state, { kind: "usage" });
    process.dispose();
    // A save before the restart still holds the call.
    vm.load(vm.save(), [owner]);
    calls[0].resolve("stale");
    await frame();
    assert.deepEqual(
        calls.map(({ signal, isRestarting }) => [signal.aborted, isRestarting]),
        [
            [true, false],
            [false, true],
        ],
    );
    assert.equal(calls[1].values[0], owner);
    assert.deepEqual(calls[1].values[1], [1]);
    calls[1].resolve("fresh");
    await frame();
    assert.deepEqual([printed, errors, vm.handlesHeld], [["fresh"], [], 0]);
});

test("a pending call throws after a load if it cannot restart", async () => {
    for (const [restartAfterLoad, reason] of [
        [false, /restartAfterLoad/],
        [true, /is gone/],
    ]) {
        const { vm, printed, frame } = await world("try { Ask(args); } catch (e) { print(e.message); }");
        const calls = asking(vm, { restartAfterLoad });
        vm.start("main", { args: new Actor("Left out") });
        vm.load(vm.save());
        await frame();
        assert.match(printed[0], reason);
        assert.equal(calls.length, 1);
    }
});

test("a method restarts, and a lock on an event needs no restart", async () => {
    const { vm, actors, printed, frame } = await world("print(self.Walk()); print(Bell());");
    actors.method("Walk", (actor) => (vm.isRestarting ? actor.name : new Promise(() => {})), { restartAfterLoad: true });
    vm.function("Bell", () => vm.lock("Rung"));
    const owner = new Actor("Ann");
    vm.start("main", { owner });
    for (let round = 0; round < 2; round++) {
        vm.load(vm.save(), [owner]);
        await frame();
        await frame();
    }
    vm.raise("Rung", "ding");
    await frame();
    assert.deepEqual(printed, ["Ann", "ding"]);
});
