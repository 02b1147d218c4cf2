import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { withProject, writeFiles } from "../../../tests/lsp/project";
import { looseRoot } from "../source/root";

test("root: it is the outermost folder with a script, within the open one, unless there is a project file", () =>
    withProject({ "outside.bide": "", "game/scripts/main.bide": "", "game/scripts/act/one/inn.bide": "" }, (folder) => {
        const scene = join(folder, "game/scripts/act/one");
        assert.equal(looseRoot(scene, join(folder, "game")), join(folder, "game/scripts"));
        assert.equal(looseRoot(scene, join(folder, "game/scripts/act")), scene);
        assert.equal(looseRoot(scene, join(folder, "gam")), undefined);
        assert.equal(looseRoot(join(folder, "game/missing"), join(folder, "game")), undefined);
        writeFiles(folder, { "bide.json": "{}" });
        assert.equal(looseRoot(scene, join(folder, "game")), undefined);
    }));
