// Natives, handlers, classes and properties.
#include <string.h>

#include "host.h"

static void sum(bide_vm* vm, void* user) {
    (void)user;
    double total = 0;
    for (size_t index = 0; index < bide_argument_count(vm); ++index) total += bide_argument_number(vm, index);
    bide_give_number(vm, total);
}

static void echo(bide_vm* vm, void* user) {
    (void)user;
    bide_give(vm, bide_argument(vm, bide_argument_count(vm) - 1));
}

static void greet(bide_vm* vm, void* user) {
    size_t size = 0;
    const char* first = bide_argument_string(vm, 0, &size);
    const char* second = bide_argument_string(vm, 1, NULL);
    CHECK(strlen(first) == size && bide_argument_bool(vm, 2) == 1 && bide_argument_integer(vm, 3) == -4);
    CHECK(bide_argument_type(vm, 4) == BIDE_TYPE_NIL && bide_argument_address(vm, 4) == NULL);
    CHECK(bide_argument_type(vm, 0) == BIDE_TYPE_STRING && bide_argument_type(vm, 99) == BIDE_TYPE_NIL);
    note(user, first);
    bide_give_string(vm, second, BIDE_TERMINATED);
}

static void refuse(bide_vm* vm, void* user) {
    (void)user;
    OK(bide_wait(vm, 1));
    OK(bide_fail(vm, "index", "not here, or anywhere", 8));
    FAILS(INDEX, bide_give_number(vm, 1));
}

static void test_arguments_and_results(void) {
    Host host;
    open_host(&host, NULL);
    define(&host, "Sum", "...", sum);
    define(&host, "Game.Greet", "String, String = \"a \\\"b\\\"\", Bool = true, Int8 = -4, Actor?", greet);
    define(&host, "Refuse", "", refuse);
    run(&host, "print(Sum(), Sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10)); print(Game.Greet(\"é\")); Sum(1, \"2\");");
    LOGGED(&host, "0 55|é|a \"b\"|!type");
    SAME(host.message, "argument 2 of Sum: expected a Number, got a String");
    run(&host, "Game.Greet(\"\", \"\", true, 128);");
    run(&host, "Refuse();");
    LOGGED(&host, "!argument|!index");
    SAME(host.message, "Refuse: not here");
    close_host(&host);
}

static void test_overloads_go_by_type(void) {
    Host host;
    open_host(&host, NULL);
    bide_native_definition native = {
        .size = sizeof native, .flags = BIDE_OVERLOAD, .name = "Pick", .parameters = "UInt8, UInt8", .function = sum};
    OK(bide_define_function(host.vm, &native));
    native.parameters = "Number | List<\"a\" | \"b\">, Any";
    native.function = echo;
    OK(bide_define_function(host.vm, &native));
    run(&host, "print(Pick(1, 2), Pick(300, 2), Pick([\"b\"], [7])); Pick([\"c\"], 1);");
    LOGGED(&host, "3 2 [7]|!argument");
    close_host(&host);
}

static void walk(bide_vm* vm, void* user) {
    CHECK(bide_can_lock(vm) == 1);
    OK(bide_lock_on(vm, ((Host*)user)->actor_class, bide_argument_id(vm, 0), "Arrived"));
}

static void walk_cancelled(bide_vm* vm, void* user) {
    Actor* actor = bide_argument_address(vm, 0);
    actor->health = -1;
    CHECK(bide_can_lock(vm) == 0);
    note(user, "cancelled");
}

static void walk_resumed(bide_vm* vm, void* user) {
    (void)user;
    double payload = 0;
    OK(bide_read_number(vm, bide_payload(vm), &payload));
    bide_give_number(vm, payload + bide_argument_number(vm, 1));
}

static void walk_skipped(bide_vm* vm, void* user) {
    (void)user;
    CHECK(bide_skipping(vm) == 1);
    bide_give(vm, bide_number(100));
}

