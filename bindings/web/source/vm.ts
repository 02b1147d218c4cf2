import { type Address, nil } from "./c.js";
import { ClassBinding, type MemberOptions } from "./class-binding.js";
import { Converter } from "./converter.js";
import { Core, decode, wholeNumber } from "./core.js";
import { BideError, messageOf } from "./error.js";
import { type Call, Natives } from "./natives.js";
import type { ClassOptions, NativeFunction, NativeOptions, VmOptions } from "./options.js";
import type { LoadReport, SavedGame, SaveOptions } from "./reports.js";
import { load, loadReport, readSave, save } from "./saves.js";
import { answer } from "./scripts.js";
import {
    type Clock,
    clockOf,
    type Group,
    type Instance,
    type Process,
    type ProcessOptions,
    type ScriptFunction,
} from "./values.js";

export interface StartOptions extends ProcessOptions {
    /** The script's `args`. */
    args?: unknown;
}

/** As C takes it, with 0 for the default. */
function limit(name: string, given: number | undefined): bigint {
    if (given === undefined) return 0n;
    if (given === 0) throw new BideError("argument", `${name} cannot be 0`);
    return given === Number.POSITIVE_INFINITY ? -1n : wholeNumber(name, given);
}

/** One world of scripts, from `createVm`. A call that fails throws a `BideError`, and the VM stays usable. */
export class Vm {
    readonly #core = new Core();
    readonly #converter = new Converter(this.#core);
    readonly #natives = new Natives(this.#converter);
    readonly #tickWaiters = new Set<(seconds: number) => void>();
    readonly #onError: (error: BideError) => void;
    #creationError: BideError | undefined;

    private constructor({ onError = (error) => console.error(error.text) }: VmOptions) {
        this.#onError = onError;
    }

    /** @internal */
    static async create(module: WebAssembly.Module, options: VmOptions): Promise<Vm> {
        const { scripts = {}, onPrint = (line) => console.log(line), bundle } = options;
        const vm = new Vm(options);
        const core = vm.#core;
        await core.open(module, {
            load: (request, name) => vm.#guard(() => answer(core, scripts, request, core.nameAt(name))),
            print: (line, size) => vm.#guard(() => onPrint(decode(core.bytesAt(line, size)))),
            error: (error) => vm.#guard(() => vm.#hear(error)),
            end: (process) => vm.#guard(() => vm.#converter.endings.end(process)),
            call: (native, role) => vm.#natives.serve(native, role),
        });
        core.enter(() => {
            const status = core.raw.web_new(
                options.listEveryOption ? 1 : 0,
                wholeNumber("seed", options.seed ?? 0),
                limit("stepBudget", options.stepBudget),
                limit("tickBudget", options.tickBudget),
                limit("memoryCap", options.memoryCap),
                limit("callDepth", options.callDepth),
                core.name(options.sourceLanguage ?? "en"),
                bundle ? core.bytes(bundle)[0] : 0,
                bundle?.length ?? 0,
                core.out,
            );
            if (status !== 0) throw vm.#creationError;
            core.vm = core.outCount();
        });
        return vm;
    }

    // Binding. Bind a class before what names it, a base before its derived classes, and all before a script uses it.

    /** Binds a native. A name such as `Audio.Play` puts it in a namespace. */
    function(name: string, body: NativeFunction, options: NativeOptions = {}): this {
        this.#natives.define(undefined, name, body, options);
        return this;
    }

