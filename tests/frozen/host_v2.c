// A host that uses every function of the first C API. NEVER EDIT IT: if it stops linking or passing, Bide is wrong.
// It is compiled against the header of its own release, v2/c/bide/bide.h, and linked with today's library.
//
//     c-host-v2 test SAVE SCRATCH_FOLDER    runs every check, and loads SAVE
//     c-host-v2 write SAVE                  makes that save
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "v2/c/bide/bide.h"

#define EXPECT(condition) tally(condition, __LINE__, #condition)
#define OK(call) tally((call) == BIDE_OK, __LINE__, #call)

typedef struct {
    float speed;
} Door;

typedef struct {
    bide_vm* vm;
    bide_handle door_class, unit_class, question;
    Door door;
    char output[1024];
    int ends, frees;
    size_t traced, blocks;
} Game;

// The host's data in the save.
typedef struct {
    uint64_t door, question, kept;
} Record;

static int passed, failed;

static void tally(int holds, int line, const char* condition) {
    ++*(holds ? &passed : &failed);
    if (!holds) printf("FAIL host_v2.c:%d: %s\n", line, condition);
}

static void say(Game* game, const char* line) {
    const size_t used = strlen(game->output);
    snprintf(game->output + used, sizeof game->output - used, "%s\n", line);
}

static int has_printed(Game* game, const char* wanted) {
    const int is_same = strcmp(game->output, wanted) == 0;
    if (!is_same) printf("found:\n%s\n", game->output);
    game->output[0] = 0;
    return is_same;
}

static const char* const scripts[][2] = {
    {"door",
     "spawn { print(\"answer\", Ask(@\"Go in?\")); }\n"
     "print(self.Open(), self.speed, args, args.level, Sound.CREAK);\n"},
    {"library",
     "struct Quest { stage = 1; }\n"
     "fn twice(x) { return x * 2; }\n"
     "fn nap() { wait(9); }\n"
     "fn line() { return \"Hello\" @hello #warm; }\n"},
    {"natives",
     "print(Echo(true, 1.5, 7, \"text\", self), Unit(3), Unit(99));\n"
     "try { Refuse(); } catch (e) { print(e.kind); }\n"
     "args.level = 4;\n"
     "cancel(spawn self.Open());\n"
     "skip(spawn self.Open());\n"
     ": \"Hello\" @hello;\n"
     "Pause(0); Pause(1); print(ticks(), Pause(2));\n"},
    {"sleeper", "fn who() { return args; } wait_ticks(2); print(\"woke\", args); return 5;"},
    {"mods/a/main", "$own = 1; wait(9);"},
    {"wrong", "print(nobody);"}};

static void load_script(bide_vm* vm, void* user, bide_handle request, const char* name) {
    (void)user;
    for (size_t index = 0; index < sizeof scripts / sizeof *scripts; ++index) {
        if (strcmp(scripts[index][0], name) != 0) continue;
        OK(bide_answer(vm, request, scripts[index][1], BIDE_TERMINATED, NULL));
        return;
    }
    OK(bide_refuse(vm, request, "there is none"));
}

static void translate(bide_vm* vm, void* user, bide_handle request, const char* language, const char* id,
                      const char* script, const char* wording, size_t size) {
    (void)user;
    EXPECT(strlen(wording) == size && *script != 0);
    if (strcmp(language, "fr") == 0 && strcmp(id, "hello") == 0) bide_answer(vm, request, "Salut", 5, NULL);
}

static void on_print(bide_vm* vm, void* user, const char* line, size_t size) {
    EXPECT(vm != NULL && strlen(line) == size);
    say(user, line);
}

static void on_error(bide_vm* vm, void* user, const bide_error* error) {
    EXPECT(vm != NULL && strlen(error->message) == error->message_size && strlen(error->text) == error->text_size);
    say(user, error->kind);
}

static void on_end(bide_vm* vm, void* user, bide_value process) {
    ((Game*)user)->ends += bide_process_number(vm, process, NULL) == BIDE_OK;
}

static void on_trace(void* user, const char* piece, size_t size) { ((Game*)user)->traced += piece ? size : 0; }
static void on_free(void* user) { ++((Game*)user)->frees; }