static void test_handlers_work_after_a_load(void) {
    Host host;
    open_host(&host, NULL);
    Actor before = {0};
    Actor after = {0};
    bide_value owner = 0;
    bide_value process = 0;
    const bide_native_definition method = {.size = sizeof method,
                                           .name = "Walk",
                                           .parameters = "far: Number = 5",
                                           .function = walk,
                                           .on_cancel = walk_cancelled,
                                           .on_resume = walk_resumed,
                                           .on_skip = walk_skipped,
                                           .user = &host};
    OK(bide_define_method(host.vm, host.actor_class, &method));
    add_script(&host, "walker", "print(self.Walk());");
    OK(bide_object(host.vm, host.actor_class, BIDE_POINTER(&before), &owner));
    for (int count = 0; count < 3; ++count) OK(bide_start(host.vm, "walker", owner, BIDE_NIL, NULL));
    const bide_handle save = save_of(&host);
    const bide_match match = {BIDE_POINTER(&before), host.actor_class, BIDE_POINTER(&after)};
    const bide_load_options options = {.size = sizeof options, .matches = &match, .match_count = 1};
    OK(bide_load(host.vm, save, &options, NULL));
    OK(bide_release(host.vm, save));
    OK(bide_release(host.vm, owner));

    OK(bide_find_process(host.vm, 1, &process));
    OK(bide_cancel(host.vm, process));
    OK(bide_release(host.vm, process));
    OK(bide_find_process(host.vm, 2, &process));
    OK(bide_skip(host.vm, process));
    OK(bide_release(host.vm, process));
    OK(bide_run_ready(host.vm));
    int32_t is_awaited = 0;
    OK(bide_is_awaited(host.vm, host.actor_class, BIDE_POINTER(&after), "Arrived", &is_awaited));
    CHECK(is_awaited);
    OK(bide_is_awaited(host.vm, host.actor_class, BIDE_POINTER(&before), "Arrived", &is_awaited));
    CHECK(!is_awaited);
    OK(bide_raise_on(host.vm, host.actor_class, BIDE_POINTER(&after), "Arrived", bide_number(1)));
    OK(bide_is_awaited(host.vm, host.actor_class, BIDE_POINTER(&after), "Arrived", &is_awaited));
    CHECK(!is_awaited);
    tick(&host);
    LOGGED(&host, "cancelled|105|6");
    CHECK(before.health == 0 && after.health == -1);
    close_host(&host);
}

static void hold(bide_vm* vm, void* user) {
    (void)user;
    const int64_t how = bide_argument_integer(vm, 0);
    if (how == 0) bide_lock(vm, "Go");
    if (how == 1) bide_wait(vm, 0.5);
    if (how >= 2) bide_wait_ticks(vm, 3);
    if (how == 3) FAILS(LOCK, bide_wait_ticks(vm, 1));
}

static void test_each_kind_of_lock(void) {
    Host host;
    open_host(&host, NULL);
    define(&host, "Hold", "Int32", hold);
    run(&host, "for (how in 0..4) spawn { print(how, Hold(how), ticks()); };");
    LOGGED(&host, "!lock");
    OK(bide_raise(host.vm, "Go", BIDE_TRUE));
    for (int count = 0; count < 3; ++count) tick(&host);
    LOGGED(&host, "0 true 1|1 nil 2|2 nil 3");

    int32_t is_pending = 0;
    run(&host, "print(Ask(\"Tea?\")); Ask(\"More?\");");
    const bide_handle first = host.ticket;
    OK(bide_ticket_complete(host.vm, first, bide_bool(7)));
    OK(bide_ticket_pending(host.vm, first, &is_pending));
    CHECK(is_pending == 0);
    FAILS(USAGE, bide_ticket_complete(host.vm, first, BIDE_NIL));
    tick(&host);
    OK(bide_ticket_fail(host.vm, host.ticket, "shut", 4));
    tick(&host);
    LOGGED(&host, "!usage|true|!native");
    OK(bide_release(host.vm, first));
    OK(bide_release(host.vm, host.ticket));
    close_host(&host);
}

static void apply(bide_vm* vm, void* user) {
    Host* host = user;
    bide_value result = 0;
    uint64_t number = 0;
    const char* before = bide_argument_string(vm, 1, NULL);
    const bide_value argument = host->ticket = bide_argument(vm, 1);
    OK(bide_process_number(vm, bide_caller(vm), &number));
    CHECK(number > 0);
    if (bide_evaluate(vm, bide_argument(vm, 0), &argument, 1, &result) != BIDE_OK) {
        bide_fail(vm, bide_last_error(vm)->kind, bide_last_error(vm)->message, BIDE_TERMINATED);
        return;
    }
    SAME(before, bide_argument_string(vm, 1, NULL));
    bide_give(vm, result);
    bide_release(vm, result);
}

