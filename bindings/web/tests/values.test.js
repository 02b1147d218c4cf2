import assert from "node:assert/strict";
import { test } from "node:test";
import { Group, Instance, Process, ScriptFunction, Text, Vec } from "bide";
import { Actor, world } from "./world.js";

async function functions(source, options) {
    const made = await world(source, options);
    return { ...made, run: (name, ...values) => made.vm.findFunction("main", name).evaluate(...values) };
}

test("values come back as they went, as results and through a native", async () => {
    const { vm } = await world("fn same(x) { return x; } fn echo(x) { return Echo(x); }");
    vm.function("Echo", (value) => value);
    const both = ["same", "echo"].map((name) => vm.findFunction("main", name));
    const numbers = [0, -0, 0.1, 2 ** 53, 5e-324, Number.NaN, -Infinity];
    const strings = ["", "a\0b", "\ufeffmarked", "é😀"];
    const mixed = new Map([[1, "one"]]).set("two", [2]).set(true, null);
    const containers = [[], {}, [1, [2, { three: "3" }], null], mixed, new Vec(1, 2), new Vec(1, 2, 3)];
    for (const value of [null, true, false, ...numbers, ...strings, ...containers])
        for (const each of both) assert.deepEqual(each.evaluate(value), value);
    assert.equal(both[0].evaluate(undefined), null);
    for (const each of both) each.dispose();
    assert.equal(vm.handlesHeld, 0);
});

test("what no script can hold is refused, and leaks nothing", async () => {
    const { vm } = await world();
    assert.throws(() => vm.setGlobal("a", ["fine", { deep: ["\ud83d"] }]), { kind: "argument", message: /surrogate/ });
    assert.throws(() => vm.setGlobal("a", [() => 1]), { kind: "type", message: /vm\.function/ });
    assert.throws(() => vm.setGlobal("a", { date: new Date() }), { kind: "type", message: /Date is not a bound class/ });
    assert.throws(() => vm.setGlobal("a", 1n), { kind: "type" });
    assert.throws(() => vm.setGlobal("a", new Map([[null, 1]])), { kind: "index" });
    assert.throws(() => vm.setGlobal("a\0b", 1), { kind: "argument" });
    assert.equal(vm.getGlobal("a"), null);
    assert.equal(vm.handlesHeld, 0);
});

test("cycles and sharing survive both ways", async () => {
    const { run } = await functions("fn check(a) { assert(a.self == a && a.list[0] == a.list && a.list == a.again); return a; }");
    const given = { list: [] };
    given.list.push(given.list);
    Object.assign(given, { self: given, again: given.list });
    const back = run("check", given);
    assert.ok(back !== given && back.self === back && back.list[0] === back.list && back.again === back.list);
});

test("containers of any depth convert", async () => {
    const { vm } = await world();
    let deep = [];
    for (let level = 0; level < 50_000; level++) deep = [deep];
    vm.setGlobal("deep", deep);
    let depth = 0;
    for (let list = vm.getGlobal("deep"); list.length > 0; list = list[0]) depth++;
    assert.equal(depth, 50_000);
    assert.equal(vm.handlesHeld, 0);
});

test("__proto__ is a key like any other", async () => {
    const { run } = await functions("fn make() { return {__proto__: {admin: true}}; } fn names(map) { return keys(map); }");
    const made = run("make");
    assert.equal(made.admin, undefined);
    assert.equal(Object.getPrototypeOf(made), Object.prototype);
    assert.deepEqual(run("names", made), ["__proto__"]);
});

test("the memory may grow in the middle of a call", async () => {
    const { vm, run } = await functions("fn grow(text) { return [Twice(text), text]; }");
    vm.function("Twice", (text) => text + text);
    const text = "abcdefg😀".repeat(1 << 19);
    assert.ok(run("grow", text).join() === `${text}${text},${text}`);
});

test("functions, instances, processes, groups and Texts are shared", async () => {
    const { vm, run } = await functions(`struct Bag { gold = 1; }
        fn make() { var count = 0; return [fn() { count += 1; return count; }, Bag(), spawn wait(1), group("g"), "Hi" @hello]; }
        fn gold(bag) { return bag.gold; }`);
    const values = run("make");
    assert.deepEqual(
        values.map((value) => value.constructor),
        [ScriptFunction, Instance, Process, Group, Text],
    );
    const [counter, bag, process, group, text] = values;
    assert.deepEqual([counter.evaluate(), counter.evaluate()], [1, 2]);
    bag.set("gold", 7);
    assert.deepEqual([bag.name, bag.fields, bag.get("gold"), run("gold", bag)], ["Bag", ["gold"], 7, 7]);
    assert.equal(vm.instance("main", "Bag").get("gold"), 1);
    assert.deepEqual([process.state, group.name, text.id, `${text}`], ["locked", "g", "hello", "Hi"]);
    const other = await world();
    assert.throws(() => other.vm.setGlobal("bag", bag), { kind: "usage", message: /another VM/ });
    bag.dispose();
    bag.dispose();
    assert.throws(() => bag.name, { kind: "usage" });
});

test("an object is the same Object each time, until it is destroyed", async () => {
    const { vm, actors, printed, errors } = await world(`self.x += 2; print(self.Greet("you"), self == $hero, self.level);
        lock(self, "Never");`);
    class Hero extends Actor {}
    actors.property(
        "x",
        (actor) => actor.x,
        (actor, x) => Object.assign(actor, { x }),
        { type: "Number" },
    );
    actors.method("Greet", (actor, whom) => `${actor.name} greets ${whom}`);
    vm.class("Hero", Hero).property("level", () => 3);
    const hero = new Hero("Ann");
    vm.setGlobal("hero", hero);
    const process = vm.start("main", { owner: hero });
    assert.deepEqual([printed, errors, hero.x], [["Ann greets you true 3"], [], 2]);
    assert.equal(vm.getGlobal("hero"), hero);
    vm.destroy(hero);
    vm.tick(0);
    assert.deepEqual([vm.getGlobal("hero"), process.state], [null, "cancelled"]);
});

test("a plain object is an Object once it is adopted", async () => {
    const { vm, run } = await functions("fn hit(door) { door.Hit(); return door; }");
    const doors = vm.class("Door", null).method("Hit", (door) => door.hits++);
    const door = doors.adopt({ hits: 0 });
    assert.equal(run("hit", door), door);
    assert.equal(door.hits, 1);
});

test("numbers are written and read as JavaScript's own are", async () => {
    const { run } = await functions(
        "fn show(numbers) { var shown = []; for (n in numbers) push(shown, [str(n), num(str(n)), fixed(n, 3)]); return shown; }",
    );
    const numbers = [0.1, 1 / 3, 1.5e-7, 5e-324, 1.7976931348623157e308, 1e21, 123456.789, 0.000001, 2 ** 53 + 2];
    const places = (number) => (number < 1e21 ? number.toFixed(3) : `${BigInt(number)}.000`);
    assert.deepEqual(
        run("show", numbers),
        numbers.map((number) => [String(number), number, places(number)]),
    );
});
