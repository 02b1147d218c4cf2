import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as lsp from "vscode-languageserver-protocol/node";
import { editorTest } from "./editor";
import { game, host, library } from "./game";
import { writeFiles } from "./project";

const main = "main.bide";
const { Created, Changed, Deleted } = lsp.FileChangeType;

editorTest("diagnostics: an error comes and goes as it is typed", game, async (editor) => {
    await editor.replace(main, ["greet(h‸ero", "r"]);
    await editor.expectUnderlined(main, ["hrero"]);
    assert.equal(editor.diagnostics(main)[0]?.severity, lsp.DiagnosticSeverity.Error);
    assert.match(editor.diagnostics(main)[0]?.message ?? "", /\bhero\b/);
    assert.equal(editor.diagnostics(main)[0]?.code, "unknown-name");
    await editor.replace(main, ["hrero", "hero"]);
    await editor.expectUnderlined(main, []);
});

editorTest("diagnostics: a warning has its name", { [main]: "fn f() { var idle = 1; }\nf();" }, async (editor) => {
    await editor.expectUnderlined(main, ["idle"]);
    assert.equal(editor.diagnostics(main)[0]?.severity, lsp.DiagnosticSeverity.Warning);
    assert.equal(editor.diagnostics(main)[0]?.code, "unused-variable");
});

const typed = {
    [main]: 'import "a" as a;\nprint(abs(a.f()), abs($level), "$gold");',
    "a.bide": "fn f() { return 1; }\n$level = 2;",
};
editorTest("diagnostics: types and globals from another script follow its edits", typed, async (editor) => {
    await editor.open("a.bide");
    await editor.replace("a.bide", ["return 1", 'return "one"']);
    await editor.expectUnderlined(main, ["a.f()"]);
    await editor.replace("a.bide", ["= 2", '= "two"']);
    await editor.expectUnderlined(main, ["a.f()", "$level"]);
    await editor.replace("a.bide", ["$level", "$gold = 0; $level"]);
    await editor.expectUnderlined(main, ["a.f()", "$level", "$gold"]);
});

for (const [title, end] of Object.entries({ LF: "\n", CRLF: "\r\n", CR: "\r" })) {
    const files = { [main]: ["// 😀", 'print("😀é𝄞", first);', "print(1);", 'print("名", second);'].join(end) };
    editorTest(`diagnostics: edits and ranges count UTF-16 units, with ${title}`, files, async (editor) => {
        await editor.expectUnderlined(main, ["first", "second"]);
        assert.deepEqual(editor.diagnostics(main)[0]?.range, lsp.Range.create(1, 15, 1, 20));
        await editor.replace(main, ["é𝄞", "😀"], [`first);${end}print(1`, `2);${end}${end}print("😀", third`], ["second", "3"]);
        await editor.expectUnderlined(main, ["third"]);
        assert.deepEqual(editor.diagnostics(main)[0]?.range, lsp.Range.create(3, 12, 3, 17));
    });
}

editorTest("diagnostics: a column past the end of a line means its end", { [main]: "print(\r\n);" }, async (editor) => {
    await editor.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
        textDocument: { uri: editor.uri(main), version: 2 },
        contentChanges: [{ range: lsp.Range.create(0, 99, 0, 99), text: "oops" }],
    });
    await editor.eventually(() => assert.deepEqual(editor.diagnostics(main)[0]?.range, lsp.Range.create(0, 6, 0, 10)));
});

editorTest("diagnostics: a change with no range replaces the text", { [main]: "print(1);" }, async (editor) => {
    await editor.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
        textDocument: { uri: editor.uri(main), version: 2 },
        contentChanges: [{ text: "\nprint(oops);" }],
    });
    await editor.eventually(() => assert.deepEqual(editor.diagnostics(main)[0]?.range, lsp.Range.create(1, 6, 1, 10)));
});

editorTest("diagnostics: an unsaved edit reaches importers, until it is thrown away", game, async (editor) => {
    await editor.open(library);
    await editor.replace(library, ["const BONUS", "const EXTRA"], ["+ BONUS", "+ EXTRA"]);
    await editor.eventually(() => assert.match(editor.diagnostics(main)[0]?.message ?? "", /BONUS/));
    await editor.close(library);
    await editor.expectUnderlined(main, []);
});

editorTest("diagnostics: a script is made and removed on the disk", { [main]: 'import "a" as a;\na.f();' }, async (editor) => {
    const isMissing = () => assert.equal(editor.diagnostics(main)[0]?.range.start.line, 0);
    await editor.eventually(isMissing);
    writeFiles(editor.folder, { "a.bide": "fn f() {}" });
    await editor.fileChanged("a.bide", Created);
    await editor.expectUnderlined(main, []);
    rmSync(join(editor.folder, "a.bide"));
    await editor.fileChanged("a.bide", Deleted);
    await editor.eventually(isMissing);
});

editorTest("diagnostics: a script that was never saved", game, async (editor) => {
    await editor.open("scène 2.bide", 'Cast("a"); oops();');
    await editor.expectUnderlined("scène 2.bide", ["oops"]);
    await editor.close("scène 2.bide");
    await editor.expectUnderlined("scène 2.bide", []);
});

editorTest("diagnostics: a buffer with no path", {}, async (editor) => {
    const textDocument = { uri: "untitled:Untitled-1", languageId: "bide", version: 1, text: "print(oops);" };
    await editor.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    await editor.eventually(() => assert.match(editor.diagnostics(textDocument.uri)[0]?.message ?? "", /oops/));
});

const twoHosts = { ...game, [main]: 'Cast("a"); CreateSprite("b");' };

editorTest("diagnostics: the natives follow bide.json and the host description", twoHosts, async (editor) => {
    await editor.expectUnderlined(main, ["CreateSprite"]);
    writeFiles(editor.folder, { "natives.json": JSON.stringify({ ...host, natives: [] }) });
    await editor.fileChanged("natives.json", Changed);
    await editor.expectUnderlined(main, ["Cast", "CreateSprite"]);
    rmSync(join(editor.folder, "bide.json"));
    await editor.fileChanged("bide.json", Deleted);
    await editor.expectUnderlined(main, ["Cast"]);
});

editorTest("diagnostics: a broken host description is reported", { ...twoHosts, "natives.json": "{" }, async (editor) => {
    await editor.eventually(() => {
        const told = [...editor.messages, ...editor.diagnostics(main).map(({ message }) => message)];
        assert.match(told.join("\n"), /natives\.json/);
    });
    writeFiles(editor.folder, game);
    await editor.fileChanged("natives.json", Changed);
    await editor.expectUnderlined(main, ["CreateSprite"]);
});
