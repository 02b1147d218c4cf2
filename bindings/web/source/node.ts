import { readFile } from "node:fs/promises";
import { createWith } from "./module.js";
import type { VmOptions } from "./options.js";
import type { Vm } from "./vm.js";

export * from "./index.js";

export function createVm(options: VmOptions = {}): Promise<Vm> {
    return createWith(() => readFile(new URL("./bide.wasm", import.meta.url)) as Promise<BufferSource>, options);
}
