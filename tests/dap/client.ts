// Plays an editor's part against `bide dap`, through VS Code's own library for testing adapters.
import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import type { DebugProtocol as dap } from "@vscode/debugprotocol";
import { bide, type Files, withProject } from "../lsp/project";

/** Only a failing test waits this many milliseconds. */
const patience = 20_000;

export class Client extends DebugClient {
    // The library would start it too, but would hide its input and its exit code.
    readonly adapter: ChildProcessWithoutNullStreams = spawn(bide, ["dap"], { cwd: tmpdir() });
    readonly exited = once(this.adapter, "exit");
    printed = "";
    /** All output but what the scripts print. */
    logged = "";
    /** The one that stopped last. */
    threadId = 0;

    constructor(readonly folder: string) {
        super(bide, "dap", "bide");
        this.defaultTimeout = patience;
        this.adapter.stderr.pipe(process.stderr);
        this.connect(this.adapter.stdout, this.adapter.stdin);
        this.on("output", ({ body }: dap.OutputEvent) => {
            this[body.category === "stdout" ? "printed" : "logged"] += body.output;
        });
    }

    /** Does all that comes before `configurationDone`. */
    async prepare(options: object = {}): Promise<void> {
        const initialized = once(this, "initialized");
        await this.initializeRequest();
        await this.customRequest("launch", { program: "main.bide", cwd: this.folder, ...options });
        await initialized;
    }

    async breakAt(places: (number | dap.SourceBreakpoint)[], file = "main.bide"): Promise<dap.Breakpoint[]> {
        const breakpoints = places.map((place) => (typeof place === "number" ? { line: place } : place));
        return (await this.setBreakpointsRequest({ source: { path: join(this.folder, file) }, breakpoints })).body.breakpoints;
    }

    /** Sends a request that lets the scripts run, and tells what came of it, as in "step main.bide:3" or "exit 0". */
    async go(command: string): Promise<string> {
        const outcome = new Promise<dap.Event>((done) => {
            const finish = (event: dap.Event) => {
                this.off("stopped", finish).off("exited", finish);
                done(event);
            };
            this.on("stopped", finish).on("exited", finish);
        });
        await this.customRequest(command, { threadId: this.threadId });
        const { event, body } = await outcome;
        if (event === "exited") return `exit ${body.exitCode}`;
        this.threadId = body.threadId;
        const [top] = await this.frames();
        return `${body.reason} ${top?.source?.name}:${top?.line}`;
    }

    async runTo(line: number, options: object = {}): Promise<void> {
        await this.prepare(options);
        await this.breakAt([line]);
        assert.equal(await this.go("configurationDone"), `breakpoint main.bide:${line}`);
    }

    async threads(): Promise<dap.Thread[]> {
        return (await this.threadsRequest()).body.threads;
    }

    async frames(threadId = this.threadId): Promise<dap.StackFrame[]> {
        return (await this.stackTraceRequest({ threadId })).body.stackFrames;
    }

    async scope(name: RegExp, depth = 0): Promise<number> {
        const frameId = (await this.frames())[depth]?.id ?? assert.fail(`there is no frame ${depth}`);
        const { scopes } = (await this.scopesRequest({ frameId })).body;
        return scopes.find((scope) => name.test(scope.name))?.variablesReference ?? assert.fail(`there is no scope ${name}`);
    }

    async values(variablesReference: number, page: Partial<dap.VariablesArguments> = {}): Promise<Record<string, string>> {
        const { variables } = (await this.variablesRequest({ variablesReference, ...page })).body;
        return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
    }

    async evaluate(expression: string, context = "watch", depth = 0): Promise<dap.EvaluateResponse["body"]> {
        return (await this.evaluateRequest({ expression, context, frameId: (await this.frames())[depth]?.id })).body;
    }

    async value(expression: string, context = "watch", depth = 0): Promise<string> {
        return (await this.evaluate(expression, context, depth)).result;
    }
}

/** The adapter must still be there afterwards, and end cleanly. A lone string is main.bide. */
export function debugTest(name: string, files: Files | string, body: (client: Client) => Promise<void>): void {
    test(`debugger: ${name}`, { timeout: patience }, ({ signal }) =>
        withProject(typeof files === "string" ? { "main.bide": files } : files, async (folder) => {
            const client = new Client(folder);
            signal.addEventListener("abort", () => client.adapter.kill("SIGKILL"));
            try {
                const ended = client.exited.then((how) => assert.fail(`the adapter ended early: ${how}`));
                await Promise.race([body(client), ended]);
                await client.disconnectRequest();
                client.adapter.stdin.end();
                assert.deepEqual(await client.exited, [0, null]);
            } finally {
                client.adapter.kill("SIGKILL");
            }
        }),
    );
}
