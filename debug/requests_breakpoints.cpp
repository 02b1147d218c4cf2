// The requests about breakpoints.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "debug/adapter.hpp"

namespace bide::debug {
namespace {

constexpr std::size_t most_breakpoints = 10'000;

const Json& breakpoints_in(const Json& arguments, const char* name = "breakpoints") {
    const Json& list = list_in(arguments, name);
    if (list.size() > most_breakpoints) throw Refusal{"one request may have at most 10000 breakpoints"};
    return list;
}

Breakpoint read_breakpoint(const Json& given, Moment::Kind kind, std::string_view reason) {
    const Json& hits = member_of(given, "hitCondition");
    return {.kind = kind,
            .reason = reason,
            .condition = std::string(trimmed(text_in(given, "condition"))),
            .hit_condition = HitCondition::parse(hits.is_number() ? hits.dump() : text_in(given, "hitCondition")),
            .log_message = text_in(given, "logMessage")};
}

std::string event_named(std::string_view name) {
    name = trimmed(name);
    const bool is_quoted = name.size() > 1 && name.starts_with('"') && name.ends_with('"');
    return std::string(is_quoted ? name.substr(1, name.size() - 2) : name);
}

/// Without its `$`. Empty if no script could write it.
std::string global_named(std::string_view name) {
    name = trimmed(name);
    name.remove_prefix(name.starts_with('$') ? 1 : 0);
    return std::string(name.find_first_of(" \t.[]()$\"+*=") == std::string_view::npos ? name : "");
}

/// Empty for a source that is served.
std::string path_in(const Json& arguments) {
    const Json& source = member_of(arguments, "source");
    if (number_in(source, "sourceReference").value_or(0) > 0) return {};
    return Client::path_from(needed_text(source, "path"));
}

}  // namespace

Json Adapter::as_json(const Breakpoint& breakpoint) const {
    Json shown = {{"id", breakpoint.id}, {"verified", breakpoint.problem.empty()}};
    if (!breakpoint.problem.empty()) shown["message"] = breakpoint.problem;
    const std::uint32_t line = breakpoint.line != 0 ? breakpoint.line : breakpoint.wanted_line;
    if (line != 0) shown["line"] = client_.line_for(line);
    if (!breakpoint.path.empty()) shown["source"] = {{"path", client_.path_for(breakpoint.path)}};
    return shown;
}

Json Adapter::replace_breakpoints(const std::string& group, std::vector<Breakpoint> wanted) {
    Json shown = Json::array();
    for (const Breakpoint& each : breakpoints_.replace(group, std::move(wanted))) shown.push_back(as_json(each));
    watch();
    return {{"breakpoints", std::move(shown)}};
}

Json Adapter::set_breakpoints(const Json& arguments) {
    const std::string path = path_in(arguments);
    Json given = breakpoints_in(arguments);
    if (given.is_null()) {
        for (const Json& line : breakpoints_in(arguments, "lines")) given.push_back({{"line", line}});
    }
    std::vector<Breakpoint> wanted;
    for (const Json& each : given) {
        Breakpoint& breakpoint = wanted.emplace_back(read_breakpoint(each, Moment::Kind::statement, "breakpoint"));
        breakpoint.path = path;
        breakpoint.wanted_line = client_.line_from(needed_number(each, "line"));
    }
    return replace_breakpoints("file " + path, std::move(wanted));
}

Json Adapter::set_function_breakpoints(const Json& arguments) {
    std::vector<Breakpoint> wanted;
    for (const Json& each : breakpoints_in(arguments)) {
        wanted.push_back(read_breakpoint(each, Moment::Kind::event, "function breakpoint"));
        wanted.back().name = event_named(needed_text(each, "name"));
    }
    return replace_breakpoints("events", std::move(wanted));
}

Json Adapter::set_data_breakpoints(const Json& arguments) {
    std::vector<Breakpoint> wanted;
    for (const Json& each : breakpoints_in(arguments)) {
        wanted.push_back(read_breakpoint(each, Moment::Kind::write, "data breakpoint"));
        wanted.back().name = global_named(needed_text(each, "dataId"));
    }
    return replace_breakpoints("globals", std::move(wanted));
}

Json Adapter::set_exception_breakpoints(const Json& arguments) {
    Json filters = Json::array();
    for (const Json& id : list_in(arguments, "filters")) filters.push_back({{"filterId", id}});
    for (const Json& option : list_in(arguments, "filterOptions")) filters.push_back(option);
    bool stops_on_errors = false;
    std::vector<Breakpoint> events;
    Json shown = Json::array();
    for (const Json& filter : filters) {
        const std::string id = needed_text(filter, "filterId");
        const std::string names = id == "event" ? text_in(filter, "condition") : "";
        const std::size_t earlier_events = events.size();
        for (std::size_t at = 0; at < names.size() && events.size() < most_breakpoints;) {
            const std::size_t end = std::min(names.find(',', at), names.size());
            events.push_back({.kind = Moment::Kind::event,
                              .reason = "exception",
                              .name = event_named(std::string_view(names).substr(at, end - at))});
            at = end + 1;
        }
        stops_on_errors |= id == "uncaught";
        const bool is_verified = id == "uncaught" || events.size() > earlier_events;
        shown.push_back({{"verified", is_verified}});
        if (is_verified) continue;
        shown.back()["message"] = id == "event" ? "name the events in the condition" : "there is no such filter";
    }
    stops_on_errors_ = stops_on_errors;
    has_chosen_filters_ = true;
    replace_breakpoints("filters", std::move(events));
    return {{"breakpoints", std::move(shown)}};
}

Json Adapter::data_breakpoint_info(const Json& arguments) {
    const std::string name = needed_text(arguments, "name");
    bool is_global = trimmed(name).starts_with('$');
    if (number_in(arguments, "variablesReference").value_or(0) != 0) {
        const Reference& parent = reference_in(arguments, "variablesReference");
        is_global = parent.scope == Scope::globals && !parent.container;
    }
    const std::string global = is_global ? global_named(name) : "";
    if (global.empty()) return {{"dataId", nullptr}, {"description", "only a global, such as $gold, can be watched"}};
    return {{"dataId", '$' + global},
            {"description", '$' + global},
            {"accessTypes", Json::array({"write"})},
            {"canPersist", true}};
}

Json Adapter::breakpoint_locations(const Json& arguments) {
    const std::int64_t first = needed_number(arguments, "line");
    const std::int64_t last = number_in(arguments, "endLine").value_or(first);
    Json found = Json::array();
    for (const std::uint32_t each : *breakpoints_.lines_of(path_in(arguments))) {
        const std::int64_t line = client_.line_for(each);
        if (line >= first && line <= last) found.push_back({{"line", line}});
    }
    return {{"breakpoints", std::move(found)}};
}

}  // namespace bide::debug
