// The language's own tests, where they need nothing of the stage's.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { createVm } from "bide";
import { project } from "./installed.js";

function scriptsIn(folder) {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) return entry.name === "lib" ? [] : scriptsIn(path);
        return entry.name.endsWith(".bide") ? [path] : [];
    });
}

test("scripts print what they expect, with a save and a load in each of their first ticks", async (context) => {
    let played = 0;
    for (const path of scriptsIn(join(project, "scripts/tests"))) {
        // A NUL means UTF-16, whose marks this does not read.
        const source = readFileSync(path, "utf8");
        if (source.includes("\0") || /\/\/ expect (compile )?error/.test(source) || existsSync(join(dirname(path), "bide.json")))
            continue;
        const printed = [];
        const errors = [];
        const vm = await createVm({
            scripts: (file) => readFileSync(join(dirname(path), file)),
            onPrint: (line) => printed.push(...line.split("\n")),
            onError: (error) => errors.push(error),
        });
        try {
            vm.start(basename(path, ".bide"));
            vm.runReady();
        } catch (error) {
            assert.equal(error.kind, "compile", path);
            errors.push(error);
        }
        for (let tick = 0; tick < 100_000 && !vm.isIdle; tick++) {
            if (tick < 3) vm.load(vm.save());
            vm.tick(1 / 60);
        }
        vm.dispose();
        // The stage's natives are unknown here.
        if (errors.some(({ kind }) => kind === "compile") || /\b(self|Spawn|Move|Say)\b/.test(source)) continue;
        const expected = [...source.matchAll(/\/\/ expect: ?([^\r\n]*)/g)].map((match) => match[1]);
        assert.deepEqual({ path, printed, errors }, { path, printed: expected, errors: [] });
        played++;
    }
    context.diagnostic(`${played} scripts`);
    assert.ok(played > 300);
});
