// Calls the functions of the C API in any order, also from inside its callbacks, with any handle that has been seen.
// Each argument is made from its type. Left out are bide_read_file and bide_write_file, which would touch the disk,
// and bide_abi_version, which takes nothing.
#include <bide/bide.h>

#include <array>
#include <cstring>
#include <tuple>

#include "tests/fuzz/harness.hpp"

namespace bide::fuzz {
namespace {

constexpr const char* c_words[] = {"main",    "Go",     "Door",       "word",   "locks",
                                   "process", "ticket", "arguments",  "value",  "label",
                                   "pt",      "",       "\xFF",       "Number", "a: Any, b: String = \"b\"",
                                   "...",     "Door?",  "List<Int8>", "Quest",  "mods/a",
                                   nullptr};

constexpr const char* c_script = R"(
    struct Quest { step = 1; }
    fn word(a = 0, b = 0) { defer { Go(); } print(Go(a, b, [a], "text", word)); wait_ticks(1); return self.Go(a); }
    if (args != nil) { on("Go", fn () { Go(self); }); word(args); }
)";

class CDriver {
public:
    explicit CDriver(std::string_view input) : input_(input) {
        bide_options options{};
        options.size = sizeof options;
        options.step_budget = 10'000;
        options.memory_cap = 16U << 20U;
        options.user = this;
        options.loader = [](bide_vm* vm, void* /*user*/, bide_handle request, const char* name) {
            if (std::strcmp(name, "main") == 0) bide_answer(vm, request, c_script, BIDE_TERMINATED, nullptr);
        };
        options.on_print = [](bide_vm* vm, void* user, const char*, size_t) { call_back(vm, user); };
        options.on_end = [](bide_vm* vm, void* user, bide_value process) {
            static_cast<CDriver*>(user)->see(process);
            call_back(vm, user);
        };
        expect(bide_vm_new(&options, &vm_) == BIDE_OK, "a VM can be made");
        bide_native_definition go = native("Go", "...");
        bide_class_definition door = type("Door");
        bide_define_function(vm_, &go);
        bide_define_class(vm_, &door, &seen_[1]);
        bide_define_method(vm_, seen_[1], &go);
        bide_find_function(vm_, "main", "word", &seen_[2]);
        bide_object(vm_, seen_[1], 1, &seen_[3]);
    }
    CDriver(const CDriver&) = delete;
    CDriver& operator=(const CDriver&) = delete;
    ~CDriver() { expect(bide_vm_free(&vm_) == BIDE_OK, "a VM can be freed"); }

    [[nodiscard]] bool is_over() const { return input_.empty(); }
    void step();

private:
    std::uint8_t next() {
        if (input_.empty()) return 0;
        const auto byte = static_cast<std::uint8_t>(input_[0]);
        input_.remove_prefix(1);
        return byte;
    }
    const char* word() { return c_words[next() % std::size(c_words)]; }
    void see(bide_handle handle) { seen_[4 + (seen_count_++ % (seen_.size() - 4))] = handle; }

    static void call_back(bide_vm* /*vm*/, void* user) {
        auto& driver = *static_cast<CDriver*>(user);
        if (driver.depth_ > 4) return;
        ++driver.depth_;
        for (int steps = driver.next() % 4; steps > 0; --steps) driver.step();
        --driver.depth_;
    }

    bide_native_definition native(const char* name, const char* parameters) {
        return {sizeof(bide_native_definition),
                0,
                name,
                parameters,
                nullptr,
                nullptr,
                call_back,
                call_back,
                call_back,
                call_back,
                this,
                nullptr};
    }

    /// Its pointers are ids, so any number is a safe one.
    static bide_class_definition type(const char* name) {
        return {sizeof(bide_class_definition), BIDE_BY_ID, 0, name, nullptr, 0, nullptr, nullptr, nullptr};
    }

    /// What the pointers of one call lead to.
    struct Room {
        std::array<std::uint64_t, 4> results{};
        std::array<double, 3> numbers{};
        std::array<bide_value, 3> values{};
        std::string bytes;
        /// If it is set, the next parameter is the size of an array with this many items.
        std::optional<std::size_t> size;
        bide_native_definition native{};
        bide_class_definition type{};
        bide_property_definition property{};
        bide_match match{};
        bide_load_options load{};
    };

