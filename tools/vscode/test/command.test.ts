import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { findProblem, resolveCommand } from "../source/command";

test("command: a name is left to PATH", () => {
    assert.equal(resolveCommand("bide-2", "/game"), "bide-2");
    assert.equal(resolveCommand(" ", "/game"), "bide");
});

test("command: a path starts from the workspace only if that is trusted", () => {
    assert.equal(resolveCommand("./tools/bide", "/my game"), "/my game/tools/bide");
    assert.equal(resolveCommand("./tools/bide", undefined), join(homedir(), "tools/bide"));
    assert.equal(resolveCommand("~/bin/bide", "/game"), join(homedir(), "bin/bide"));
    assert.equal(resolveCommand("/opt/bide", "/game"), "/opt/bide");
});

test("command: the built one can serve", async () => {
    assert.equal(await findProblem(resolve("../../build/tools/bide"), "lsp"), undefined);
    assert.equal(await findProblem(resolve("../../build/tools/bide"), "dap"), undefined);
});

test("command: one that cannot serve is named, with the setting that mends it", async () => {
    assert.match((await findProblem(resolve("missing"), "lsp")) ?? "", /missing" was not found.*bide\.path/);
    assert.match((await findProblem(resolve("README.md"), "lsp")) ?? "", /README\.md" could not be run \(EACCES\).*bide\.path/);
    assert.match((await findProblem("true", "lsp")) ?? "", /"true" has no language server.*bide\.path/);
    assert.match((await findProblem(resolve("missing"), "dap")) ?? "", /missing" was not found.*debugged.*bide\.path/);
    assert.match((await findProblem("true", "dap")) ?? "", /"true" has no debugger.*bide\.path/);
});
