// Calls from Godot into the VM. Each gives null if it fails.
#include "binding.hpp"

namespace godot {
namespace {

Variant integer(std::uint64_t number) { return static_cast<std::int64_t>(number); }
std::uint64_t number_of(const Variant* value) { return value->as<std::uint64_t>(); }

std::string text_field(const Binding& binding, bide_handle report, const char* field) {
    const char* text = nullptr;
    const auto size = binding.read<std::size_t>(bide_report_text, report, field, &text);
    return {text, size};
}

void show(Binding& binding, const std::string& text, const std::string& file, std::uint64_t line) {
    engine<GDExtensionInterfacePrintScriptError>("print_script_error")(text.c_str(), "Bide", file.c_str(),
                                                                       static_cast<std::int32_t>(line), 0);
    binding.host().call("heard_error", {text.c_str()});
}

void show(Binding& binding, const bide_error& error) {
    const std::string text(error.text, error.text_size - 1);
    const Handle details = binding.take(bide_error_report, &error);
    for (const char* list : {"diagnostics", "trace"}) {
        if (binding.read<std::size_t>(bide_report_count, details, list) == 0) continue;
        const Handle place = binding.take(bide_report_item, details, list, 0);
        return show(binding, text, text_field(binding, place, "file"),
                    binding.read<std::uint64_t>(bide_report_integer, place, "line"));
    }
    show(binding, text, "", 0);
}

/// What a callback cannot tell anyone is dropped, as it must not unwind through Bide.
template <class Body>
void in_callback(void* user, Body body) noexcept {
    try {
        body(*static_cast<Binding*>(user));
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
}

void tell_end(Binding& binding, bide_value process) {
    const auto number = binding.read<std::uint64_t>(bide_process_number, process);
    if (binding.watched_processes.erase(number) == 0) return;
    Variant result;
    try {
        if (binding.read<std::int32_t>(bide_process_state, process) == BIDE_FINISHED)
            result = binding.to_godot(binding.take(bide_process_result, process));
    } catch (const Failure& failure) {
        report(binding, failure);
    }
    binding.host().call("heard_end", {integer(number), result});
}

Variant watch(Binding& binding, bide_value process) {
    const auto number = binding.read<std::uint64_t>(bide_process_number, process);
    binding.watched_processes.insert(number);
    if (binding.read<std::int32_t>(bide_process_state, process) >= BIDE_FINISHED) tell_end(binding, process);
    return integer(number);
}

void find_source(bide_vm* vm, void* user, bide_handle request, const char* name) {
    in_callback(user, [&](const Binding& binding) {
        const Variant found = binding.host().call("find_source", {name});
        if (found.type() != GDEXTENSION_VARIANT_TYPE_ARRAY) {
            bide_refuse(vm, request, found.text().c_str());
            return;
        }
        const Variant bytes = found.at(1);
        bide_answer(vm, request, bytes.read_bytes().data(), bytes.read_bytes().size(), found.at(0).text().c_str());
    });
}

/// (host, source language, seed)
Variant open(Binding& binding, Arguments arguments) {
    const std::string language = arguments[1]->text();
    const bide_options options{
        .size = sizeof options,
        .seed = number_of(arguments[2]),
        .user = &binding,
        .loader = find_source,
        .on_print =
            [](bide_vm* /*vm*/, void* user, const char* line, std::size_t size) {
                in_callback(user,
                            [&](Binding& own) { own.host().call("heard_print", {std::string_view(line, size)}); });
            },
        .on_error =
            [](bide_vm* vm, void* user, const bide_error* error) {
                // The call that was misused reports it.
                if (vm == nullptr || (error->status == BIDE_ERROR_USAGE && error->process == 0)) return;
                in_callback(user, [&](Binding& own) {
                    own.last_failed_process = error->process;
                    show(own, *error);
                });
            },
        .on_end = [](bide_vm* /*vm*/, void* user,
                     bide_value process) { in_callback(user, [&](Binding& own) { tell_end(own, process); }); },
        .source_language = language.c_str()};
    binding.host_id = arguments[0]->object_id();
    binding.thread = std::this_thread::get_id();
    if (bide_vm_new(&options, &binding.vm) != BIDE_OK) throw Failure{"usage", "cannot make a VM for " + language};
    return true;
}

/// (name, base or 0). Gives 0 if the name is taken.
Variant define_class(Binding& binding, Arguments arguments) {
    const std::string name = arguments[0]->text();
    const bide_class_definition definition{
        .size = sizeof definition, .flags = BIDE_BY_ID, .base = number_of(arguments[1]), .name = name.c_str()};
    bide_handle type = 0;
    const bide_status status = bide_define_class(binding.vm, &definition, &type);
    if (status != BIDE_ERROR_USAGE) binding.must(status);
    if (definition.base == 0) binding.root_class = type;
    return integer(type);
}

/// (name, callable, parameters, can skip, keeps texts)
Variant define_function(Binding& binding, Arguments arguments) {
    binding.define_native(
        0, {&binding, arguments[0]->text(), Variant::name("call"), *arguments[1], arguments[4]->as<bool>()},
        arguments[2]->text(), arguments[3]->as<bool>());
    return true;
}

Native member(Binding& binding, Arguments arguments) {
    return {&binding, arguments[1]->text() + "." + arguments[2]->text(), Variant::name(arguments[2]->text())};
}

/// (class, its name, member, parameters, can skip)
Variant define_method(Binding& binding, Arguments arguments) {
    binding.define_native(number_of(arguments[0]), member(binding, arguments), arguments[3]->text(),
                          arguments[4]->as<bool>());
    return true;
}

/// (class, its name, member, type)
Variant define_property(Binding& binding, Arguments arguments) {
    binding.define_property(number_of(arguments[0]), member(binding, arguments), arguments[3]->text());
    return true;
}

/// (callable, arguments). The result is in an Array, since GDScript refuses a waiting function's without `await`.
Variant invoke(Binding& binding, Arguments arguments) {
    std::vector<Variant> passed(static_cast<std::size_t>(arguments[1]->size()));
    for (std::int64_t index = 0; Variant & each : passed) each = arguments[1]->at(index++);
    return Variant::array({binding.invoke(*arguments[0], {&binding, "", Variant::name("call")}, passed)});
}

/// (seconds). Gives whether an object has gone since the last.
Variant tick(Binding& binding, Arguments arguments) {
    binding.must(bide_tick(binding.vm, arguments[0]->as<double>()));
    return std::exchange(binding.has_buried, false);
}

/// (script, owner, args)
Variant start(Binding& binding, Arguments arguments) {
    const Handle owner = binding.to_script(*arguments[1]);
    return watch(binding,
                 binding.take(bide_start, arguments[0]->text().c_str(), owner, binding.to_script(*arguments[2])));
}

/// From (script, function, arguments).
struct Call {
    Call(Binding& binding, Arguments arguments)
        : function(binding.take(bide_find_function, arguments[0]->text().c_str(), arguments[1]->text().c_str())) {
        const std::int64_t count = arguments[2]->size();
        for (std::int64_t index = 0; index < count; ++index)
            values.push_back(held.emplace_back(binding.to_script(arguments[2]->at(index))));
    }

    Handle function;
    std::vector<Handle> held;
    std::vector<bide_value> values;
};

/// (script, function, arguments, owner)
Variant start_function(Binding& binding, Arguments arguments) {
    const Call call(binding, arguments);
    return watch(binding, binding.take(bide_call, binding.to_script(*arguments[3]), call.function, call.values.data(),
                                       call.values.size()));
}

Variant evaluate(Binding& binding, Arguments arguments) {
    const Call call(binding, arguments);
    return binding.to_godot(binding.take(bide_evaluate, call.function, call.values.data(), call.values.size()));
}

/// (process)
Variant is_running(Binding& binding, Arguments arguments) {
    Handle process(binding.vm);
    return bide_find_process(binding.vm, number_of(arguments[0]), process.out()) == BIDE_OK &&
           binding.read<std::int32_t>(bide_process_state, process) < BIDE_FINISHED;
}

/// (process). One that has ended is left alone.
template <bide_status (*Function)(bide_vm*, bide_value)>
Variant direct(Binding& binding, Arguments arguments) {
    if (is_running(binding, arguments).as<bool>())
        binding.must(Function(binding.vm, binding.take(bide_find_process, number_of(arguments[0]))));
    return true;
}

Variant get_global(Binding& binding, Arguments arguments) {
    return binding.to_godot(binding.take(bide_global, arguments[0]->text().c_str()));
}

Variant set_global(Binding& binding, Arguments arguments) {
    binding.must(bide_set_global(binding.vm, arguments[0]->text().c_str(), binding.to_script(*arguments[1])));
    return true;
}

Variant set_language(Binding& binding, Arguments arguments) {
    binding.must(bide_set_language(binding.vm, arguments[0]->text().c_str()));
    return true;
}

/// (event, payload, object or null)
Variant raise(Binding& binding, Arguments arguments) {
    const std::string event = arguments[0]->text();
    const Handle payload = binding.to_script(*arguments[1]);
    const std::uint64_t id = arguments[2]->object_id();
    binding.must(id == 0 ? bide_raise(binding.vm, event.c_str(), payload)
                         : bide_raise_on(binding.vm, binding.root_class, id, event.c_str(), payload));
    return true;
}

/// (the signal's arguments..., object's id, signal)
Variant signalled(Binding& binding, Arguments arguments) {
    const std::uint64_t id = number_of(arguments[arguments.size() - 2]);
    const std::string event = arguments.back()->text();
    // A payload that nobody takes must not bring its objects in, nor fail to convert.
    if (binding.read<std::int32_t>(bide_is_awaited, binding.root_class, id, event.c_str()) == 0) return {};
    const Arguments given = arguments.first(arguments.size() - 2);
    const auto convert = [&](const Variant* value) {
        try {
            return binding.to_script(*value);
        } catch (const Failure& failure) {
            report(binding, {failure.kind, "the signal " + event + " has nil for an argument: " + failure.message});
            return Handle(binding.vm, BIDE_NIL);
        }
    };
    const Handle payload = given.empty()       ? Handle(binding.vm, BIDE_NIL)
                           : given.size() == 1 ? convert(given[0])
                                               : binding.take(bide_list, nullptr, 0);
    if (given.size() > 1) {
        for (const Variant* each : given) binding.must(bide_push(binding.vm, payload, convert(each)));
    }
    binding.must(bide_raise_on(binding.vm, binding.root_class, id, event.c_str(), payload));
    return {};
}

/// (ticket)
Variant is_pending(Binding& binding, Arguments arguments) {
    Handle ticket(binding.vm);
    return bide_find_ticket(binding.vm, number_of(arguments[0]), ticket.out()) == BIDE_OK &&
           binding.read<std::int32_t>(bide_ticket_pending, ticket) != 0;
}

/// (ticket, message)
Variant fail(Binding& binding, Arguments arguments) {
    const Handle ticket = binding.take(bide_find_ticket, number_of(arguments[0]));
    binding.must(bide_ticket_fail(binding.vm, ticket, arguments[1]->text().c_str(), BIDE_TERMINATED));
    return true;
}

/// (ticket, result)
Variant complete(Binding& binding, Arguments arguments) {
    if (!is_pending(binding, arguments).as<bool>()) return false;
    const Handle ticket = binding.take(bide_find_ticket, number_of(arguments[0]));
    try {
        binding.must(bide_ticket_complete(binding.vm, ticket, binding.to_script(*arguments[1])));
    } catch (const Failure& failure) {
        binding.must(bide_ticket_fail(binding.vm, ticket, failure.message.c_str(), BIDE_TERMINATED));
    }
    return true;
}

/// (the name of the native that keeps its Texts). Gives [process, ticket, native, arguments] for each that waits.
Variant pending(Binding& binding, Arguments arguments) {
    const Handle locks = binding.take(bide_pending_locks);
    const auto count = binding.read<std::size_t>(bide_report_count, locks, "locks");
    Variant all = Variant::array();
    for (std::size_t index = 0; index < count; ++index) {
        const Handle lock = binding.take(bide_report_item, locks, "locks", index);
        const Handle ticket = binding.take(bide_report_value, lock, "ticket");
        if (binding.read<std::int32_t>(bide_ticket_pending, ticket) == 0) continue;
        const std::string native = text_field(binding, lock, "native");
        const Variant passed = Variant::array();
        try {
            const auto passed_count = binding.read<std::size_t>(bide_report_count, lock, "arguments");
            for (std::size_t place = 0; place < passed_count; ++place) {
                const Handle item = binding.take(bide_report_item, lock, "arguments", place);
                passed.append(
                    binding.to_godot(binding.take(bide_report_value, item, "value"), native == arguments[0]->text()));
            }
        } catch (const Failure& failure) {
            binding.must(bide_ticket_fail(binding.vm, ticket, failure.message.c_str(), BIDE_TERMINATED));
            continue;
        }
        const Handle process = binding.take(bide_report_value, lock, "process");
        all.append(
            Variant::array({integer(binding.read<std::uint64_t>(bide_process_number, process)),
                            integer(binding.read<std::uint64_t>(bide_ticket_number, ticket)), native.c_str(), passed}));
    }
    return all;
}

Variant objects(Binding& binding, Arguments /*arguments*/) {
    Variant all = Variant::array();
    for (const auto& [id, entry] : binding.known) all.append(entry.object);
    return all;
}

Variant forget(Binding& binding, Arguments arguments) {
    binding.forget(arguments[0]->object_id());
    return true;
}

template <class Function>
Variant bytes_of(const Binding& binding, Function function, bide_handle handle) {
    const void* data = nullptr;
    const auto size = binding.read<std::size_t>(function, handle, &data);
    return Variant::bytes({static_cast<const char*>(data), size});
}

Handle open_save(const Binding& binding, const Variant& bytes) {
    return binding.take(bide_save_open, bytes.read_bytes().data(), bytes.read_bytes().size(), 0);
}

/// (host data)
Variant save(Binding& binding, Arguments arguments) {
    const std::string_view data = arguments[0]->read_bytes();
    const bide_save_options options{.size = sizeof options, .host_data = data.data(), .host_data_size = data.size()};
    return bytes_of(binding, bide_read_bytes, binding.take(bide_save, &options));
}

/// (save)
Variant host_data(Binding& binding, Arguments arguments) {
    return bytes_of(binding, bide_save_host_data, open_save(binding, *arguments[0]));
}

Variant json_of(const Binding& binding, bide_handle report) {
    return bytes_of(binding, bide_read_bytes, binding.take(bide_report_json, report)).call("get_string_from_utf8");
}

/// (save, old ids, their new objects). Gives the report as JSON.
Variant load(Binding& binding, Arguments arguments) {
    std::vector<bide_match> matches(static_cast<std::size_t>(arguments[1]->size()));
    std::unordered_set<std::uint64_t> unnamed;
    for (const auto& [id, entry] : binding.known) unnamed.insert(id);
    for (std::int64_t index = 0; bide_match & match : matches) {
        const Variant object = arguments[2]->at(index);
        match = {arguments[1]->at(index++).as<std::uint64_t>(), binding.know(object), object.object_id()};
        unnamed.erase(match.pointer);
    }
    const bide_load_options options{.size = sizeof options, .matches = matches.data(), .match_count = matches.size()};
    const Handle loaded = binding.take(bide_load, open_save(binding, *arguments[0]), &options);
    for (const std::uint64_t id : unnamed) binding.forget(id);
    binding.watched_processes.clear();
    const Handle processes = binding.take(bide_processes);
    const auto count = binding.read<std::size_t>(bide_size, processes);
    for (std::size_t index = 0; index < count; ++index)
        watch(binding, binding.take(bide_get, processes, bide_number(static_cast<double>(index))));
    return json_of(binding, loaded);
}

Variant reload(Binding& binding, Arguments /*arguments*/) { return json_of(binding, binding.take(bide_reload)); }

}  // namespace

void Binding::must(bide_status status) const {
    if (status == BIDE_OK) return;
    const bide_error* error = bide_last_error(vm);
    throw Failure{error->kind, error->message, vm != nullptr};
}

void report(Binding& binding, const Failure& failure) {
    in_callback(&binding, [&](Binding& own) {
        if (!failure.is_last_error) return show(own, failure.kind + " error: " + failure.message, "", 0);
        // That of a process which the host was waiting for has come to `on_error` already.
        const bide_error& error = *bide_last_error(own.vm);
        if (error.process == 0 || error.process != own.last_failed_process) show(own, error);
    });
}

std::span<const Method> methods() {
    static constexpr auto all = std::to_array<Method>({
        {"open", 3, open},
        {"define_class", 2, define_class},
        {"define_function", 5, define_function},
        {"define_method", 5, define_method},
        {"define_property", 4, define_property},
        {"invoke", 2, invoke},
        {"tick", 1, tick},
        {"start", 3, start},
        {"start_function", 4, start_function},
        {"evaluate", 3, evaluate},
        {"is_running", 1, is_running},
        {"cancel", 1, direct<bide_cancel>},
        {"skip", 1, direct<bide_skip>},
        {"pause", 1, direct<bide_pause>},
        {"resume", 1, direct<bide_resume>},
        {"get_global", 1, get_global},
        {"set_global", 2, set_global},
        {"set_language", 1, set_language},
        {"raise", 3, raise},
        {"signalled", 2, signalled},
        {"is_pending", 1, is_pending},
        {"fail", 2, fail},
        {"complete", 2, complete},
        {"pending", 1, pending},
        {"objects", 0, objects},
        {"forget", 1, forget},
        {"save", 1, save},
        {"host_data", 1, host_data},
        {"load", 3, load},
        {"reload", 0, reload},
    });
    return all;
}

}  // namespace godot
