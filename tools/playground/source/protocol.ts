// What the page asks of the engine in ../engine, and what it is answered. Both are JSON.

/** Text by path, such as `main.bide`, `lib/inn.bide` or `locale/fr.po`. */
export type Files = Record<string, string>;

/** Offsets count UTF-16 units, as JavaScript does. */
export interface Span {
    from: number;
    to: number;
}

/** Lines count from 1. */
export interface Place {
    file: string;
    line: number;
}

export interface Problem extends Span, Place {
    severity: "error" | "warning";
    message: string;
    hint: string;
}

export interface Description {
    /** Such as `function`, `variable`, `property` or `keyword`. */
    kind: string;
    /** As code. */
    heading: string;
    doc: string;
}

export interface Completions extends Span {
    items: (Description & { label: string })[];
}

/** A list for each field, as there may be thousands. Sprites are in the order of their creation. */
export interface Sprites {
    /** It is kept through a save. */
    number: number[];
    name: string[];
    animation: string[];
    x: number[];
    y: number[];
    /** While it walks, 1 to the right or straight up or down, and -1 to the left. Otherwise 0. */
    heading: number[];
}

/** A line that is under way, in the current language. */
export interface Speech {
    /** The number of its sprite, or null for a narrator or a bare name. */
    sprite: number | null;
    speaker: string;
    text: string;
}

export interface Output {
    tick: number;
    /** A `line` is all that `bide run` would print, from `Say` or `print`. A `choice` is the option that was taken. */
    kind: "line" | "choice" | "error";
    text: string;
    place: Place | null;
}

/** Processes that stand on one line, and wait there for the same kind of thing. */
export interface Waiters {
    count: number;
    /** The rest describes the oldest of them. */
    number: number;
    /** Its function, or its script. */
    name: string;
    /** In plain words that follow "waits for", such as `Guard to arrive`, `1.5 seconds` or `the event "alarm"`. */
    waitsFor: string;
    /** Where each branch of a `together` or `race` is has a row of its own, after that of its process. */
    isBranch: boolean;
    isPaused: boolean;
    isOnOldSource: boolean;
    place: Place | null;
}

export interface Scene {
    tick: number;
    /** The ticks that `rewind` can reach. The latest is ahead of `tick` after a rewind, until the run departs from it. */
    earliest: number;
    latest: number;
    /** Time stands still at a menu. `stuck` is a deadlock, and `failed` an error that ended the main process. */
    state: "running" | "choosing" | "ended" | "stuck" | "failed";
    sprites: Sprites;
    /** How many there are. Only the first 20,000 are listed. */
    spriteCount: number;
    /** The first 20. */
    speeches: Speech[];
    /** The options, while the state is `choosing`. */
    menu: string[];
    /** The last 200. A rewind takes back those after it, and a load begins anew. */
    output: Output[];
    processCount: number;
    /** The first 100. */
    waiters: Waiters[];
}

/** Processes of which a load says the same. */
export interface Fate {
    fate: "unchanged" | "moved" | "onOldSource" | "dropped";
    count: number;
    name: string;
    place: Place | null;
    reason: string;
}

export interface LoadReport {
    changedFiles: string[];
    fates: Fate[];
    /** Whole sentences about what is missing or lost. */
    warnings: string[];
}

/** How a run gets somewhere. */
export interface Path {
    seed: number;
    choices: number[];
}

export interface Exploration {
    states: number;
    isWhole: boolean;
    findings: { kind: "error" | "assert" | "deadlock" | "loop"; message: string; place: Place | null; path: Path }[];
    endings: { text: string; path: Path }[];
    unreached: { source: string; place: Place }[];
}

/** A language is the stem of a file in `locale/`, or `pseudo`, or empty for the scripts' own. Saves are in base64. */
export interface Requests {
    /** Of every script and catalogue. */
    check(request: { files: Files }): Problem[];
    complete(request: { files: Files; file: string; offset: number }): Completions;
    describe(request: { files: Files; file: string; offset: number }): (Span & Description) | null;
    format(request: { text: string }): string;
    explore(request: { files: Files; file: string; seconds: number }): Exploration;

    /** The path's choices are taken as their menus come up, and the player is asked for any further ones. */
    start(request: { files: Files; file: string; language: string; path: Path }): Scene;
    /** Stops early at a menu, at the end, as a line begins, or once the time is spent. */
    advance(request: { ticks: number; milliseconds: number }): Scene;
    choose(request: { option: number }): Scene;
    /** Skips the main process to its next menu or its end. */
    skip(request: { milliseconds: number }): Scene;
    rewind(request: { tick: number }): Scene;
    setLanguage(request: { language: string }): Scene;
    save(request: Record<string, never>): string;
    /** If it fails, the run goes on as it was. */
    load(request: { files: Files; save: string; language: string }): { scene: Scene; report: LoadReport };
    /** The scripts that a save carries, without their comments, and the one that was started. */
    unpack(request: { save: string }): { files: Files; file: string };
}

export type Command = keyof Requests;
export type Request<Name extends Command> = Parameters<Requests[Name]>[0];
export type Answer<Name extends Command> = ReturnType<Requests[Name]>;

/** A message is for a person, and says where and why. */
export type Reply = { answer: unknown } | { error: string };
