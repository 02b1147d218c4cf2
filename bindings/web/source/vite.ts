// Vite's development server moves a package's code to another folder, so only an import can find the module there.
// @ts-expect-error: Vite resolves it.
import url from "./bide-packed.wasm?url";
import { download } from "./download.js";
import { createWith } from "./module.js";
import type { VmOptions } from "./options.js";
import type { Vm } from "./vm.js";

export * from "./index.js";

export function createVm(options: VmOptions = {}): Promise<Vm> {
    return createWith(() => download(new URL(url, import.meta.url)), options);
}
