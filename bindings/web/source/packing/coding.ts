// The module is too large for gzip, so a page gets it in an arithmetic code. That lies in the one section of an otherwise
// empty module, which bundlers and servers know what to do with: the size, the counts for the trees, and then the code.
import { Cursor, kindCount } from "./cursor.js";
import { Model, treesOf } from "./model.js";

const sectionName = "bide";
const headerSize = 4 + kindCount * 256;
/** Bytes between two pauses, so that a page stays alive. */
const sliceSize = 1 << 15;

/** The numbers that the code may still be, and the part of the code under way, as unsigned. */
class Interval {
    readonly bounds = Uint32Array.of(0, -1, 0);

    middle(probability: number): number {
        return (this.bounds[0]! + Math.imul((this.bounds[1]! - this.bounds[0]!) >>> 12, probability)) | 0;
    }

    narrow(bit: number, middle: number): void {
        this.bounds[bit] = middle + 1 - bit;
    }

    /** Takes off the first byte if that is settled, or else gives -1. */
    shift(): number {
        const { bounds } = this;
        if ((bounds[0]! ^ bounds[1]!) >>> 24 !== 0) return -1;
        const byte = bounds[0]! >>> 24;
        bounds[0]! <<= 8;
        bounds[1] = (bounds[1]! << 8) | 255;
        return byte;
    }
}

export function pack(module: Uint8Array): Uint8Array {
    const counts = new Uint32Array(kindCount * 256);
    const cursor = new Cursor();
    for (const byte of module) {
        counts[cursor.kind * 256 + byte]!++;
        cursor.pass(byte);
    }
    const roots = Uint8Array.from(counts, (count) => Math.min(255, Math.ceil(Math.cbrt(count))));
    const trees = treesOf(roots);
    const bytesUnder = (kind: number, node: number): number[] =>
        node < 0 ? [~node] : [0, 1].flatMap((bit) => bytesUnder(kind, trees[kind * 512 + node * 2 + bit]!));
    const bytesOfOne = Array.from(counts, (_, at) => new Set(at % 256 < 255 ? bytesUnder(at >> 8, trees[at * 2 + 1]!) : []));

    const bigEndian = (number: number) => [24, 16, 8, 0].map((shift) => number >>> shift);
    const section = [sectionName.length, ...new TextEncoder().encode(sectionName), ...bigEndian(module.length), ...roots];
    const interval = new Interval();
    const model = new Model(trees);
    let byte = 0;
    const coder = {
        bit(probability: number, kind: number, node: number) {
            const bit = Number(bytesOfOne[kind * 256 + node]!.has(byte));
            interval.narrow(bit, interval.middle(probability));
            for (let settled = interval.shift(); settled >= 0; settled = interval.shift()) section.push(settled);
            return bit;
        },
    };
    for (byte of module) model.nextByte(coder);
    section.push(...bigEndian(interval.bounds[0]!));
    const size = [0, 7, 14, 21].map((shift) => ((section.length >> shift) & 127) | (shift < 21 ? 128 : 0));
    return Uint8Array.from([...module.subarray(0, 8), 0, ...size, ...section]);
}

/** Unlike a timer, a message is not held back in a hidden tab. */
function pause(): Promise<unknown> {
    const { port1, port2 } = new MessageChannel();
    return new Promise((resolve) => {
        port1.onmessage = () => resolve(port1.close());
        port2.postMessage(null);
    });
}

export async function unpack(packed: BufferSource): Promise<BufferSource> {
    const [section] = WebAssembly.Module.customSections(await WebAssembly.compile(packed), sectionName);
    if (!section) throw new Error("it is not the packed module");
    const code = new Uint8Array(section);
    const module = new Uint8Array(new DataView(section).getUint32(0));
    const model = new Model(treesOf(code.subarray(4, headerSize)));
    const interval = new Interval();
    const { bounds } = interval;
    bounds[2] = new DataView(section).getUint32(headerSize);
    let next = headerSize + 4;
    const coder = {
        bit(probability: number) {
            const middle = interval.middle(probability);
            const bit = bounds[2]! <= middle >>> 0 ? 1 : 0;
            interval.narrow(bit, middle);
            while (interval.shift() >= 0) bounds[2] = (bounds[2]! << 8) | code[next++]!;
            return bit;
        },
    };
    const fill = (slice: Uint8Array) => {
        for (let index = 0; index < slice.length; index++) slice[index] = model.nextByte(coder);
    };
    for (let start = 0; start < module.length; start += sliceSize) {
        fill(module.subarray(start, start + sliceSize));
        await pause();
    }
    return module;
}
