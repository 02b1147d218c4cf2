// Keeps one `bide lsp` running for the window, and registers the debugger.
import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { findProblem, workingFolder } from "./command";
import { registerDebugger } from "./debugger";
import { chosenCommand, pathSetting } from "./setting";

let client: LanguageClient | undefined;
// Starts and stops take turns, so that quick changes of the setting leave just one server.
let lastTurn: Promise<void> = Promise.resolve();

function inTurn(action: () => Promise<void>): Promise<void> {
    lastTurn = lastTurn.then(action).catch((error: unknown) => void report(`The language server failed: ${error}`));
    return lastTurn;
}

async function report(problem: string): Promise<void> {
    const choice = await window.showErrorMessage(problem, "Open Settings", "Try Again");
    if (choice === "Open Settings") await commands.executeCommand("workbench.action.openSettings", pathSetting);
    if (choice === "Try Again") await commands.executeCommand("bide.restart");
}

async function start(options: LanguageClientOptions): Promise<void> {
    const command = chosenCommand();
    const problem = await findProblem(command, "lsp");
    if (problem !== undefined) {
        // Not awaited: the message may stay open for ever.
        void report(problem);
        return;
    }
    client = new LanguageClient("bide", "Bide", { command, args: ["lsp"], options: { cwd: workingFolder } }, options);
    await client.start();
}

async function stop(): Promise<void> {
    const stopping = client;
    client = undefined;
    if (stopping?.needsStop()) await stopping.dispose();
}

export function activate(context: ExtensionContext): Promise<void> {
    // A host description can have any name, so every JSON file is watched.
    const watcher = workspace.createFileSystemWatcher("**/*.{bide,json}");
    const outputChannel = window.createOutputChannel("Bide");
    const options: LanguageClientOptions = {
        documentSelector: [
            { language: "bide", scheme: "file" },
            { language: "bide", scheme: "untitled" },
        ],
        synchronize: { fileEvents: watcher },
        outputChannel,
    };
    const restart = (): Promise<void> => {
        void inTurn(stop);
        return inTurn(() => start(options));
    };
    context.subscriptions.push(
        watcher,
        outputChannel,
        ...registerDebugger(),
        commands.registerCommand("bide.restart", restart),
        workspace.onDidGrantWorkspaceTrust(restart),
        workspace.onDidChangeConfiguration((change) => {
            if (change.affectsConfiguration(pathSetting)) void restart();
        }),
    );
    return restart();
}

export function deactivate(): Promise<void> {
    return inTurn(stop);
}
