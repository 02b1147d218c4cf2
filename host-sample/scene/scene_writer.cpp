// Chooses what a scene file says. Whatever has a comment is said even if it need not be, so the comment keeps its
// place.
#include <algorithm>
#include <bide/files.hpp>

#include "scene/fields.hpp"
#include "scene/scene_file.hpp"
#include "scene/yaml_layout.hpp"

namespace sample {

namespace {

/// Two values are the same if this is, which unlike == tells 0 from -0.
std::string yaml_value(const Scalar& value) {
    const std::string* text = std::get_if<std::string>(&value);
    return text != nullptr ? yaml_text(*text) : to_text(value);
}

YamlEntry arguments_entry(const Script& script, const Script& base, const Comments& comments) {
    std::map<std::string, std::string> changes;
    for (const auto& inherited : base.arguments) changes[inherited.first] = "null";
    for (const auto& [name, value] : script.arguments) {
        changes[name] = yaml_value(value);
        const auto inherited = base.arguments.find(name);
        const bool is_same = inherited != base.arguments.end() && yaml_value(inherited->second) == changes[name];
        if (is_same && !comments.of(name).has_any()) changes.erase(name);
    }
    YamlEntry entry{.key = "arguments", .style = YamlEntry::Style::braces};
    for (const auto& [name, value] : changes)
        entry.parts.push_back({.key = name, .value = value, .is_users_key = true});
    return entry;
}

std::optional<YamlEntry> component_entry(const ComponentKind& kind, const Entity& entity, Components base,
                                         const Comments& comments) {
    YamlEntry entry{std::string(kind.name), "null"};
    const bool is_inherited = kind.is_in(base);
    if (!kind.is_in(entity)) return is_inherited || comments.has_any() ? std::optional(entry) : std::nullopt;
    kind.add(base);
    entry.style = YamlEntry::Style::braces;
    for (const Field& field : kind.fields) {
        const std::string value = yaml_value(field.get(entity));
        if (value != yaml_value(field.get(base)) || comments.of(field.name).has_any())
            entry.parts.push_back({std::string(field.name), value});
    }
    if (kind.name == "script") {
        entry.style = YamlEntry::Style::lines;
        YamlEntry arguments = arguments_entry(*entity.script, *base.script, comments.of("arguments"));
        if (!arguments.parts.empty() || comments.of("arguments").has_any()) entry.parts.push_back(std::move(arguments));
    }
    if (entry.parts.empty() && is_inherited && !comments.has_any()) return std::nullopt;
    return entry;
}

YamlEntry entity_entry(const Entity& entity, const Templates& templates, const Comments& comments) {
    YamlEntry entry{.key = to_text(entity.id), .style = YamlEntry::Style::item};
    if (entity.name != entity.template_name || comments.of("name").has_any())
        entry.parts.push_back({"name", yaml_text(entity.name)});
    if (!entity.template_name.empty()) entry.parts.push_back({"template", yaml_text(entity.template_name)});
    const auto found = templates.find(entity.template_name);
    const Components base = found != templates.end() ? found->second.components : Components();
    for (const ComponentKind& kind : component_kinds()) {
        if (auto component = component_entry(kind, entity, base, comments.of(kind.name)))
            entry.parts.push_back(std::move(*component));
    }
    return entry;
}

}  // namespace

std::string write_scene(const Scene& scene, const Templates& templates, const Comments& comments) {
    std::vector<YamlEntry> entries{{"version", std::to_string(scene_format_version)}};
    if (!scene.title.empty() || comments.of("title").has_any()) entries.push_back({"title", yaml_text(scene.title)});
    if (!scene.script.empty() || comments.of("script").has_any())
        entries.push_back({"script", yaml_text(scene.script)});
    std::string rows;
    for (const std::string& row : scene.tiles) rows.append("  ").append(row).append("\n");
    if (!rows.empty()) entries.push_back({"tiles", rows, YamlEntry::Style::block});
    if (rows.empty() && comments.of("tiles").has_any()) entries.push_back({"tiles", yaml_text("")});

    // By UUID, so that what two people add seldom lands on the same lines.
    std::vector<const Entity*> entities;
    entities.reserve(scene.entities.size());
    for (const auto& entity : scene.entities) entities.push_back(entity.get());
    std::ranges::sort(entities, {}, &Entity::id);
    entries.push_back({"entities", "[]", entities.empty() ? YamlEntry::Style::scalar : YamlEntry::Style::lines});
    for (const Entity* entity : entities)
        entries.back().parts.push_back(
            entity_entry(*entity, templates, comments.of("entities").of(to_text(entity->id))));
    return lay_out(entries, comments);
}

bide::Status save_scene(const Scene& scene, const std::string& path, const Templates& templates,
                        const Comments& comments) {
    const std::string text = write_scene(scene, templates, comments);
    if (text.size() > largest_scene_file)
        return bide::Error{"file", "cannot write " + path + ": the scene is too large to be read again"};
    return bide::write_file(path, {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

}  // namespace sample
