import type { Answer, Command, Reply, Request } from "./protocol";

/** The engine's own budgets end a runaway script long before this. */
const patienceInMilliseconds = 20_000;

interface Question {
    resolve(answer: unknown): void;
    reject(error: Error): void;
}

/** The engine was lost, and with it any run. The next request gets a new one. */
export class EngineFailure extends Error {}

/** An engine in a worker. It answers in the order in which it was asked. */
export class Engine {
    private worker: Worker | undefined;
    private questions: Question[] = [];
    private watchdog: ReturnType<typeof setTimeout> | undefined;
    private isReady = false;

    ask<Name extends Command>(command: Name, request: Request<Name>): Promise<Answer<Name>> {
        return new Promise((resolve, reject) => {
            this.worker ??= this.begin();
            this.worker.postMessage({ command, request: JSON.stringify(request) });
            if (this.questions.push({ resolve, reject } as Question) === 1) this.watch();
        });
    }

    private begin(): Worker {
        const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
        worker.onmessage = ({ data }: MessageEvent<string>) => {
            if (this.isReady) this.settle(JSON.parse(data));
            this.isReady = true;
            this.watch();
        };
        worker.onerror = (event) => {
            event.preventDefault();
            const what = this.isReady ? "The engine has stopped" : "The engine could not be loaded";
            this.end(event.message ? `${what}: ${event.message}` : `${what}.`);
        };
        return worker;
    }

    private settle(reply: Reply): void {
        const question = this.questions.shift();
        if ("error" in reply) question?.reject(new Error(reply.error));
        else question?.resolve(reply.answer);
    }

    /** A slow download is not held against it. */
    private watch(): void {
        clearTimeout(this.watchdog);
        if (!this.isReady || this.questions.length === 0) return;
        this.watchdog = setTimeout(() => this.end("The engine took too long, and was stopped."), patienceInMilliseconds);
    }

    private end(reason: string): void {
        clearTimeout(this.watchdog);
        this.worker?.terminate();
        this.worker = undefined;
        this.isReady = false;
        for (const question of this.questions.splice(0)) question.reject(new EngineFailure(reason));
    }
}
