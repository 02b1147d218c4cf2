// A save's host data is a mark, the id of each object by its pointer, and then the game's own data.
// The layout is that of the .NET library. Where there are no ids, it is the game's data alone, as from any other host.
import { decode, encode } from "./core.js";
import { BideError } from "./error.js";

export interface SavedId {
    pointer: bigint;
    owner: string;
    id: string;
}

const mark = encode("Bide.NET ids 1\n");

function isMarked(data: Uint8Array): boolean {
    return mark.every((byte, index) => data[index] === byte);
}

export function joinHostData(ids: readonly SavedId[], data: Uint8Array): Uint8Array {
    if (ids.length === 0 && !isMarked(data)) return data;
    const table = [...mark];
    const putInteger = (integer: bigint, size: number) => {
        for (let index = 0; index < size; index++) table.push(Number((integer >> BigInt(8 * index)) & 255n));
    };
    putInteger(BigInt(ids.length), 4);
    for (const { pointer, owner, id } of ids) {
        putInteger(pointer, 8);
        for (const bytes of [encode(owner), encode(id)]) {
            let size = bytes.length;
            for (; size > 127; size >>= 7) table.push((size & 127) | 128);
            table.push(size);
            for (const byte of bytes) table.push(byte);
        }
    }
    const joined = new Uint8Array(table.length + data.length);
    joined.set(table);
    joined.set(data, table.length);
    return joined;
}

/** The data is a copy. */
export function splitHostData(joined: Uint8Array): { ids: SavedId[]; data: Uint8Array } {
    if (!isMarked(joined)) return { ids: [], data: joined.slice() };
    let position = mark.length;
    const take = (size: number) => {
        if (!(size <= joined.length - position)) throw new BideError("save", "the ids of the save's objects are damaged");
        position += size;
        return joined.subarray(position - size, position);
    };
    const takeInteger = (size: number) => take(size).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    const takeString = () => {
        let size = 0;
        for (let weight = 1, byte = 128; byte > 127; weight *= 128) {
            byte = Number(takeInteger(1));
            size += (byte & 127) * weight;
        }
        return decode(take(size));
    };
    const ids: SavedId[] = [];
    for (let count = takeInteger(4); count > 0; count--)
        ids.push({ pointer: takeInteger(8), owner: takeString(), id: takeString() });
    return { ids, data: joined.slice(position) };
}