// The address that malloc gave stands just before the block.
static void* allocate(void* user, size_t size, size_t alignment) {
    char* const start = malloc(size + alignment + sizeof start);
    char* block = start + sizeof start;
    block += -(uintptr_t)block & (alignment - 1);
    memcpy(block - sizeof start, &start, sizeof start);
    ++((Game*)user)->blocks;
    return block;
}

static void deallocate(void* user, void* block, size_t size, size_t alignment) {
    void* start;
    (void)size, (void)alignment;
    memcpy(&start, (char*)block - sizeof start, sizeof start);
    free(start);
    --((Game*)user)->blocks;
}

static int32_t exists(void* user, uint64_t id) { return user != NULL && id < 10; }
static int32_t has_time(bide_vm* vm, void* user) { return vm != NULL && user == NULL; }

static void open_door(bide_vm* vm, void* user) {
    Door* const door = bide_argument_address(vm, 0);
    door->speed = (float)bide_argument_number(vm, 1);
    EXPECT(bide_can_lock(vm) && !bide_skipping(vm));
    bide_lock_on(vm, ((Game*)user)->door_class, BIDE_POINTER(door), "Opened");
}

static void door_opened(bide_vm* vm, void* user) { EXPECT(user != NULL && bide_give(vm, bide_payload(vm)) == BIDE_OK); }
static void door_cancelled(bide_vm* vm, void* user) { say(user, bide_argument_count(vm) == 2 ? "cancelled" : "?"); }
static void door_skipped(bide_vm* vm, void* user) { say(user, bide_argument_count(vm) == 2 ? "skipped" : "?"); }
static void ask(bide_vm* vm, void* user) { bide_ticket(vm, &((Game*)user)->question); }
static void show(bide_vm* vm, void* user) { say(user, bide_argument_string(vm, 1, NULL)); }
static void refuse(bide_vm* vm, void* user) { bide_fail(vm, user ? "index" : NULL, "no", 2); }
static void get_level(bide_vm* vm, void* user) { bide_give_number(vm, user ? (double)bide_argument_id(vm, 0) : 0); }
static void set_level(bide_vm* vm, void* user) { say(user, bide_argument_integer(vm, 1) == 4 ? "level 4" : "?"); }
static void discard(bide_vm* vm, void* user) { OK(bide_destroy(vm, ((Game*)user)->unit_class, 3)); }

static void unit(bide_vm* vm, void* user) {
    bide_give_object(vm, ((Game*)user)->unit_class, (uint64_t)bide_argument_integer(vm, 0));
}

static void echo(bide_vm* vm, void* user) {
    size_t size = 0;
    const char* const text = bide_argument_string(vm, 3, &size);
    uint64_t pointer = 0;
    EXPECT(bide_argument_count(vm) == 5 && bide_argument_bool(vm, 0) && bide_argument_number(vm, 1) == 1.5);
    EXPECT(bide_argument_integer(vm, 2) == 7 && bide_argument_type(vm, 4) == BIDE_TYPE_OBJECT);
    OK(bide_read_object(vm, bide_argument(vm, 4), ((Game*)user)->door_class, &pointer));
    EXPECT(pointer == BIDE_POINTER(&((Game*)user)->door));
    OK(bide_process_number(vm, bide_caller(vm), NULL));
    bide_give_string(vm, text, size);
}

static void pause_script(bide_vm* vm, void* user) {
    const int64_t how = bide_argument_integer(vm, 0);
    (void)user;
    OK(how == 0 ? bide_wait(vm, 0.5) : how == 1 ? bide_wait_ticks(vm, 1) : bide_lock(vm, "Go"));
}

static void define(Game* game, const char* name, const char* parameters, bide_callback function, uint32_t flags) {
    const bide_native_definition native = {sizeof native, flags, name, parameters, "Any", "A native.",
                                           function,      NULL,  NULL, NULL,       game,  NULL};
    OK(bide_define_function(game->vm, &native));
}

