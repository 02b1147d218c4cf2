/** What packing/unpack.cpp exports. */
interface Packed {
    memory: WebAssembly.Memory;
    unpack_slice(size: number): number;
    unpacked_address(): number;
    unpacked_size(): number;
}

/** Bytes between two pauses, so that a page stays alive. */
const sliceSize = 1 << 14;

/** Unlike a timer, a message is not held back in a hidden tab. */
function pause(): Promise<unknown> {
    const { port1, port2 } = new MessageChannel();
    return new Promise((resolve) => {
        port1.onmessage = () => resolve(port1.close());
        port2.postMessage(null);
    });
}

export async function download(url: URL): Promise<BufferSource> {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${response.url} gave ${response.status}`);
    const { instance } = await WebAssembly.instantiate(await response.arrayBuffer());
    const packed = instance.exports as unknown as Packed;
    while (packed.unpack_slice(sliceSize)) await pause();
    return new Uint8Array(packed.memory.buffer, packed.unpacked_address(), packed.unpacked_size());
}
