#include "editor/inspector.hpp"

#include <algorithm>
#include <cmath>

namespace sample {

namespace {

constexpr int property_left = theme::properties.x + theme::margin;
constexpr int property_width = theme::properties.width - 2 * theme::margin - 2;
constexpr int property_label_width = 78;
constexpr int property_height = theme::row_height - 2;
constexpr std::string_view mixed_values = "(mixed)";

/// The value that they all have, if they agree.
template <class Get>
std::optional<Scalar> shared_value(const std::vector<Entity*>& entities, Get get) {
    const Scalar first = get(*entities.front());
    const bool agree =
        std::ranges::all_of(entities, [&](const Entity* entity) { return Scalar(get(*entity)) == first; });
    return agree ? std::optional(first) : std::nullopt;
}

std::string trimmed(const std::string& text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

// An argument has no fixed type, so quotes keep `"12"` a string.
Scalar parse_argument(const std::string& typed) {
    const std::string text = trimmed(typed);
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) return text.substr(1, text.size() - 2);
    return parse_scalar(text);
}

std::string argument_text(const Scalar& value) {
    const std::string text = to_text(value);
    return !text.empty() && parse_argument(text) == value ? text : '"' + text + '"';
}

Rectangle button_at_right(Rectangle row, int width) { return {row.x + row.width - width, row.y, width, row.height}; }

}  // namespace

void Inspector::update() {
    const bool is_scene = document_.selection().empty();
    const Rectangle area = widgets_.panel(theme::properties, is_scene ? "SCENE" : "PROPERTIES",
                                          is_scene ? document_.file_name() : document_.describe_selection());
    y_ = widgets_.begin_scroll(area, scroll_) + 4;
    if (is_scene) {
        show_scene();
    } else {
        show_identity();
        for (const ComponentKind& kind : component_kinds()) show_component(kind);
    }
    widgets_.end_scroll(scroll_, y_ + 4);
}

Rectangle Inspector::next_row(std::string_view label, Colour colour) {
    const int top = y_;
    y_ += theme::row_height;
    widgets_.label({property_left, top, property_label_width - 4, property_height}, label, colour);
    return {property_left + property_label_width, top, property_width - property_label_width, property_height};
}

bool Inspector::refuse(const std::string& property, const std::string& reason) {
    document_.report("Cannot set " + property + ": " + reason, Tone::problem);
    return false;
}

bool Inspector::change_selected(const std::string& property, const std::string& what, const Change& change) {
    const std::string subject = document_.describe_selection();
    for (Entity* entity : document_.selected()) {
        if (const bide::Status changed = change(*entity); !changed) {
            document_.revert();
            return refuse(property, changed.error().message);
        }
    }
    document_.commit(what + " on " + subject);
    return true;
}

void Inspector::show_scene() {
    const auto show_text = [this](const std::string& name, std::string Scene::* member) {
        const auto accept = [=, this](const std::string& text) {
            document_.scene.*member = text;
            document_.commit("Set the scene's " + name + " to " + text);
            return true;
        };
        widgets_.field(next_row(name), name, document_.scene.*member, accept, "(none)");
    };
    show_text("title", &Scene::title);
    show_text("script", &Scene::script);
    show_side("width", true);
    show_side("height", false);

    constexpr std::array<std::array<std::string_view, 2>, 9> hints{{{"click", "select"},
                                                                    {"shift+click", "select more"},
                                                                    {"drag", "move, or box select"},
                                                                    {"shift+drag", "paint a block"},
                                                                    {"arrows", "nudge, or pan"},
                                                                    {"right drag", "pan"},
                                                                    {"wheel", "zoom"},
                                                                    {"F", "fit the scene"},
                                                                    {"Esc", "select nothing"}}};
    y_ += theme::row_height;
    for (const auto& [gesture, effect] : hints) widgets_.label(next_row(gesture), effect, theme::disabled);
}

void Inspector::show_side(const std::string& name, bool is_width) {
    const Scene& scene = document_.scene;
    const auto accept = [=, this, &scene](const std::string& text) {
        const Scalar value = parse_scalar(trimmed(text));
        const double* number = std::get_if<double>(&value);
        if (number == nullptr || *number < 1 || *number > Scene::longest_side || *number != std::floor(*number))
            return refuse(name, "it must be a whole number from 1 to " + std::to_string(Scene::longest_side));
        const int side = static_cast<int>(*number);
        document_.resize(is_width ? side : std::max(scene.width(), 1), is_width ? std::max(scene.height(), 1) : side);
        return true;
    };
    widgets_.field(next_row(name), name, std::to_string(is_width ? scene.width() : scene.height()), accept);
}

void Inspector::show_identity() {
    const std::vector<Entity*> entities = document_.selected();
    const auto name = shared_value(entities, [](const Entity& entity) { return entity.name; });
    const auto rename = [this](const std::string& text) {
        if (trimmed(text).empty()) return refuse("name", "it must not be empty");
        return change_selected("name", "Set name to " + text, [&](Entity& entity) {
            entity.name = text;
            return bide::Status();
        });
    };
    widgets_.field(next_row("name"), "name", name ? to_text(*name) : "", rename, name ? "" : mixed_values);
    const auto made_from = shared_value(entities, [](const Entity& entity) {
        return entity.template_name.empty() ? std::string("(none)") : entity.template_name;
    });
    widgets_.label(next_row("template"), made_from ? to_text(*made_from) : mixed_values);
    widgets_.label({property_left - 2, y_, theme::properties.width, property_height},
                   entities.size() == 1 ? to_text(entities.front()->id) : "", theme::disabled);
    y_ += theme::row_height;
}

void Inspector::show_component(const ComponentKind& kind) {
    const std::string name(kind.name);
    const bool all_have_it =
        std::ranges::all_of(document_.selected(), [&](const Entity* entity) { return kind.is_in(*entity); });
    widgets_.fill({theme::properties.x, y_, theme::properties.width, theme::row_height}, theme::bar);
    ++y_;
    const Rectangle heading = next_row(name, all_have_it ? theme::accent : theme::faint);
    ++y_;
    if (kind.remove != nullptr && widgets_.button(button_at_right(heading, 46), all_have_it ? "remove" : "add")) {
        change_selected(name, (all_have_it ? "Removed " : "Added ") + name, [&](Entity& entity) {
            (all_have_it ? kind.remove : kind.add)(entity);
            return bide::Status();
        });
        return;
    }
    if (!all_have_it) return;
    for (const Field& field : kind.fields) show_field(kind, field);
    if (kind.name == "script") show_arguments();
}

void Inspector::show_field(const ComponentKind& kind, const Field& field) {
    const std::vector<Entity*> entities = document_.selected();
    const std::string property = std::string(kind.name) + "." + std::string(field.name);
    const bool is_overridden = std::ranges::any_of(entities, [&](const Entity* entity) {
        const auto found = document_.templates.find(entity->template_name);
        return found != document_.templates.end() &&
               (!kind.is_in(found->second.components) || field.get(found->second.components) != field.get(*entity));
    });
    const Rectangle area = next_row(field.name, is_overridden ? theme::gold : theme::faint);
    const std::optional<Scalar> value = shared_value(entities, field.get);
    const Scalar example = field.get(*entities.front());
    const auto set = [this, property, &field](const Scalar& wanted) {
        return change_selected(property, "Set " + property + " to " + to_text(wanted),
                               [&](Entity& entity) { return field.set(entity, wanted); });
    };
    if (std::holds_alternative<bool>(example)) {
        const std::optional<bool> is_on = value ? std::optional(std::get<bool>(*value)) : std::nullopt;
        if (widgets_.checkbox(area, is_on)) set(!is_on.value_or(false));
        return;
    }
    const auto accept = [set, is_text = std::holds_alternative<std::string>(example)](const std::string& text) {
        return set(is_text ? Scalar(text) : parse_scalar(trimmed(text)));
    };
    widgets_.field(area, property, value ? to_text(*value) : "", accept, value ? "" : mixed_values);
}

void Inspector::show_arguments() {
    const auto set = [this](const std::string& name, const std::string& text) {
        const Scalar value = parse_argument(text);
        return change_selected(name, "Set argument " + name + " to " + argument_text(value), [&](Entity& entity) {
            entity.script->arguments.insert_or_assign(name, value);
            return bide::Status();
        });
    };
    const std::vector<Entity*> entities = document_.selected();
    std::set<std::string> names;
    for (const Entity* entity : entities) {
        for (const auto& argument : entity->script->arguments) names.insert(argument.first);
    }
    for (const std::string& name : names) {
        const std::string text =
            to_text(shared_value(entities, [&](const Entity& entity) {
                        const auto found = entity.script->arguments.find(name);
                        return found == entity.script->arguments.end() ? std::string() : argument_text(found->second);
                    }).value_or(std::string()));
        Rectangle area = next_row(name, theme::green);
        if (widgets_.button(button_at_right(area, property_height), "x", {.tip = "Remove this argument"})) {
            change_selected(name, "Removed argument " + name, [&](Entity& entity) {
                entity.script->arguments.erase(name);
                return bide::Status();
            });
        }
        area.width -= property_height + 2;
        widgets_.field(
            area, "argument " + name, text, [set, name](const std::string& typed) { return set(name, typed); },
            mixed_values);
    }
    const auto add = [this, set](const std::string& text) {
        const std::size_t equals = text.find('=');
        const std::string name = trimmed(text.substr(0, equals));
        if (equals == std::string::npos || name.empty()) return refuse("an argument", "write it as name = value");
        return set(name, text.substr(equals + 1));
    };
    widgets_.field(next_row("+ argument"), "new argument", "", add, "name = value");
}

}  // namespace sample