static void begin(Game* game) {
    const bide_options options = {.size = sizeof options,
                                  .flags = BIDE_LIST_EVERY_OPTION | BIDE_NO_OPTIMISE,
                                  .seed = 1,
                                  .step_budget = BIDE_UNLIMITED,
                                  .tick_budget = 100000,
                                  .memory_cap = 1 << 26,
                                  .call_depth = 100,
                                  .save_size = 1 << 20,
                                  .user = game,
                                  .free_user = on_free,
                                  .loader = load_script,
                                  .on_print = on_print,
                                  .on_error = on_error,
                                  .on_end = on_end,
                                  .on_trace = on_trace,
                                  .allocate = allocate,
                                  .deallocate = deallocate,
                                  .source_language = "en",
                                  .translate = translate};
    const bide_class_definition door = {
        .size = sizeof door, .name = "Door", .doc = "A door.", .object_size = sizeof(Door)};
    const bide_class_definition entity = {.size = sizeof entity,
                                          .flags = BIDE_BY_ID,
                                          .name = "Unit",
                                          .exists = exists,
                                          .user = game,
                                          .free_user = on_free};
    const bide_property_definition speed = {.size = sizeof speed,
                                            .flags = BIDE_FIELD | BIDE_READ_ONLY,
                                            .name = "speed",
                                            .type = "Float",
                                            .offset = offsetof(Door, speed)};
    const bide_property_definition level = {
        .size = sizeof level, .name = "level", .type = "Int32", .get = get_level, .set = set_level, .user = game};
    const bide_native_definition opening = {.size = sizeof opening,
                                            .name = "Open",
                                            .parameters = "speed: Float = 2",
                                            .function = open_door,
                                            .on_cancel = door_cancelled,
                                            .on_resume = door_opened,
                                            .on_skip = door_skipped,
                                            .user = game};
    memset(game, 0, sizeof *game);
    OK(bide_vm_new(&options, &game->vm));
    OK(bide_define_class(game->vm, &door, &game->door_class));
    OK(bide_define_class(game->vm, &entity, &game->unit_class));
    OK(bide_define_property(game->vm, game->door_class, &speed));
    OK(bide_define_property(game->vm, game->unit_class, &level));
    OK(bide_define_method(game->vm, game->door_class, &opening));
    OK(bide_define_event(game->vm, game->door_class, "Opened", "String", NULL));
    OK(bide_define_constant(game->vm, "Sound.CREAK", bide_number(3), NULL));
    OK(bide_dialogue_functions(game->vm, "Show", "Pick"));
    define(game, "Ask", "question: Text", ask, BIDE_NOT_REPEATABLE);
    define(game, "Show", "Any, String", show, BIDE_NEVER_LOCKS | BIDE_REPEATABLE);
    define(game, "Echo", "Bool", refuse, 0);
    define(game, "Echo", "Bool, Number, Int8, String, Door", echo, BIDE_OVERLOAD);
    define(game, "Unit", "UInt8", unit, 0);
    define(game, "Refuse", "", refuse, 0);
    define(game, "Pause", "...", pause_script, 0);
}

static void end(Game* game) {
    void* user = NULL;
    OK(bide_vm_user(game->vm, &user));
    OK(bide_vm_close(game->vm));
    EXPECT(user == game && game->frees == 2 && game->blocks == 0 && game->traced > 0);
    EXPECT(bide_tick(game->vm, 1) == BIDE_ERROR_USAGE);
    EXPECT(bide_vm_free(&game->vm) == BIDE_OK && game->vm == NULL);
}

static void tick(Game* game, int count) {
    while (count-- > 0) OK(bide_tick(game->vm, 0.25));
}

static void start_at_the_door(Game* game, const char* script) {
    bide_value door = 0, guard = 0;
    OK(bide_object(game->vm, game->door_class, BIDE_POINTER(&game->door), &door));
    OK(bide_object(game->vm, game->unit_class, 7, &guard));
    OK(bide_start(game->vm, script, door, guard, NULL));
}

static int shows(bide_vm* vm, bide_value value, const char* wanted) {
    bide_value string = 0;
    const char* text = "";
    bide_str(vm, value, &string);
    bide_read_string(vm, string, &text, NULL);
    if (strcmp(text, wanted) != 0) printf("found: %s\n", text);
    return strcmp(text, wanted) == 0;
}

static int has_text(bide_vm* vm, bide_handle report, const char* field, const char* wanted) {
    const char* text = "";
    return bide_report_text(vm, report, field, &text, NULL) == BIDE_OK && strcmp(text, wanted) == 0;
}

