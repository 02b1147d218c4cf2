import { BideError } from "./error.js";
import type { Natives } from "./natives.js";
import type { BoundClass } from "./objects.js";
import type { Argument, NativeFunction, NativeOptions } from "./options.js";

export interface MemberOptions {
    /** Such as `Number` or `Actor?`. It is `Any` by default. */
    type?: string;
    doc?: string;
}

/** What scripts may do with the objects of a class. They see nothing else of them. */
export class ClassBinding<T extends object> {
    readonly #natives: Natives;
    readonly #bound: BoundClass;

    /** @internal */
    constructor(natives: Natives, bound: BoundClass) {
        this.#natives = natives;
        this.#bound = bound;
    }

    /** A native whose first argument is the object. */
    method(name: string, body: NativeFunction<[T]>, options: NativeOptions<[T]> = {}): this {
        this.#natives.define(this.#bound, name, body as NativeFunction, options as NativeOptions);
        return this;
    }

    /** Without `set`, scripts can only read it. */
    property(
        name: string,
        get: (target: T) => unknown,
        set?: (target: T, value: Argument) => unknown,
        options: MemberOptions = {},
    ): this {
        this.#natives.defineProperty(this.#bound.handle, name, options.type ?? "Any", options.doc ?? "", get, set);
        return this;
    }

    /** Declares an event for `describe`. The type is that of its payload. */
    event(name: string, { type = "", doc = "" }: MemberOptions = {}): this {
        const { core } = this.#natives.converter;
        core.enter(() => core.c.bide_define_event(this.#bound.handle, core.name(name), core.name(type), core.name(doc)));
        return this;
    }

    /** Makes one object an Object of this class, such as a plain one, which would otherwise be copied as a Map. */
    adopt<Target extends T>(target: Target): Target {
        const { objects } = this.#natives.converter;
        if (objects.pointers.has(target) && objects.classOf(target) !== this.#bound)
            throw new BideError("usage", `scripts know the object as one of class ${objects.classOf(target).name} already`);
        objects.classes.set(target, this.#bound);
        return target;
    }
}
