// Values, calls, groups and languages.
#include <math.h>
#include <string.h>

#include "host.h"

static void test_plain_values(void) {
    Host host;
    open_host(&host, NULL);
    const double numbers[] = {0, -0.0, 1.5, -1e308, 5e-324, INFINITY, -INFINITY};
    double number = 0;
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; ++index) {
        OK(bide_read_number(host.vm, bide_number(numbers[index]), &number));
        CHECK(number == numbers[index] && !signbit(number) == !signbit(numbers[index]));
    }
    // No NaN may be taken for a handle.
    memset(&number, 0xFF, sizeof number);
    OK(bide_read_number(host.vm, bide_number(number), &number));
    CHECK(isnan(number));

    bide_value value = 0;
    int64_t integer = 0;
    int32_t truth = 0;
    OK(bide_integer(host.vm, -(INT64_C(1) << 53), &value));
    OK(bide_read_integer(host.vm, value, &integer));
    OK(bide_read_bool(host.vm, BIDE_TRUE, &truth));
    CHECK(integer == -(INT64_C(1) << 53) && truth == 1);
    FAILS(ARGUMENT, bide_integer(host.vm, INT64_MAX, &value));
    FAILS(ARGUMENT, bide_read_integer(host.vm, bide_number(0.5), &integer));
    FAILS(TYPE, bide_read_bool(host.vm, BIDE_NIL, &truth));
    CHECK(value == 0 && integer == 0 && truth == 0);

    const char* text = NULL;
    size_t size = 0;
    FAILS(ARGUMENT, bide_string(host.vm, "\xFF", 1, &value));
    OK(bide_string(host.vm, "a\0é!", 4, &value));
    OK(bide_read_string(host.vm, value, &text, &size));
    CHECK(size == 4 && memcmp(text, "a\0é", 5) == 0);
    OK(bide_release(host.vm, value));

    double parts[3] = {1, 2, 3};
    OK(bide_vec(host.vm, parts, 2, &value));
    OK(bide_read_vec(host.vm, value, parts, &size));
    CHECK(size == 2 && parts[1] == 2 && parts[2] == 0);
    OK(bide_release(host.vm, value));
    close_host(&host);
}

static void test_containers(void) {
    Host host;
    open_host(&host, NULL);
    const bide_value items[] = {BIDE_NIL, BIDE_FALSE};
    bide_value list = 0;
    bide_value map = 0;
    bide_value item = 0;
    int32_t is_equal = 0;
    bide_type type = 0;
    OK(bide_list(host.vm, items, 2, &list));
    OK(bide_push(host.vm, list, bide_number(3)));
    OK(bide_set(host.vm, list, bide_number(0), BIDE_TRUE));
    FAILS(INDEX, bide_get(host.vm, list, bide_number(3), &item));
    OK(bide_map(host.vm, &map));
    OK(bide_set(host.vm, map, bide_number(1), BIDE_TRUE));
    OK(bide_set_field(host.vm, map, "list", list));
    OK(bide_remove(host.vm, map, bide_number(1)));
    OK(bide_get_field(host.vm, map, "list", &item));
    OK(bide_equal(host.vm, item, list, &is_equal));
    OK(bide_type_of(host.vm, map, &type));
    CHECK(is_equal == 1 && type == BIDE_TYPE_MAP);
    OK(bide_release(host.vm, list));
    OK(bide_collect(host.vm));
    SAME(take_text(&host, item), "[true, false, 3]");
    OK(bide_keys(host.vm, map, &item));
    SAME(take_text(&host, item), "[\"list\"]");
    OK(bide_release(host.vm, map));

    add_script(&host, "quests", "struct Quest { step = 1; }");
    OK(bide_instance(host.vm, "quests", "Quest", &map));
    OK(bide_get_field(host.vm, map, "step", &item));
    CHECK(item == bide_number(1));
    OK(bide_name_of(host.vm, map, &item));
    SAME(take_text(&host, item), "Quest");
    OK(bide_release(host.vm, map));
    close_host(&host);
}

static int32_t always(bide_vm* vm, void* user) { return (void)vm, ++*(int*)user; }

