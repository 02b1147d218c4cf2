// The fields of each kind of report. They are part of the ABI: add to them, and never take away.
#include "runtime/c/reports.hpp"

namespace bide::c {
namespace {

constexpr std::string_view state_words[] = {"running",  "ready",  "locked",   "listening",
                                            "finished", "failed", "cancelled"};
constexpr std::string_view lock_words[] = {"event", "ticks", "time", "process", "ticket", "together", "race", "inbox"};
constexpr std::string_view fate_words[] = {"unchanged", "moved", "on_old_source", "dropped"};
constexpr std::string_view execution_words[] = {"compiled", "not_compiled", "differs",         "other_runtime",
                                                "inexact",  "mod",          "awaits_old_code", "debugged"};

template <class Enum>
std::string word_for(std::span<const std::string_view> words, Enum value) {
    const auto index = static_cast<std::size_t>(value);
    return std::string(index < words.size() ? words[index] : "other");
}

std::uint64_t wide(std::uint64_t number) { return number; }

template <class Items, class Make>
std::vector<Record> list_of(const Items& items, Make make) {
    std::vector<Record> records;
    records.reserve(items.size());
    for (const auto& item : items) records.push_back(make(item));
    return records;
}

std::vector<Record> names_list(const std::vector<std::string>& names) {
    return list_of(names, [](const std::string& name) { return Record().with("name", name); });
}

std::vector<Record> stack_list(const std::vector<StackFrame>& stack) {
    return list_of(stack, [](const StackFrame& frame) {
        return Record().with("function", frame.function).with("file", frame.file).with("line", wide(frame.line));
    });
}

std::vector<Record> lock_list(const std::optional<LockInfo>& lock) {
    return list_of(std::span(lock ? &*lock : nullptr, lock ? 1 : 0), [](const LockInfo& own) {
        return Record()
            .with("kind", word_for(lock_words, own.kind))
            .with("native", own.native)
            .with("event", own.event)
            .with("object", own.object)
            .with("text", own.text);
    });
}

std::vector<Record> objects_list(const std::vector<ObjectInfo>& objects) {
    return list_of(objects, [](const ObjectInfo& object) {
        return Record()
            .with("serial", object.serial)
            .with("class_name", object.class_name)
            .with("pointer", object.pointer);
    });
}

Record diagnostic_record(const Diagnostic& diagnostic) {
    return Record()
        .with("file", diagnostic.file)
        .with("line", wide(diagnostic.line))
        .with("column", wide(diagnostic.column))
        .with("length", wide(diagnostic.length))
        .with("message", diagnostic.message)
        .with("hint", diagnostic.hint)
        .with("source_line", diagnostic.source_line)
        .with("code", diagnostic.code);
}

Record fate_record(const ProcessReport& process) {
    return Record()
        .with("number", process.number)
        .with("fate", word_for(fate_words, process.fate))
        .with("file", process.file)
        .with("line", wide(process.line))
        .with("reason", process.reason)
        .with("unnamed_event", process.unnamed_event);
}

Record lost_field_record(const LostField& field) {
    return Record()
        .with("script", field.script)
        .with("name", field.name)
        .with("instances", field.instances)
        .with("example", field.example);
}

Record branch_record(const BranchInfo& branch) {
    return Record()
        .with("depth", wide(branch.depth))
        .with("stack", stack_list(branch.stack))
        .with("lock", lock_list(branch.lock));
}

Record pending_record(const PendingLock& lock) {
    return Record()
        .with("process", Value(lock.process))
        .with("native", lock.native)
        .with("arguments", list_of(lock.arguments, [](const Value& each) { return Record().with("value", each); }))
        .with("ticket", lock.ticket)
        .with("paused", lock.paused);
}

}  // namespace

Record record_of(const Error& error) {
    return Record()
        .with("kind", error.kind)
        .with("message", error.message)
        .with("trace", stack_list(error.trace))
        .with("diagnostics", list_of(error.diagnostics, diagnostic_record))
        .with("process", error.process)
        .with("detail", error.detail)
        .with("text", error.kind.empty() ? std::string() : to_text(error));
}

Record record_of(const LoadReport& report) {
    return Record()
        .with("processes", list_of(report.processes, fate_record))
        .with("unmatched_objects", objects_list(report.unmatched_objects))
        .with("missing_natives", names_list(report.missing_natives))
        .with("missing_classes", names_list(report.missing_classes))
        .with("missing_scripts", names_list(report.missing_scripts))
        .with("script_errors", list_of(report.script_errors, [](const Error& each) { return record_of(each); }))
        .with("changed_scripts", names_list(report.changed_scripts))
        .with("lost_fields", list_of(report.lost_fields, lost_field_record))
        .with("changed_catalogues", names_list(report.changed_catalogues));
}

Record record_of(const ProcessInfo& process) {
    return Record()
        .with("number", process.number)
        .with("state", word_for(state_words, process.state))
        .with("owner", process.owner)
        .with("stack", stack_list(process.stack))
        .with("lock", lock_list(process.lock))
        .with("branches", list_of(process.branches, branch_record))
        .with("paused", process.paused)
        .with("skipping", process.skipping)
        .with("payloads", wide(process.payloads))
        .with("stowed", process.stowed)
        .with("group", process.group);
}

Record record_of(const SaveHeader& header) {
    return Record()
        .with("version", wide(header.version))
        .with("label", header.label)
        .with("ticks", header.ticks)
        .with("time", detail::Access::make(detail::number_bits(header.time)));
}

Record record_of(const SaveContents& contents) {
    const auto global = [](const GlobalInfo& each) { return Record().with("name", each.name).with("text", each.text); };
    return record_of(contents.header)
        .with("globals", list_of(contents.globals, global))
        .with("objects", objects_list(contents.objects))
        .with("processes", list_of(contents.processes, [](const ProcessInfo& each) { return record_of(each); }));
}

Record record_of(const std::vector<PendingLock>& locks) {
    return Record().with("locks", list_of(locks, pending_record));
}

Record record_of(const std::vector<ScriptExecution>& scripts) {
    const auto script_record = [](const ScriptExecution& each) {
        return Record().with("name", each.script).with("execution", word_for(execution_words, each.execution));
    };
    return Record().with("scripts", list_of(scripts, script_record));
}

}  // namespace bide::c
