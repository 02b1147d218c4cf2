import { type Handle, Role, Type } from "./c.js";
import { type Core, decode } from "./core.js";
import { BideError } from "./error.js";
import type { Call, Natives } from "./natives.js";

/** A call of a native that a script is locked on. */
interface Work {
    readonly call: Call;
    readonly ticket: Handle;
    readonly process: bigint;
    /** What a save held, until the native has been restarted. */
    savedArguments: Handle[];
}

/** Joins promises to tickets. */
export class Promises {
    private readonly byProcess = new Map<bigint, Set<Work>>();
    private restored: Work[] = [];
    private readonly core: Core;

    constructor(private readonly natives: Natives) {
        this.core = natives.converter.core;
    }

    begin(call: Call, promise: PromiseLike<unknown>): void {
        const { core } = this;
        // If the script cannot lock here, nobody is left to hear of a rejection.
        const own = Promise.resolve(promise);
        own.catch(() => {});
        try {
            const process = this.caller();
            core.c.bide_ticket(core.out);
            this.follow(this.add({ call, ticket: core.outWord(), process, savedArguments: [] }), own);
        } catch (error) {
            call.cancellation?.abort(error);
            throw error;
        }
    }

    cancelAbandonedByCaller(): void {
        if (this.byProcess.size === 0) return;
        for (const work of this.byProcess.get(this.caller()) ?? []) this.cancelIfAbandoned(work);
    }

    /** No cancel handler runs for a call whose Object is gone, so each tick looks for those. */
    cancelAbandoned(): void {
        for (const works of this.byProcess.values()) for (const work of works) this.cancelIfAbandoned(work);
    }

    /** Takes up the locks of a save that has just been loaded, and cancels all that came before it. */
    afterLoad(reason: BideError): void {
        const before = this.endAll();
        const { core } = this;
        core.c.bide_pending_locks(core.out);
        this.forEach(core.outHandle(), "locks", (lock) => {
            core.c.bide_report_text(lock, core.name("native"), core.out, core.out + 4);
            const native = this.natives.byName.get(decode(core.outBytes()));
            const ticket = this.fieldOf(lock, "ticket");
            if (!native || !this.isPending(ticket)) return;
            const savedArguments: Handle[] = [];
            this.forEach(lock, "arguments", (argument) => savedArguments.push(core.copy(this.fieldOf(argument, "value"))));
            const process = this.natives.converter.processNumber(this.fieldOf(lock, "process"));
            this.restored.push(
                this.add({ call: { native, isRestarting: true }, ticket: core.copy(ticket), process, savedArguments }),
            );
        });
        for (const work of before) work.call.cancellation?.abort(reason);
    }

    restartAll(): void {
        for (const work of this.restored.splice(0)) {
            if (this.core.afterwards || !this.isUnderWay(work) || this.cancelIfAbandoned(work)) continue;
            this.core.enter(() => {
                try {
                    const result = this.restart(work);
                    this.follow(work, Promise.resolve(result));
                } catch (thrown) {
                    this.fail(work, thrown);
                }
            });
        }
    }

    /** For a VM that has been closed. */
    cancelAll(reason: BideError): void {
        for (const work of this.endAll()) work.call.cancellation?.abort(reason);
    }

    private restart(work: Work): unknown {
        const { native } = work.call;
        const body = native.byRole[Role.Body];
        if (!native.restarts || !body)
            throw new Error("the call was under way when the game was saved, and the native is not bound with restartAfterLoad");
        const values = work.savedArguments.map((handle, index) => {
            const type = this.natives.converter.typeOf(handle);
            const value = this.natives.readArgument(native, index, handle, type);
            if (type === Type.Object && value === null && !native.types[index]?.includes("?"))
                throw new Error("the call cannot go on after the load, as an Object that it was given is gone");
            return value;
        });
        return this.natives.invoke(work.call, body, values);
    }

    /** A promise's callback runs with nothing else on the stack, so the VM is not in use then. */
    private follow(work: Work, promise: Promise<unknown>): void {
        const { core } = this;
        const whileAwaited = (finish: (outcome: unknown) => void) => (outcome: unknown) => {
            if (!core.closed && this.isUnderWay(work)) core.enter(() => this.cancelIfAbandoned(work) || finish(outcome));
        };
        promise.then(
            whileAwaited((result) => {
                try {
                    core.c.bide_ticket_complete(work.ticket, this.natives.converter.write(result));
                    this.end(work);
                } catch (thrown) {
                    this.fail(work, thrown);
                }
            }),
            whileAwaited((thrown) => this.fail(work, thrown)),
        );
    }

    private fail(work: Work, thrown: unknown): void {
        if (!this.isUnderWay(work) || this.cancelIfAbandoned(work)) return;
        const message = `${work.call.native.name}: ${this.natives.remember(thrown)}`;
        this.core.c.bide_ticket_fail(work.ticket, ...this.core.message(message));
        this.end(work);
    }

    private cancelIfAbandoned(work: Work): boolean {
        if (this.isPending(work.ticket)) return false;
        this.end(work);
        work.call.cancellation?.abort(new BideError("cancelled", "the script no longer waits for the call"));
        return true;
    }

    private add(work: Work): Work {
        this.byProcess.set(work.process, (this.byProcess.get(work.process) ?? new Set<Work>()).add(work));
        return work;
    }

    private end(work: Work): void {
        const works = this.byProcess.get(work.process);
        if (!works?.delete(work)) return;
        if (works.size === 0) this.byProcess.delete(work.process);
        for (const handle of [work.ticket, ...work.savedArguments]) this.core.release(handle);
    }

    private endAll(): Work[] {
        const all = [...this.byProcess.values()].flatMap((works) => [...works]);
        for (const work of all) this.end(work);
        this.restored = [];
        return all;
    }

    private isUnderWay(work: Work): boolean {
        return this.byProcess.get(work.process)?.has(work) === true;
    }

    private isPending(ticket: Handle): boolean {
        this.core.c.bide_ticket_pending(ticket, this.core.out);
        return this.core.outCount() !== 0;
    }

    private caller(): bigint {
        return this.natives.converter.processNumber(this.core.raw.bide_caller(this.core.vm));
    }

    private fieldOf(report: Handle, field: string): Handle {
        this.core.c.bide_report_value(report, this.core.name(field), this.core.out);
        return this.core.outHandle();
    }

    private forEach(report: Handle, list: string, visit: (item: Handle) => void): void {
        const { core } = this;
        const name = core.name(list);
        core.c.bide_report_count(report, name, core.out);
        for (let index = 0, count = core.outCount(); index < count; index++) {
            core.enter(() => {
                core.c.bide_report_item(report, name, index, core.out);
                visit(core.outHandle());
            });
        }
    }
}
