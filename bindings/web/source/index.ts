// What every entry point exports. Each adds a `createVm` that finds the module in its own way.
export type { ClassBinding, MemberOptions } from "./class-binding.js";
export { BideError, type Diagnostic, type StackFrame } from "./error.js";
export type { ClassOptions, NativeFunction, NativeOptions, Scripts, Source, VmOptions } from "./options.js";
export type { LoadReport, ProcessFate, SavedGame, SaveOptions } from "./reports.js";
export {
    type Clock,
    Group,
    Instance,
    Process,
    type ProcessOptions,
    type ProcessState,
    ScriptFunction,
    Text,
    Value,
    Vec,
} from "./values.js";
export { type StartOptions, Vm } from "./vm.js";
