// The requests that show, evaluate and set values.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "debug/adapter.hpp"

namespace bide::debug {
namespace {

/// A client pages only what is called indexed, so a long Map is too.
constexpr std::size_t longest_named = 100;
constexpr std::size_t longest_page = 100'000;

bool is_indexed(const Variable& container) {
    return container.value.type() == Type::list ||
           (container.value.type() == Type::map && container.items > longest_named);
}

/// Empty if no expression gives that item.
std::string expression_of_item(const std::string& parent, Type type, const std::string& name) {
    if (parent.empty() || name.empty()) return {};
    if (type != Type::list && type != Type::map) return parent + '.' + name;
    const bool is_literal = name.find_first_not_of("-.0123456789") == std::string::npos || name == "true" ||
                            name == "false" || (name.starts_with('"') && name.ends_with('"'));
    return is_literal ? parent + '[' + name + ']' : "";
}

std::size_t position_of(Debugger& debugger, const Variable& container, const std::string& name) {
    constexpr std::size_t page = 4096;
    for (std::size_t first = 0; first < container.items; first += page) {
        const std::vector<Variable> items = need(debugger.items(container.value, first, page));
        const auto item = std::ranges::find(items, name, &Variable::name);
        if (item != items.end()) return first + static_cast<std::size_t>(item - items.begin());
    }
    throw Refusal{"there is no item " + name};
}

}  // namespace

std::int64_t Adapter::refer(Reference reference) {
    references_.push_back(std::move(reference));
    return first_reference_ + static_cast<std::int64_t>(references_.size()) - 1;
}

const Adapter::Reference& Adapter::reference_in(const Json& arguments, const char* name) const {
    const std::int64_t number = needed_number(arguments, name);
    require_stop();
    if (number < first_reference_ || std::cmp_greater_equal(number - first_reference_, references_.size())) {
        throw Refusal{std::string("the `") + name + "` " + std::to_string(number) + " is not one of this stop"};
    }
    return references_[static_cast<std::size_t>(number - first_reference_)];
}

Adapter::Reference Adapter::frame_in(const Json& arguments) {
    if (is_going_back_) require_stop();
    if (!number_in(arguments, "frameId")) return {};
    const Reference& frame = reference_in(arguments, "frameId");
    if (frame.scope || frame.container) throw Refusal{"the `frameId` is not that of a frame"};
    return frame;
}

Json Adapter::as_json(const Variable& variable, Reference reference, const char* text_name) {
    Json shown = {{text_name, variable.text}, {"type", variable.type}, {"variablesReference", 0}};
    if (variable.items == 0 || !stop_) return shown;
    shown[is_indexed(variable) ? "indexedVariables" : "namedVariables"] = variable.items;
    reference.container = variable;
    shown["variablesReference"] = refer(std::move(reference));
    return shown;
}

Json Adapter::scopes(const Json& arguments) {
    needed_number(arguments, "frameId");
    const Reference frame = frame_in(arguments);
    const auto shown = [&](const char* name, Scope scope) -> Json {
        return {{"name", name},
                {"variablesReference", refer({.thread = frame.thread, .frame = frame.frame, .scope = scope})},
                {"expensive", false}};
    };
    Json list = {shown("Locals", Scope::locals), shown("Local store", Scope::store), shown("Globals", Scope::globals)};
    list[0]["presentationHint"] = "locals";
    return {{"scopes", std::move(list)}};
}

Json Adapter::variables(const Json& arguments) {
    const Reference parent = reference_in(arguments, "variablesReference");
    const std::string filter = text_in(arguments, "filter");
    Json list = Json::array();
    const auto add = [&](const Variable& variable, Reference reference) {
        const std::string expression = reference.expression;
        list.push_back(as_json(variable, std::move(reference), "value"));
        list.back()["name"] = variable.name;
        if (!expression.empty()) list.back()["evaluateName"] = expression;
    };
    if (!parent.container) {
        if (!parent.scope) throw Refusal{"the `variablesReference` is that of a frame"};
        const std::vector<Variable> all = need(debugger().variables(parent.thread, parent.frame, *parent.scope));
        const Page page = page_in(arguments, "start", "count", filter == "indexed" ? 0 : all.size());
        for (std::size_t at = page.first; at < page.first + page.count; ++at) {
            Reference reference = parent;
            reference.expression = reference.root = all[at].name;
            add(all[at], std::move(reference));
        }
        return {{"variables", std::move(list)}};
    }
    const Variable& container = *parent.container;
    const bool is_other_kind = filter == (is_indexed(container) ? "named" : "indexed");
    const Page page = page_in(arguments, "start", "count", is_other_kind ? 0 : container.items);
    std::size_t position = page.first;
    for (const Variable& item :
         need(debugger().items(container.value, page.first, std::min(page.count, longest_page)))) {
        Reference reference = parent;
        reference.expression = expression_of_item(parent.expression, container.value.type(), item.name);
        reference.positions.push_back(position++);
        add(item, std::move(reference));
    }
    if (page.count > longest_page) {
        list.push_back({{"name", "..."},
                        {"value", std::to_string(page.count - longest_page) + " more"},
                        {"variablesReference", 0}});
    }
    return {{"variables", std::move(list)}};
}

Json Adapter::evaluate(const Json& arguments) {
    const std::string expression(trimmed(needed_text(arguments, "expression")));
    const std::string context = text_in(arguments, "context");
    constexpr std::string_view threads_command = ":threads";
    if (expression.starts_with(threads_command))
        return filter_threads(trimmed(expression.substr(threads_command.size())));
    Reference place = frame_in(arguments);
    Debugger& present = debugger();
    Result<Variable> value = context == "watch" || context == "clipboard"
                                 ? evaluate_gently(present, place.thread, place.frame, expression, &target_)
                                 : present.evaluate(place.thread, place.frame, expression, true);
    if (!value && context != "hover" && context != "watch" && context != "clipboard") {
        target_.remember(
            [place, expression](Debugger& again) { (void)again.evaluate(place.thread, place.frame, expression); });
        value = present.evaluate(place.thread, place.frame, expression);
    }
    Variable variable = need(std::move(value));
    if (context == "clipboard") variable.text = need(variable.value.text());
    place.root = expression;
    place.expression = expression.find(' ') == std::string::npos ? expression : '(' + expression + ')';
    return as_json(variable, std::move(place), "result");
}

Json Adapter::assign(Reference frame, const std::string& place, const std::string& value) {
    const std::string assignment = place + " = " + value;
    target_.remember([thread = frame.thread, depth = frame.frame, assignment](Debugger& again) {
        (void)again.evaluate(thread, depth, assignment);
    });
    const Variable assigned = need(debugger().evaluate(frame.thread, frame.frame, assignment));
    const Result<Variable> now = debugger().evaluate(frame.thread, frame.frame, place, true);
    frame.root = frame.expression = place;
    return as_json(now ? *now : assigned, std::move(frame), "value");
}

Json Adapter::set_expression(const Json& arguments) {
    return assign(frame_in(arguments), needed_text(arguments, "expression"), needed_text(arguments, "value"));
}

Result<Variable> Adapter::Reference::find(Debugger& debugger) const {
    Result<Variable> found = scope ? Variable() : evaluate_gently(debugger, thread, frame, root, nullptr);
    if (scope) {
        for (const Variable& variable : *debugger.variables(thread, frame, *scope)) {
            if (variable.name == root) found = variable;
        }
    }
    for (const std::size_t position : positions) {
        for (const Variable& item : *debugger.items(found->value, position, 1)) found = item;
    }
    return found;
}

Json Adapter::set_variable(const Json& arguments) {
    Reference parent = reference_in(arguments, "variablesReference");
    const std::string name = needed_text(arguments, "name");
    const std::string text = needed_text(arguments, "value");
    Debugger& present = debugger();
    if (!parent.container) {
        if (!parent.scope) throw Refusal{"the `variablesReference` is that of a frame"};
        const auto has = [&](Scope scope) {
            return std::ranges::count(need(present.variables(parent.thread, parent.frame, scope)), name,
                                      &Variable::name) > 0;
        };
        if (parent.scope == Scope::globals) return assign(parent, name.starts_with('$') ? name : '$' + name, text);
        if (!has(*parent.scope)) throw Refusal{"there is no variable " + name + " in this scope"};
        if (parent.scope == Scope::store && has(Scope::locals)) {
            throw Refusal{"a local hides " + name + " in this frame; set it from another"};
        }
        return assign(parent, name, text);
    }
    const Variable container = *std::exchange(parent.container, std::nullopt);
    const std::size_t position = position_of(present, container, name);
    target_.remember([parent, position, text](Debugger& again) {
        const Result<Variable> value = again.evaluate(parent.thread, parent.frame, text);
        if (value) (void)again.set_item(parent.find(again)->value, position, value->value);
    });
    const Value value = need(present.evaluate(parent.thread, parent.frame, text)).value;
    const Variable item = need(present.set_item(container.value, position, value));
    parent.expression = expression_of_item(parent.expression, container.value.type(), name);
    parent.positions.push_back(position);
    return as_json(item, std::move(parent), "value");
}

}  // namespace bide::debug