    template <class T>
    T argument(Room& room) {
        const std::optional<std::size_t> size = std::exchange(room.size, std::nullopt);
        if constexpr (std::is_same_v<T, bide_vm*> || std::is_same_v<T, const bide_vm*>) {
            return vm_;
        } else if constexpr (std::is_integral_v<T>) {
            const std::uint8_t choice = next();
            if (size && is_sized_) return static_cast<T>(choice % 8 != 0 ? *size : *size / 2);
            return static_cast<T>(choice < 160 ? seen_[choice % seen_.size()] : choice % 4);
        } else if constexpr (std::is_same_v<T, double>) {
            return (next() - 8) / 16.0;
        } else if constexpr (std::is_same_v<T, const char*>) {
            const char* text = word();
            room.size = text != nullptr ? std::strlen(text) : 0;
            return text;
        } else if constexpr (std::is_same_v<T, const void*>) {
            const void* data = nullptr;
            bide_read_bytes(vm_, argument<bide_handle>(room), &data, &room.size.emplace());
            room.bytes.assign(data != nullptr ? static_cast<const char*>(data) : "", *room.size);
            return room.bytes.data();
        } else if constexpr (std::is_same_v<T, const bide_value*>) {
            for (bide_value& value : room.values) value = argument<bide_value>(room);
            room.size = next() % 4;
            return room.values.data();
        } else if constexpr (std::is_same_v<T, const double*> || std::is_same_v<T, double*>) {
            room.size = 2 + (next() % 2);
            return room.numbers.data();
        } else if constexpr (std::is_same_v<T, std::uint64_t*>) {
            return room.results.data();
        } else if constexpr (std::is_same_v<T, void*>) {
            return this;
        } else if constexpr (std::is_same_v<T, bide_callback>) {
            return call_back;
        } else if constexpr (std::is_same_v<T, bide_has_time>) {
            return [](bide_vm* vm, void* user) -> std::int32_t {
                call_back(vm, user);
                return static_cast<CDriver*>(user)->next();
            };
        } else if constexpr (std::is_same_v<T, const bide_native_definition*>) {
            const char* name = word();
            room.native = native(name, word());
            room.native.flags = next() % 16;
            return &room.native;
        } else if constexpr (std::is_same_v<T, const bide_class_definition*>) {
            room.type = type(word());
            room.type.base = next() % 2 == 0 ? 0 : argument<bide_handle>(room);
            return &room.type;
        } else if constexpr (std::is_same_v<T, const bide_property_definition*>) {
            room.property = {sizeof room.property, 0, word(), word(), nullptr, call_back, call_back, 0, this, nullptr};
            return &room.property;
        } else if constexpr (std::is_same_v<T, const bide_load_options*>) {
            room.match = {1, seen_[1], next() % 4U};
            room.load = {sizeof room.load, next() % 4U, &room.match, next() % 2U, nullptr, 0,
                         nullptr,          nullptr,     nullptr};
            return &room.load;
        } else if constexpr (std::is_same_v<T, const bide_error*>) {
            return bide_last_error(vm_);
        } else {
            return nullptr;
        }
    }

    template <class R, class... Parameters>
    void call(R (*function)(Parameters...), bool is_sized) {
        Room room;
        is_sized_ = is_sized;
        [[maybe_unused]] const R result =
            std::apply(function, std::tuple<Parameters...>{argument<Parameters>(room)...});
        if constexpr (std::is_same_v<R, bide_value>) see(result);
        if (room.results[0] != 0) see(room.results[0]);
    }

    /// `IsSized` says that an integer after a pointer is its size.
    template <auto Function, bool IsSized = false>
    static void use(CDriver& driver) {
        driver.call(Function, IsSized);
    }

