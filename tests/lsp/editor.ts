// Plays an editor's part against `bide lsp`, through the libraries that VS Code's own client is built on.
import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { bide, type Files, withProject } from "./project";

/** Only a failing test waits this many milliseconds. */
export const patience = 10_000;

const capabilities: lsp.ClientCapabilities = {
    general: { positionEncodings: ["utf-16"] },
    workspace: { workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
    textDocument: {
        publishDiagnostics: { versionSupport: true },
        hover: { contentFormat: ["markdown", "plaintext"] },
        signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
        documentSymbol: { hierarchicalDocumentSymbolSupport: true },
        rename: { prepareSupport: true },
    },
};

/** Scripts are named by their paths from the folder. A place is some text of a script, with `‸` at the cursor. */
export class Editor {
    readonly server: ChildProcessWithoutNullStreams = spawn(bide, ["lsp"], { cwd: tmpdir() });
    readonly exited = new Promise<number | null>((done) => this.server.on("exit", done));
    readonly connection = lsp.createProtocolConnection(this.server.stdout, this.server.stdin);
    readonly messages: string[] = [];
    private readonly documents = new Map<string, TextDocument>();
    private readonly published = new Map<string, lsp.PublishDiagnosticsParams>();

    constructor(readonly folder: string) {
        this.server.stderr.pipe(process.stderr);
        this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (parameters) => {
            this.published.set(this.name(parameters.uri), parameters);
        });
        this.connection.onNotification(lsp.ShowMessageNotification.type, ({ message }) => void this.messages.push(message));
        this.connection.onRequest(lsp.RegistrationRequest.type, () => {});
        this.connection.onClose(() => this.connection.dispose());
        this.connection.listen();
    }

    async initialize(): Promise<lsp.ServerCapabilities> {
        const rootUri = this.uri("");
        const workspaceFolders = [{ uri: rootUri, name: "game" }];
        const parameters = { processId: process.pid, rootUri, workspaceFolders, capabilities };
        const result = await this.connection.sendRequest(lsp.InitializeRequest.type, parameters);
        await this.connection.sendNotification(lsp.InitializedNotification.type, {});
        return result.capabilities;
    }

    uri(name: string): string {
        return pathToFileURL(join(this.folder, name)).href;
    }

    name(uri: string): string {
        return uri.startsWith("file:") ? relative(this.folder, fileURLToPath(uri)) : uri;
    }

    document(name: string): TextDocument {
        const path = join(this.folder, name);
        // An editor does not show a byte-order mark, or count it.
        const saved = () => (existsSync(path) ? readFileSync(path, "utf8").replace(/^\uFEFF/, "") : "");
        return this.documents.get(name) ?? TextDocument.create(this.uri(name), "bide", 0, saved());
    }

    async open(name: string, text = this.document(name).getText()): Promise<void> {
        const textDocument = { uri: this.uri(name), languageId: "bide", version: 1, text };
        this.documents.set(name, TextDocument.create(textDocument.uri, "bide", 1, text));
        await this.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    }

    async close(name: string): Promise<void> {
        this.documents.delete(name);
        await this.connection.sendNotification(lsp.DidCloseTextDocumentNotification.type, this.whole(name));
    }

    /** Sends one notification, in which each change replaces the first match in what the one before has left. */
    async replace(name: string, ...changes: [old: string, text: string][]): Promise<void> {
        const document = this.document(name);
        const version = document.version + 1;
        const contentChanges = changes.map(([old, text]) => {
            const change = { range: this.find(name, old), text };
            TextDocument.update(document, [change], version);
            return change;
        });
        const textDocument = { uri: document.uri, version };
        await this.connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, { textDocument, contentChanges });
    }

    async fileChanged(name: string, type: lsp.FileChangeType): Promise<void> {
        const changes = [{ uri: this.uri(name), type }];
        await this.connection.sendNotification(lsp.DidChangeWatchedFilesNotification.type, { changes });
    }

    /** The range of some text, or the empty one at its `‸`. */
    find(name: string, place: string): lsp.Range {
        const document = this.document(name);
        const offset = document.getText().indexOf(place.replace("‸", ""));
        assert.notEqual(offset, -1, `${name} has no ${place}`);
        const cursor = place.indexOf("‸");
        const [start, end] = cursor < 0 ? [0, place.length] : [cursor, cursor];
        return { start: document.positionAt(offset + start), end: document.positionAt(offset + end) };
    }

    whole(name: string): lsp.DocumentSymbolParams {
        return { textDocument: { uri: this.uri(name) } };
    }

    at(name: string, place: string): lsp.TextDocumentPositionParams {
        return { ...this.whole(name), position: this.find(name, place).start };
    }

    /** Such as `main.bide:3 greet`, with lines from 1. */
    describe({ uri, range }: lsp.Location): string {
        return `${this.name(uri)}:${range.start.line + 1} ${this.document(this.name(uri)).getText(range)}`;
    }

    /** The protocol does not say when diagnostics come, so this tries until the assertion holds. */
    async eventually(assertion: () => void): Promise<void> {
        for (const deadline = Date.now() + patience; Date.now() < deadline; await setTimeout(5)) {
            try {
                return assertion();
            } catch {}
        }
        assertion();
    }

    diagnostics(name: string): lsp.Diagnostic[] {
        return this.published.get(name)?.diagnostics ?? [];
    }

    /** Waits until the script's diagnostics underline just these texts. */
    expectUnderlined(name: string, expected: string[]): Promise<void> {
        return this.eventually(() => {
            const document = this.document(name);
            if (this.documents.has(name)) assert.equal(this.published.get(name)?.version ?? document.version, document.version);
            const underlined = this.diagnostics(name).map(({ range }) => document.getText(range));
            assert.deepEqual(underlined, expected);
        });
    }

    async completions(name: string, place: string): Promise<lsp.CompletionItem[]> {
        const result = await this.connection.sendRequest(lsp.CompletionRequest.type, this.at(name, place));
        return Array.isArray(result) ? result : (result?.items ?? []);
    }

    async hover(name: string, place: string): Promise<string> {
        const result = await this.connection.sendRequest(lsp.HoverRequest.type, this.at(name, place));
        return [result?.contents ?? []]
            .flat()
            .map((part) => (typeof part === "string" ? part : part.value))
            .join("\n");
    }

    async definition(name: string, place: string): Promise<string[]> {
        const result = await this.connection.sendRequest(lsp.DefinitionRequest.type, this.at(name, place));
        return [result ?? []].flat().map((location) => {
            assert.ok(lsp.Location.is(location), "this client did not ask for links");
            return this.describe(location);
        });
    }

    async references(name: string, place: string, includeDeclaration = true): Promise<string[]> {
        const parameters = { ...this.at(name, place), context: { includeDeclaration } };
        const result = await this.connection.sendRequest(lsp.ReferencesRequest.type, parameters);
        return (result ?? []).map((location) => this.describe(location)).sort();
    }

    /** The new text of each script that changes. */
    async rename(name: string, place: string, newName: string): Promise<Files> {
        const edit = await this.connection.sendRequest(lsp.RenameRequest.type, { ...this.at(name, place), newName });
        assert.equal(edit?.documentChanges, undefined, "this client did not ask for documentChanges");
        const changed: Files = {};
        for (const [uri, edits] of Object.entries(edit?.changes ?? {})) {
            changed[this.name(uri)] = TextDocument.applyEdits(this.document(this.name(uri)), edits);
        }
        return changed;
    }

    async quit(): Promise<void> {
        assert.equal(await this.connection.sendRequest(lsp.ShutdownRequest.type), null);
        await this.connection.sendNotification(lsp.ExitNotification.type);
        assert.equal(await this.exited, 0);
    }
}

type Steps = (editor: Editor) => Promise<void>;

/** A test of a server that has only been started. */
export function serverTest(title: string, files: Files, steps: Steps): void {
    test(title, { timeout: 3 * patience }, (context) =>
        withProject(files, async (folder) => {
            const editor = new Editor(folder);
            context.signal.addEventListener("abort", () => editor.server.kill());
            try {
                await steps(editor);
            } finally {
                editor.server.kill();
            }
        }),
    );
}

/** A test that begins with main.bide open, and must leave a server that shuts down cleanly. */
export function editorTest(title: string, files: Files, steps: Steps): void {
    serverTest(title, files, async (editor) => {
        await editor.initialize();
        await editor.open("main.bide");
        await steps(editor);
        await editor.quit();
    });
}
