import type { BideError } from "./error.js";

export interface SaveOptions {
    /** For a load menu. */
    label?: string;
    /** The game's own state, which goes into the same bytes. */
    data?: Uint8Array;
}

/** What a save says of itself. */
export interface SavedGame extends Required<SaveOptions> {
    ticks: number;
    seconds: number;
}

export interface ProcessFate {
    number: number;
    fate: "unchanged" | "moved" | "on_old_source" | "dropped";
    file: string;
    line: number;
    reason: string;
}

/** What a load or a reload did. */
export interface LoadReport {
    processes: ProcessFate[];
    /** Those that were left out, and so are gone. */
    unmatchedObjects: { className: string; pointer: number; id: string | undefined }[];
    lostFields: { script: string; name: string; instances: number; example: string }[];
    scriptErrors: BideError[];
    missingNatives: string[];
    missingClasses: string[];
    missingScripts: string[];
    changedScripts: string[];
    changedCatalogues: string[];
}
