import type { Handle } from "./c.js";
import { BideError } from "./error.js";

export interface BoundClass {
    readonly name: string;
    readonly handle: Handle;
    /** Ids are unique within `owner`, which is the class that gave the function for them. */
    readonly ids: { readonly owner: string; readonly of: (target: never) => string | number } | undefined;
}

/** The objects that scripts have seen. C knows each by a number that is never used again. */
export class Objects {
    /** By a class's prototype, or by a single object. */
    readonly classes = new WeakMap<object, BoundClass>();
    pointers = new Map<object, bigint>();
    hasLostAny = false;
    private targets = new Map<bigint, object>();
    private last = 0n;

    nearestClass(target: object | null): BoundClass | undefined {
        for (let link = target; link; link = Object.getPrototypeOf(link)) {
            const found = this.classes.get(link);
            if (found) return found;
        }
        return undefined;
    }

    classOf(target: object): BoundClass {
        const found = this.nearestClass(target);
        if (found) return found;
        throw new BideError("type", `${target?.constructor?.name ?? "that"} is not a bound class; bind it with vm.class`);
    }

    /** What tells it from all others in a save, if its class has ids. */
    idOf(target: object): { owner: string; id: string } | undefined {
        const { name, ids } = this.classOf(target);
        if (!ids) return undefined;
        const id = ids.of(target as never);
        if (typeof id === "string" || typeof id === "number") return { owner: ids.owner, id: String(id) };
        throw new BideError("save", `the id of an object of class ${name} is neither a string nor a number`);
    }

    at(pointer: bigint): object | null {
        return this.targets.get(pointer) ?? null;
    }

    newPointer(): bigint {
        return ++this.last;
    }

    /** Its class and pointer, as C names it. */
    add(target: object): [Handle, bigint] {
        const type = this.classOf(target).handle;
        let pointer = this.pointers.get(target);
        if (pointer === undefined) {
            pointer = this.newPointer();
            this.pointers.set(target, pointer);
            this.targets.set(pointer, target);
        }
        return [type, pointer];
    }

    /** The same without adding it. No object has the pointer 0. */
    find(target: object): [Handle, bigint] {
        return [this.classOf(target).handle, this.pointers.get(target) ?? 0n];
    }

    remove(target: object): void {
        this.hasLostAny = true;
        this.targets.delete(this.pointers.get(target) ?? 0n);
        this.pointers.delete(target);
    }

    replace(pointers: Map<object, bigint>): void {
        this.pointers = pointers;
        this.targets = new Map([...pointers].map(([target, pointer]) => [pointer, target]));
    }
}
