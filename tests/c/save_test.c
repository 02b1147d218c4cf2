// Saves, loads, parcels and rewinding.
#include <stdio.h>

#include "host.h"

static void test_a_load_into_another_vm(void) {
    Host first;
    Host second;
    open_host(&first, NULL);
    open_host(&second, NULL);
    uint64_t ticket_number = 0;
    uint64_t kept_number = 0;
    run(&first, "print(Ask(\"Tea?\"));");
    add_script(&second, first.names[0], first.sources[0]);
    OK(bide_ticket_number(first.vm, first.ticket, &ticket_number));
    OK(bide_keep(first.vm, bide_number(8), &kept_number));
    bide_handle save = save_of(&first);
    OK(bide_share(second.vm, first.vm, save, &save));
    OK(bide_vm_free(&first.vm));

    bide_handle report = 0;
    bide_handle lock = 0;
    bide_handle argument = 0;
    bide_handle ticket = 0;
    bide_value value = 0;
    size_t count = 0;
    OK(bide_save_inspect(second.vm, save, &report));
    CHECK(contains(take_json(&second, report), "\"native\": \"Ask\""));
    OK(bide_load(second.vm, save, NULL, &report));
    CHECK(contains(take_json(&second, report), "\"fate\": \"unchanged\""));
    OK(bide_pending_locks(second.vm, &report));
    OK(bide_report_item(second.vm, report, "locks", 0, &lock));
    OK(bide_report_count(second.vm, lock, "arguments", &count));
    OK(bide_report_item(second.vm, lock, "arguments", 0, &argument));
    OK(bide_report_value(second.vm, argument, "value", &value));
    SAME(take_text(&second, value), "Tea?");
    CHECK(count == 2);
    OK(bide_report_value(second.vm, lock, "ticket", &ticket));
    OK(bide_find_ticket(second.vm, ticket_number, NULL));
    OK(bide_kept(second.vm, kept_number, &value));
    OK(bide_release_kept(second.vm, kept_number));
    FAILS(ARGUMENT, bide_kept(second.vm, kept_number, NULL));
    OK(bide_ticket_complete(second.vm, ticket, value));
    tick(&second);
    LOGGED(&second, "8");

    OK(bide_load(second.vm, save, NULL, NULL));
    FAILS(USAGE, bide_report_value(second.vm, argument, "value", &value));
    FAILS(USAGE, bide_ticket_complete(second.vm, ticket, BIDE_NIL));
    LOGGED(&second, "!usage|!usage");
    const bide_handle all[] = {save, report, lock, argument, ticket};
    for (size_t index = 0; index < 5; ++index) OK(bide_release(second.vm, all[index]));
    close_host(&second);
}

static int32_t every_other_time(bide_vm* vm, void* user) { return (void)vm, ++*(int*)user % 2; }

static void test_a_save_and_a_load_in_steps(void) {
    Host host;
    open_host(&host, NULL);
    const bide_save_options options = {
        .size = sizeof options, .label = "Gate", .host_data = "world", .host_data_size = 6};
    bide_handle bytes = 0;
    bide_handle save = 0;
    bide_handle loading = 0;
    bide_handle report = 0;
    const void* data = NULL;
    size_t size = 0;
    int asked = 1;
    run(&host, "wait_ticks(1); print(ticks());");
    OK(bide_begin_snapshot(host.vm, &options));
    OK(bide_snapshot_while(host.vm, every_other_time, &asked, &bytes));
    CHECK(bytes == 0);
    tick(&host);
    while (bytes == 0 && bide_snapshot_while(host.vm, every_other_time, &asked, &bytes) == BIDE_OK) continue;
    OK(bide_work(host.vm, bytes));
    OK(bide_read_bytes(host.vm, bytes, &data, &size));
    OK(bide_read_header(host.vm, data, size, &report));
    CHECK(contains(take_json(&host, report), "\"label\": \"Gate\", \"ticks\": 0"));

    OK(bide_save_open_later(host.vm, data, size / 2, 0, &save));
    FAILS(SAVE, bide_work(host.vm, save));
    FAILS(SAVE, bide_load(host.vm, save, NULL, NULL));
    OK(bide_release_later(host.vm, save));
    OK(bide_save_open_later(host.vm, data, size, 0, &save));
    OK(bide_release(host.vm, bytes));
    OK(bide_save_host_data(host.vm, save, &data, &size));
    SAME(data, "world");
    OK(bide_begin_load(host.vm, save, NULL, &loading));
    OK(bide_release(host.vm, save));
    OK(bide_work(host.vm, loading));
    OK(bide_finish_load(host.vm, loading, NULL));
    OK(bide_release(host.vm, loading));
    tick(&host);
    LOGGED(&host, "1|1");
    close_host(&host);
}