static bide_handle first_of(bide_vm* vm, bide_handle report, const char* list) {
    bide_handle item = 0;
    OK(bide_report_item(vm, report, list, 0, &item));
    return item;
}

static int has_fields(bide_vm* vm, bide_handle report, const char* const* fields) {
    bide_handle bytes = 0;
    const void* json = "";
    char quoted[64];
    bide_report_json(vm, report, &bytes);
    bide_read_bytes(vm, bytes, &json, NULL);
    for (; *fields != NULL; ++fields) {
        snprintf(quoted, sizeof quoted, "\"%s\"", *fields);
        if (strstr(json, quoted) == NULL) return 0;
    }
    return 1;
}

#define HAS_FIELDS(vm, report, ...) has_fields(vm, report, (const char* const[]){__VA_ARGS__, NULL})

static void write_save(const char* path) {
    Game game;
    Record record = {0};
    const bide_save_options options = {sizeof options, 0, "At the door", &record, sizeof record};
    bide_handle bytes = 0;
    bide_value key = 0;
    const void* data = NULL;
    size_t size = 0;
    begin(&game);
    start_at_the_door(&game, "door");
    tick(&game, 2);
    record.door = BIDE_POINTER(&game.door);
    OK(bide_ticket_number(game.vm, game.question, &record.question));
    OK(bide_string(game.vm, "key", 3, &key));
    OK(bide_keep(game.vm, key, &record.kept));
    OK(bide_save(game.vm, &options, &bytes));
    OK(bide_read_bytes(game.vm, bytes, &data, &size));
    OK(bide_write_file(game.vm, path, data, size));
    end(&game);
}

static void test_save(const char* path, int is_in_steps) {
    Game game;
    Record record = {0};
    bide_handle bytes = 0, save = 0, report = 0, loading = 0, ticket = 0;
    bide_value value = 0;
    const void* data = NULL;
    size_t size = 0;
    uint64_t number = 0;
    int32_t truth = 0;
    begin(&game);
    bide_vm* const vm = game.vm;
    OK(bide_read_file(vm, path, &bytes));
    OK(bide_read_bytes(vm, bytes, &data, &size));
    OK(bide_read_header(vm, data, size, &report));
    EXPECT(has_text(vm, report, "label", "At the door") && HAS_FIELDS(vm, report, "version", "ticks", "time"));
    OK((is_in_steps ? bide_save_open_later : bide_save_open)(vm, data, size, 0, &save));
    OK(bide_work(vm, save));
    OK(bide_save_header(vm, save, &report));
    EXPECT(bide_report_integer(vm, report, "ticks", &number) == BIDE_OK && number == 2);
    OK(bide_save_inspect(vm, save, &report));
    EXPECT(HAS_FIELDS(vm, report, "globals", "objects", "serial", "class_name", "pointer", "processes"));
    OK(bide_save_host_data(vm, save, &data, &size));
    EXPECT(size == sizeof record);
    memcpy(&record, data, sizeof record);

    const bide_match matches[] = {{record.door, game.door_class, BIDE_POINTER(&game.door)}, {7, game.unit_class, 8}};
    const char* const renamed[] = {"Old", "Ask", NULL};
    const char* const none[] = {NULL};
    bide_load_options options = {sizeof options, BIDE_DRY_RUN, matches, 2, NULL, 0, renamed, none, none};
    OK(bide_load(vm, save, &options, &report));
    EXPECT(bide_find_ticket(vm, record.question, &ticket) == BIDE_ERROR_ARGUMENT);
    options.flags = BIDE_REFUSE_SAVED_SOURCE;
    if (is_in_steps) {
        OK(bide_begin_load(vm, save, &options, &loading));
        OK(bide_work(vm, loading));
        OK(bide_finish_load(vm, loading, &report));
    } else {
        OK(bide_load(vm, save, &options, &report));
    }
    EXPECT(bide_report_count(vm, report, "processes", &size) == BIDE_OK && size == 2);
    EXPECT(has_text(vm, first_of(vm, report, "processes"), "fate", "unchanged"));
    EXPECT(HAS_FIELDS(vm, report, "number", "file", "line", "reason", "unnamed_event", "unmatched_objects",
                      "lost_fields", "script_errors", "missing_natives", "missing_classes", "missing_scripts",
                      "changed_scripts", "changed_catalogues"));

    OK(bide_pending_locks(vm, &report));
    EXPECT(HAS_FIELDS(vm, report, "process", "native", "paused", "ticket", "arguments", "value"));
    OK(bide_report_value(vm, first_of(vm, report, "locks"), "process", &value));
    OK(bide_process_report(vm, value, &report));
    EXPECT(has_text(vm, report, "state", "locked") && has_text(vm, report, "group", "main"));
    EXPECT(HAS_FIELDS(vm, report, "number", "owner", "paused", "skipping", "payloads", "stowed", "stack", "function",
                      "lock", "kind", "native", "event", "object", "text", "branches"));

    OK(bide_find_ticket(vm, record.question, &ticket));
    EXPECT(bide_ticket_pending(vm, ticket, &truth) == BIDE_OK && truth);
    OK(is_in_steps ? bide_ticket_fail(vm, ticket, "no", 2) : bide_ticket_complete(vm, ticket, BIDE_TRUE));
    OK(bide_kept(vm, record.kept, &value));
    OK(bide_release_kept(vm, record.kept));
    EXPECT(bide_is_awaited(vm, game.door_class, BIDE_POINTER(&game.door), "Opened", &truth) == BIDE_OK && truth);
    game.door.speed = 5;
    OK(bide_raise_on(vm, game.door_class, BIDE_POINTER(&game.door), "Opened", value));
    OK(bide_run_ready(vm));
    EXPECT(has_printed(&game, is_in_steps ? "native\nkey 5 <Unit 2> 8 3\n" : "answer true\nkey 5 <Unit 2> 8 3\n"));
    EXPECT(bide_idle(vm, &truth) == BIDE_OK && truth && game.ends == 2);
    end(&game);
}

