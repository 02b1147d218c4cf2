// Saves, loads, parcels and rewinding.
#include "bide/history.hpp"
#include "runtime/c/bytes.hpp"
#include "runtime/c/inputs.hpp"
#include "runtime/c/reports.hpp"

using namespace bide;
using namespace bide::c;

namespace {

struct HeldSave : ResourceOf<Resource::Kind::save> {
    /// After a failure it may be tried again.
    Status work() override {
        const std::lock_guard lock(mutex);
        if (packed) save = must(Save::open(*packed, size_limit));
        packed.reset();
        return {};
    }

    std::mutex mutex;
    std::optional<std::vector<std::uint8_t>> packed;
    std::size_t size_limit = 0;
    Save save;
};

struct HeldLoading : ResourceOf<Resource::Kind::loading> {
    Status work() override { return loading.read(); }

    Loading loading;
};

struct HeldHistory : ResourceOf<Resource::Kind::history> {
    History history;
};

Save opened(const bide_vm* vm, bide_handle handle) {
    const std::shared_ptr<HeldSave> held = vm->handles.get<HeldSave>(handle);
    must(held->work());
    return held->save;
}

std::size_t save_limit(std::size_t given) { return given != 0 ? given : default_save_size; }

SaveOptions save_options(const bide_save_options* options) {
    const bide_save_options given = checked_part(options, 0);
    return {or_empty(given.label), bytes_from(given.host_data, given.host_data_size)};
}

std::vector<Alias> aliases_from(const char* const* pairs) {
    const std::vector<std::string> names = names_from(pairs);
    if (names.size() % 2 != 0) throw Misuse{fmt::format("\"{}\" is renamed, but has no new name", names.back())};
    std::vector<Alias> aliases;
    for (std::size_t index = 0; index < names.size(); index += 2) aliases.push_back({names[index], names[index + 1]});
    return aliases;
}

/// What a bide_load_options comes to.
struct LoadPlan {
    LoadPlan(const bide_vm* vm, const bide_load_options* pointer) {
        const bide_load_options given = checked_part(pointer, BIDE_DRY_RUN | BIDE_REFUSE_SAVED_SOURCE);
        for (const bide_match& match : array_from(given.matches, given.match_count))
            store.add(match.previous_pointer, vm->handles.type(match.type).object(match.pointer));
        const std::span drop = array_from(given.drop, given.drop_count);
        options.dry_run = (given.flags & BIDE_DRY_RUN) != 0;
        options.drop.assign(drop.begin(), drop.end());
        options.renamed_natives = aliases_from(given.renamed_natives);
        options.renamed_scripts = aliases_from(given.renamed_scripts);
        options.refuse_saved_source = (given.flags & BIDE_REFUSE_SAVED_SOURCE) != 0;
        options.removed_mods = names_from(given.removed_mods);
    }

    ObjectStore store;
    LoadOptions options;
};

template <class Load>
bide_status report_load(bide_vm* vm, const char* function, bide_handle* report, Load load) {
    return produce_resource<Report>(vm, function, report, [&](Report& made) { made.unread = must(load()); });
}

}  // namespace

bide_status bide_save(bide_vm* vm, const bide_save_options* options, bide_handle* bytes) {
    return produce_resource<Bytes>(vm, __func__, bytes, [&](Bytes& made) {
        made.set(must(vm->game->save(save_options(options))));
        must(made.work());
    });
}

bide_status bide_snapshot(bide_vm* vm, const bide_save_options* options, bide_handle* bytes) {
    return produce_resource<Bytes>(
        vm, __func__, bytes, [&](Bytes& made) { made.set_snapshot(must(vm->game->snapshot(save_options(options)))); });
}

bide_status bide_begin_snapshot(bide_vm* vm, const bide_save_options* options) {
    return enter(vm, __func__, [&] { must(vm->game->begin_snapshot(save_options(options))); });
}

bide_status bide_snapshot_while(bide_vm* vm, bide_has_time has_time, void* user, bide_handle* bytes) {
    return produce_handle(vm, __func__, bytes, [&]() -> bide_handle {
        if (has_time == nullptr) throw Misuse{"the function is null"};
        const auto ask = [&] { return has_time(vm, user) != 0; };
        std::optional<Snapshot> whole = must(vm->game->snapshot_while(std::cref(ask)));
        if (!whole) return 0;
        const auto made = std::make_shared<Bytes>();
        made->set_snapshot(*std::move(whole));
        return vm->handles.add(made);
    });
}

bide_status bide_save_open(bide_vm* vm, const void* data, size_t size, size_t size_limit, bide_handle* save) {
    return produce_resource<HeldSave>(vm, __func__, save, [&](HeldSave& made) {
        made.save = must(Save::open(bytes_from(data, size), save_limit(size_limit)));
    });
}

