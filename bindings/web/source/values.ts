import { type Handle, nil } from "./c.js";
import type { Converter } from "./converter.js";
import type { Core } from "./core.js";
import { BideError } from "./error.js";

/** A Vec of two or three parts. */
export class Vec {
    constructor(
        readonly x: number,
        readonly y: number,
        readonly z?: number,
    ) {}
}

/** One of the script's own values, which is shared and not copied. A load makes it stale, so that using it throws. */
export abstract class Value {
    readonly #converter: Converter;
    #handle: Handle | undefined;

    /** @internal */
    constructor(converter: Converter, handle: Handle) {
        this.#converter = converter;
        this.#handle = converter.core.hold(this, handle);
    }

    /** Lets it go now, and not when the collector finds it. It is safe twice, and after the VM. */
    dispose(): void {
        if (this.#handle !== undefined) this.#converter.core.letGo(this, this.#handle);
        this.#handle = undefined;
    }

    /** @internal */
    handleIn(converter: Converter): Handle {
        if (converter !== this.#converter) throw new BideError("usage", "the value belongs to another VM");
        if (this.#handle === undefined) throw new BideError("usage", "the value has been disposed of");
        return this.#handle;
    }

    /** @internal */
    protected use<T>(body: (core: Core, handle: Handle, converter: Converter) => T): T {
        const converter = this.#converter;
        return converter.core.use(() => body(converter.core, this.handleIn(converter), converter));
    }

    /** @internal For a function that takes the value and gives another. */
    protected ask<T>(question: "bide_text_id" | "bide_text_tags" | "bide_name_of" | "bide_keys" | "bide_process_result"): T {
        return this.use((core, handle, converter) => {
            core.c[question](handle, core.out);
            return converter.result<T>();
        });
    }
}

/** Words that can be translated. */
export class Text extends Value {
    /** Empty if it has none. */
    get id(): string {
        return this.ask("bide_text_id");
    }

    get tags(): string[] {
        return this.ask("bide_text_tags");
    }

    /** Its words in the current language. */
    override toString(): string {
        return this.use((core, handle) => core.stringOf(handle));
    }

    toJSON(): string {
        return this.toString();
    }
}

/** An instance of a script's struct. */
export class Instance extends Value {
    /** That of its struct. */
    get name(): string {
        return this.ask("bide_name_of");
    }

    get fields(): string[] {
        return this.ask("bide_keys");
    }

    get<T = unknown>(field: string): T {
        return this.use((core, handle, converter) => {
            core.c.bide_get(handle, converter.write(field), core.out);
            return converter.result<T>();
        });
    }

    set(field: string, value: unknown): void {
        this.use((core, handle, converter) => core.c.bide_set(handle, converter.write(field), converter.write(value)));
    }
}

export class ScriptFunction extends Value {
    /** Runs it to its end, and gives its result or throws its error. It cannot lock. */
    evaluate<T = unknown>(...values: unknown[]): T {
        return this.use((core, handle, converter) => {
            core.c.bide_evaluate(handle, ...converter.writeAll(values), core.out);
            return converter.result<T>();
        });
    }

    /** Runs it in a new process, until that first locks or ends. */
    call(...values: unknown[]): Process {
        return this.callWith({}, ...values);
    }

    callWith({ owner, group }: ProcessOptions, ...values: unknown[]): Process {
        return this.use((core, handle, converter) => {
            const call = [converter.write(owner), handle, ...converter.writeAll(values), core.out] as const;
            if (group) core.c.bide_group_call(converter.write(group), ...call);
            else core.c.bide_call(...call);
            return converter.result<Process>();
        });
    }
}

export interface ProcessOptions {
    /** The script's `self`. Destroying it cancels the process. */
    owner?: object | null;
    group?: Group;
}

/** A process or a group. Each member does as the built-in of its name. */
export abstract class Directed extends Value {
    cancel(): void {
        this.use((core, handle) => core.c.bide_cancel(handle));
    }

    pause(): void {
        this.use((core, handle) => core.c.bide_pause(handle));
    }

    resume(): void {
        this.use((core, handle) => core.c.bide_resume(handle));
    }

    /** Fast-forwards it from the next tick. */
    skip(): void {
        this.use((core, handle) => core.c.bide_skip(handle));
    }

    endSkip(): void {
        this.use((core, handle) => core.c.bide_end_skip(handle));
    }

    get isPaused(): boolean {
        return this.count("bide_is_paused") !== 0;
    }

    get isSkipping(): boolean {
        return this.count("bide_is_skipping") !== 0;
    }

    /** @internal */
    protected count(question: "bide_is_paused" | "bide_is_skipping" | "bide_process_state"): number {
        return this.use((core, handle) => {
            core.c[question](handle, core.out);
            return core.outCount();
        });
    }
}

const states = ["running", "ready", "locked", "listening", "finished", "failed", "cancelled"] as const;

export type ProcessState = (typeof states)[number];

export class Process extends Directed {
    /** It outlasts a load: see `vm.findProcess`. */
    get number(): number {
        return this.use((_, handle, converter) => Number(converter.processNumber(handle)));
    }

    get state(): ProcessState {
        return states[this.count("bide_process_state")] as ProcessState;
    }

    get isAlive(): boolean {
        return this.count("bide_process_state") < states.indexOf("finished");
    }

    /** Null unless it has finished. If it has failed, this throws its error. */
    get result(): unknown {
        return this.ask("bide_process_result");
    }

    /** Its result or its error, once it ends. A cancel, a load or `vm.dispose` gives an error of the kind `cancelled`. */
    async finished<T = unknown>(): Promise<T> {
        return this.use((_, handle, { endings }) => (this.isAlive ? endings.of(handle) : endings.outcome(handle))) as T;
    }

    /** A top-level function of its script, with the variables of this start. */
    findFunction(name: string): ScriptFunction {
        return this.use((core, handle, converter) => {
            core.c.bide_find_function_of(handle, core.name(name), core.out);
            return converter.result<ScriptFunction>();
        });
    }
}

/** Processes that are directed together, with a clock of their own. */
export class Group extends Directed {
    get name(): string {
        return this.ask("bide_name_of");
    }

    get timeScale(): number {
        return this.use((core, handle) => {
            core.c.bide_time_scale(handle, core.out);
            return core.outNumber();
        });
    }

    set timeScale(scale: number) {
        this.use((core, handle) => core.c.bide_set_time_scale(handle, scale));
    }

    get clock(): Clock {
        return this.use(clockOf);
    }
}

export interface Clock {
    readonly ticks: number;
    readonly seconds: number;
}

/** @internal */
export function clockOf(core: Core, group: Handle = nil): Clock {
    core.c.bide_clock(group, core.out, core.out + 8);
    return { ticks: Number(core.outWord()), seconds: core.outNumber(8) };
}