static void test_natives_and_scripts_call_each_other(void) {
    Host host;
    const bide_options options = {.flags = BIDE_COLLECTOR_STRESS};
    open_host(&host, &options);
    define(&host, "Apply", "Function, String", apply);
    run(&host, "print(Apply(fn (a) { return Apply(fn (b) { return [a, b]; }, \"in\"); }, \"out\"));");
    LOGGED(&host, "[\"out\", \"in\"]");
    // What was lent has gone back, and no call is under way.
    FAILS(USAGE, bide_size(host.vm, host.ticket, NULL));
    FAILS(USAGE, bide_lock(host.vm, "Go"));
    LOGGED(&host, "!usage|!usage");
    run(&host, "Apply(fn (a) { wait(1); }, \"\");");
    LOGGED(&host, "!lock|!lock");
    close_host(&host);
}

static void test_fields(void) {
    Host host;
    open_host(&host, NULL);
    Actor actor = {.health = 10, .speed = 1.5F};
    bide_value object = 0;
    bide_property_definition field = {.size = sizeof field,
                                      .flags = BIDE_FIELD,
                                      .name = "awake",
                                      .type = "Bool",
                                      .offset = offsetof(Actor, is_awake)};
    OK(bide_define_property(host.vm, host.actor_class, &field));
    field.name = "speed";
    field.type = "Number";
    FAILS(USAGE, bide_define_property(host.vm, host.actor_class, &field));
    SAME(host.message,
         "bide_define_property: cannot bind Actor.speed: it does not lie within the class's size of 12 bytes");
    field.flags |= BIDE_READ_ONLY;
    field.type = "Float";
    field.offset = offsetof(Actor, speed);
    OK(bide_define_property(host.vm, host.actor_class, &field));
    OK(bide_object(host.vm, host.actor_class, BIDE_POINTER(&actor), &object));
    OK(bide_set_global(host.vm, "a", object));
    run(&host, "$a.health += 2; $a.awake = true; print($a.speed, $a.awake); $a.health = 0.5;");
    run(&host, "$a.speed = 1;");
    run(&host, "$a.awake = 1;");
    OK(bide_destroy(host.vm, object, 0));
    run(&host, "$a.health = 1;");
    LOGGED(&host, "!usage|1.5 true|!argument|!type|!type|!gone");
    CHECK(actor.health == 12 && actor.is_awake == 1);
    OK(bide_release(host.vm, object));
    close_host(&host);
}

static int32_t is_even(void* user, uint64_t id) { return (void)user, id % 2 == 0; }

static void find_entity(bide_vm* vm, void* user) {
    bide_give_object(vm, *(bide_handle*)user, (uint64_t)bide_argument_integer(vm, 0));
}

static void get_mark(bide_vm* vm, void* user) {
    bide_give_number(vm, *(double*)user + (double)bide_argument_id(vm, 0));
}

static void set_mark(bide_vm* vm, void* user) { *(double*)user = bide_argument_number(vm, 1); }

static void destroy_door(bide_vm* vm, void* user) { OK(bide_destroy(vm, *(bide_handle*)user, 4)); }

static void test_entities_with_a_base(void) {
    Host host;
    open_host(&host, NULL);
    bide_handle entity = 0;
    bide_handle door = 0;
    double mark = 0;
    bide_class_definition type = {.size = sizeof type, .flags = BIDE_BY_ID, .name = "Entity", .exists = is_even};
    OK(bide_define_class(host.vm, &type, &entity));
    type.name = "Door";
    type.base = entity;
    OK(bide_define_class(host.vm, &type, &door));
    const bide_property_definition property = {
        .size = sizeof property, .name = "mark", .type = "Number", .get = get_mark, .set = set_mark, .user = &mark};
    const bide_native_definition find = {
        .size = sizeof find, .name = "Find", .parameters = "Int64", .function = find_entity, .user = &door};
    OK(bide_define_property(host.vm, entity, &property));
    OK(bide_define_function(host.vm, &find));
    define(&host, "Hurt", "Actor", echo);
    run(&host, "$d = Find(4); $d.mark = 10; print($d.mark, Find(0), Find(1) == nil); Hurt($d);");
    LOGGED(&host, "14 <Door 2> true|!type");
    SAME(host.message, "argument 1 of Hurt: expected an Actor, got a Door");

    bide_value object = 0;
    bide_value name = 0;
    bide_handle own = 0;
    uint64_t number = 0;
    OK(bide_global(host.vm, "d", &object));
    OK(bide_class_of(host.vm, object, &own));
    OK(bide_read_object(host.vm, object, entity, &number));
    CHECK(own == door && number == 4);
    FAILS(TYPE, bide_read_object(host.vm, object, host.actor_class, &number));
    OK(bide_name_of(host.vm, object, &name));
    SAME(take_text(&host, name), "Door");
    OK(bide_discard_world(host.vm, destroy_door, &door));
    OK(bide_object_serial(host.vm, object, &number));
    CHECK(number == 1);
    destroy_door(host.vm, &door);
    FAILS(GONE, bide_read_object(host.vm, object, door, &number));
    OK(bide_release(host.vm, object));
    close_host(&host);
}

