#include "debug/breakpoints.hpp"

#include <algorithm>
#include <array>
#include <bide/convert.hpp>
#include <charconv>
#include <tuple>
#include <utility>

namespace bide::debug {
namespace {

bool is_true(const Value& value) {
    switch (value.type()) {
        case Type::null: return false;
        case Type::boolean: return *value.as<bool>();
        case Type::number: return *value.as<double>() != 0;
        case Type::object: return value.as<Object>()->alive();
        default: return true;
    }
}

bool is_same_request(const Breakpoint& old, const Breakpoint& wanted) {
    const bool is_same_place = wanted.kind == Moment::Kind::statement
                                   ? wanted.wanted_line == old.wanted_line || wanted.wanted_line == old.line
                                   : wanted.name == old.name;
    return is_same_place && std::tie(old.condition, old.hit_condition, old.log_message) ==
                                std::tie(wanted.condition, wanted.hit_condition, wanted.log_message);
}

bool counts_hits(const Breakpoint& breakpoint) { return breakpoint.hit_condition != HitCondition(); }

/// The `}` that matches the `{` at `at`, passing over Strings.
std::size_t closing_brace(std::string_view text, std::size_t at) {
    bool is_in_string = false;
    for (std::size_t depth = 0; at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (text[at] == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && text[at] == '{') {
            ++depth;
        } else if (!is_in_string && text[at] == '}' && --depth == 0) {
            return at;
        }
    }
    return std::string_view::npos;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string message_of(const Error& error) {
    std::string message;
    for (const Diagnostic& diagnostic : error.diagnostics) message += diagnostic.message + '\n';
    return message.empty() ? error.message : std::string(trimmed(message));
}

Result<Variable> evaluate_gently(Debugger& debugger, const ThreadId& thread, std::size_t frame,
                                 const std::string& expression, Target* target) {
    Result<Variable> read = debugger.evaluate(thread, frame, expression, true);
    if (read || read.error().kind != "argument" || expression.find('(') == std::string::npos) return read;
    if (target != nullptr) target->remember([=](Debugger& again) { (void)again.evaluate(thread, frame, expression); });
    return debugger.evaluate(thread, frame, expression);
}

std::optional<HitCondition> HitCondition::parse(std::string_view text) {
    text = trimmed(text);
    if (text.empty()) return HitCondition();
    constexpr std::array<std::pair<std::string_view, Test>, 8> signs{{{">=", Test::at_least},
                                                                      {"<=", Test::at_most},
                                                                      {"==", Test::equal},
                                                                      {"=", Test::equal},
                                                                      {">", Test::more},
                                                                      {"<", Test::less},
                                                                      {"%", Test::multiple},
                                                                      {"", Test::equal}}};
    const auto& [sign, test] =
        *std::ranges::find_if(signs, [text](const auto& each) { return text.starts_with(each.first); });
    text = trimmed(text.substr(sign.size()));
    HitCondition condition{.test = test};
    const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), condition.count);
    if (problem != std::errc() || stop != text.data() + text.size()) return std::nullopt;
    if (test == Test::multiple && condition.count == 0) return std::nullopt;
    return condition;
}

bool HitCondition::holds(std::uint64_t hits) const {
    switch (test) {
        case Test::equal: return hits == count;
        case Test::at_least: return hits >= count;
        case Test::more: return hits > count;
        case Test::at_most: return hits <= count;
        case Test::less: return hits < count;
        case Test::multiple: return hits % count == 0;
        case Test::any: break;
    }
    return true;
}

const std::vector<Breakpoint>& Breakpoints::replace(const std::string& group, std::vector<Breakpoint> wanted) {
    std::vector<Breakpoint>& held = groups_[group];
    for (Breakpoint& breakpoint : wanted) {
        const auto old = std::ranges::find_if(
            held, [&](const Breakpoint& each) { return each.id != 0 && is_same_request(each, breakpoint); });
        if (old != held.end()) {
            breakpoint.id = std::exchange(old->id, 0);
            breakpoint.hits = old->hits;
            continue;
        }
        breakpoint.id = ++last_id_;
        if (!counts_hits(breakpoint)) continue;
        // A replay must begin this count at the same place.
        target_.remember([this, id = breakpoint.id](Debugger& /*debugger*/) {
            HitCounts counts = hit_counts();
            counts.erase(id);
            restore(counts);
        });
    }
    held = std::move(wanted);
    place(held);
    index();
    return held;
}

std::vector<Breakpoint> Breakpoints::refresh() {
    std::vector<Breakpoint> changed;
    for (auto& [name, group] : groups_) {
        const std::vector<Breakpoint> before = group;
        place(group);
        for (std::size_t at = 0; at < group.size(); ++at) {
            if (group[at].line != before[at].line || group[at].problem != before[at].problem)
                changed.push_back(group[at]);
        }
    }
    index();
    return changed;
}

Result<std::vector<std::uint32_t>> Breakpoints::lines_of(const std::string& path) {
    if (path.empty()) return Error{"argument", "this source is not a file, so it cannot have breakpoints"};
    Debugger* debugger = target_.debugger();
    if (debugger == nullptr) return target_.preview_lines(path);
    const std::string script = target_.script_at(path);
    if (script.empty()) return Error{"argument", path + " is not one of the scripts that are being debugged"};
    return debugger->statement_lines(script);
}

void Breakpoints::place(std::vector<Breakpoint>& group) {
    for (Breakpoint& breakpoint : group) {
        breakpoint.line = 0;
        breakpoint.problem = breakpoint.hit_condition ? "" : "a hit count is written as 3, ==3, >=3, >3, <=3, <3 or %3";
        if (breakpoint.kind != Moment::Kind::statement && breakpoint.name.empty())
            breakpoint.problem = "it needs the name of an event or a global";
    }
    if (group.empty() || group.front().kind != Moment::Kind::statement) return;
    const Result<std::vector<std::uint32_t>> lines = lines_of(group.front().path);
    const std::string script = lines && target_.debugger() != nullptr ? target_.script_at(group.front().path) : "";
    for (Breakpoint& breakpoint : group) {
        breakpoint.name = script;
        const auto line = std::ranges::lower_bound(*lines, breakpoint.wanted_line);
        if (!lines) {
            breakpoint.problem = message_of(lines.error());
        } else if (breakpoint.wanted_line == 0) {
            breakpoint.problem = "there is no such line";
        } else if (line == lines->end()) {
            breakpoint.problem = "no statement begins on this line or after it";
        } else {
            breakpoint.line = *line;
        }
    }
}

void Breakpoints::index() {
    by_line_.clear();
    for (auto& [name, group] : groups_) {
        for (Breakpoint& breakpoint : group) {
            if (breakpoint.problem.empty()) by_line_.emplace(breakpoint.line, &breakpoint);
        }
    }
}

void Breakpoints::watch(bool is_on) {
    Debugger* debugger = target_.debugger();
    if (debugger == nullptr) return;
    std::map<std::string, std::vector<std::uint32_t>> lines;
    std::vector<std::string> globals;
    std::vector<std::string> events;
    for (const std::string& script : std::exchange(watched_scripts_, {})) lines[script] = {};
    for (const auto& [line, breakpoint] : by_line_) {
        if (!is_on) break;
        if (breakpoint->kind == Moment::Kind::statement) lines[breakpoint->name].push_back(line);
        if (breakpoint->kind == Moment::Kind::write) globals.push_back(breakpoint->name);
        if (breakpoint->kind == Moment::Kind::event) events.push_back(breakpoint->name);
    }
    for (auto& [script, wanted] : lines) {
        if (!wanted.empty()) watched_scripts_.push_back(script);
        (void)debugger->watch_lines(script, std::move(wanted));
    }
    (void)debugger->watch_globals(std::move(globals));
    (void)debugger->watch_events(std::move(events));
}

Verdict Breakpoints::judge(const Moment& moment, bool is_replay) {
    Verdict verdict;
    const bool is_statement = moment.kind == Moment::Kind::statement;
    if (is_statement && (moment.is_old || !moment.is_first_on_line)) return verdict;
    Debugger& debugger = *target_.debugger();
    for (auto [at, end] = by_line_.equal_range(is_statement ? moment.line : 0); at != end; ++at) {
        Breakpoint& breakpoint = *at->second;
        if (breakpoint.kind != moment.kind || breakpoint.name != (is_statement ? moment.script : moment.name)) continue;
        bool has_failed = false;
        if (!breakpoint.condition.empty()) {
            const Result<Variable> value =
                evaluate_gently(debugger, debugger.running(), 0, breakpoint.condition, nullptr);
            if (value && !is_true(value->value)) continue;
            has_failed = !value;
            if (has_failed) {
                verdict.problems +=
                    "the condition `" + breakpoint.condition + "` has failed: " + message_of(value.error()) + '\n';
            }
        }
        if (!has_failed && !breakpoint.hit_condition.value_or(HitCondition()).holds(++breakpoint.hits)) continue;
        if (has_failed || breakpoint.log_message.empty()) {
            verdict.stops.push_back(breakpoint.id);
            verdict.reason = breakpoint.reason;
        } else if (!is_replay) {
            verdict.logged += fill_in(breakpoint.log_message, debugger.running()) + '\n';
        }
    }
    return verdict;
}

std::string Breakpoints::fill_in(std::string_view message, const ThreadId& thread) {
    std::string text;
    for (std::size_t at = 0; at < message.size(); ++at) {
        if (message.substr(at, 2) == "\\{" || message.substr(at, 2) == "\\}") {
            text += message[++at];
            continue;
        }
        if (message[at] != '{') {
            text += message[at];
            continue;
        }
        const std::size_t end = closing_brace(message, at);
        if (end == std::string_view::npos) return text.append(message.substr(at));
        const std::string expression(message.substr(at + 1, end - at - 1));
        const Result<Variable> value = evaluate_gently(*target_.debugger(), thread, 0, expression, &target_);
        const Result<std::string> shown = value ? value->value.text() : value.error();
        text += shown ? *shown : '<' + message_of(shown.error()) + '>';
        at = end;
    }
    return text;
}

HitCounts Breakpoints::hit_counts() const {
    HitCounts counts;
    for (const auto& [line, breakpoint] : by_line_) {
        if (counts_hits(*breakpoint)) counts[breakpoint->id] = breakpoint->hits;
    }
    return counts;
}

void Breakpoints::restore(const HitCounts& counts) {
    for (auto& [name, group] : groups_) {
        for (Breakpoint& breakpoint : group) {
            const auto count = counts.find(breakpoint.id);
            breakpoint.hits = count == counts.end() ? 0 : count->second;
        }
    }
}

std::string Breakpoints::spelling_of(const std::string& script) const {
    for (const auto& [name, group] : groups_) {
        if (!group.empty() && group.front().name == script) return group.front().path;
    }
    return {};
}

}  // namespace bide::debug