    std::string_view input_;
    bide_vm* vm_ = nullptr;
    std::array<bide_handle, 16> seen_{BIDE_NIL};
    std::size_t seen_count_ = 0;
    int depth_ = 0;
    bool is_sized_ = false;
};

void CDriver::step() {
    static constexpr void (*uses[])(CDriver&) = {use<bide_last_error>,
                                                 use<bide_error_report>,
                                                 use<bide_vm_close>,
                                                 use<bide_vm_user>,
                                                 use<bide_answer, true>,
                                                 use<bide_refuse>,
                                                 use<bide_tick>,
                                                 use<bide_run_ready>,
                                                 use<bide_idle>,
                                                 use<bide_clock>,
                                                 use<bide_set_language>,
                                                 use<bide_collect>,
                                                 use<bide_collect_while>,
                                                 use<bide_memory_used>,
                                                 use<bide_release>,
                                                 use<bide_release_later>,
                                                 use<bide_copy>,
                                                 use<bide_share>,
                                                 use<bide_handles_held>,
                                                 use<bide_bool>,
                                                 use<bide_number>,
                                                 use<bide_integer>,
                                                 use<bide_string, true>,
                                                 use<bide_vec, true>,
                                                 use<bide_list, true>,
                                                 use<bide_map>,
                                                 use<bide_instance>,
                                                 use<bide_type_of>,
                                                 use<bide_equal>,
                                                 use<bide_read_bool>,
                                                 use<bide_read_number>,
                                                 use<bide_read_integer>,
                                                 use<bide_read_string>,
                                                 use<bide_read_vec>,
                                                 use<bide_str>,
                                                 use<bide_name_of>,
                                                 use<bide_text_id>,
                                                 use<bide_text_tags>,
                                                 use<bide_size>,
                                                 use<bide_get>,
                                                 use<bide_set>,
                                                 use<bide_get_field>,
                                                 use<bide_set_field>,
                                                 use<bide_push>,
                                                 use<bide_remove>,
                                                 use<bide_keys>,
                                                 use<bide_global>,
                                                 use<bide_set_global>,
                                                 use<bide_keep>,
                                                 use<bide_kept>,
                                                 use<bide_release_kept>,
                                                 use<bide_define_function>,
                                                 use<bide_define_class>,
                                                 use<bide_define_method>,
                                                 use<bide_define_property>,
                                                 use<bide_define_constant>,
                                                 use<bide_define_event>,
                                                 use<bide_dialogue_functions>,
                                                 use<bide_describe>,
                                                 use<bide_argument_count>,
                                                 use<bide_argument_type>,
                                                 use<bide_argument>,
                                                 use<bide_argument_bool>,
                                                 use<bide_argument_number>,
                                                 use<bide_argument_integer>,
                                                 use<bide_argument_string>,
                                                 use<bide_argument_id>,
                                                 use<bide_argument_address>,
                                                 use<bide_payload>,
                                                 use<bide_caller>,
                                                 use<bide_can_lock>,
                                                 use<bide_skipping>,
                                                 use<bide_give>,
                                                 use<bide_give_number>,
                                                 use<bide_give_string, true>,
                                                 use<bide_give_object>,
                                                 use<bide_fail, true>,
                                                 use<bide_lock>,
                                                 use<bide_lock_on>,
                                                 use<bide_wait>,
                                                 use<bide_wait_ticks>,
                                                 use<bide_ticket>,
                                                 use<bide_raise>,
                                                 use<bide_raise_on>,
                                                 use<bide_is_awaited>,
                                                 use<bide_ticket_complete>,
                                                 use<bide_ticket_fail, true>,
                                                 use<bide_ticket_pending>,
                                                 use<bide_ticket_number>,
                                                 use<bide_find_ticket>,
                                                 use<bide_pending_locks>,
                                                 use<bide_object>,
                                                 use<bide_read_object>,
                                                 use<bide_class_of>,
                                                 use<bide_object_serial>,
                                                 use<bide_destroy>,
                                                 use<bide_discard_world>,
                                                 use<bide_compile>,
                                                 use<bide_executions>,
                                                 use<bide_start>,
                                                 use<bide_find_function>,
                                                 use<bide_find_function_of>,
                                                 use<bide_call, true>,
                                                 use<bide_evaluate, true>,
                                                 use<bide_find_process>,
                                                 use<bide_processes>,
                                                 use<bide_process_number>,
                                                 use<bide_process_state>,
                                                 use<bide_process_result>,
                                                 use<bide_process_report>,
                                                 use<bide_group>,
                                                 use<bide_group_start>,
                                                 use<bide_group_call, true>,
                                                 use<bide_time_scale>,
                                                 use<bide_set_time_scale>,
                                                 use<bide_cancel>,
                                                 use<bide_pause>,
                                                 use<bide_resume>,
                                                 use<bide_skip>,
                                                 use<bide_end_skip>,
                                                 use<bide_is_paused>,
                                                 use<bide_is_skipping>,
                                                 use<bide_read_bytes>,
                                                 use<bide_save>,
                                                 use<bide_snapshot>,
                                                 use<bide_begin_snapshot>,
                                                 use<bide_snapshot_while>,
                                                 use<bide_save_open, true>,
                                                 use<bide_save_open_later, true>,
                                                 use<bide_save_host_data>,
                                                 use<bide_save_header>,
                                                 use<bide_read_header, true>,
                                                 use<bide_save_inspect>,
                                                 use<bide_load>,
                                                 use<bide_begin_load>,
                                                 use<bide_finish_load>,
                                                 use<bide_reload>,
                                                 use<bide_work>,
                                                 use<bide_stow, true>,
                                                 use<bide_restore, true>,
                                                 use<bide_abandon, true>,
                                                 use<bide_history>,
                                                 use<bide_history_record>,
                                                 use<bide_history_at>,
                                                 use<bide_history_truncate>,
                                                 use<bide_history_size>,
                                                 use<bide_sandbox>,
                                                 use<bide_remove_mod>,
                                                 use<bide_report_count>,
                                                 use<bide_report_item>,
                                                 use<bide_report_text>,
                                                 use<bide_report_integer>,
                                                 use<bide_report_value>,
                                                 use<bide_report_json>};
    uses[next() % std::size(uses)](*this);
}

}  // namespace

void fuzz_c_api(std::string_view input) {
    for (CDriver driver(input); !driver.is_over();) driver.step();
}

}  // namespace bide::fuzz
