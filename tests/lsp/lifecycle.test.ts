// The rules of LSP 3.17 on starting, stopping and bad requests.
import assert from "node:assert/strict";
import * as lsp from "vscode-languageserver-protocol/node";
import { editorTest, serverTest } from "./editor";
import { game } from "./game";

const main = "main.bide";
const { ServerNotInitialized, InvalidRequest, InvalidParams, MethodNotFound } = lsp.ErrorCodes;

serverTest("lifecycle: the server announces each feature", {}, async (editor) => {
    const offered = await editor.initialize();
    const sync = offered.textDocumentSync;
    assert.equal(typeof sync === "object" ? sync.change : sync, lsp.TextDocumentSyncKind.Incremental);
    assert.equal(offered.positionEncoding ?? "utf-16", "utf-16");
    for (const feature of ["hover", "definition", "references", "rename", "documentSymbol"] as const) {
        assert.ok(offered[`${feature}Provider`], feature);
    }
    assert.ok(offered.completionProvider?.triggerCharacters?.includes("."));
    assert.ok(offered.signatureHelpProvider?.triggerCharacters?.includes("("));
    await editor.quit();
});

serverTest("lifecycle: no request before initialize, or after shutdown", game, async (editor) => {
    await assert.rejects(editor.hover(main, "‸greet"), { code: ServerNotInitialized });
    await editor.initialize();
    await editor.connection.sendRequest(lsp.ShutdownRequest.type);
    await assert.rejects(editor.hover(main, "‸greet"), { code: InvalidRequest });
    await editor.connection.sendNotification(lsp.ExitNotification.type);
    assert.equal(await editor.exited, 0);
});

serverTest("lifecycle: exit without shutdown fails", {}, async (editor) => {
    await editor.initialize();
    await editor.connection.sendNotification(lsp.ExitNotification.type);
    assert.equal(await editor.exited, 1);
});

serverTest("lifecycle: the server ends with its editor", {}, async (editor) => {
    await editor.initialize();
    editor.server.stdin.end();
    assert.notEqual(await editor.exited, null);
});

editorTest("lifecycle: the server goes on after bad messages", game, async (editor) => {
    const { connection } = editor;
    await assert.rejects(connection.sendRequest("bide/nothing", {}), { code: MethodNotFound });
    await assert.rejects(connection.sendRequest("$/nothing", {}), { code: MethodNotFound });
    await assert.rejects(connection.sendRequest("textDocument/hover", {}), { code: InvalidParams });
    await assert.rejects(connection.sendRequest("textDocument/hover", { ...editor.whole(main), position: "top" }), {
        code: InvalidParams,
    });
    await connection.sendNotification("bide/nothing", {});
    await connection.sendNotification("$/cancelRequest", { id: 999 });
    await connection.sendNotification("textDocument/didChange", {});
    editor.server.stdin.write("Content-Length: 5\r\n\r\n{oops");
    const farAway = { ...editor.whole(main), position: { line: 999, character: 999 } };
    assert.equal(await connection.sendRequest(lsp.HoverRequest.type, farAway), null);
    assert.deepEqual(await editor.definition(main, "‸greet(hero"), ["main.bide:4 greet"]);
});
