// The functions of the module that this package calls. ../build exports just those that are named here.

/** A `bide_handle`, which JavaScript sees as signed. */
export type Handle = bigint;
/** A place in the module's memory. */
export type Address = number;

export const nil = 1n;
export const falseHandle = 2n;
export const trueHandle = 3n;

export enum Type {
    Nil,
    Bool,
    Number,
    String,
    List,
    Map,
    Function,
    Process,
    Object,
    Instance,
    Vec,
    Text,
    Group,
}

/** Which of a native's functions is called. */
export enum Role {
    Body,
    Cancel,
    Skip,
    Set,
}

/** These take the VM first, which is left out here, and give a status. */
export interface Checked {
    bide_call(owner: Handle, target: Handle, values: Address, count: number, out: Address): void;
    bide_cancel(target: Handle): void;
    bide_class_of(object: Handle, out: Address): void;
    bide_clock(group: Handle, ticks: Address, seconds: Address): void;
    bide_collect(): void;
    bide_compile(script: Address): void;
    bide_copy(handle: Handle, out: Address): void;
    bide_define_constant(name: Address, value: Handle, doc: Address): void;
    bide_define_event(type: Handle, name: Address, payload: Address, doc: Address): void;
    bide_describe(out: Address): void;
    bide_destroy(type: Handle, pointer: bigint): void;
    bide_dialogue_functions(line: Address, choose: Address): void;
    bide_end_skip(target: Handle): void;
    bide_error_report(error: Address, out: Address): void;
    bide_evaluate(target: Handle, values: Address, count: number, out: Address): void;
    bide_find_function(script: Address, name: Address, out: Address): void;
    bide_find_function_of(started: Handle, name: Address, out: Address): void;
    bide_find_process(number: bigint, out: Address): void;
    bide_get(container: Handle, key: Handle, out: Address): void;
    bide_give(result: Handle): void;
    bide_give_number(result: number): void;
    bide_global(name: Address, out: Address): void;
    bide_group(name: Address, out: Address): void;
    bide_group_call(group: Handle, owner: Handle, target: Handle, values: Address, count: number, out: Address): void;
    bide_group_start(group: Handle, script: Address, owner: Handle, args: Handle, out: Address): void;
    bide_handles_held(out: Address): void;
    bide_idle(out: Address): void;
    bide_instance(script: Address, name: Address, out: Address): void;
    bide_is_paused(target: Handle, out: Address): void;
    bide_is_skipping(target: Handle, out: Address): void;
    bide_keep(value: Handle, out: Address): void;
    bide_kept(number: bigint, out: Address): void;
    bide_keys(container: Handle, out: Address): void;
    bide_list(items: Address, count: number, out: Address): void;
    bide_lock(event: Address): void;
    bide_lock_on(type: Handle, pointer: bigint, event: Address): void;
    bide_map(out: Address): void;
    bide_memory_used(out: Address): void;
    bide_name_of(value: Handle, out: Address): void;
    bide_object(type: Handle, pointer: bigint, out: Address): void;
    bide_object_serial(object: Handle, out: Address): void;
    bide_pause(target: Handle): void;
    bide_pending_locks(out: Address): void;
    bide_process_number(process: Handle, out: Address): void;
    bide_process_result(process: Handle, out: Address): void;
    bide_process_state(process: Handle, out: Address): void;
    bide_processes(out: Address): void;
    bide_push(list: Handle, item: Handle): void;
    bide_raise(event: Address, payload: Handle): void;
    bide_raise_on(type: Handle, pointer: bigint, event: Address, payload: Handle): void;
    bide_read_bytes(bytes: Handle, data: Address, size: Address): void;
    bide_read_number(value: Handle, out: Address): void;
    bide_read_object(object: Handle, type: Handle, out: Address): void;
    bide_read_string(value: Handle, text: Address, size: Address): void;
    bide_read_vec(value: Handle, parts: Address, count: Address): void;
    bide_release(handle: Handle): void;
    bide_release_kept(number: bigint): void;
    bide_reload(out: Address): void;
    bide_report_count(report: Handle, list: Address, out: Address): void;
    bide_report_item(report: Handle, list: Address, index: number, out: Address): void;
    bide_report_json(report: Handle, out: Address): void;
    bide_report_text(report: Handle, field: Address, text: Address, size: Address): void;
    bide_report_value(report: Handle, field: Address, out: Address): void;
    bide_resume(target: Handle): void;
    bide_run_ready(): void;
    bide_save_header(save: Handle, out: Address): void;
    bide_save_host_data(save: Handle, data: Address, size: Address): void;
    bide_save_open(data: Address, size: number, limit: number, out: Address): void;
    bide_set(container: Handle, key: Handle, item: Handle): void;
    bide_set_global(name: Address, value: Handle): void;
    bide_set_language(language: Address): void;
    bide_set_time_scale(group: Handle, scale: number): void;
    bide_size(value: Handle, out: Address): void;
    bide_skip(target: Handle): void;
    bide_start(script: Address, owner: Handle, args: Handle, out: Address): void;
    bide_string(text: Address, size: number, out: Address): void;
    bide_text_id(text: Handle, out: Address): void;
    bide_text_tags(text: Handle, out: Address): void;
    bide_tick(seconds: number): void;
    bide_ticket(out: Address): void;
    bide_ticket_complete(ticket: Handle, result: Handle): void;
    bide_ticket_fail(ticket: Handle, message: Address, size: number): void;
    bide_ticket_pending(ticket: Handle, out: Address): void;
    bide_time_scale(group: Handle, out: Address): void;
    bide_type_of(value: Handle, out: Address): void;
    bide_vec(parts: Address, count: number, out: Address): void;
    bide_wait(seconds: number): void;
    web_define_class(base: Handle, name: Address, doc: Address, out: Address): void;
    web_define_native(
        type: Handle,
        name: Address,
        parameters: Address,
        result: Address,
        doc: Address,
        flags: number,
        skips: number,
        native: number,
    ): void;
    web_define_property(type: Handle, name: Address, valueType: Address, doc: Address, isWritable: number, native: number): void;
    web_load(save: Handle, matches: Address, count: number, out: Address): void;
    web_save(label: Address, data: Address, size: number, out: Address): void;
}

/** These are called as they are. */
export interface Unchecked {
    bide_answer(vm: Address, request: Handle, text: Address, size: number, path: Address): number;
    bide_argument(vm: Address, index: number): Handle;
    bide_argument_count(vm: Address): number;
    bide_argument_id(vm: Address, index: number): bigint;
    bide_argument_number(vm: Address, index: number): number;
    bide_argument_type(vm: Address, index: number): Type;
    bide_caller(vm: Address): Handle;
    bide_fail(vm: Address, kind: Address, message: Address, size: number): number;
    bide_last_error(vm: Address): Address;
    bide_number(number: number): Handle;
    bide_refuse(vm: Address, request: Handle, reason: Address): number;
    bide_skipping(vm: Address): number;
    web_error_kind(error: Address): Address;
    web_error_message(error: Address): Address;
    web_new(
        flags: number,
        seed: bigint,
        stepBudget: bigint,
        tickBudget: bigint,
        memoryCap: bigint,
        callDepth: bigint,
        sourceLanguage: Address,
        bundle: Address,
        bundleSize: number,
        out: Address,
    ): number;
    malloc(size: number): Address;
    free(block: Address): void;
    _initialize(): void;
}
