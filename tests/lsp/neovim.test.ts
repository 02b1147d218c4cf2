// Runs neovim.lua in the Neovim on PATH, whose whole configuration is the manual's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { game, library } from "./game";
import { bide, checkout, withProject } from "./project";

test("Neovim, set up as the manual says", async () => {
    const setUp = /^```lua\n(.*?)^```$/ms.exec(readFileSync(join(checkout, "docs/writing/text-editors.md"), "utf8"))?.[1];
    assert.ok(setUp, "docs/writing/text-editors.md has no Lua block");
    const steps = readFileSync(join(checkout, "tests/lsp/neovim.lua"), "utf8");
    await withProject({ ...game, "init.lua": setUp, "steps.lua": steps }, (folder) => {
        const ownFolders = ["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(folder, ".home")]);
        const run = spawnSync("nvim", ["--headless", "-n", "-i", "NONE", "-u", "init.lua", "main.bide", "+luafile steps.lua"], {
            cwd: folder,
            env: { ...process.env, ...Object.fromEntries(ownFolders), PATH: dirname(bide) + delimiter + process.env.PATH },
            encoding: "utf8",
            timeout: 60_000,
        });
        assert.equal(run.status, 0, run.error?.message ?? run.stderr);
        assert.doesNotMatch(run.stderr, /error|deprecated/i);
        const saved = (name: string) => readFileSync(join(folder, name), "utf8");
        assert.equal(saved("main.bide"), game["main.bide"].replaceAll("quests.reward", "quests.récompense"));
        assert.equal(saved("inn.bide"), game["inn.bide"].replace("royal.reward", "royal.récompense"));
        assert.equal(saved(library), game[library].replace("reward", "récompense"));
    });
});
