// Predicts each bit of a module from the instructions before it. Packing and unpacking must predict just the same, so
// nothing here may use a function of `Math` that engines round differently.
import { Cursor, contextCount, kindCount } from "./cursor.js";

const tableBits = 23;
const mostSeen = 15;
const weightsInSet = contextCount * (mostSeen + 1);

/** A probability in 4096ths by its logarithmic odds, which are in 256ths and start at -2048. Then the reverse. */
function oddsTables(): [Int16Array, Int16Array] {
    const probabilities = new Int16Array(4096);
    const odds = new Int16Array(4096).fill(2047);
    for (let index = 0, against = 2980.958, next = 0; index < 4096; index++, against *= 0.996101369) {
        const probability = Math.max(1, Math.min(4095, Math.round(4096 / (1 + against))));
        probabilities[index] = probability;
        while (next <= probability) odds[next++] = index - 2048;
    }
    return [probabilities, odds];
}

/**
 * A Huffman tree for each kind of byte, so that a common byte takes few predictions. Node `n` of a kind has its
 * children at `kind * 512 + n * 2`, and a leaf is `~byte`. It is given the cube root of how often each byte comes.
 */
export function treesOf(roots: Uint8Array): Int16Array {
    const trees = new Int16Array(kindCount * 512);
    for (let kind = 0; kind < kindCount; kind++) {
        const open = Array.from(roots.subarray(kind * 256, kind * 256 + 256), (root, byte) => ({
            node: ~byte,
            count: root * root * root + 1,
        }));
        for (let node = 254; node >= 0; node--) {
            const [zero, one] = open.sort((left, right) => right.count - left.count).splice(-2);
            trees.set([zero!.node, one!.node], kind * 512 + node * 2);
            open.push({ node, count: zero!.count + one!.count });
        }
    }
    return trees;
}

export interface BitCoder {
    /** The turn at that node, which is 1 with that probability. */
    bit(probability: number, kind: number, node: number): number;
}

export class Model {
    private readonly cursor = new Cursor();
    private readonly tables = oddsTables();
    /** An entry has a probability of 16 bits, 12 bits to check its context by, and how often that has been seen. */
    private readonly entries = new Int32Array((1 << tableBits) + 256);
    /** How far each context is trusted, by the kind, the node and how often the context has been seen. */
    private readonly weights = new Int32Array(kindCount * 16 * weightsInSet).fill(16000);
    private readonly rates = Int32Array.from({ length: mostSeen + 1 }, (_, seen) =>
        seen < mostSeen ? 32768 / (seen + 1.3) : 3600,
    );
    private readonly inputs = new Int32Array(contextCount);
    private readonly chosen = new Int32Array(contextCount);

    constructor(private readonly trees: Int16Array) {}

    nextByte(coder: BitCoder): number {
        const { cursor, entries, weights, rates, inputs, chosen, trees } = this;
        const { kind, contexts } = cursor;
        const probabilities = this.tables[0];
        const odds = this.tables[1];
        let node = 0;
        while (node >= 0) {
            const set = (kind * 16 + Math.min(node, 15)) * weightsInSet;
            let sum = 0;
            for (let index = 0; index < contextCount; index++) {
                const context = contexts[index]!;
                const place = (context >>> (32 - tableBits)) + node;
                const check = ((context + node * 37) & 4095) << 4;
                let entry = entries[place]!;
                if ((entry & 0xfff0) !== check || entry === 0) entries[place] = entry = (1 << 31) | check;
                const weight = set + index * 16 + (entry & 15);
                const input = odds[entry >>> 20]!;
                chosen[index] = weight;
                inputs[index] = input;
                sum = (sum + (Math.imul(input, weights[weight]!) >> 8)) | 0;
            }
            const probability = probabilities[Math.max(-2047, Math.min(2047, sum >> 8)) + 2048]!;
            const bit = coder.bit(probability, kind, node);
            const error = (bit << 12) - probability;
            const target = bit * 65535;
            for (let index = 0; index < contextCount; index++) {
                weights[chosen[index]!]! += (Math.imul(inputs[index]!, error) + 1024) >> 11;
                const place = (contexts[index]! >>> (32 - tableBits)) + node;
                const entry = entries[place]!;
                const seen = entry & 15;
                const step = Math.imul(target - (entry >>> 16), rates[seen]!) >> 15;
                entries[place] = (entry + (step << 16) + (seen < mostSeen ? 1 : 0)) | 0;
            }
            node = trees[kind * 512 + node * 2 + bit]!;
        }
        cursor.pass(~node);
        return ~node;
    }
}
