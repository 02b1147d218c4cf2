import { type Address, falseHandle, type Handle, nil, Type, trueHandle } from "./c.js";
import { type Core, encode } from "./core.js";
import { Endings } from "./endings.js";
import { BideError } from "./error.js";
import { Objects } from "./objects.js";
import { Group, Instance, Process, ScriptFunction, Text, Value, Vec } from "./values.js";

type Container = unknown[] | Map<unknown, unknown> | Record<string, unknown>;

/** A List or a Map whose copy is yet to be filled. */
interface Reading {
    handle: Handle;
    keys: Handle | undefined;
    copy: Container;
}

/** Also of another realm, such as a frame. */
function isPlain(value: object): boolean {
    const prototype = Object.getPrototypeOf(value);
    return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Values both ways. Containers go by work lists, so that any depth and any cycle will do. */
export class Converter {
    readonly objects = new Objects();
    readonly endings: Endings = new Endings(this);

    constructor(readonly core: Core) {}

    /** The handle is borrowed. */
    write(value: unknown): Handle {
        if (!this.isContainer(value)) return this.writeSingle(value);
        const { core } = this;
        const made = new Map<Container, Handle>();
        const writeItem = (item: unknown): Handle => {
            if (!this.isContainer(item)) return this.writeSingle(item);
            let handle = made.get(item);
            if (handle === undefined) {
                if (Array.isArray(item)) core.c.bide_list(0, 0, core.out);
                else core.c.bide_map(core.out);
                handle = core.outWord();
                made.set(item, handle);
            }
            return handle;
        };
        try {
            const root = writeItem(value);
            // The loop also comes to those that are added on the way.
            for (const [container, handle] of made) {
                if (Array.isArray(container)) {
                    for (const item of container) core.enter(() => core.c.bide_push(handle, writeItem(item)));
                    continue;
                }
                for (const [key, item] of container instanceof Map ? container : Object.entries(container))
                    core.enter(() => core.c.bide_set(handle, writeItem(key), writeItem(item)));
            }
            return root;
        } finally {
            for (const handle of made.values()) core.borrow(handle);
        }
    }

    writeAll(values: readonly unknown[]): [Address, number] {
        return [this.core.words(values.map((value) => this.write(value))), values.length];
    }

    /** The value that the last call gave. */
    result<T>(): T {
        return this.read(this.core.outHandle(), true) as T;
    }

    /** Unless it `keepsTexts`, each Text becomes a string. */
    read(value: Handle, keepsTexts: boolean, type = this.typeOf(value)): unknown {
        if (type !== Type.List && type !== Type.Map) return this.readSingle(value, keepsTexts, type);
        const { core } = this;
        const readings: Reading[] = [];
        // Two handles to one container differ, so a Map of the script's own tells which have been seen.
        core.c.bide_map(core.out);
        const places = core.outHandle();
        const readItem = (item: Handle): unknown => {
            const itemType = this.typeOf(item);
            if (itemType !== Type.List && itemType !== Type.Map) return this.readSingle(item, keepsTexts, itemType);
            const place = this.itemOf(places, item);
            if (place !== nil) return readings[this.readSingle(place, false, Type.Number) as number]?.copy;
            core.c.bide_set(places, item, core.raw.bide_number(readings.length));
            const reading: Reading = { handle: core.copy(item), keys: undefined, copy: [] };
            readings.push(reading);
            if (itemType === Type.Map) {
                core.c.bide_keys(item, core.out);
                reading.keys = core.outWord();
                let hasOnlyNames = true;
                this.forEach(reading.keys, (key) => {
                    hasOnlyNames &&= this.typeOf(key) === Type.String;
                });
                reading.copy = hasOnlyNames ? {} : new Map();
            }
            return reading.copy;
        };
        try {
            const root = readItem(value);
            for (const { handle, keys, copy } of readings) {
                this.forEach(keys ?? handle, (each) => {
                    if (Array.isArray(copy)) return copy.push(readItem(each));
                    const key = readItem(each);
                    const item = readItem(this.itemOf(handle, each));
                    if (copy instanceof Map) return copy.set(key, item);
                    // Assigning to `__proto__` would change the prototype.
                    const property = { value: item, writable: true, enumerable: true, configurable: true };
                    return Object.defineProperty(copy, key as string, property);
                });
            }
            return root;
        } finally {
            for (const { handle, keys } of readings) {
                core.borrow(handle);
                core.borrow(keys ?? nil);
            }
        }
    }

    typeOf(value: Handle): Type {
        this.core.c.bide_type_of(value, this.core.out);
        return this.core.outCount();
    }

    processNumber(process: Handle): bigint {
        this.core.c.bide_process_number(process, this.core.out);
        return this.core.outWord();
    }

    private isContainer(value: unknown): value is Container {
        if (typeof value !== "object" || value === null || this.objects.nearestClass(value)) return false;
        return Array.isArray(value) || value instanceof Map || isPlain(value);
    }

    private writeSingle(value: unknown): Handle {
        const { core } = this;
        if (typeof value === "number") return core.raw.bide_number(value);
        if (typeof value === "boolean") return value ? trueHandle : falseHandle;
        if (value === null || value === undefined) return nil;
        if (value instanceof Value) return value.handleIn(this);
        if (typeof value === "string") {
            core.c.bide_string(...core.bytes(encode(value)), core.out);
        } else if (value instanceof Vec) {
            const parts = Float64Array.from(value.z === undefined ? [value.x, value.y] : [value.x, value.y, value.z]);
            core.c.bide_vec(core.bytes(new Uint8Array(parts.buffer))[0], parts.length, core.out);
        } else if (typeof value === "object") {
            core.c.bide_object(...this.objects.add(value), core.out);
        } else {
            const hint = typeof value === "function" ? "; bind it with vm.function" : "";
            throw new BideError("type", `a ${typeof value} cannot be passed to a script${hint}`);
        }
        return core.outHandle();
    }

    private readSingle(value: Handle, keepsTexts: boolean, type: Type): unknown {
        const { core } = this;
        switch (type) {
            case Type.Nil:
                return null;
            case Type.Bool:
                return value === trueHandle;
            case Type.Number:
                core.c.bide_read_number(value, core.out);
                return core.outNumber();
            case Type.Vec: {
                core.c.bide_read_vec(value, core.out + 8, core.out);
                return new Vec(core.outNumber(8), core.outNumber(16), core.outCount() === 3 ? core.outNumber(24) : undefined);
            }
            case Type.Object:
                core.c.bide_object_serial(value, core.out);
                if (core.outWord() === 0n) return null;
                core.c.bide_class_of(value, core.out);
                core.c.bide_read_object(value, core.outWord(), core.out);
                return this.objects.at(core.outWord());
            case Type.Function:
                return new ScriptFunction(this, value);
            case Type.Process:
                return new Process(this, value);
            case Type.Instance:
                return new Instance(this, value);
            case Type.Group:
                return new Group(this, value);
            default:
                return type === Type.Text && keepsTexts ? new Text(this, value) : core.stringOf(value);
        }
    }

    private itemOf(container: Handle, key: Handle): Handle {
        this.core.c.bide_get(container, key, this.core.out);
        return this.core.outHandle();
    }

    private forEach(list: Handle, visit: (item: Handle) => unknown): void {
        const { core } = this;
        core.c.bide_size(list, core.out);
        for (let index = 0, size = core.outCount(); index < size; index++)
            core.enter(() => visit(this.itemOf(list, core.raw.bide_number(index))));
    }
}
