#include "host.h"

#include <stdio.h>
#include <string.h>

static char text_taken[4096];

static void load(bide_vm* vm, void* user, bide_handle request, const char* name) {
    const Host* host = user;
    for (size_t index = host->scripts; index-- > 0;) {
        if (strcmp(host->names[index], name) != 0) continue;
        OK(bide_answer(vm, request, host->sources[index], BIDE_TERMINATED, NULL));
        return;
    }
    OK(bide_refuse(vm, request, "it is not in the pack"));
}

static void on_print(bide_vm* vm, void* user, const char* line, size_t size) {
    (void)vm;
    CHECK(strlen(line) == size);
    note(user, line);
}

static void on_error(bide_vm* vm, void* user, const bide_error* error) {
    (void)vm;
    Host* host = user;
    char line[64];
    (void)snprintf(line, sizeof line, "!%s", error->kind);
    (void)snprintf(host->message, sizeof host->message, "%s", error->message);
    note(host, line);
}

static void ask(bide_vm* vm, void* user) { OK(bide_ticket(vm, &((Host*)user)->ticket)); }

void open_host(Host* host, const bide_options* options) {
    bide_options all = {0};
    if (options != NULL) all = *options;
    all.size = sizeof all;
    all.user = host;
    all.loader = load;
    all.on_print = on_print;
    if (all.on_error == NULL) all.on_error = on_error;
    all.allocate = test_allocate;
    all.deallocate = test_deallocate;
    memset(host, 0, sizeof *host);
    OK(bide_vm_new(&all, &host->vm));
    const bide_class_definition actor = {.size = sizeof actor, .name = "Actor", .object_size = sizeof(Actor)};
    const bide_property_definition health = {.size = sizeof health,
                                             .flags = BIDE_FIELD,
                                             .name = "health",
                                             .type = "Int32",
                                             .offset = offsetof(Actor, health)};
    OK(bide_define_class(host->vm, &actor, &host->actor_class));
    OK(bide_define_property(host->vm, host->actor_class, &health));
    define(host, "Ask", "question: String, patience: Number = 3", ask);
    begin_starving();
}

void close_host(Host* host) {
    size_t held = 0;
    OK(bide_handles_held(host->vm, &held));
    CHECK(held == 0);
    LOGGED(host, "");
    OK(bide_vm_free(&host->vm));
}

void add_script(Host* host, const char* name, const char* source) {
    host->names[host->scripts] = name;
    host->sources[host->scripts++] = source;
}

void run(Host* host, const char* source) {
    // Each tail of this is a name of its own.
    static const char names[] = "ssssssssssssssssssssssssssssssss";
    const char* name = names + host->scripts;
    add_script(host, name, source);
    const bide_status status = bide_start(host->vm, name, BIDE_NIL, BIDE_NIL, NULL);
    check(status == BIDE_OK, bide_last_error(host->vm)->text, source, 0);
}

void tick(Host* host) { OK(bide_tick(host->vm, 0.25)); }

void define(Host* host, const char* name, const char* parameters, bide_callback function) {
    const bide_native_definition native = {
        .size = sizeof native, .name = name, .parameters = parameters, .function = function, .user = host};
    OK(bide_define_function(host->vm, &native));
}

void note(Host* host, const char* line) {
    const size_t used = strlen(host->log);
    (void)snprintf(host->log + used, sizeof host->log - used, "%s%s", used > 0 ? "|" : "", line);
}

const char* take_log(Host* host) {
    memcpy(host->taken, host->log, sizeof host->log);
    host->log[0] = '\0';
    return host->taken;
}

void check_text(const char* text, const char* expected, const char* file, int line) {
    check(text != NULL && strcmp(text, expected) == 0, text != NULL ? text : "null", file, line);
}

int contains(const char* text, const char* part) { return text != NULL && strstr(text, part) != NULL; }

const char* take_text(Host* host, bide_value value) {
    bide_value string = 0;
    const char* text = NULL;
    OK(bide_str(host->vm, value, &string));
    OK(bide_read_string(host->vm, string, &text, NULL));
    (void)snprintf(text_taken, sizeof text_taken, "%s", text != NULL ? text : "");
    OK(bide_release(host->vm, string));
    OK(bide_release(host->vm, value));
    return text_taken;
}

const char* take_bytes(Host* host, bide_handle bytes) {
    const void* data = NULL;
    OK(bide_read_bytes(host->vm, bytes, &data, NULL));
    (void)snprintf(text_taken, sizeof text_taken, "%s", data != NULL ? (const char*)data : "");
    OK(bide_release(host->vm, bytes));
    return text_taken;
}

const char* take_json(Host* host, bide_handle report) {
    bide_handle bytes = 0;
    OK(bide_report_json(host->vm, report, &bytes));
    OK(bide_release(host->vm, report));
    return take_bytes(host, bytes);
}

bide_handle save_of(Host* host) {
    bide_handle bytes = 0;
    bide_handle save = 0;
    const void* data = NULL;
    size_t size = 0;
    OK(bide_save(host->vm, NULL, &bytes));
    OK(bide_read_bytes(host->vm, bytes, &data, &size));
    OK(bide_save_open(host->vm, data, size, 0, &save));
    OK(bide_release(host->vm, bytes));
    return save;
}
