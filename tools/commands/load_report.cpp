#include "tools/commands/load_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include "tools/repl/script_names.hpp"

namespace bide::tools {
namespace {

/// A crowd of 100,000 may stand at one place.
constexpr std::size_t most_numbers_shown = 5;

struct Verb {
    std::string_view singular;
    std::string_view plural;
};

Verb verb_of(ProcessFate fate) {
    switch (fate) {
        case ProcessFate::unchanged: return {"is unchanged", "are unchanged"};
        case ProcessFate::moved: return {"moves to the new source", "move to the new source"};
        case ProcessFate::on_old_source: return {"stays on old source", "stay on old source"};
        case ProcessFate::dropped: break;
    }
    return {"is dropped", "are dropped"};
}

// Gathers the processes of which the same is said, in the order of the first of each.
class Remarks {
public:
    void add(const ProcessReport& process, Verb verb, const std::string& ending) {
        const std::string place = process.file.empty() ? "" : fmt::format("{}:{}: ", process.file, process.line);
        const auto [found, is_new] = positions_.try_emplace({place, verb.singular, ending}, remarks_.size());
        if (is_new) remarks_.push_back({place, verb, ending, {}});
        remarks_[found->second].numbers.push_back(process.number);
    }

    void write_to(std::vector<std::string>& lines) const {
        for (const Remark& remark : remarks_) {
            const std::string_view verb = remark.numbers.size() == 1 ? remark.verb.singular : remark.verb.plural;
            lines.push_back(fmt::format("{}{} {}{}", remark.place, subject(remark.numbers), verb, remark.ending));
        }
    }

private:
    struct Remark {
        std::string place;
        Verb verb;
        std::string ending;
        std::vector<std::uint64_t> numbers;
    };

    static std::string subject(const std::vector<std::uint64_t>& numbers) {
        if (numbers.size() == 1) return fmt::format("<Process {}>", numbers.front());
        std::string list = std::to_string(numbers.front());
        for (std::size_t index = 1; index < std::min(numbers.size(), most_numbers_shown); ++index) {
            list += fmt::format(", {}", numbers[index]);
        }
        return fmt::format("{} processes ({}{})", numbers.size(), list,
                           numbers.size() > most_numbers_shown ? ", ..." : "");
    }

    std::vector<Remark> remarks_;
    std::map<std::tuple<std::string, std::string_view, std::string>, std::size_t> positions_;
};

}  // namespace

std::vector<std::string> report_lines(const LoadReport& report, Detail detail) {
    std::vector<std::string> lines;
    if (detail == Detail::everything) {
        for (const std::string& script : report.changed_scripts) {
            lines.push_back(fmt::format("the script \"{}\" has changed", script));
        }
    }
    for (std::size_t index = 0; index < report.missing_scripts.size(); ++index) {
        if (report.missing_scripts[index].starts_with(repl::script_prefix)) continue;
        const Error& error = report.script_errors.at(index);
        lines.push_back(error.kind == "compile" ? "warning: the script " + error.message
                                                : fmt::format("warning: the script \"{}\" is missing: {}",
                                                              report.missing_scripts[index], error.message));
    }
    for (const std::string& native : report.missing_natives) {
        lines.push_back(fmt::format("warning: the save uses {}, which this world does not have", native));
    }
    for (const std::string& type : report.missing_classes) {
        lines.push_back(fmt::format("warning: the save uses the class {}, which this world does not have", type));
    }
    for (const ObjectInfo& object : report.unmatched_objects) {
        lines.push_back(
            fmt::format("warning: <{} {}> is not in this world, so it is gone", object.class_name, object.serial));
    }
    for (const LostField& field : report.lost_fields) {
        lines.push_back(fmt::format(
            "warning: \"{}\" no longer has the field {}, so {} instance{} what it held, such as {}", field.script,
            field.name, field.instances, field.instances == 1 ? " loses" : "s lose", field.example));
    }

    Remarks remarks;
    for (const ProcessReport& process : report.processes) {
        const bool is_behind =
            process.fate == ProcessFate::on_old_source && !process.file.starts_with(repl::script_prefix);
        const bool is_problem = is_behind || process.fate == ProcessFate::dropped;
        if (is_problem || detail == Detail::everything) {
            remarks.add(process, verb_of(process.fate), process.reason.empty() ? "" : ": " + process.reason);
        }
        if (!process.unnamed_event.empty()) {
            remarks.add(process, {"still waits", "still wait"},
                        fmt::format(" for \"{}\", which the new statement does not name", process.unnamed_event));
        }
    }
    remarks.write_to(lines);
    return lines;
}

}  // namespace bide::tools
