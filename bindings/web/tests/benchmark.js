// Times start-up, programs beside the native command, and a call each way.    usage: node tests/benchmark.js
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

async function timeStart(name, start) {
    const began = performance.now();
    await start();
    console.log(`${name}: ${(performance.now() - began).toFixed(0)} ms`);
}

const plain = readFileSync(new URL("../out/bide.wasm", import.meta.url));
await timeStart("the first VM, from the plain module", async () => createVm({ module: await WebAssembly.compile(plain) }));
globalThis.fetch = async (url) => new Response(readFileSync(url));
await timeStart("the first VM, from the packed module", (await import("../out/browser.js")).createVm);
await timeStart("a further VM", createVm);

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