bide_status bide_save_open_later(bide_vm* vm, const void* data, size_t size, size_t size_limit, bide_handle* save) {
    return produce_resource<HeldSave>(vm, __func__, save, [&](HeldSave& made) {
        const std::span bytes = bytes_from(data, size);
        made.packed.emplace(bytes.begin(), bytes.end());
        made.size_limit = save_limit(size_limit);
    });
}

bide_status bide_save_host_data(bide_vm* vm, bide_handle save, const void** data, size_t* size) {
    put(size, 0);
    return produce(vm, __func__, data, [&]() -> const void* {
        const std::span bytes = opened(vm, save).host_data();
        put(size, bytes.size());
        return bytes.empty() ? static_cast<const void*>("") : bytes.data();
    });
}

bide_status bide_save_header(bide_vm* vm, bide_handle save, bide_handle* report) {
    return produce_resource<Report>(vm, __func__, report,
                                    [&](Report& made) { made.set(record_of(opened(vm, save).header())); });
}

bide_status bide_read_header(bide_vm* vm, const void* data, size_t size, bide_handle* report) {
    return produce_resource<Report>(vm, __func__, report, [&](Report& made) {
        made.set(record_of(must(Save::read_header(bytes_from(data, size)))));
    });
}

bide_status bide_save_inspect(bide_vm* vm, bide_handle save, bide_handle* report) {
    return produce_resource<Report>(
        vm, __func__, report, [&](Report& made) { made.set(record_of(must(opened(vm, save).inspect(vm->bundle)))); });
}

bide_status bide_load(bide_vm* vm, bide_handle save, const bide_load_options* options, bide_handle* report) {
    return report_load(vm, __func__, report, [&] {
        const LoadPlan plan(vm, options);
        return vm->game->load(opened(vm, save), plan.store, plan.options);
    });
}

bide_status bide_begin_load(bide_vm* vm, bide_handle save, const bide_load_options* options, bide_handle* loading) {
    return produce_resource<HeldLoading>(vm, __func__, loading, [&](HeldLoading& made) {
        const LoadPlan plan(vm, options);
        made.loading = must(vm->game->begin_load(opened(vm, save), plan.store, plan.options));
    });
}

bide_status bide_finish_load(bide_vm* vm, bide_handle loading, bide_handle* report) {
    return report_load(vm, __func__, report,
                       [&] { return vm->game->finish_load(vm->handles.get<HeldLoading>(loading)->loading); });
}

bide_status bide_reload(bide_vm* vm, bide_handle* report) {
    return report_load(vm, __func__, report, [&] { return vm->game->reload(); });
}

bide_status bide_stow(bide_vm* vm, const bide_value* owners, size_t count, bide_handle* bytes) {
    return produce_resource<Bytes>(vm, __func__, bytes, [&](Bytes& made) {
        std::vector<Object> objects;
        for (const bide_value owner : array_from(owners, count)) objects.push_back(value_as<Object>(vm, owner));
        made.set(must(vm->game->stow(std::vector<ObjectRef>(objects.begin(), objects.end()))));
    });
}

bide_status bide_restore(bide_vm* vm, const void* parcel, size_t size, const bide_load_options* options,
                         bide_handle* report) {
    return report_load(vm, __func__, report, [&] {
        const LoadPlan plan(vm, options);
        return vm->game->restore(bytes_from(parcel, size), plan.store, plan.options);
    });
}

bide_status bide_abandon(bide_vm* vm, const void* parcel, size_t size) {
    return enter(vm, __func__, [&] { must(vm->game->abandon(bytes_from(parcel, size))); });
}

bide_status bide_history(bide_vm* vm, size_t most_entries, size_t most_bytes, bide_handle* history) {
    return produce_resource<HeldHistory>(vm, __func__, history, [&](HeldHistory& made) {
        made.history = History(HistoryLimits{most_entries, most_bytes});
    });
}

bide_status bide_history_record(bide_vm* vm, bide_handle history, const bide_save_options* options) {
    return enter(vm, __func__, [&] {
        must(vm->handles.get<HeldHistory>(history)->history.record(*vm->game, save_options(options)));
    });
}

bide_status bide_history_at(bide_vm* vm, bide_handle history, size_t index, bide_handle* save) {
    return produce_resource<HeldSave>(vm, __func__, save, [&](HeldSave& made) {
        made.save = must(vm->handles.get<HeldHistory>(history)->history.at(index));
    });
}

bide_status bide_history_truncate(bide_vm* vm, bide_handle history, size_t count) {
    return enter(vm, __func__, [&] { vm->handles.get<HeldHistory>(history)->history.truncate(count); });
}

bide_status bide_history_size(bide_vm* vm, bide_handle history, size_t* entries, size_t* bytes) {
    put(bytes, 0);
    return produce(vm, __func__, entries, [&] {
        const std::shared_ptr<HeldHistory> held = vm->handles.get<HeldHistory>(history);
        put(bytes, held->history.bytes());
        return held->history.size();
    });
}
