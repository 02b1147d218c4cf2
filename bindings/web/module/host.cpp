// Fills in the C API's structs, so that the TypeScript knows no layout, and leads its callbacks to JavaScript.
#include <bide/bide.h>

#include <cstdint>

#include "from_javascript.hpp"

extern "C" {

BIDE_FROM_JAVASCRIPT("load") void host_load(bide_handle request, const char* name);
BIDE_FROM_JAVASCRIPT("print") void host_print(const char* line, size_t size);
BIDE_FROM_JAVASCRIPT("error") void host_error(const bide_error* error);
BIDE_FROM_JAVASCRIPT("end") void host_end(bide_value process);
/// `role` is as Role in c.ts.
BIDE_FROM_JAVASCRIPT("call") void host_call(void* native, int32_t role);
}

namespace {

template <int32_t Role>
void call_as(bide_vm* /*vm*/, void* native) {
    host_call(native, Role);
}

}  // namespace

extern "C" {

bide_status web_new(uint32_t flags, uint64_t seed, uint64_t step_budget, uint64_t tick_budget, uint64_t memory_cap,
                    uint64_t call_depth, const char* source_language, const void* bundle, size_t bundle_size,
                    bide_vm** vm) {
    const bide_options options{
        .size = sizeof options,
        .flags = flags,
        .seed = seed,
        .step_budget = step_budget,
        .tick_budget = tick_budget,
        .memory_cap = memory_cap,
        .call_depth = call_depth,
        .loader = [](bide_vm*, void*, bide_handle request, const char* name) { host_load(request, name); },
        .bundle = bundle,
        .bundle_size = bundle_size,
        .on_print = [](bide_vm*, void*, const char* line, size_t size) { host_print(line, size); },
        .on_error = [](bide_vm*, void*, const bide_error* error) { host_error(error); },
        .on_end = [](bide_vm*, void*, bide_value process) { host_end(process); },
        .source_language = source_language,
    };
    return bide_vm_new(&options, vm);
}

const char* web_error_kind(const bide_error* error) { return error->kind; }
const char* web_error_message(const bide_error* error) { return error->message; }

/// `type` is 0 for a function.
bide_status web_define_native(bide_vm* vm, bide_handle type, const char* name, const char* parameters,
                              const char* result, const char* doc, uint32_t flags, int32_t skips, void* native) {
    const bide_native_definition definition{.size = sizeof definition,
                                            .flags = flags,
                                            .name = name,
                                            .parameters = parameters,
                                            .result = result,
                                            .doc = doc,
                                            .function = call_as<0>,
                                            .on_cancel = (flags & BIDE_NEVER_LOCKS) == 0 ? call_as<1> : nullptr,
                                            .on_skip = skips != 0 ? call_as<2> : nullptr,
                                            .user = native};
    return type == 0 ? bide_define_function(vm, &definition) : bide_define_method(vm, type, &definition);
}

bide_status web_define_property(bide_vm* vm, bide_handle type, const char* name, const char* value_type,
                                const char* doc, int32_t is_writable, void* native) {
    const bide_property_definition definition{.size = sizeof definition,
                                              .name = name,
                                              .type = value_type,
                                              .doc = doc,
                                              .get = call_as<0>,
                                              .set = is_writable != 0 ? call_as<3> : nullptr,
                                              .user = native};
    return bide_define_property(vm, type, &definition);
}

bide_status web_define_class(bide_vm* vm, bide_handle base, const char* name, const char* doc, bide_handle* type) {
    const bide_class_definition definition{
        .size = sizeof definition, .flags = BIDE_BY_ID, .base = base, .name = name, .doc = doc};
    return bide_define_class(vm, &definition, type);
}

bide_status web_save(bide_vm* vm, const char* label, const void* data, size_t size, bide_handle* bytes) {
    const bide_save_options options{.size = sizeof options, .label = label, .host_data = data, .host_data_size = size};
    return bide_save(vm, &options, bytes);
}

bide_status web_load(bide_vm* vm, bide_handle save, const bide_match* matches, size_t count, bide_handle* report) {
    const bide_load_options options{.size = sizeof options, .matches = matches, .match_count = count};
    return bide_load(vm, save, &options, report);
}
}