static void test_values(Game* game) {
    bide_vm* const vm = game->vm;
    const double parts[] = {1, 2};
    bide_value items[3] = {bide_bool(1), 0, 0}, list = 0, map = 0, value = 0, other = 0;
    double read[3] = {0};
    int64_t integer = 0;
    int32_t truth = 0;
    size_t size = 0, held = 0;
    bide_type type = 0;
    OK(bide_integer(vm, -7, &items[1]));
    OK(bide_vec(vm, parts, 2, &items[2]));
    EXPECT(bide_read_bool(vm, items[0], &truth) == BIDE_OK && truth && items[0] == BIDE_TRUE &&
           bide_bool(0) == BIDE_FALSE);
    EXPECT(bide_read_integer(vm, items[1], &integer) == BIDE_OK && integer == -7);
    EXPECT(bide_read_vec(vm, items[2], read, &size) == BIDE_OK && size == 2 && read[1] == 2);
    EXPECT(bide_read_number(vm, items[2], read) == BIDE_ERROR_TYPE && bide_last_error(vm)->status == BIDE_ERROR_TYPE);
    OK(bide_list(vm, items, 3, &list));
    OK(bide_push(vm, list, BIDE_NIL));
    OK(bide_map(vm, &map));
    OK(bide_set_field(vm, map, "list", list));
    OK(bide_set(vm, map, items[1], items[1]));
    EXPECT(shows(vm, map, "{list: [true, -7, vec(1, 2), nil], [-7]: -7}"));
    OK(bide_remove(vm, map, items[1]));
    EXPECT(bide_keys(vm, map, &value) == BIDE_OK && shows(vm, value, "[\"list\"]"));
    EXPECT(bide_size(vm, list, &size) == BIDE_OK && size == 4 &&
           bide_get(vm, list, bide_number(4), &value) == BIDE_ERROR_INDEX);
    OK(bide_set_global(vm, "map", map));
    OK(bide_global(vm, "map", &other));
    OK(bide_get_field(vm, other, "list", &value));
    EXPECT(bide_equal(vm, value, list, &truth) == BIDE_OK && truth);

    OK(bide_instance(vm, "library", "Quest", &value));
    EXPECT(bide_type_of(vm, value, &type) == BIDE_OK && type == BIDE_TYPE_INSTANCE);
    EXPECT(bide_name_of(vm, value, &other) == BIDE_OK && shows(vm, other, "Quest"));
    OK(bide_find_function(vm, "library", "line", &other));
    OK(bide_evaluate(vm, other, NULL, 0, &value));
    EXPECT(bide_text_id(vm, value, &other) == BIDE_OK && shows(vm, other, "hello"));
    EXPECT(bide_text_tags(vm, value, &other) == BIDE_OK && shows(vm, other, "[\"warm\"]"));

    OK(bide_handles_held(vm, &held));
    OK(bide_copy(vm, value, &other));
    OK(bide_release(vm, value));
    OK(bide_release_later(vm, other));
    OK(bide_collect(vm));
    OK(bide_collect_while(vm, has_time, NULL));
    EXPECT(bide_handles_held(vm, &size) == BIDE_OK && size == held - 1);
    EXPECT(bide_memory_used(vm, &size) == BIDE_OK && size > 0);
    EXPECT(bide_release(vm, value) == BIDE_ERROR_USAGE && has_printed(game, "usage\n"));
}