static void test_calls(void) {
    Host host;
    open_host(&host, NULL);
    add_script(&host, "maths",
               "var base = args ?? 0;\n"
               "fn last(a, b, c, d, e, f, g, h, i) { wait_ticks(1); return base + i; }\n"
               "fn fails() { return [][0]; }");
    bide_value arguments[9];
    for (int index = 0; index < 9; ++index) arguments[index] = bide_number(index);
    bide_value started = 0;
    bide_value function = 0;
    bide_value process = 0;
    bide_value result = 0;
    bide_handle report = 0;
    int32_t is_idle = 1;
    OK(bide_start(host.vm, "maths", BIDE_NIL, bide_number(100), &started));
    OK(bide_find_function_of(host.vm, started, "last", &function));
    FAILS(ARGUMENT, bide_call(host.vm, BIDE_NIL, function, arguments, 1, &process));
    OK(bide_call(host.vm, BIDE_NIL, function, arguments, 9, &process));
    OK(bide_idle(host.vm, &is_idle));
    OK(bide_process_report(host.vm, process, &report));
    CHECK(contains(take_json(&host, report), "\"lock\": [{\"kind\": \"ticks\""));
    OK(bide_processes(host.vm, &result));
    SAME(take_text(&host, result), "[<Process 2>]");
    tick(&host);
    OK(bide_process_result(host.vm, process, &result));
    CHECK(result == bide_number(108) && is_idle == 0);
    OK(bide_release(host.vm, process));
    OK(bide_release(host.vm, function));
    OK(bide_release(host.vm, started));

    OK(bide_find_function(host.vm, "maths", "fails", &function));
    FAILS(INDEX, bide_evaluate(host.vm, function, NULL, 0, &result));
    LOGGED(&host, "!index");
    OK(bide_release(host.vm, function));
    int slices = 0;
    size_t used = 0;
    OK(bide_collect_while(host.vm, always, &slices));
    OK(bide_memory_used(host.vm, &used));
    CHECK(slices > 0 && used > 0);
    close_host(&host);
}

static void test_groups(void) {
    Host host;
    open_host(&host, NULL);
    add_script(&host, "clock", "fn ring(name) { wait(0.5); print(name); } if (args) ring(args);");
    bide_value group = 0;
    bide_value function = 0;
    bide_value process = 0;
    const bide_value name = bide_number(2);
    int32_t flags[2] = {0};
    double scale = 0;
    double seconds = 0;
    OK(bide_group(host.vm, "world", &group));
    OK(bide_find_function(host.vm, "clock", "ring", &function));
    OK(bide_group_start(host.vm, group, "clock", BIDE_NIL, bide_number(1), NULL));
    OK(bide_group_call(host.vm, group, BIDE_NIL, function, &name, 1, &process));
    OK(bide_pause(host.vm, group));
    OK(bide_skip(host.vm, group));
    OK(bide_is_paused(host.vm, process, &flags[0]));
    OK(bide_is_skipping(host.vm, group, &flags[1]));
    OK(bide_end_skip(host.vm, group));
    tick(&host);
    OK(bide_resume(host.vm, group));
    FAILS(ARGUMENT, bide_resume(host.vm, group));
    OK(bide_set_time_scale(host.vm, group, 2));
    OK(bide_time_scale(host.vm, group, &scale));
    LOGGED(&host, "");
    tick(&host);
    LOGGED(&host, "1|2");
    uint64_t ticks = 0;
    OK(bide_clock(host.vm, group, &ticks, &seconds));
    CHECK(flags[0] == 1 && flags[1] == 1 && scale == 2 && seconds == 0.5);
    FAILS(TYPE, bide_pause(host.vm, function));
    OK(bide_release(host.vm, process));
    OK(bide_release(host.vm, function));
    OK(bide_release(host.vm, group));
    close_host(&host);
}

static void translate(bide_vm* vm, void* user, bide_handle request, const char* language, const char* id,
                      const char* script, const char* wording, size_t wording_size) {
    (void)user, (void)script;
    CHECK(strlen(wording) == wording_size);
    if (strcmp(language, "pt") == 0 && strcmp(id, "hello") == 0) bide_answer(vm, request, "Olá", BIDE_TERMINATED, NULL);
}

static void say(bide_vm* vm, void* user) {
    bide_value part = 0;
    const char* shown = NULL;
    const bide_value line = bide_argument(vm, 1);
    note(user, bide_argument_string(vm, 1, NULL));
    OK(bide_read_string(vm, line, &shown, NULL));
    SAME(shown, bide_argument_string(vm, 1, NULL));
    OK(bide_text_id(vm, line, &part));
    note(user, take_text(user, part));
    OK(bide_text_tags(vm, line, &part));
    note(user, take_text(user, part));
}

static void test_languages(void) {
    const bide_options options[] = {{0}, {.translate = translate}};
    for (size_t index = 0; index < 2; ++index) {
        Host host;
        open_host(&host, &options[index]);
        define(&host, "Say", "speaker: Any, line: Text", say);
        add_script(&host, "locale/pt.po", "msgctxt \"hello\"\nmsgid \"Hello\"\nmsgstr \"Oi\"\n");
        OK(bide_set_language(host.vm, "pt-BR"));
        run(&host, "var mira = 1;\nmira: \"Hello\" @hello #warm;");
        LOGGED(&host, index == 0 ? "Oi|hello|[\"warm\"]" : "Olá|hello|[\"warm\"]");
        close_host(&host);
    }
}

const Test value_tests[] = {
    TEST(plain_values), TEST(containers), TEST(calls), TEST(groups), TEST(languages), {NULL, NULL},
};
