// It lays the lines out itself, so that a new release of a YAML library cannot change every scene file.
#include <algorithm>
#include <array>
#include <bide/files.hpp>

#include "scene/fields.hpp"
#include "scene/scene_file.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

/// Without quotes only if every YAML reader takes it for text.
std::string yaml_text(const std::string& text) {
    constexpr std::array<std::string_view, 9> reserved{"true", "false", "null", "yes", "no", "on", "off", "y", "n"};
    std::string lower = text;
    for (char& letter : lower) letter = to_lower(letter);
    const bool is_plain = !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' && lower.back() != ' ' &&
                          lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789 _-./'") == std::string::npos &&
                          std::ranges::find(reserved, lower) == reserved.end();
    return is_plain ? text : in_quotes(text);
}

/// Two values are the same if this is, which unlike == tells 0 from -0.
std::string yaml_value(const Scalar& value) {
    const std::string* text = std::get_if<std::string>(&value);
    return text != nullptr ? yaml_text(*text) : to_text(value);
}

using Pairs = std::vector<std::string>;

std::string in_braces(const Pairs& pairs) {
    std::string text;
    for (const std::string& pair : pairs) text.append(text.empty() ? "" : ", ").append(pair);
    return "{" + text + "}";
}

Pairs changed_arguments(const Script& script, const Script& base) {
    std::map<std::string, std::string> changes;
    for (const auto& inherited : base.arguments) changes[inherited.first] = "null";
    for (const auto& [name, value] : script.arguments) {
        changes[name] = yaml_value(value);
        const auto inherited = base.arguments.find(name);
        if (inherited != base.arguments.end() && yaml_value(inherited->second) == changes[name]) changes.erase(name);
    }
    Pairs pairs;
    for (const auto& [name, value] : changes) {
        // YAML wants a mark before a long key.
        constexpr std::size_t longest_unmarked = 1000;
        std::string key = yaml_text(name);
        if (key.size() > longest_unmarked) key.insert(0, "? ");
        pairs.push_back(key.append(": ").append(value));
    }
    return pairs;
}

std::string component_lines(const ComponentKind& kind, const Entity& entity, Components base) {
    std::string text = "    " + std::string(kind.name) + ":";
    const bool is_inherited = kind.is_in(base);
    if (!kind.is_in(entity)) return is_inherited ? text + " null\n" : "";
    kind.add(base);
    Pairs pairs;
    for (const Field& field : kind.fields) {
        const std::string value = yaml_value(field.get(entity));
        if (value != yaml_value(field.get(base))) pairs.push_back(std::string(field.name) + ": " + value);
    }
    const bool is_script = kind.name == "script";
    if (const Pairs arguments = is_script ? changed_arguments(*entity.script, *base.script) : Pairs();
        !arguments.empty())
        pairs.push_back("arguments: " + in_braces(arguments));
    if (pairs.empty() && is_inherited) return "";
    if (pairs.empty() || !is_script) return text + " " + in_braces(pairs) + "\n";
    for (const std::string& pair : pairs) text.append("\n      ").append(pair);
    return text + "\n";
}

std::string entity_lines(const Entity& entity, const Templates& templates) {
    std::string text = "  - id: " + to_text(entity.id) + "\n";
    if (entity.name != entity.template_name) text += "    name: " + yaml_text(entity.name) + "\n";
    if (!entity.template_name.empty()) text += "    template: " + yaml_text(entity.template_name) + "\n";
    const auto found = templates.find(entity.template_name);
    const Components base = found != templates.end() ? found->second.components : Components();
    for (const ComponentKind& kind : component_kinds()) text += component_lines(kind, entity, base);
    return text;
}

}  // namespace

std::string write_scene(const Scene& scene, const Templates& templates) {
    std::string text = "version: " + std::to_string(scene_format_version) + "\n";
    if (!scene.title.empty()) text += "title: " + yaml_text(scene.title) + "\n";
    if (!scene.script.empty()) text += "script: " + yaml_text(scene.script) + "\n";
    if (!scene.tiles.empty()) text += "tiles: |\n";
    for (const std::string& row : scene.tiles) text.append("  ").append(row).append("\n");

    // By UUID, so that what two people add seldom lands on the same lines.
    std::vector<const Entity*> entities;
    entities.reserve(scene.entities.size());
    for (const auto& entity : scene.entities) entities.push_back(entity.get());
    std::ranges::sort(entities, {}, &Entity::id);
    text += entities.empty() ? "entities: []\n" : "entities:\n";
    for (const Entity* entity : entities) text += entity_lines(*entity, templates);
    return text;
}

bide::Status save_scene(const Scene& scene, const std::string& path, const Templates& templates) {
    const std::string text = write_scene(scene, templates);
    if (text.size() > largest_scene_file)
        return bide::Error{"file", "cannot write " + path + ": the scene is too large to be read again"};
    return bide::write_file(path, {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

}  // namespace sample