static void test_natives(Game* game) {
    bide_vm* const vm = game->vm;
    bide_handle report = 0, type = 0;
    bide_value value = 0;
    uint64_t serial = 0;
    OK(bide_set_language(vm, "fr"));
    start_at_the_door(game, "natives");
    tick(game, 3);
    OK(bide_raise(vm, "Go", bide_number(9)));
    tick(game, 1);
    EXPECT(has_printed(game, "text <Unit 3> <gone>\nindex\nlevel 4\ncancelled\nSalut\nskipped\n3 9\n"));
    OK(bide_object(vm, game->unit_class, 3, &value));
    EXPECT(bide_class_of(vm, value, &type) == BIDE_OK && type == game->unit_class);
    OK(bide_discard_world(vm, discard, game));
    EXPECT(bide_object_serial(vm, value, &serial) == BIDE_OK && serial == 3);
    discard(vm, game);
    EXPECT(bide_read_object(vm, value, type, NULL) == BIDE_ERROR_GONE);

    OK(bide_describe(vm, &report));
    EXPECT(bide_compile(vm, "absent") == BIDE_ERROR_SCRIPT && bide_compile(vm, "wrong") == BIDE_ERROR_COMPILE);
    OK(bide_error_report(vm, bide_last_error(vm), &report));
    EXPECT(has_text(vm, first_of(vm, report, "diagnostics"), "code", "unknown-name"));
    EXPECT(HAS_FIELDS(vm, report, "kind", "message", "process", "detail", "text", "trace", "file", "line", "column",
                      "length", "hint", "source_line"));
    OK(bide_executions(vm, &report));
    EXPECT(has_text(vm, first_of(vm, report, "scripts"), "execution", "not_compiled"));
    OK(bide_reload(vm, NULL));
}

static void test_processes(Game* game) {
    bide_vm* const vm = game->vm;
    bide_value world = 0, process = 0, function = 0, value = 0;
    const bide_value four = bide_number(4);
    uint64_t number = 0;
    int32_t state = 0, truth = 0;
    double scale = 0, seconds = 0;
    OK(bide_group(vm, "world", &world));
    OK(bide_group_start(vm, world, "sleeper", BIDE_NIL, four, &process));
    OK(bide_set_time_scale(vm, world, 2));
    EXPECT(bide_pause(vm, world) == BIDE_OK && bide_is_paused(vm, process, &truth) == BIDE_OK && truth);
    tick(game, 5);
    OK(bide_resume(vm, world));
    tick(game, 2);
    EXPECT(has_printed(game, "woke 4\n") && bide_time_scale(vm, world, &scale) == BIDE_OK && scale == 2);
    EXPECT(bide_clock(vm, world, &number, &seconds) == BIDE_OK && number == 2 && seconds == 1);
    EXPECT(bide_process_state(vm, process, &state) == BIDE_OK && state == BIDE_FINISHED);
    EXPECT(bide_process_result(vm, process, &value) == BIDE_OK && shows(vm, value, "5"));
    OK(bide_find_function_of(vm, process, "who", &function));
    EXPECT(bide_evaluate(vm, function, NULL, 0, &value) == BIDE_OK && shows(vm, value, "4"));
    OK(bide_find_function(vm, "library", "twice", &function));
    OK(bide_call(vm, BIDE_NIL, function, &four, 1, &process));
    EXPECT(bide_process_result(vm, process, &value) == BIDE_OK && shows(vm, value, "8"));

    OK(bide_find_function(vm, "library", "nap", &function));
    OK(bide_group_call(vm, world, BIDE_NIL, function, NULL, 0, &process));
    OK(bide_process_number(vm, process, &number));
    OK(bide_find_process(vm, number, &process));
    EXPECT(bide_skip(vm, process) == BIDE_OK && bide_is_skipping(vm, process, &truth) == BIDE_OK && truth);
    OK(bide_end_skip(vm, process));
    OK(bide_cancel(vm, process));
    EXPECT(bide_process_state(vm, process, &state) == BIDE_OK && state == BIDE_CANCELLED);

    const char* const all[] = {"*", NULL};
    const bide_sandbox_options mod = {sizeof mod, BIDE_SHARES_GLOBALS, 1000, 10, 1 << 20, all, all, NULL, all};
    OK(bide_sandbox(vm, "mods/a", &mod));
    OK(bide_start(vm, "mods/a/main", BIDE_NIL, BIDE_NIL, NULL));
    EXPECT(bide_global(vm, "own", &value) == BIDE_OK && shows(vm, value, "1"));
    OK(bide_remove_mod(vm, "mods/a"));
    EXPECT(bide_processes(vm, &value) == BIDE_OK && shows(vm, value, "[]"));
}

