// Options, errors, handles, and the end of a VM.
#include <stdlib.h>
#include <string.h>

#include "host.h"

static void nothing(bide_vm* vm, void* user) { (void)vm, (void)user; }

static void count_free(void* user) { ++*(int*)user; }

static void test_user_data_is_freed_once_whatever_fails(void) {
    int frees[5] = {0};
    bide_vm* vm = NULL;
    bide_handle type = 0;
    const bide_options options = {.size = sizeof options, .user = &frees[0], .free_user = count_free};
    bide_native_definition native = {
        .size = sizeof native, .name = "Go", .function = nothing, .user = &frees[1], .free_user = count_free};
    const bide_class_definition door = {
        .size = sizeof door, .name = "Door", .user = &frees[2], .free_user = count_free};
    const bide_property_definition open = {
        .size = sizeof open, .name = "open", .get = nothing, .user = &frees[3], .free_user = count_free};
    begin_starving();
    OK(bide_vm_new(&options, &vm));
    OK(bide_define_function(vm, &native));
    OK(bide_define_class(vm, &door, &type));
    OK(bide_define_property(vm, type, &open));
    native.user = &frees[4];
    FAILS(USAGE, bide_define_function(vm, &native));
    CHECK(frees[0] + frees[1] + frees[2] + frees[3] == 0 && frees[4] == 1);
    OK(bide_vm_close(vm));
    OK(bide_vm_free(&vm));
    // This holds in a starved run too.
    for (int index = 0; index < 5; ++index) {
        if (frees[index] != 1) abort();
    }
}

static void test_options_of_an_older_and_a_newer_size(void) {
    // A block of just that size lets a sanitizer see a read past it.
    const uint32_t older_size = offsetof(bide_options, step_budget);
    const bide_options older = {.size = older_size, .seed = 7, .memory_cap = 1};
    void* block = malloc(older_size);
    bide_vm* vm = NULL;
    if (block != NULL) OK(bide_vm_new(memcpy(block, &older, older_size), &vm));
    free(block);
    OK(bide_vm_free(&vm));
    OK(bide_vm_new(&older, &vm));
    OK(bide_vm_free(&vm));

    struct {
        bide_options known;
        uint64_t further;
    } newer = {.known = {.size = sizeof newer}};
    OK(bide_vm_new(&newer.known, &vm));
    OK(bide_vm_free(&vm));
    newer.further = 1;
    FAILS(USAGE, bide_vm_new(&newer.known, &vm));
    const bide_options wrong[] = {
        {.size = 0}, {.size = 21}, {.size = 1U << 30}, {.size = sizeof(bide_options), .flags = 8}};
    for (size_t index = 0; index < 4; ++index) FAILS(USAGE, bide_vm_new(&wrong[index], &vm));
    const bide_options tight = {.size = sizeof tight, .memory_cap = 1};
    FAILS(MEMORY, bide_vm_new(&tight, &vm));
    const bide_options bundled = {.size = sizeof bundled, .bundle = "junk", .bundle_size = 4};
    FAILS(BUNDLE, bide_vm_new(&bundled, &vm));
    CHECK(vm == NULL && bide_abi_version() == BIDE_ABI_VERSION);
}

static void test_a_definition_of_an_older_size(void) {
    Host host;
    open_host(&host, NULL);
    int frees = 0;
    const bide_native_definition native = {.size = offsetof(bide_native_definition, on_cancel),
                                           .name = "Go",
                                           .function = nothing,
                                           .user = &frees,
                                           .free_user = count_free};
    OK(bide_define_function(host.vm, &native));
    run(&host, "print(Go());");
    LOGGED(&host, "nil");
    close_host(&host);
    CHECK(frees == 0);
}

static void close_from_inside(bide_vm* vm, void* user) {
    FAILS(USAGE, bide_vm_free(&((Host*)user)->vm));
    FAILS(USAGE, bide_tick(vm, 0));
}

static void test_a_closed_vm_gives_errors(void) {
    Host host;
    open_host(&host, NULL);
    define(&host, "Quit", NULL, close_from_inside);
    run(&host, "Quit(); print(1);");
    LOGGED(&host, "!usage|!usage|1");
    bide_value list = 0;
    void* user = NULL;
    OK(bide_vm_user(host.vm, &user));
    CHECK(user == &host);
    OK(bide_list(host.vm, NULL, 0, &list));
    OK(bide_vm_close(host.vm));
    FAILS(USAGE, bide_push(host.vm, list, BIDE_NIL));
    SAME(bide_last_error(host.vm)->message, "bide_push: the VM is closed");
    OK(bide_release(host.vm, list));
    OK(bide_release_later(host.vm, list));
    OK(bide_vm_free(&host.vm));
    FAILS(USAGE, bide_tick(host.vm, 0));
    FAILS(USAGE, bide_vm_free(&host.vm));
    SAME(bide_last_error(host.vm)->kind, "usage");
}

