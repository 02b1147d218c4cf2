// Looks inside the .vsix that `./dev extension` packs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { test } from "node:test";

const archive = "../../build/bide.vsix";

function packed(path: string): string {
    return execFileSync("unzip", ["-p", archive, posix.join("extension", path)], { encoding: "utf8", maxBuffer: 1 << 24 });
}

const manifest = JSON.parse(packed("package.json"));

test("package: it holds the files that its manifest names, and no others", () => {
    const { grammars, languages } = manifest.contributes;
    const needed = [manifest.main, grammars[0].path, languages[0].configuration, "package.json", "README.md", "out/LICENSE.txt"];
    assert.deepEqual(
        execFileSync("unzip", ["-Z1", archive], { encoding: "utf8" }).trim().split("\n").sort(),
        ["[Content_Types].xml", "extension.vsixmanifest", ...needed.map((path) => posix.join("extension", path))].sort(),
    );
    assert.equal(JSON.parse(packed(grammars[0].path)).scopeName, grammars[0].scopeName);
});

test("package: its code needs only VS Code and Node", () => {
    const modules = [...packed(manifest.main).matchAll(/\brequire\("([^"]+)"\)/g)].map((match) => match[1] ?? "");
    assert.deepEqual([...new Set(modules.filter((name) => !isBuiltin(name)))], ["vscode"]);
});

test("package: it carries the licences of what is bundled", () => {
    assert.match(packed("out/LICENSE.txt"), /The Bide authors.*-- vscode-jsonrpc --.*Microsoft/s);
});

test("package: an untrusted workspace cannot set the command", () => {
    const settings = Object.keys(manifest.contributes.configuration.properties);
    assert.deepEqual(settings, ["bide.path"]);
    assert.deepEqual(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations, settings);
});

test("package: its version is the command's", () => {
    assert.equal(execFileSync("../../build/tools/bide", ["--version"], { encoding: "utf8" }), `bide ${manifest.version}\n`);
});

test("the lock file pins every package, and names no registry", () => {
    const lock: { packages: Record<string, object> } = JSON.parse(readFileSync("package-lock.json", "utf8"));
    for (const [path, entry] of Object.entries(lock.packages)) {
        assert.ok(!("resolved" in entry), `${path} names a registry`);
        assert.ok(path === "" || "integrity" in entry, `${path} has no checksum`);
    }
});
