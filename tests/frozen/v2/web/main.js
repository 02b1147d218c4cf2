// A game on the first package. With `write` it makes game.save, and otherwise it loads that and prints what follows.
import { readFileSync, writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { BideError, createVm, Group, Instance, Process, ScriptFunction, Text, Value, Vec, Vm } from "bide";

const show = (...items) => console.log(">", items.join(" "));

class Guard {
    x = 0;
    name = "Ann";
}

const vm = await createVm({
    scripts: (file) => readFileSync(`scripts/${file}`),
    onPrint: show,
    onError: (error) => show("error", error.kind),
    seed: 1,
    stepBudget: 10_000,
    tickBudget: 100_000,
    memoryCap: 1 << 26,
    callDepth: 100,
    sourceLanguage: "en",
    listEveryOption: false,
});
const guard = new Guard();
const restarts = { restartAfterLoad: true };
let answer;

async function walk(each, target) {
    const { signal } = vm;
    if (vm.isRestarting) show("walks on");
    for (; each.x < target; each.x++) await vm.nextTick(signal);
    return each.x;
}
async function say(speaker, line) {
    show(speaker.name, line instanceof Text, line, line.id, line.tags[0]);
    for (let tick = 0; tick < 2; tick++) await vm.nextTick();
}
function choose(options) {
    show(options.join(" / "));
    return new Promise((resolve) => (answer = resolve));
}
vm.class("Guard", Guard, { id: (each) => each.name })
    .property("x", (each) => each.x)
    .event("Freed", { type: "String" })
    .method("walk", walk, restarts);
vm.function("Show", say, { ...restarts, parameters: "speaker: Guard?, line: Text", repeatable: true })
    .function("Pick", choose, restarts)
    .dialogueFunctions("Show", "Pick")
    .function("Twice", (step) => new Vec(step.x * 2, step.y * 2), { parameters: "Vec2", result: "Vec2", neverLocks: true })
    .function("Hold", (who) => vm.lockOn(who, "Freed"), { onCancel: (who) => show("cancelled", who.name), onSkip: () => "cut short" })
    .constant("Audio.MUSIC", 2)
    .event("Bell");

async function tick(count) {
    while (count-- > 0) {
        vm.tick(0.25);
        await setImmediate();
    }
}

async function write() {
    vm.setGlobal("toll", 5);
    const scene = vm.start("gate", { owner: guard, args: { name: "Mira" }, group: vm.group("world") });
    await tick(1);
    const data = Uint8Array.of(guard.x, scene.number, vm.keep(vm.instance("tools", "Quest")));
    writeFileSync("game.save", vm.save({ label: "At the gate", data }));
}

async function goOn() {
    vm.setLanguage("fr");
    const bytes = readFileSync("game.save");
    const { label, data, ticks, seconds } = vm.readSave(bytes);
    guard.x = data[0];
    const report = vm.load(bytes, [guard]);
    show(label, ticks, seconds, report.processes[0].fate, report.unmatchedObjects.length, report.changedScripts.length);
    const scene = vm.findProcess(data[1]);
    const ending = scene.finished();
    show(vm instanceof Vm, scene instanceof Process, scene.state, scene.isAlive, vm.processes().length, vm.getGlobal("toll"));
    vm.raise("Bell", "ding");
    await tick(4);
    answer(0);
    await setImmediate();
    await tick(1);
    show((await ending)[0].y, scene.result[1], vm.isIdle, vm.clock.ticks);

    const world = vm.group("world");
    world.timeScale = 2;
    show(world instanceof Group, world.name, world.timeScale, world.clock.seconds);
    const quest = vm.kept(data[2]);
    quest.set("stage", quest.get("stage") + 1);
    show(quest instanceof Instance, quest instanceof Value, quest.name, quest.fields, quest.get("stage"));
    quest.dispose();
    vm.releaseKept(data[2]);
    show(vm.findFunction("tools", "add").evaluate(1, 2), vm.reload().changedScripts.length);
    const hold = vm.findFunction("tools", "hold");
    hold.call(guard).cancel();
    const held = hold.callWith({ owner: guard, group: world }, guard);
    vm.pauseOwned(guard);
    held.skip();
    await tick(1);
    show(hold instanceof ScriptFunction, held.isPaused, held.isSkipping);
    vm.resumeOwned(guard);
    await tick(1);
    hold.call(guard);
    vm.raiseOn(guard, "Freed", "in full");
    vm.runReady();
    vm.destroy(guard);
    vm.findFunction("tools", "fail").call();
    vm.collect();
    show(vm.describe().includes("MUSIC"), vm.memoryUsed > 0);

    const other = await createVm({ scripts: { wrong: "\nprint(nobody);" } });
    try {
        other.compile("wrong");
    } catch (error) {
        show(error instanceof BideError, error.kind, error.line);
    }
    other.dispose();
}

await (process.argv[2] === "write" ? write() : goOn());
vm.dispose();
