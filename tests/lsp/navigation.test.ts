// Definition, references, rename and the outline.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as lsp from "vscode-languageserver-protocol/node";
import { editorTest } from "./editor";
import { game, library } from "./game";
import { bide, type Files, writeFiles } from "./project";

const main = "main.bide";
const inn = "inn.bide";
const innText = game[inn].slice(1);

editorTest("definition: in the script, and in another", game, async (editor) => {
    assert.deepEqual(await editor.definition(main, "‸greet(hero"), ["main.bide:4 greet"]);
    assert.deepEqual(await editor.definition(main, "greet(hero‸"), ["main.bide:3 hero"]);
    assert.deepEqual(await editor.definition(main, "😀 {r‸ound}"), ["main.bide:5 round"]);
    assert.deepEqual(await editor.definition(main, "Speak(fr‸iend"), ["main.bide:4 friend"]);
    assert.deepEqual(await editor.definition(main, "quests.‸reward(quests"), [`${library}:2 reward`]);
    assert.deepEqual(await editor.definition(main, "quests.BO‸NUS"), [`${library}:1 BONUS`]);
    assert.deepEqual(await editor.definition(main, "// rew‸ard"), []);
});

const rewards = ["inn.bide:3 reward", `${library}:2 reward`, "main.bide:5 reward", "main.bide:9 reward"];

editorTest("references: in scripts that are not open, and not to a namesake", game, async (editor) => {
    assert.deepEqual(await editor.references(main, "quests.rew‸ard"), rewards);
    assert.deepEqual(
        await editor.references(main, "quests.rew‸ard", false),
        rewards.filter((place) => !place.startsWith(library)),
    );
    assert.deepEqual(await editor.references(main, "double(am‸ount"), ["main.bide:7 amount", "main.bide:7 amount"]);
});

editorTest("references: a global", game, async (editor) => {
    assert.deepEqual(
        (await editor.references(main, "$go‸ld")).map((place) => place.replace(/ \$?gold$/, "")),
        ["inn.bide:1", `${library}:3`, `${library}:4`, "main.bide:2", "main.bide:9"],
    );
});

const renames: [place: string, name: string, expected: Files][] = [
    [
        "quests.rew‸ard",
        "récompense",
        {
            [main]: game[main].replaceAll("quests.reward", "quests.récompense"),
            [inn]: innText.replace("royal.reward", "royal.récompense"),
            [library]: game[library].replace("reward", "récompense"),
        },
    ],
    [
        "$go‸ld",
        "$coins",
        {
            [main]: game[main].replaceAll("$gold", "$coins"),
            [inn]: innText.replaceAll("$gold", "$coins"),
            [library]: game[library].replaceAll("$gold", "$coins"),
        },
    ],
    ["{ro‸und}", "lap", { [main]: game[main].replaceAll("round", "lap") }],
    ["as que‸sts", "tasks", { [main]: game[main].replaceAll("quests", "tasks") }],
    ["he‸ro =", "𠮷", { [main]: game[main].replaceAll("hero", "𠮷") }],
];

for (const [place, name, expected] of renames) {
    editorTest(`rename: ${place} to ${name}, after which the game checks clean`, game, async (editor) => {
        const changed = await editor.rename(main, place, name);
        assert.deepEqual(changed, expected);
        writeFiles(editor.folder, changed);
        const check = spawnSync(bide, ["check", editor.folder], { encoding: "utf8" });
        assert.equal(check.status, 0, check.stdout + check.stderr);
    });
}

editorTest("rename: what would break the game is refused", game, async (editor) => {
    const refused: [place: string, name: string][] = [
        ["he‸ro =", "while"],
        ["he‸ro =", "two words"],
        ["he‸ro =", ""],
        ["fn gr‸eet", "double"],
        ["fn dou‸ble", "Speak"],
        ["{ro‸und}", "friend"],
        ["quests.rew‸ard", "BONUS"],
    ];
    for (const [place, name] of refused) {
        await assert.rejects(editor.rename(main, place, name), lsp.ResponseError, `${place} to ${name}`);
    }
    assert.deepEqual(await editor.rename(main, "Sp‸eak", "Talk").catch(() => ({})), {});
});

editorTest("rename: a use in a line that does not parse is not left behind", game, async (editor) => {
    await editor.replace(main, ['lock("Dawn");', "print(double(1) + );"]);
    const changed = await editor.rename(main, "fn dou‸ble", "twice").catch(() => ({}) as Files);
    assert.doesNotMatch(changed[main] ?? "", /double/);
});

editorTest(
    "outline: with half a statement at the end",
    { ...game, [main]: `${game[main]}const É = 1;\nif (` },
    async (editor) => {
        const symbols = (await editor.connection.sendRequest(lsp.DocumentSymbolRequest.type, editor.whole(main))) ?? [];
        const document = editor.document(main);
        const outline = symbols.flatMap((symbol) => {
            assert.ok(lsp.DocumentSymbol.is(symbol));
            if (symbol.kind !== lsp.SymbolKind.Function && symbol.kind !== lsp.SymbolKind.Constant) return [];
            const { name, kind, range, selectionRange } = symbol;
            assert.equal(document.getText(selectionRange), name);
            assert.ok(document.getText(range).includes(name));
            return [[name, kind, range.start.line, range.end.line]];
        });
        assert.deepEqual(outline, [
            ["greet", lsp.SymbolKind.Function, 3, 5],
            ["double", lsp.SymbolKind.Function, 6, 6],
            ["É", lsp.SymbolKind.Constant, 11, 11],
        ]);
    },
);
