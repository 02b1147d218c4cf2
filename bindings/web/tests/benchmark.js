// Times programs beside the native command, a call each way, and the unpacking.    usage: node tests/benchmark.js
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createVm } from "bide";
import { command, project, run } from "./installed.js";

/** In milliseconds. */
function bestOf(rounds, work) {
    let best = Infinity;
    for (let round = 0; round < rounds; round++) {
        const start = performance.now();
        work();
        best = Math.min(best, performance.now() - start);
    }
    return best;
}

const programs = join(project, "tests/bench/programs");
for (const name of ["fib", "nbody", "maps", "strings", "pingpong"]) {
    const vm = await createVm({ scripts: (file) => readFileSync(join(programs, file)), stepBudget: Infinity, onPrint: () => {} });
    const own = bestOf(5, () => {
        vm.start(name);
        while (!vm.isIdle) vm.tick(1 / 60);
    });
    const native = bestOf(5, () => run(programs, command, "run", `${name}.bide`));
    console.log(`${name}: ${own.toFixed(0)} ms, which is ${(own / native).toFixed(1)} times the command's`);
    vm.dispose();
}

const count = 200_000;
const main = "fn add(a, b) { return a + b; } fn loop(count) { for (i in 0..count) Add(i, 1); }";
const vm = await createVm({ scripts: { main }, stepBudget: Infinity });
vm.function("Add", (left, right) => left + right);
const [add, loop] = ["add", "loop"].map((name) => vm.findFunction("main", name));
const calls = {
    "a script calls JavaScript": () => loop.evaluate(count),
    "JavaScript calls a script": () => {
        for (let index = 0; index < count; index++) add.evaluate(index, 1);
    },
};
for (const [name, work] of Object.entries(calls)) console.log(`${name}: ${((bestOf(5, work) / count) * 1e6).toFixed(0)} ns`);
