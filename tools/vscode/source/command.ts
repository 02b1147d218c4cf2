// Finds the `bide` command, and says what is wrong if it cannot serve.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";

/** The command runs here, not in the workspace, because Windows looks for a program in the current folder first. */
export const workingFolder: string = homedir();

/** A bare name is left to be found on PATH. Pass `trustedFolder` only if the user trusts the workspace. */
export function resolveCommand(setting: string, trustedFolder: string | undefined): string {
    const command = setting.trim() || "bide";
    if (basename(command) === command) return command;
    if (/^~[/\\]/.test(command)) return resolve(homedir(), command.slice(2));
    return resolve(trustedFolder ?? workingFolder, command);
}

const services = {
    lsp: { name: "language server", loss: "scripts are only highlighted" },
    dap: { name: "debugger", loss: "scripts cannot be debugged" },
};

/** Gives a message for the user, or undefined if the command has that service. */
export function findProblem(command: string, service: keyof typeof services): Promise<string | undefined> {
    const { name, loss } = services[service];
    const advice = 'Install Bide, or set "bide.path" to the full path of the bide command.';
    return new Promise((done) => {
        execFile(command, ["--help"], { cwd: workingFolder, timeout: 10_000 }, (error, output) => {
            if (error?.code === "ENOENT") done(`"${command}" was not found, so ${loss}. ${advice}`);
            else if (error) done(`"${command}" could not be run (${error.code ?? error.signal}). ${advice}`);
            else if (!new RegExp(`^\\s*${service}\\b`, "m").test(output)) done(`"${command}" has no ${name}. ${advice}`);
            else done(undefined);
        });
    });
}
