import { unpack } from "./packing/coding.js";

export async function download(packed: URL): Promise<BufferSource> {
    const response = await fetch(packed);
    if (!response.ok) throw new Error(`${response.url} gave ${response.status}`);
    return unpack(await response.arrayBuffer());
}
