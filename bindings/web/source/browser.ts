import { download } from "./download.js";
import { createWith } from "./module.js";
import type { VmOptions } from "./options.js";
import type { Vm } from "./vm.js";

export * from "./index.js";

/** Makes a VM. The first call loads the WebAssembly module. */
export function createVm(options: VmOptions = {}): Promise<Vm> {
    return createWith(() => download(new URL("./bide-packed.wasm", import.meta.url)), options);
}
