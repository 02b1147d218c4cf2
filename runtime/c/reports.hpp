// The structs of bide/info.hpp as named fields, so that they can grow while the ABI stays as it is.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/c/state.hpp"

namespace bide::c {

struct Record {
    using Content = std::variant<bool, std::uint64_t, std::string, Value, Ticket, std::vector<Record>>;

    /// Nothing is done by a list of initialisers, which would copy every field once for each level.
    template <class T>
    Record&& with(std::string_view name, T content) && {
        names.push_back(name);
        contents.emplace_back(std::in_place_type<T>, std::move(content));
        return std::move(*this);
    }

    std::vector<std::string_view> names;
    std::vector<Content> contents;
};

Record record_of(const Error& error);
Record record_of(const LoadReport& report);
Record record_of(const ProcessInfo& process);
Record record_of(const SaveHeader& header);
Record record_of(const SaveContents& contents);
Record record_of(const std::vector<PendingLock>& locks);
Record record_of(const std::vector<ScriptExecution>& scripts);

struct Report : ResourceOf<Resource::Kind::report> {
    void set(Record own) { record = std::make_shared<const Record>(std::move(own)); }

    /// It becomes the record when it is first read, as a load that has succeeded must not fail for its report.
    std::optional<LoadReport> unread;
    std::shared_ptr<const Record> record;  ///< An item keeps all of its report alive.
};

}  // namespace bide::c
