// Starts `bide dap`, and fills in what a debug configuration leaves out.
import { basename, dirname, resolve } from "node:path";
import {
    commands,
    DebugAdapterExecutable,
    type DebugConfiguration,
    type Disposable,
    debug,
    EvaluatableExpression,
    languages,
    Range,
    type Uri,
    type WorkspaceFolder,
    window,
    workspace,
} from "vscode";
import { findProblem, workingFolder } from "./command";
import { expressionAt } from "./expression";
import { looseRoot } from "./root";
import { chosenCommand } from "./setting";

/** What F5 does with no launch.json. VS Code shows an error that is thrown from here. */
function openScript(): DebugConfiguration {
    const document = window.activeTextEditor?.document;
    if (document?.languageId !== "bide") throw new Error("Open the Bide script that you want to debug.");
    if (document.uri.scheme !== "file") throw new Error("Save this script in a file, to debug it.");
    return { type: "bide", request: "launch", name: basename(document.fileName), program: document.fileName };
}

/** A game's port and token can change with each run. Gives undefined if the user cancels. */
async function askForGame(configuration: DebugConfiguration): Promise<DebugConfiguration | undefined> {
    const validateInput = (text: string): string | undefined =>
        /^\d+$/.test(text.trim()) && Number(text) >= 1 && Number(text) <= 65535 ? undefined : "A port is from 1 to 65535.";
    const port =
        configuration.port ?? (await window.showInputBox({ prompt: "The game's port", validateInput, ignoreFocusOut: true }));
    if (port === undefined) return undefined;
    const token =
        configuration.token ?? (await window.showInputBox({ prompt: "The game's token", password: true, ignoreFocusOut: true }));
    // A port that comes from a variable, such as ${env:PORT}, is text.
    return token === undefined ? undefined : { ...configuration, port: Number(port), token };
}

async function complete(
    given: WorkspaceFolder | undefined,
    configuration: DebugConfiguration,
): Promise<DebugConfiguration | undefined> {
    const problem = await findProblem(chosenCommand(), "dap");
    if (problem !== undefined) throw new Error(problem);
    if (configuration.request === "attach") return askForGame(configuration);
    const folder = given?.uri.fsPath;
    const cwd = resolve(folder ?? workingFolder, configuration.cwd ?? ".");
    const namesRoot = [configuration.args].flat().some((word) => /^--root\b/.test(word));
    if (typeof configuration.program !== "string" || folder === undefined || namesRoot) return { ...configuration, cwd };
    return { root: looseRoot(dirname(resolve(cwd, configuration.program)), folder), ...configuration, cwd };
}

async function openSave(given?: Uri): Promise<void> {
    const defaultUri = workspace.workspaceFolders?.[0]?.uri;
    const save = given ?? (await window.showOpenDialog({ title: "Open a Save in the Debugger", defaultUri }))?.[0];
    if (save === undefined) return;
    const folder = workspace.getWorkspaceFolder(save) ?? workspace.workspaceFolders?.[0];
    await debug.startDebugging(folder, { type: "bide", request: "launch", name: basename(save.fsPath), inspect: save.fsPath });
}

export function registerDebugger(): Disposable[] {
    return [
        debug.registerDebugConfigurationProvider("bide", {
            resolveDebugConfiguration: (_folder, given) => (given.request ? given : { ...given, ...openScript() }),
            resolveDebugConfigurationWithSubstitutedVariables: complete,
        }),
        debug.registerDebugAdapterDescriptorFactory("bide", {
            createDebugAdapterDescriptor: () => new DebugAdapterExecutable(chosenCommand(), ["dap"], { cwd: workingFolder }),
        }),
        languages.registerEvaluatableExpressionProvider("bide", {
            provideEvaluatableExpression(document, { line, character }) {
                const found = expressionAt(document.lineAt(line).text, character);
                return found && new EvaluatableExpression(new Range(line, found.start, line, found.end));
            },
        }),
        commands.registerCommand("bide.openSave", openSave),
    ];
}
