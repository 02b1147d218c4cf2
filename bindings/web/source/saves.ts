import type { Handle } from "./c.js";
import type { Converter } from "./converter.js";
import { type Core, wholeNumber } from "./core.js";
import { BideError, type ErrorReport } from "./error.js";
import { joinHostData, type SavedId, splitHostData } from "./host-data.js";
import type { LoadReport, SavedGame, SaveOptions } from "./reports.js";

/** No class's name holds a space. */
function keyOf({ owner, id }: { owner: string; id: string }): string {
    return `${owner} ${id}`;
}

function sameId({ owner, id }: { owner: string; id: string }, hint = ""): BideError {
    return new BideError("save", `two objects of class ${owner} have the id ${JSON.stringify(id)}${hint}`);
}

function open(core: Core, bytes: Uint8Array): { save: Handle; ids: SavedId[]; data: Uint8Array } {
    core.c.bide_save_open(...core.bytes(bytes), 0, core.out);
    const save = core.outHandle();
    core.c.bide_save_host_data(save, core.out, core.out + 4);
    return { save, ...splitHostData(core.outBytes()) };
}

export function save(
    { core, objects }: Converter,
    { label = "", data = new Uint8Array() }: SaveOptions,
): Uint8Array<ArrayBuffer> {
    if (!ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 1) throw new BideError("type", "the data must be a Uint8Array");
    const ids = new Map<string, SavedId>();
    for (const [target, pointer] of objects.pointers) {
        const id = objects.idOf(target);
        if (!id) continue;
        if (ids.has(keyOf(id))) throw sameId(id, "; call vm.destroy on one that has left the game");
        ids.set(keyOf(id), { pointer, ...id });
    }
    core.c.web_save(core.name(label), ...core.bytes(joinHostData([...ids.values()], data)), core.out);
    return core.bytesOf(core.outHandle()).slice();
}

export function readSave(core: Core, bytes: Uint8Array): SavedGame {
    const { save, data } = open(core, bytes);
    core.c.bide_save_header(save, core.out);
    const { label, ticks, time } = core.reportOf<{ label: string; ticks: number; time: string }>(core.outHandle());
    return { label, data, ticks, seconds: Number(time) };
}

/** Calls `onLoaded` as soon as the old state has gone. */
export function load(
    { core, objects }: Converter,
    bytes: Uint8Array,
    world: Iterable<object> | Map<number | bigint, object>,
    onLoaded: () => void,
): LoadReport {
    const { save, ids } = open(core, bytes);
    const pointers = new Map<object, bigint>();
    const matches: bigint[] = [];
    const match = (previous: bigint, target: object) => {
        const pointer = pointers.get(target) ?? objects.newPointer();
        pointers.set(target, pointer);
        matches.push(previous, objects.classOf(target).handle, pointer);
    };
    if (world instanceof Map) {
        for (const [previous, target] of world) match(wholeNumber("a saved pointer", previous), target);
    } else {
        const byId = new Map<string, object>();
        for (const target of world) {
            const id = objects.idOf(target);
            if (!id) throw new BideError("usage", `${objects.classOf(target).name} has no id to load it by; give vm.class one`);
            if ((byId.get(keyOf(id)) ?? target) !== target) throw sameId(id);
            byId.set(keyOf(id), target);
        }
        for (const id of ids) {
            const target = byId.get(keyOf(id));
            if (target) match(id.pointer, target);
        }
    }
    core.c.web_load(save, core.words(matches), matches.length / 3, core.out);
    const report = core.outHandle();
    objects.replace(pointers);
    onLoaded();
    return loadReport(core, report, ids);
}

export function loadReport(core: Core, handle: Handle, ids: readonly SavedId[] = []): LoadReport {
    const report = core.reportOf<LoadReport>(handle);
    const names = (list: unknown[]) => (list as { name: string }[]).map(({ name }) => name);
    const byPointer = new Map(ids.map(({ pointer, id }) => [Number(pointer), id]));
    return {
        processes: report.processes.map(({ number, fate, file, line, reason }) => ({ number, fate, file, line, reason })),
        unmatchedObjects: report.unmatchedObjects.map(({ className, pointer }) => ({
            className,
            pointer,
            id: byPointer.get(pointer),
        })),
        lostFields: report.lostFields,
        scriptErrors: report.scriptErrors.map((error) => core.errorOf(error as unknown as ErrorReport)),
        missingNatives: names(report.missingNatives),
        missingClasses: names(report.missingClasses),
        missingScripts: names(report.missingScripts),
        changedScripts: names(report.changedScripts),
        changedCatalogues: names(report.changedCatalogues),
    };
}
