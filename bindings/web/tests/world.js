import { createVm } from "bide";

export class Actor {
    x = 0;
    constructor(name) {
        this.name = name;
    }
}

/** A VM with `Actor` bound, which keeps what it prints and its uncaught errors. */
export async function world(main = "", options = {}) {
    const printed = [];
    const errors = [];
    const scripts = { main, ...options.scripts };
    const vm = await createVm({
        onPrint: (line) => printed.push(line),
        onError: (error) => errors.push(error),
        ...options,
        scripts,
    });
    const actors = vm.class("Actor", Actor, { id: (actor) => actor.name });
    actors.property("name", (actor) => actor.name);
    /** Lets promises settle, and then ticks. */
    const frame = async () => {
        await new Promise(setImmediate);
        vm.tick(1 / 60);
    };
    return { vm, actors, printed, errors, scripts, frame };
}

/** Binds `Ask`, whose calls the test settles. */
export function asking(vm, options) {
    const calls = [];
    const ask = (...values) =>
        new Promise((resolve, reject) =>
            calls.push({ values, resolve, reject, signal: vm.signal, isRestarting: vm.isRestarting }),
        );
    vm.function("Ask", ask, options);
    return calls;
}
