// Reading reports.
#include "runtime/c/reports.hpp"

#include <fmt/ranges.h>

#include "runtime/api/printable.hpp"
#include "runtime/c/bytes.hpp"
#include "runtime/c/inputs.hpp"
#include "runtime/observe/json_string.hpp"

using namespace bide;
using namespace bide::c;

namespace {

using Records = std::vector<Record>;

const std::shared_ptr<const Record>& record_behind(const bide_vm* vm, bide_handle handle) {
    Report& report = *vm->handles.get<Report>(handle);
    if (report.unread) report.set(record_of(*report.unread));
    report.unread.reset();
    if (report.record == nullptr) vm->handles.refuse(0, "a report");
    return report.record;
}

const Record::Content& content_of(const bide_vm* vm, bide_handle report, const char* field) {
    const Record& record = *record_behind(vm, report);
    const auto found = std::ranges::find(record.names, required(field, "the field"));
    if (found != record.names.end()) return record.contents[static_cast<std::size_t>(found - record.names.begin())];
    throw detail::Failure{{"index", fmt::format("the report has no field \"{}\", but has {}", detail::printable(field),
                                                fmt::join(record.names, ", "))}};
}

template <class T>
const T& field_as(const bide_vm* vm, bide_handle report, const char* field, std::string_view expected) {
    if (const T* content = std::get_if<T>(&content_of(vm, report, field))) return *content;
    throw detail::Failure{{"type", fmt::format("the field \"{}\" is not {}", field, expected)}};
}

struct JsonWriter {
    std::string operator()(bool flag) const { return flag ? "true" : "false"; }
    std::string operator()(std::uint64_t number) const { return fmt::to_string(number); }
    std::string operator()(const std::string& text) const { return runtime::json_string(text); }
    std::string operator()(const Value& value) const { return runtime::json_string(must(value.text())); }
    std::string operator()(const Ticket& ticket) const { return (*this)(ticket.pending()); }

    std::string operator()(const Records& records) const {
        std::string text;
        for (const Record& record : records) text += (text.empty() ? "" : ", ") + whole(record);
        return "[" + text + "]";
    }

    [[nodiscard]] std::string whole(const Record& record) const {
        std::string text;
        for (std::size_t index = 0; index < record.names.size(); ++index) {
            text += fmt::format("{}\"{}\": {}", index > 0 ? ", " : "", record.names[index],
                                std::visit(*this, record.contents[index]));
        }
        return "{" + text + "}";
    }
};

}  // namespace

bide_status bide_error_report(bide_vm* vm, const bide_error* error, bide_handle* report) {
    return produce_resource<Report>(vm, __func__, report, [&](Report& made) {
        const bool is_told = vm->told_error != nullptr && error == &vm->told_error->view();
        if (!is_told && error != &vm->last_error.view())
            throw Misuse{"that is neither the VM's last error, nor the one that on_error is being told"};
        made.set(record_of((is_told ? *vm->told_error : vm->last_error).error()));
    });
}

bide_status bide_process_report(bide_vm* vm, bide_value process, bide_handle* report) {
    return produce_resource<Report>(
        vm, __func__, report, [&](Report& made) { made.set(record_of(must(value_as<Process>(vm, process).info()))); });
}

bide_status bide_pending_locks(bide_vm* vm, bide_handle* report) {
    return produce_resource<Report>(vm, __func__, report,
                                    [&](Report& made) { made.set(record_of(must(vm->game->pending_locks()))); });
}

bide_status bide_executions(bide_vm* vm, bide_handle* report) {
    return produce_resource<Report>(vm, __func__, report,
                                    [&](Report& made) { made.set(record_of(must(vm->game->executions()))); });
}

bide_status bide_report_count(bide_vm* vm, bide_handle report, const char* list, size_t* count) {
    return produce(vm, __func__, count, [&] { return field_as<Records>(vm, report, list, "a list").size(); });
}

bide_status bide_report_item(bide_vm* vm, bide_handle report, const char* list, size_t index, bide_handle* item) {
    return produce_resource<Report>(vm, __func__, item, [&](Report& made) {
        const auto& items = field_as<Records>(vm, report, list, "a list");
        if (index >= items.size())
            throw detail::Failure{
                {"index", fmt::format("there is no item {} in {} of size {}", index, list, items.size())}};
        made.record = {record_behind(vm, report), &items[index]};
    });
}

bide_status bide_report_text(bide_vm* vm, bide_handle report, const char* field, const char** text, size_t* size) {
    put(size, 0);
    return produce(vm, __func__, text, [&] {
        const auto& own = field_as<std::string>(vm, report, field, "text");
        put(size, own.size());
        return own.c_str();
    });
}

bide_status bide_report_integer(bide_vm* vm, bide_handle report, const char* field, uint64_t* integer) {
    return produce(vm, __func__, integer, [&]() -> std::uint64_t {
        if (const bool* flag = std::get_if<bool>(&content_of(vm, report, field))) return *flag ? 1 : 0;
        return field_as<std::uint64_t>(vm, report, field, "an integer");
    });
}

bide_status bide_report_value(bide_vm* vm, bide_handle report, const char* field, bide_handle* value) {
    return produce_handle(vm, __func__, value, [&] {
        if (const auto* ticket = std::get_if<Ticket>(&content_of(vm, report, field))) {
            (void)detail::peek(detail::Access::anchor(*ticket));
            return vm->handles.fill(vm->handles.reserve(), *ticket);
        }
        const auto& own = field_as<Value>(vm, report, field, "a value or a ticket");
        (void)detail::peek(own);
        return vm->handles.fill(vm->handles.reserve(), own);
    });
}

bide_status bide_report_json(bide_vm* vm, bide_handle report, bide_handle* bytes) {
    return produce_resource<Bytes>(vm, __func__, bytes, [&](Bytes& made) {
        // Showing a Text may run the host's code, which may release the report.
        const std::shared_ptr<const Record> record = record_behind(vm, report);
        made.set_text(JsonWriter().whole(*record));
    });
}