static void test_options_of_a_load_and_a_reload(void) {
    Host host;
    open_host(&host, NULL);
    bide_handle report = 0;
    add_script(&host, "old", "wait_ticks(1); print(\"a\");");
    OK(bide_start(host.vm, "old", BIDE_NIL, BIDE_NIL, NULL));
    OK(bide_start(host.vm, "old", BIDE_NIL, BIDE_NIL, NULL));
    const bide_handle save = save_of(&host);
    host.sources[0] = "wait_ticks(1); print(\"b\");";
    OK(bide_reload(host.vm, &report));
    CHECK(contains(take_json(&host, report), "\"changed_scripts\": [{\"name\": \"old\"}]"));

    add_script(&host, "new", "wait_ticks(1); print(\"c\");");
    const char* const renames[] = {"old", "new", NULL};
    const uint64_t drop = 2;
    bide_load_options options = {
        .size = sizeof options, .flags = BIDE_DRY_RUN, .drop = &drop, .drop_count = 1, .renamed_scripts = renames};
    OK(bide_load(host.vm, save, &options, &report));
    CHECK(contains(take_json(&host, report), "\"number\": 2, \"fate\": \"dropped\""));
    tick(&host);
    options.flags = 0;
    OK(bide_load(host.vm, save, &options, NULL));
    tick(&host);
    options.renamed_natives = renames + 1;
    FAILS(USAGE, bide_load(host.vm, save, &options, NULL));
    LOGGED(&host, "b|b|c|!usage");
    OK(bide_release(host.vm, save));
    close_host(&host);
}

static void test_parcels(void) {
    Host host;
    open_host(&host, NULL);
    Actor before = {.health = 1};
    Actor after = {.health = 2};
    bide_value owner = 0;
    bide_handle parcel = 0;
    const void* data = NULL;
    size_t size = 0;
    add_script(&host, "guard", "wait_ticks(1); print(self.health, ticks());");
    OK(bide_object(host.vm, host.actor_class, BIDE_POINTER(&before), &owner));
    OK(bide_start(host.vm, "guard", owner, BIDE_NIL, NULL));
    OK(bide_stow(host.vm, &owner, 1, &parcel));
    FAILS(STOWED, bide_read_object(host.vm, owner, host.actor_class, NULL));
    tick(&host);
    const bide_match match = {BIDE_POINTER(&before), host.actor_class, BIDE_POINTER(&after)};
    const bide_load_options options = {.size = sizeof options, .matches = &match, .match_count = 1};
    OK(bide_read_bytes(host.vm, parcel, &data, &size));
    OK(bide_restore(host.vm, data, size, &options, NULL));
    FAILS(SAVE, bide_abandon(host.vm, data, size));
    OK(bide_release(host.vm, parcel));
    OK(bide_pause(host.vm, owner));
    tick(&host);
    OK(bide_resume(host.vm, owner));
    tick(&host);
    LOGGED(&host, "2 3");

    OK(bide_stow(host.vm, &owner, 1, &parcel));
    OK(bide_read_bytes(host.vm, parcel, &data, &size));
    OK(bide_abandon(host.vm, data, size));
    FAILS(GONE, bide_read_object(host.vm, owner, host.actor_class, NULL));
    OK(bide_release(host.vm, parcel));
    OK(bide_release(host.vm, owner));
    close_host(&host);
}

static void test_rewinding(void) {
    Host host;
    open_host(&host, NULL);
    bide_handle history = 0;
    bide_handle save = 0;
    bide_handle header = 0;
    size_t entries = 0;
    uint64_t ticks = 0;
    OK(bide_history(host.vm, 2, 0, &history));
    for (int count = 0; count < 3; ++count) {
        tick(&host);
        OK(bide_history_record(host.vm, history, NULL));
    }
    OK(bide_history_truncate(host.vm, history, 1));
    OK(bide_history_size(host.vm, history, &entries, NULL));
    FAILS(INDEX, bide_history_at(host.vm, history, 1, &save));
    OK(bide_history_at(host.vm, history, 0, &save));
    OK(bide_release(host.vm, history));
    OK(bide_save_header(host.vm, save, &header));
    CHECK(contains(take_json(&host, header), "\"ticks\": 2, \"time\": \"0.5\""));
    OK(bide_load(host.vm, save, NULL, NULL));
    OK(bide_clock(host.vm, BIDE_NIL, &ticks, NULL));
    CHECK(entries == 1 && ticks == 2);
    OK(bide_release(host.vm, save));
    close_host(&host);
}

static void test_files(void) {
    const bide_options options = {.size = sizeof options, .directory = "."};
    Host host = {0};
    bide_handle bytes = 0;
    OK(bide_vm_new(&options, &host.vm));
    OK(bide_write_file(host.vm, "written_by_c.bide", "$a = 1;", 7));
    OK(bide_start(host.vm, "written_by_c", BIDE_NIL, BIDE_NIL, NULL));
    OK(bide_read_file(host.vm, "written_by_c.bide", &bytes));
    SAME(take_bytes(&host, bytes), "$a = 1;");
    CHECK(remove("written_by_c.bide") == 0);
    FAILS(FILE, bide_read_file(host.vm, "written_by_c.bide", &bytes));
    close_host(&host);
}

const Test save_tests[] = {
    TEST(a_load_into_another_vm),
    TEST(a_save_and_a_load_in_steps),
    TEST(options_of_a_load_and_a_reload),
    TEST(parcels),
    TEST(rewinding),
    TEST(files),
    {NULL, NULL},
};
