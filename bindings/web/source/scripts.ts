import type { Handle } from "./c.js";
import { type Core, encode } from "./core.js";
import { messageOf } from "./error.js";
import type { Scripts, Source } from "./options.js";

function lookUp(scripts: Scripts, file: string): Source | null | undefined {
    if (typeof scripts === "function") return scripts(file);
    // Vite's `import.meta.glob` gives the last of these.
    for (const key of [file, file.replace(/\.bide$/, ""), `./${file}`]) {
        if (scripts instanceof Map ? scripts.has(key) : Object.hasOwn(scripts, key))
            return scripts instanceof Map ? scripts.get(key) : scripts[key];
    }
    return undefined;
}

/** Answers the module's request for a script or a catalogue. */
export function answer(core: Core, scripts: Scripts, request: Handle, name: string): void {
    const file = /^locale\/.*\.po$/.test(name) ? name : `${name}.bide`;
    try {
        let source: unknown;
        try {
            core.isInLoader = true;
            source = lookUp(scripts, file);
        } finally {
            core.isInLoader = false;
        }
        if (source === undefined || source === null) throw new Error(`${file} is not among the scripts`);
        if (typeof source !== "string" && !ArrayBuffer.isView(source))
            throw new Error(`${file} must be a string or a Uint8Array, and cannot be awaited`);
        const bytes = typeof source === "string" ? encode(source) : (source as Uint8Array);
        core.raw.bide_answer(core.vm, request, ...core.bytes(bytes), core.name(file));
    } catch (thrown) {
        core.raw.bide_refuse(core.vm, request, core.message(messageOf(thrown))[0]);
    }
}
