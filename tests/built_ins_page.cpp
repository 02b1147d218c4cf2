// Checks the tables of the manual's page of built-ins against runtime/built_ins/table.hpp, or writes them anew.
// Each stands under a line `<!-- built-ins: GROUP -->`.    usage: built-ins-page PAGE [--write]
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "runtime/api/type_names.hpp"
#include "runtime/tooling/built_ins.hpp"

namespace {

using bide::tooling::built_ins;
using bide::tooling::BuiltInDescription;

std::string types_text(const std::vector<bide::Type>& types) {
    std::vector<std::string_view> names;
    names.reserve(types.size());
    for (const bide::Type type : types)
        names.push_back(type == bide::Type::null ? "`nil`" : bide::detail::type_names.at(static_cast<size_t>(type)));
    return types.empty() ? "any value" : fmt::format("{}", fmt::join(names, " or "));
}

std::string row_of(const BuiltInDescription& built_in, bool with_errors) {
    std::vector<std::string> calls;
    for (const auto& form : built_in.forms) {
        std::vector<std::string> labels;
        labels.reserve(form.size());
        for (const auto& parameter : form) labels.push_back(parameter.label());
        calls.push_back(fmt::format("`{}({})`", built_in.name, fmt::join(labels, ", ")));
    }
    const auto spaced = [](std::string_view text) { return text.empty() ? "" : fmt::format(" {}", text); };
    return fmt::format("| {} | {} | {}{} |{}\n", fmt::join(calls, ", "), types_text(built_in.result), built_in.summary,
                       spaced(built_in.note), with_errors ? spaced(built_in.errors) + " |" : "");
}

std::string table_of(std::string_view group) {
    const bool with_errors = std::ranges::any_of(
        built_ins(), [&](const BuiltInDescription& each) { return each.group == group && !each.errors.empty(); });
    std::string table = with_errors ? "| Call | Result | Effect | Errors |\n| --- | --- | --- | --- |\n"
                                    : "| Call | Result | Effect |\n| --- | --- | --- |\n";
    for (const BuiltInDescription& each : built_ins()) {
        if (each.group == group) table += row_of(each, with_errors);
    }
    return table;
}

std::string mark_of(std::string_view group) { return fmt::format("<!-- built-ins: {} -->", group); }

}  // namespace

int main(int count, char** arguments) {
    if (count < 2) return 2;
    const char* path = arguments[1];
    std::set<std::string_view> groups_left;
    for (const BuiltInDescription& each : built_ins()) groups_left.insert(each.group);

    std::string found;
    std::string wanted;
    bool is_in_table = false;
    std::ifstream page(path);
    for (std::string line; std::getline(page, line);) {
        found += line + '\n';
        is_in_table = is_in_table && line.starts_with('|');
        if (!is_in_table) wanted += line + '\n';
        const auto group = std::ranges::find(groups_left, line, mark_of);
        if (group == groups_left.end()) continue;
        wanted += table_of(*group);
        groups_left.erase(group);
        is_in_table = true;
    }
    if (!groups_left.empty()) {
        fmt::print("{} needs the line {} where that group's table goes.\n", path, mark_of(*groups_left.begin()));
        return 1;
    }
    if (found == wanted) return 0;
    if (count > 2 && std::string_view(arguments[2]) == "--write")
        return std::ofstream(path) << wanted << std::flush ? 0 : 1;
    fmt::print("{} differs from runtime/built_ins/table.hpp. To write its tables anew, run:\n  {} {} --write\n", path,
               arguments[0], path);
    return 1;
}