static void test_a_handle_is_released_once(void) {
    Host host;
    open_host(&host, NULL);
    bide_value first = 0;
    bide_value twin = 0;
    bide_value next = 0;
    OK(bide_string(host.vm, "one", 3, &first));
    OK(bide_copy(host.vm, first, &twin));
    OK(bide_release(host.vm, first));
    OK(bide_string(host.vm, "two", 3, &next));
    FAILS(USAGE, bide_release(host.vm, first));
    LOGGED(&host, "!usage");
    SAME(take_text(&host, twin), "one");
    OK(bide_release_later(host.vm, next));
    OK(bide_release_later(host.vm, next));
    OK(bide_size(host.vm, next, NULL));
    tick(&host);
    close_host(&host);
}

static void tell_trace(bide_vm* vm, void* user, const bide_error* error) {
    bide_handle report = 0;
    if (error->status == BIDE_ERROR_USAGE) return;
    OK(bide_error_report(vm, error, &report));
    CHECK(contains(take_json(user, report), "\"trace\": [{\"function\": \"\", \"file\": \"thrower\", \"line\": 2}]"));
    CHECK(error->status == BIDE_ERROR_OTHER && error->process == 1);
    note(user, error->kind);
}

static void test_errors_say_where(void) {
    Host host;
    const bide_options options = {.on_error = tell_trace};
    open_host(&host, &options);
    add_script(&host, "wrong", "\nprint(nmae);");
    add_script(&host, "thrower", "\nthrow {kind: \"quest\", message: \"no\"};");
    bide_handle report = 0;
    bide_handle item = 0;
    uint64_t line = 0;
    const char* code = NULL;
    FAILS(SCRIPT, bide_compile(host.vm, "absent"));
    CHECK(contains(bide_last_error(host.vm)->message, "it is not in the pack"));
    FAILS(COMPILE, bide_compile(host.vm, "wrong"));
    CHECK(contains(bide_last_error(host.vm)->text, "wrong:2:7"));
    OK(bide_error_report(host.vm, bide_last_error(host.vm), &report));
    FAILS(INDEX, bide_report_item(host.vm, report, "diagnostics", 1, &item));
    OK(bide_report_item(host.vm, report, "diagnostics", 0, &item));
    OK(bide_release(host.vm, report));
    OK(bide_report_integer(host.vm, item, "line", &line));
    OK(bide_report_text(host.vm, item, "code", &code, NULL));
    CHECK(line == 2);
    SAME(code, "unknown-name");
    FAILS(TYPE, bide_report_integer(host.vm, item, "code", &line));
    FAILS(INDEX, bide_report_integer(host.vm, item, "lien", &line));
    OK(bide_release(host.vm, item));
    OK(bide_start(host.vm, "thrower", BIDE_NIL, BIDE_NIL, NULL));
    LOGGED(&host, "quest");
    close_host(&host);
}

static void note_end(bide_vm* vm, void* user, bide_value process) {
    int32_t state = 0;
    OK(bide_process_state(vm, process, &state));
    note(user, state == BIDE_FINISHED ? "finished" : "other");
}

static void note_trace(void* user, const char* piece, size_t size) {
    CHECK(strlen(piece) == size);
    if (contains(piece, "]}")) note(user, "traced");
}

static void test_limits_and_listeners(void) {
    Host host;
    const bide_options options = {.step_budget = 100, .call_depth = 10, .on_end = note_end, .on_trace = note_trace};
    open_host(&host, &options);
    run(&host, "while (true) {}");
    run(&host, "fn deep() { deep(); } deep();");
    run(&host, "wait_ticks(1);");
    tick(&host);
    LOGGED(&host, "!budget|other|!stack|other|finished");
    OK(bide_vm_free(&host.vm));
    LOGGED(&host, "traced");
}

static void test_a_sandbox(void) {
    Host host;
    open_host(&host, NULL);
    const char* const natives[] = {"Go", NULL};
    const bide_sandbox_options options = {.size = sizeof options, .natives = natives, .steps = BIDE_UNLIMITED};
    bide_value gold = 0;
    define(&host, "Go", NULL, nothing);
    add_script(&host, "mods/a/good", "Go(); $gold = 5;");
    add_script(&host, "mods/a/bad", "Ask(\"Why?\");");
    OK(bide_sandbox(host.vm, "mods/a", &options));
    OK(bide_start(host.vm, "mods/a/good", BIDE_NIL, BIDE_NIL, NULL));
    FAILS(COMPILE, bide_compile(host.vm, "mods/a/bad"));
    OK(bide_global(host.vm, "mods/a:gold", &gold));
    CHECK(gold == bide_number(5));
    OK(bide_remove_mod(host.vm, "mods/a"));
    OK(bide_global(host.vm, "mods/a:gold", &gold));
    CHECK(gold == BIDE_NIL);
    close_host(&host);
}

const Test lifetime_tests[] = {
    TEST(user_data_is_freed_once_whatever_fails),
    TEST(options_of_an_older_and_a_newer_size),
    TEST(a_definition_of_an_older_size),
    TEST(a_closed_vm_gives_errors),
    TEST(a_handle_is_released_once),
    TEST(errors_say_where),
    TEST(limits_and_listeners),
    TEST(a_sandbox),
    {NULL, NULL},
};
