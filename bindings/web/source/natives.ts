import { type Handle, Role, Type } from "./c.js";
import type { Converter } from "./converter.js";
import type { Core } from "./core.js";
import { BideError, messageOf } from "./error.js";
import type { NativeFunction, NativeOptions } from "./options.js";
import { Promises } from "./promises.js";

const neverLocksFlag = 1;
const repeatableFlag = 4;
const notRepeatableFlag = 8;

/** A bound function, method or property. */
export interface Native {
    readonly name: string;
    readonly byRole: readonly (NativeFunction | undefined)[];
    /** As it was declared, with a method's Object first. */
    readonly types: readonly string[];
    readonly restarts: boolean;
}

/** A native that is running. */
export interface Call {
    readonly native: Native;
    readonly isRestarting: boolean;
    cancellation?: AbortController;
}

/** The type of each of "a: Map<String, Text>, b: String = ", "". */
function typesOf(parameters: string): string[] {
    let depth = 0;
    const separated = parameters.replace(/"(\\.|[^"\\])*"|\w+\s*:|class\s+\w+/g, "").replace(/[<>,]/g, (mark) => {
        if (mark !== ",") depth += mark === "<" ? 1 : -1;
        return mark === "," && depth === 0 ? ";" : mark;
    });
    return separated.split(";");
}

function isPromise(value: unknown): value is PromiseLike<unknown> {
    return typeof value === "object" && typeof (value as PromiseLike<unknown> | null)?.then === "function";
}

/** Defines natives, and runs them for the module. */
export class Natives {
    readonly byName = new Map<string, Native>();
    readonly promises: Promises;
    current: Call | undefined;
    private readonly all: Native[] = [];
    private readonly core: Core;

    constructor(readonly converter: Converter) {
        this.core = converter.core;
        this.promises = new Promises(this);
    }

    define(
        owner: { name: string; handle: Handle } | undefined,
        name: string,
        body: NativeFunction,
        options: NativeOptions,
    ): void {
        const { core } = this;
        const { parameters = "...", result = "", doc = "", onCancel, onSkip, repeatable } = options;
        if (typeof body !== "function") throw new BideError("usage", `the native ${name} is not a function`);
        let flags = options.neverLocks ? neverLocksFlag : 0;
        if (repeatable !== undefined) flags |= repeatable ? repeatableFlag : notRepeatableFlag;
        core.enter(() => {
            const texts = [core.name(name), core.name(parameters), core.name(result), core.name(doc)] as const;
            core.c.web_define_native(owner?.handle ?? 0n, ...texts, flags, onSkip ? 1 : 0, this.all.length);
        });
        const native = {
            name: owner ? `${owner.name}.${name}` : name,
            byRole: [body, onCancel, onSkip],
            types: typesOf(owner ? `Object,${parameters}` : parameters),
            restarts: options.restartAfterLoad === true,
        };
        this.all.push(native);
        this.byName.set(native.name, native);
    }

    defineProperty(owner: Handle, name: string, type: string, doc: string, get: NativeFunction, set?: NativeFunction): void {
        const { core } = this;
        if (typeof get !== "function") throw new BideError("usage", `the property ${name} has no function to get it`);
        core.enter(() =>
            core.c.web_define_property(owner, core.name(name), core.name(type), core.name(doc), set ? 1 : 0, this.all.length),
        );
        this.all.push({ name, byRole: [get, undefined, undefined, set], types: typesOf(`Object,${type}`), restarts: false });
    }

    /** What goes wrong is thrown in the script. */
    serve(index: number, role: Role): void {
        const { core } = this;
        try {
            core.enter(() => this.run(this.all[index] as Native, role));
        } catch (thrown) {
            const kind = thrown instanceof BideError ? thrown.kind : "native";
            const message = this.remember(thrown);
            try {
                core.enter(() => core.raw.bide_fail(core.vm, core.message(kind)[0], ...core.message(message)));
            } catch (failure) {
                if (core.closed) throw failure;
                core.raw.bide_fail(core.vm, 0, 0, 0);
            }
        }
    }

    /** Gives its message. */
    remember(thrown: unknown): string {
        const message = messageOf(thrown);
        this.core.lastThrown = { message, cause: thrown };
        return message;
    }

    invoke(call: Call, body: NativeFunction, values: unknown[]): unknown {
        const outer = this.current;
        this.current = call;
        try {
            return body(...values);
        } finally {
            this.current = outer;
        }
    }

    readArgument(native: Native, index: number, value: Handle, type?: Type): unknown {
        const isScalar = type === Type.String || type === Type.Bool;
        return this.converter.read(value, !isScalar && /\bText\b/.test(native.types[index] ?? ""), type);
    }

    private run(native: Native, role: Role): void {
        const { core } = this;
        if (core.afterwards) throw new BideError("usage", "the VM has been disposed of");
        // No cancel handler runs for a call whose Object is gone, and that call must tidy up before the next begins.
        if (role === Role.Cancel || role === Role.Skip || this.converter.objects.hasLostAny)
            this.promises.cancelAbandonedByCaller();
        const body = native.byRole[role];
        if (!body) return;
        const call: Call = { native, isRestarting: false };
        const result = this.invoke(call, body, this.readArguments(native));
        if (isPromise(result)) {
            if (role === Role.Body) this.promises.begin(call, result);
        } else if (role === Role.Body || role === Role.Skip) {
            if (typeof result === "number") core.c.bide_give_number(result);
            else if (result !== undefined) core.c.bide_give(this.converter.write(result));
        }
    }

    private readArguments(native: Native): unknown[] {
        const { raw, vm } = this.core;
        const values: unknown[] = [];
        for (let index = 0, count = raw.bide_argument_count(vm); index < count; index++) {
            const type = raw.bide_argument_type(vm, index);
            if (type === Type.Number) values.push(raw.bide_argument_number(vm, index));
            else if (type === Type.Nil) values.push(null);
            else if (type === Type.Object) values.push(this.converter.objects.at(raw.bide_argument_id(vm, index)));
            else values.push(this.readArgument(native, index, raw.bide_argument(vm, index), type));
        }
        return values;
    }
}
