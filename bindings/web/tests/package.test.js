import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { freshProject, project, run, write } from "./installed.js";
import { expectedOf, filesOf } from "./manual.js";

const manual = filesOf("docs/embedding/web.md");
const readme = filesOf("bindings/web/README.md")["rest.js"];
const folder = freshProject({ ...manual, "readme.js": readme });

test("the snippets of the manual and the README run in a fresh project", () => {
    for (const [name, program] of Object.entries({
        "game.js": manual["game.js"],
        "rest.js": manual["rest.js"],
        "readme.js": readme,
    })) {
        assert.notEqual(expectedOf(program), "");
        assert.equal(run(folder, process.execPath, name), expectedOf(program));
    }
});

test("its types pass a right program, and catch wrong ones", () => {
    write(folder, {
        "typed.ts": `import { BideError, createVm, type Text, type Vm } from "bide";
            class Actor { x = 0; constructor(readonly name: string) {} }
            const vm: Vm = await createVm({ scripts: { main: "" }, onError: (error: BideError) => error.line });
            vm.function("Say", (speaker: Actor | null, line: Text) => speaker?.name + line.id).function("Add", (a, b) => a + b);
            const actors = vm.class("Actor", Actor, { id: (actor) => actor.name });
            actors.method("Walk", async (actor, to: number) => actor.x + to, { onSkip: (actor) => actor.x });
            new Blob([vm.save()]);
            // @ts-expect-error
            actors.property("y", (actor) => actor.y);
            // @ts-expect-error
            vm.start("main").state === "done";`,
    });
    const tsc = join(project, "bindings/web/node_modules/.bin/tsc");
    for (const [module, resolution] of [
        ["node16", "node16"],
        ["esnext", "bundler"],
    ])
        run(
            folder,
            tsc,
            "--noEmit",
            "--strict",
            "--target",
            "es2022",
            "--module",
            module,
            "--moduleResolution",
            resolution,
            "typed.ts",
        );
});