    /** Makes the instances of `type` Objects. If that is null, only what the binding adopts is one. */
    class<T extends object>(
        name: string,
        type: (abstract new (...values: never[]) => T) | null,
        options: ClassOptions<T> = {},
    ): ClassBinding<T> {
        const { objects } = this.#converter;
        if (type !== null && !type?.prototype) throw new BideError("usage", `give vm.class a class for ${name}, or null`);
        if (type && objects.classes.has(type.prototype)) throw new BideError("usage", `${type.name} is bound already`);
        return this.#use((core) => {
            const base = objects.nearestClass(type?.prototype);
            core.c.web_define_class(base?.handle ?? 0n, core.name(name), core.name(options.doc ?? ""), core.out);
            const bound = { name, handle: core.outWord(), ids: options.id ? { owner: name, of: options.id } : base?.ids };
            if (type) objects.classes.set(type.prototype, bound);
            return new ClassBinding<T>(this.#natives, bound);
        });
    }

    /** The name must be in a namespace, such as `Audio.MUSIC`. */
    constant(name: string, value: boolean | number | string, doc = ""): this {
        this.#use((core, converter) => core.c.bide_define_constant(core.name(name), converter.write(value), core.name(doc)));
        return this;
    }

    /** Declares a global event for `describe`. The type is that of its payload. */
    event(name: string, { type = "", doc = "" }: MemberOptions = {}): this {
        this.#use((core) => core.c.bide_define_event(nil, core.name(name), core.name(type), core.name(doc)));
        return this;
    }

    /** Names what a line calls in place of `Say`, and `choose` in place of `Choose`. */
    dialogueFunctions(line: string, choose: string): this {
        this.#use((core) => core.c.bide_dialogue_functions(core.name(line), core.name(choose)));
        return this;
    }

    /** All that is bound, as JSON for `bide check --host` and the other tools. */
    describe(): string {
        return this.#use((core) => {
            core.c.bide_describe(core.out);
            return decode(core.bytesOf(core.outHandle()));
        });
    }

    // Inside a native, before its first `await`.

    /** It is aborted when the script no longer waits for this call: by a cancel, a skip, a lost race, a load or `dispose`. */
    get signal(): AbortSignal {
        const call = this.#call("signal");
        call.cancellation ??= new AbortController();
        return call.cancellation.signal;
    }

    /** Whether a load is why the native has been called. */
    get isRestarting(): boolean {
        return this.#call("isRestarting").isRestarting;
    }

    /** What the built-in `skipping` gives, so that a native can leave out a sound. */
    get isSkipping(): boolean {
        return !this.#call("isSkipping").isRestarting && this.#use((core) => core.raw.bide_skipping(core.vm) !== 0);
    }

    /** Locks the script until the event is raised, and gives it the payload. Unlike a promise, this lock is saved. */
    lock(event: string): void {
        this.#use((core) => core.c.bide_lock(core.name(event)));
    }

    lockOn(target: object, event: string): void {
        this.#use((core, { objects }) => core.c.bide_lock_on(...objects.add(target), core.name(event)));
    }

    /** Locks the script for seconds of the game's time. */
    wait(seconds: number): void {
        this.#use((core) => core.c.bide_wait(seconds));
    }

    // Running.

    /** Compiles a script and its imports, and runs nothing. */
    compile(script: string): void {
        this.#use((core) => core.c.bide_compile(core.name(script)));
    }

    /** Runs a script, such as `npc/guard`, until it first locks or ends. Its own errors go to `onError`. */
    start(script: string, { owner, args, group }: StartOptions = {}): Process {
        return this.#give((core, converter) => {
            const start = [core.name(script), converter.write(owner), converter.write(args), core.out] as const;
            if (group) core.c.bide_group_start(converter.write(group), ...start);
            else core.c.bide_start(...start);
        });
    }

    /** Advances the clock, and runs every script that is ready. */
    tick(seconds: number): void {
        this.#run((core) => {
            core.c.bide_tick(seconds);
            for (const wake of this.#tickWaiters) wake(seconds);
        });
    }

    /** The same, but leaves the clock alone. */
    runReady(): void {
        this.#run((core) => core.c.bide_run_ready());
    }

    /** Gives the seconds of the next tick, once that has returned. It is rejected if the signal is aborted. */
    async nextTick(signal?: AbortSignal): Promise<number> {
        signal?.throwIfAborted();
        const seconds = await new Promise<number>((resolve) => {
            const wake = (seconds: unknown) => {
                this.#tickWaiters.delete(wake);
                signal?.removeEventListener("abort", wake);
                resolve(seconds as number);
            };
            this.#tickWaiters.add(wake);
            signal?.addEventListener("abort", wake);
        });
        signal?.throwIfAborted();
        return seconds;
    }

    /** Whether no process is ready or due to wake, so that only the game can make one run. */
    get isIdle(): boolean {
        return this.#count("bide_idle") !== 0;
    }

    get clock(): Clock {
        return this.#use((core) => clockOf(core));
    }

    /** A top-level function of a script, as `import` gives it. */
    findFunction(script: string, name: string): ScriptFunction {
        return this.#give((core) => core.c.bide_find_function(core.name(script), core.name(name), core.out));
    }

    /** A new instance of a script's struct, with its defaults. */
    instance(script: string, struct: string): Instance {
        return this.#give((core) => core.c.bide_instance(core.name(script), core.name(struct), core.out));
    }

    /** The living process of that number. */
    findProcess(number: number): Process {
        return this.#give((core) => core.c.bide_find_process(wholeNumber("a process's number", number), core.out));
    }

    /** Every living process and listener. */
    processes(): Process[] {
        return this.#give((core) => core.c.bide_processes(core.out));
    }

    group(name: string): Group {
        return this.#give((core) => core.c.bide_group(core.name(name), core.out));
    }

    /** Those who wait for the event go on in the next tick. */
    raise(event: string, payload?: unknown): void {
        this.#use((core, converter) => core.c.bide_raise(core.name(event), converter.write(payload)));
    }

    raiseOn(target: object, event: string, payload?: unknown): void {
        this.#use((core, converter) =>
            core.c.bide_raise_on(...converter.objects.find(target), core.name(event), converter.write(payload)),
        );
    }

    /** The name has no `$`. */
    getGlobal<T = unknown>(name: string): T {
        return this.#give((core) => core.c.bide_global(core.name(name), core.out));
    }

    setGlobal(name: string, value: unknown): void {
        this.#use((core, converter) => core.c.bide_set_global(core.name(name), converter.write(value)));
    }

    /** Makes its Object gone, and cancels the processes that it owns. Until then, or a load, the VM holds it. */
    destroy(target: object): void {
        this.#use((core, { objects }) => {
            core.c.bide_destroy(...objects.find(target));
            objects.remove(target);
        });
    }

    /** Pauses all that the object owns, and all that it comes to own. */
    pauseOwned(owner: object): void {
        this.#use((core, converter) => core.c.bide_pause(converter.write(owner)));
    }

    resumeOwned(owner: object): void {
        this.#use((core, converter) => core.c.bide_resume(converter.write(owner)));
    }

    /** Shows Texts from `locale/pt-BR.po`, else from `locale/pt.po`, else as written. An empty name is the source. */
    setLanguage(language: string): void {
        this.#use((core) => core.c.bide_set_language(core.name(language)));
    }

    // Saving. None of `save`, `load` and `reload` may be called inside a native.

    /** Every script as it stands, with the ids of their objects and the game's own data. */
    save(options: SaveOptions = {}): ReturnType<Uint8Array["slice"]> {
        return this.#use((_, converter) => save(converter, options));
    }

    /** Checks a save, and reads its label and the game's data. It changes nothing. */
    readSave(bytes: Uint8Array): SavedGame {
        return this.#use((core) => readSave(core, bytes));
    }

    /**
     * Puts the save's scripts in the place of all that run now. If it throws, nothing has changed.
     * @param objects Each takes the place of the saved object with its id, and any other saved object is gone.
     * For the save of a host in C or C++, give a Map by the pointers that it saved.
     */
    load(bytes: Uint8Array, objects: Iterable<object> | Map<number | bigint, object> = []): LoadReport {
        return this.#use((_, converter) =>
            load(converter, bytes, objects, () => {
                const reason = new BideError("cancelled", "a save has been loaded");
                converter.endings.cancelAll(reason);
                this.#natives.promises.afterLoad(reason);
            }),
        );
    }

    /** Reads the scripts and catalogues again, and moves running scripts onto the edits. If it throws, nothing has changed. */
    reload(): LoadReport {
        return this.#use((core) => {
            core.c.bide_reload(core.out);
            return loadReport(core, core.outHandle());
        });
    }

    /** Keeps a value alive, and in every save, under a number that outlasts a load. */
    keep(value: unknown): number {
        return this.#use((core, converter) => {
            core.c.bide_keep(converter.write(value), core.out);
            return Number(core.outWord());
        });
    }

    kept<T = unknown>(number: number): T {
        return this.#give((core) => core.c.bide_kept(wholeNumber("the number", number), core.out));
    }

    releaseKept(number: number): void {
        this.#use((core) => core.c.bide_release_kept(wholeNumber("the number", number)));
    }

    // Memory.

    /** Bytes of script memory, as `memoryCap` counts them. */
    get memoryUsed(): number {
        return this.#count("bide_memory_used");
    }

    /** Frees all that is unreachable now, which otherwise happens little by little as scripts run. */
    collect(): void {
        this.#use((core) => core.c.bide_collect());
    }

    /** How many values and pending calls JavaScript holds, to find a leak. */
    get handlesHeld(): number {
        return this.#count("bide_handles_held");
    }

    /** Frees the VM, and aborts every signal. It runs no script. Inside a native, that is done once the tick has returned. */
    dispose(): void {
        const core = this.#core;
        core.afterwards = () => {
            core.afterwards = undefined;
            core.close(new BideError("usage", "the VM has been disposed of"));
            const reason = new BideError("cancelled", "the VM has been disposed of");
            this.#converter.objects.replace(new Map());
            this.#converter.endings.cancelAll(reason);
            this.#natives.promises.cancelAll(reason);
        };
        if (core.depth === 0) core.afterwards();
    }

    #use<T>(body: (core: Core, converter: Converter) => T): T {
        return this.#core.use(() => body(this.#core, this.#converter));
    }

    /** For a call that gives a value. */
    #give<T>(body: (core: Core, converter: Converter) => void): T {
        return this.#use((core, converter) => {
            body(core, converter);
            return converter.result<T>();
        });
    }

    #count(question: "bide_idle" | "bide_memory_used" | "bide_handles_held"): number {
        return this.#use((core) => {
            core.c[question](core.out);
            return core.outCount();
        });
    }

    #run(body: (core: Core) => void): void {
        if (this.#core.depth > 0) throw new BideError("usage", "the VM cannot tick inside a native or a callback");
        this.#use((core) => {
            this.#natives.promises.restartAll();
            body(core);
            this.#natives.promises.cancelAbandoned();
        });
    }

    #call(member: string): Call {
        const call = this.#natives.current;
        if (!call) throw new BideError("usage", `vm.${member} can only be read in a native, before its first await`);
        return call;
    }

    #hear(address: Address): void {
        const error = this.#core.errorAt(address);
        if (this.#core.vm === 0) this.#creationError = error;
        // The call that was misused throws it.
        else if (error.kind !== "usage" || error.process !== 0) this.#tell(error);
    }

    #tell(error: BideError): void {
        if (this.#core.afterwards) return;
        try {
            this.#onError(error);
        } catch (thrown) {
            console.error(thrown);
        }
    }

    /** Keeps what a callback throws out of the module. */
    #guard(body: () => void): void {
        try {
            this.#core.enter(body);
        } catch (cause) {
            if (this.#core.closed) throw cause;
            this.#tell(new BideError("native", messageOf(cause), { cause }));
        }
    }
}