static void test_parcels_and_history(Game* game) {
    bide_vm* const vm = game->vm;
    const bide_match match = {1, game->unit_class, 2};
    const bide_load_options options = {.size = sizeof options, .matches = &match, .match_count = 1};
    bide_handle bytes = 0, history = 0, save = 0, shared = 0;
    bide_value owner = 0;
    bide_vm* second = NULL;
    const void* data = NULL;
    size_t size = 0, entries = 0;
    OK(bide_object(vm, game->unit_class, 1, &owner));
    OK(bide_start(vm, "sleeper", owner, BIDE_TRUE, NULL));
    OK(bide_stow(vm, &owner, 1, &bytes));
    EXPECT(bide_read_object(vm, owner, game->unit_class, NULL) == BIDE_ERROR_STOWED);
    tick(game, 5);
    OK(bide_read_bytes(vm, bytes, &data, &size));
    OK(bide_restore(vm, data, size, &options, NULL));
    EXPECT(bide_abandon(vm, data, size) == BIDE_ERROR_SAVE);

    OK(bide_history(vm, 10, 0, &history));
    for (int round = 0; round < 2; ++round) {
        OK(bide_history_record(vm, history, NULL));
        tick(game, 1);
    }
    EXPECT(has_printed(game, "woke true\n"));
    OK(bide_history_truncate(vm, history, 1));
    EXPECT(bide_history_size(vm, history, &entries, &size) == BIDE_OK && entries == 1 && size > 0);
    OK(bide_history_at(vm, history, 0, &save));
    OK(bide_vm_new(NULL, &second));
    OK(bide_share(second, vm, save, &shared));
    OK(bide_save_header(second, shared, NULL));
    OK(bide_vm_free(&second));

    OK(bide_snapshot(vm, NULL, &bytes));
    OK(bide_work(vm, bytes));
    OK(bide_begin_snapshot(vm, NULL));
    OK(bide_snapshot_while(vm, has_time, NULL, &bytes));
    OK(bide_read_bytes(vm, bytes, &data, &size));
    OK(bide_save_open(vm, data, size, 0, NULL));
}

int main(int count, char** words) {
    if (count == 3 && strcmp(words[1], "write") == 0) {
        write_save(words[2]);
    } else if (count == 4 && strcmp(words[1], "test") == 0) {
        void (*const tests[])(Game*) = {test_values, test_natives, test_processes, test_parcels_and_history};
        char path[4096];
        EXPECT(bide_abi_version() >= BIDE_ABI_VERSION);
        test_save(words[2], 0);
        test_save(words[2], 1);
        snprintf(path, sizeof path, "%s/new.save", words[3]);
        write_save(path);
        test_save(path, 0);
        for (size_t index = 0; index < sizeof tests / sizeof *tests; ++index) {
            Game game;
            begin(&game);
            tests[index](&game);
            end(&game);
        }
    } else {
        puts("usage: c-host-v2 test SAVE SCRATCH_FOLDER, or c-host-v2 write SAVE");
        return 2;
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}
