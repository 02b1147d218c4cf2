import { BideError } from "./error.js";
import type { VmOptions } from "./options.js";
import { Vm } from "./vm.js";

let compiled: Promise<WebAssembly.Module> | undefined;

/** The module is compiled once, unless that fails. */
export async function createWith(read: () => Promise<BufferSource>, options: VmOptions): Promise<Vm> {
    if (options.module) return Vm.create(options.module, options);
    compiled ??= read()
        .then((bytes) => WebAssembly.compile(bytes))
        .catch((cause) => {
            compiled = undefined;
            throw new BideError("file", `cannot load the WebAssembly module: ${cause}`, { cause });
        });
    return Vm.create(await compiled, options);
}
