import type { BideError } from "./error.js";

// biome-ignore lint/suspicious/noExplicitAny: scripts are untyped, and a native says what it takes by its own annotations.
export type Argument = any;

/** If it returns a promise, the script is locked until that settles. What it throws is thrown in the script. */
export type NativeFunction<First extends unknown[] = []> = (...values: [...First, ...Argument[]]) => unknown;

export interface NativeOptions<First extends unknown[] = []> {
    /** Such as `"target: Actor?, speed: Number = 1"`, without a method's Object. By default it takes anything. */
    parameters?: string;
    /** A type, for `describe`. */
    result?: string;
    doc?: string;
    /** If a save was made while its promise was pending, the first tick after the load calls it again. */
    restartAfterLoad?: boolean;
    /** Gets the same arguments when a script that is locked on it is cancelled. */
    onCancel?: NativeFunction<First>;
    /** Finishes the work at once for a script that is skipped, and returns the call's result. */
    onSkip?: NativeFunction<First>;
    /** A promise to the tools and to patches, which then know more. */
    neverLocks?: boolean;
    /** Whether a patch may have a script call it once more. */
    repeatable?: boolean;
}

export interface ClassOptions<T> {
    /** What a save knows an object by. Without it, the class's objects are gone after a load. */
    id?: (target: T) => string | number;
    doc?: string;
}

export type Source = string | Uint8Array;

/** Scripts such as `npc/guard.bide`, and catalogues such as `locale/fr.po`. A function is asked for those file names. */
export type Scripts = Record<string, Source> | Map<string, Source> | ((file: string) => Source | null | undefined);

export interface VmOptions {
    scripts?: Scripts;
    /** What `bide pack` made. It is looked in before `scripts`. */
    bundle?: Uint8Array;
    /** Gets each line of `print`. It is `console.log` by default. */
    onPrint?: (line: string) => void;
    /** Gets each error that no script catches. By default its text goes to `console.error`. */
    onError?: (error: BideError) => void;
    /** For `random`. It is 0 by default. */
    seed?: number | bigint;
    /** Steps for one process in one tick: 10,000,000 by default, or `Infinity`. */
    stepBudget?: number;
    /** Steps for all processes in one tick, after which the rest wait for the next. There is no limit by default. */
    tickBudget?: number;
    /** Bytes of script memory. There is no limit by default. */
    memoryCap?: number;
    /** How deep a script's calls may nest: 100,000 by default. */
    callDepth?: number;
    /** That of the scripts' own words, for their plurals. It is `en` by default. */
    sourceLanguage?: string;
    /** Has `choose` pass `[text, isOnOffer]` for every option, so that some can be greyed out. */
    listEveryOption?: boolean;
    /** The package's `bide.wasm`, compiled, in place of the packed one, which is smaller but takes time to unpack. */
    module?: WebAssembly.Module;
}