static void test_the_description(void) {
    Host host;
    open_host(&host, NULL);
    bide_handle bytes = 0;
    bide_native_definition native = {.size = sizeof native,
                                     .flags = BIDE_NEVER_LOCKS,
                                     .name = "while",
                                     .parameters = "words: Text",
                                     .result = "Actor?",
                                     .doc = "Shows it.",
                                     .function = echo};
    FAILS(USAGE, bide_define_function(host.vm, &native));
    native.name = "Show";
    OK(bide_define_function(host.vm, &native));
    OK(bide_dialogue_functions(host.vm, "Show", "Ask"));
    OK(bide_define_constant(host.vm, "Game.LIVES", bide_number(3), NULL));
    OK(bide_define_event(host.vm, BIDE_NIL, "Dawn", NULL, "It is day."));
    OK(bide_define_event(host.vm, host.actor_class, "Hit", "Vec2", NULL));
    OK(bide_describe(host.vm, &bytes));
    const char* json = take_bytes(&host, bytes);
    CHECK(contains(json, "{\"name\": \"patience\", \"type\": \"Number\", \"optional\": true, \"default\": \"3\"}"));
    CHECK(contains(json, "\"result\": {\"type\": \"Object\", \"class\": \"Actor\", \"nullable\": true}\n"));
    CHECK(contains(json, "{\"name\": \"Hit\", \"payload\": {\"type\": \"Vec\", \"length\": 2}}"));
    CHECK(contains(json, "Shows it.") && contains(json, "It is day.") && contains(json, "\"line_function\": \"Show\""));
    run(&host, "print(Game.LIVES);");
    LOGGED(&host, "!usage|3");
    close_host(&host);
}

static void measure(bide_vm* vm, void* user) {
    (void)user;
    size_t size = 0;
    bide_argument_string(vm, 0, &size);
    bide_argument(vm, 0);
    bide_give_number(vm, (double)size);
}

static void test_a_frame_takes_nothing_from_the_heap(void) {
    Host host;
    open_host(&host, NULL);
    Actor actor = {0};
    bide_value arguments[] = {0, bide_number(1)};
    bide_value function = 0;
    long before = 0;
    define(&host, "Measure", "String", measure);
    run(&host,
        "$update = fn (actor, step) { actor.health += step + Measure(\"longer than a short string is\"); };"
        "while (true) lock(\"Go\");");
    OK(bide_global(host.vm, "update", &function));
    for (int frame = 0; frame < 10; ++frame) {
        if (frame == 3) before = heap_allocations();
        OK(bide_object(host.vm, host.actor_class, BIDE_POINTER(&actor), &arguments[0]));
        OK(bide_call(host.vm, BIDE_NIL, function, arguments, 2, NULL));
        OK(bide_release(host.vm, arguments[0]));
        OK(bide_raise(host.vm, "Go", BIDE_NIL));
        tick(&host);
    }
    CHECK(heap_allocations() == before);
    CHECK(actor.health == 300);
    OK(bide_release(host.vm, function));
    close_host(&host);
}

const Test native_tests[] = {
    TEST(a_frame_takes_nothing_from_the_heap),
    TEST(arguments_and_results),
    TEST(overloads_go_by_type),
    TEST(handlers_work_after_a_load),
    TEST(each_kind_of_lock),
    TEST(natives_and_scripts_call_each_other),
    TEST(fields),
    TEST(entities_with_a_base),
    TEST(the_description),
    {NULL, NULL},
};
