// The one `bide` command that both the language server and the debugger come from.
import { workspace } from "vscode";
import { resolveCommand } from "./command";

export const pathSetting = "bide.path";

export function chosenCommand(): string {
    const trustedFolder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
    return resolveCommand(workspace.getConfiguration().get(pathSetting, ""), trustedFolder);
}
