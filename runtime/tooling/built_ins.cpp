#include "runtime/tooling/built_ins.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "runtime/api/type_names.hpp"

namespace bide::tooling {
namespace {

using runtime::take_until;

struct TableRow {
    std::string_view name;
    BuiltInTrait trait;
    std::string_view parameters;
    std::string_view result;
    std::string_view summary;
    std::string_view note{};
    std::string_view errors{};
};

std::vector<Type> read_types(std::string_view text) {
    std::vector<Type> types;
    while (!text.empty() && text != "Any") {
        const std::string_view name = take_until(text, " | ");
        const auto position = std::ranges::find(detail::type_names, name) - detail::type_names.begin();
        if (position == std::ssize(detail::type_names))
            throw std::logic_error(fmt::format("the table of built-ins names the unknown type `{}`", name));
        types.push_back(static_cast<Type>(position));
    }
    return types;
}

std::vector<std::vector<BuiltInParameter>> read_forms(std::string_view text) {
    std::vector<std::vector<BuiltInParameter>> forms(static_cast<std::size_t>(std::ranges::count(text, ';')) + 1);
    for (std::vector<BuiltInParameter>& form : forms) {
        for (std::string_view parameters = take_until(text, "; "); !parameters.empty();) {
            std::string_view default_text = take_until(parameters, ", ");
            std::string_view types = take_until(default_text, " = ");
            const std::string_view name = take_until(types, ": ");
            form.push_back({name, read_types(types), default_text});
        }
    }
    return forms;
}

}  // namespace

std::string BuiltInParameter::label() const {
    return default_text.empty() ? std::string(name) : fmt::format("{} = {}", name, default_text);
}

const std::vector<BuiltInDescription>& built_ins() {
    static const std::vector<BuiltInDescription> described = [] {
        std::vector<BuiltInDescription> all;
        const auto add = [&all](std::string_view group, std::initializer_list<TableRow> rows) {
            for (const TableRow& row : rows) {
                all.push_back({group, row.name, row.trait, read_forms(row.parameters), read_types(row.result),
                               row.summary, row.note, row.errors});
            }
        };
#define BIDE_WORDS(name, entry, trait, ...) {name, BuiltInTrait::trait, __VA_ARGS__},
#define BIDE_ADD_GROUP(name, ROWS) add(name, {ROWS(BIDE_WORDS)});
        BIDE_BUILT_IN_GROUPS(BIDE_ADD_GROUP)
        return all;
    }();
    return described;
}

const BuiltInDescription* find_built_in(std::string_view name) {
    const auto found = std::ranges::find(built_ins(), name, &BuiltInDescription::name);
    return found != built_ins().end() ? &*found : nullptr;
}

}  // namespace bide::tooling
