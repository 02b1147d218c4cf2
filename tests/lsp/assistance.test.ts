// Completion, hover and signature help, mostly on code that does not yet compile.
import assert from "node:assert/strict";
import * as lsp from "vscode-languageserver-protocol/node";
import { editorTest } from "./editor";
import { game } from "./game";

const main = "main.bide";

function typedAtEnd(text: string): typeof game {
    return { ...game, [main]: `${game[main]}/*end*/ ${text.replace("‸", "")}` };
}

const completions: [typed: string, offered: string[], absent: string[]][] = [
    ["‸", ["Speak", "hero", "greet", "quests", "print", "while"], ["CreateSprite", "friend"]],
    ["Sp‸", ["Speak"], []],
    ["fn open(door) { var key = 1; if (‸", ["door", "key", "hero"], ["friend"]],
    ["quests.‸", ["reward", "BONUS"], ["Speak", "amount"]],
    ['print("😀 {quests.re‸', ["reward"], ["Speak"]],
    ["hero.‸", ["mood"], ["Speak"]],
    ["struct Quest { stage; fn advance() {} } rats = Quest();\nrats.‸", ["stage", "advance"], ["mood"]],
    ["struct Quest { title; stage; } Quest(title: 1, ‸", ["stage:", "hero"], ["title:"]],
    ["print($‸", ["$gold"], ["Speak"]],
    ['lock("‸', ["Dawn"], ["Speak"]],
    ['start("‸");', ["inn"], ["Speak"]],
    ["// Sp‸", [], ["Speak"]],
    ['print("Sp‸");', [], ["Speak"]],
];

for (const [typed, offered, absent] of completions) {
    editorTest(`completion: ${typed}`, typedAtEnd(typed), async (editor) => {
        const labels = (await editor.completions(main, `/*end*/ ${typed}`)).map(({ label }) => label);
        assert.deepEqual(
            [...offered, ...absent].filter((label) => labels.includes(label)),
            offered,
        );
        assert.equal(new Set(labels).size, labels.length);
    });
}

editorTest("completion: a global replaces its $, whatever the editor calls a word", typedAtEnd('"😀" + $go'), async (editor) => {
    const item = (await editor.completions(main, "+ $go‸")).find(({ label }) => label === "$gold");
    const { start, end } = { start: editor.find(main, "+ ‸$go").start, end: editor.find(main, "+ $go‸").end };
    assert.deepEqual(item?.textEdit, { range: { start, end }, newText: "$gold" });
});

const canLock = /\bcan lock/i;

editorTest("hover: a native has its parameters and its doc", game, async (editor) => {
    assert.match(await editor.hover(main, "Sp‸eak"), /Speak\(who.*words.*Shows a bubble until it is read/s);
    assert.match(await editor.hover(main, "hero.mo‸od"), /How it feels/);
    assert.equal(await editor.hover(main, "// rew‸ard"), "");
});

editorTest("hover: whether a call can lock", game, async (editor) => {
    assert.match(await editor.hover(main, "‸Speak"), canLock);
    assert.match(await editor.hover(main, "gr‸eet(hero"), canLock);
    for (const place of ["Ca‸st", "dou‸ble(2", "rew‸ard(quests"]) {
        const text = await editor.hover(main, place);
        assert.match(text, /lock/i);
        assert.doesNotMatch(text, canLock);
    }
});

editorTest("hover: below a line that does not parse", { ...game, [main]: `var = ;\n${game[main]}` }, async (editor) => {
    assert.match(await editor.hover(main, "gr‸eet(hero"), /greet\(friend, times/);
});

const signatures: [typed: string, callee: string, parameter: string][] = [
    ["Speak(‸", "Speak", "who"],
    ["Speak(hero, ‸", "Speak", "words"],
    ['Speak(Cast("😀, (")‸, "");', "Speak", "who"],
    ["Speak(hero, double(‸", "double", "amount"],
    ["greet([1, {a: 2, b: 3}, ‸", "greet", "friend"],
    ["greet(double(1),\n    ‸", "greet", "times"],
    ['print("{quests.reward(‸', "reward", "amount"],
    ["fn é(ça, où) {} é(1, ‸", "é", "où"],
];

for (const [typed, callee, expected] of signatures) {
    editorTest(`signature help: ${JSON.stringify(typed)}`, typedAtEnd(typed), async (editor) => {
        const help = await editor.connection.sendRequest(lsp.SignatureHelpRequest.type, editor.at(main, `/*end*/ ${typed}`));
        const signature = help?.signatures[help.activeSignature ?? 0];
        assert.ok(signature, "no signature");
        assert.ok(signature.label.includes(`${callee}(`), signature.label);
        const label = signature.parameters?.[signature.activeParameter ?? help?.activeParameter ?? 0]?.label ?? "";
        assert.equal((typeof label === "string" ? label : signature.label.slice(...label)).split(/[ :]/)[0], expected);
    });
}

editorTest("every request is answered after every key of a script", { ...game, [main]: "" }, async (editor) => {
    const requests = ["completion", "hover", "signatureHelp", "definition"];
    let typed = "";
    for (const key of game[main]) {
        await editor.replace(main, [`${typed}‸`, key]);
        typed += key;
        const place = editor.at(main, `${typed}‸`);
        await Promise.all([
            ...requests.map((request) => editor.connection.sendRequest(`textDocument/${request}`, place)),
            editor.connection.sendRequest(lsp.DocumentSymbolRequest.type, editor.whole(main)),
        ]);
    }
    await editor.expectUnderlined(main, []);
    assert.deepEqual(await editor.definition(main, "gr‸eet(hero"), ["main.bide:4 greet"]);
});
