import type { Handle } from "./c.js";
import type { Converter } from "./converter.js";
import { BideError } from "./error.js";

const cancelledState = 6;

interface Waiter {
    resolve(result: unknown): void;
    reject(error: unknown): void;
}

/** The promises of processes that are awaited. */
export class Endings {
    private readonly waiters = new Map<bigint, Waiter[]>();

    constructor(private readonly converter: Converter) {}

    of(process: Handle): Promise<unknown> {
        const number = this.converter.processNumber(process);
        const waiters = this.waiters.get(number) ?? [];
        this.waiters.set(number, waiters);
        return new Promise((resolve, reject) => waiters.push({ resolve, reject }));
    }

    /** Of one that has ended. */
    outcome(process: Handle): unknown {
        const { core } = this.converter;
        core.c.bide_process_state(process, core.out);
        if (core.outCount() === cancelledState) throw new BideError("cancelled", "the process was cancelled");
        core.c.bide_process_result(process, core.out);
        return this.converter.result();
    }

    end(process: Handle): void {
        if (this.waiters.size === 0) return;
        const number = this.converter.processNumber(process);
        for (const waiter of this.waiters.get(number) ?? []) {
            try {
                waiter.resolve(this.outcome(process));
            } catch (error) {
                waiter.reject(error);
            }
        }
        this.waiters.delete(number);
    }

    cancelAll(reason: BideError): void {
        for (const waiter of [...this.waiters.values()].flat()) waiter.reject(reason);
        this.waiters.clear();
    }
}
