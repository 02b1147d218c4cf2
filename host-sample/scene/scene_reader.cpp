#include <algorithm>
#include <bide/files.hpp>
#include <filesystem>
#include <numeric>

#include "scene/fields.hpp"
#include "scene/scene_file.hpp"
#include "scene/text.hpp"
#include "scene/yaml_tree.hpp"

namespace sample {

namespace {

using Kind = YamlNode::Kind;

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t index = 1; index < row.size(); ++index) {
            const std::size_t replaced = diagonal + (to_lower(letter) == to_lower(to[index - 1]) ? 0 : 1);
            diagonal = row[index];
            row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
        }
    }
    return row.back();
}

std::string no_such(const std::string& what, std::string_view word, const std::vector<std::string_view>& known) {
    std::string why = "there is no " + what + " " + excerpt(word);
    if (std::holds_alternative<double>(parse_scalar(word))) return why + "; write a number as 3.5, not 3,5";
    const auto distance = [start = word.substr(0, 100)](std::string_view name) { return edit_distance(start, name); };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    if (nearest == known.end() || distance(*nearest) > std::max<std::size_t>(2, word.size() / 3)) return why;
    return why + "; did you mean " + excerpt(*nearest) + "?";
}

Scalar scalar_of(const YamlNode& node) {
    if (node.kind == Kind::text) return node.text;
    if (node.text == "True" || node.text == "TRUE") return true;
    if (node.text == "False" || node.text == "FALSE") return false;
    return parse_scalar(node.text);
}

bide::Error too_large(const std::string& path) {
    return scene_error(path, 1, "a scene file is at most " + std::to_string(largest_scene_file >> 20U) + " MiB");
}

class SceneReader {
public:
    SceneReader(const std::string& path, const Templates& templates) : path_(path), templates_(templates) {}

    bide::Result<Scene> read(const YamlNode& root) {
        // First, as a newer file may have keys that are unknown here.
        if (const bide::Status known = check_version(root); !known) return known.error();
        for (const YamlNode& node : root.children) {
            if (const bide::Status status = read_part(node); !status) return status.error();
        }
        std::ranges::sort(scene_.entities, {}, [](const auto& entity) { return entity->id; });
        return std::move(scene_);
    }

private:
    [[nodiscard]] bide::Error refuse(const YamlNode& node, const std::string& why) const {
        return scene_error(path_, node.line, why);
    }

    [[nodiscard]] bide::Status check_version(const YamlNode& root) const {
        const std::string current = std::to_string(scene_format_version);
        const YamlNode* node = root.find("version");
        if (node == nullptr) return refuse(root, "a scene file needs `version: " + current + "`");
        const Scalar version = parse_scalar(node->text);
        const double* number = std::get_if<double>(&version);
        if (number == nullptr || *number < scene_format_version)
            return refuse(*node, "expected `version: " + current + "`");
        if (*number == scene_format_version) return {};
        return refuse(*node, "this scene is of version " + to_text(version) +
                                 ", which needs a newer program: this one reads version " + current);
    }

    bide::Status read_part(const YamlNode& node) {
        if (node.key == "version") return {};
        if (node.key == "title") return read_text(node, scene_.title);
        if (node.key == "script") return read_text(node, scene_.script);
        if (node.key == "tiles") return read_tiles(node);
        if (node.key != "entities")
            return refuse(node, no_such("key", node.key, {"title", "script", "tiles", "entities"}));
        if (node.kind != Kind::list && node.kind != Kind::null) return refuse(node, "entities: expected a list");
        for (const YamlNode& item : node.children) {
            if (const bide::Status status = read_entity(item); !status) return status.error();
        }
        return {};
    }

    bide::Status read_text(const YamlNode& node, std::string& text) const {
        if (!node.is_scalar()) return refuse(node, node.key + ": expected text; try it in quotes");
        text = node.text;
        return {};
    }

    bide::Status read_tiles(const YamlNode& node) {
        if (!node.is_scalar()) return refuse(node, "expected `tiles: |`, and the rows indented below it");
        std::string_view rest = node.text;
        for (std::size_t line = node.line + (rest.find('\n') != std::string_view::npos ? 1 : 0); !rest.empty();
             ++line) {
            const std::string_view row = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(row.size() + 1, rest.size()));
            if (row.empty()) continue;
            if (const std::string why = fault_of_row(row); !why.empty()) return scene_error(path_, line, why);
            scene_.tiles.emplace_back(row);
        }
        return {};
    }

    /// Empty if it has none.
    [[nodiscard]] std::string fault_of_row(std::string_view row) const {
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (find_tile(row[column]) != nullptr) continue;
            std::size_t length = 1;
            while (column + length < row.size() && !is_utf8(row.substr(column, length))) ++length;
            std::string why = "there is no tile " + excerpt(row.substr(column, length)) + "; the tiles are";
            for (const TileKind& kind : tile_kinds) why.append(" ").push_back(kind.symbol);
            return why;
        }
        if (row.size() > Scene::longest_side || scene_.height() == Scene::longest_side)
            return "a room is at most " + std::to_string(Scene::longest_side) + " tiles each way";
        if (scene_.tiles.empty() || row.size() == scene_.tiles.front().size()) return "";
        return "this row has " + std::to_string(row.size()) + " tiles, but the first has " +
               std::to_string(scene_.width());
    }

    bide::Status read_entity(const YamlNode& item) {
        Entity& entity = scene_.add({});
        if (const YamlNode* node = item.find("template")) {
            if (const bide::Status status = read_template(*node, entity); !status) return status.error();
        }
        for (const YamlNode& node : item.children) {
            if (node.key == "template" || item.kind != Kind::map) continue;
            const bide::Status status = node.key == "id"     ? read_id(node, entity.id)
                                        : node.key == "name" ? read_text(node, entity.name)
                                                             : read_component(node, entity);
            if (!status) return status.error();
        }
        return item.find("id") != nullptr ? bide::Status() : refuse(item, "an entity needs an `id`, which is a UUID");
    }

    bide::Status read_id(const YamlNode& node, Uuid& id) {
        id = parse_uuid(node.text).value_or(Uuid());
        // To the camera and the HUD, all zeros is no entity.
        if (id == Uuid())
            return refuse(node, "id: expected a UUID (8-4-4-4-12 hex digits, not all 0), got " + excerpt(node.text));
        const auto [first, is_new] = id_lines_.emplace(id, node.line);
        if (is_new) return {};
        return refuse(node, "the UUID " + to_text(id) + " is already used on line " + std::to_string(first->second));
    }

    bide::Status read_template(const YamlNode& node, Entity& entity) const {
        if (const bide::Status status = read_text(node, entity.template_name); !status) return status.error();
        const auto found = templates_.find(entity.template_name);
        if (found == templates_.end()) {
            std::vector<std::string_view> names;
            for (const auto& each : templates_) names.emplace_back(each.first);
            return refuse(node, no_such("template", entity.template_name, names));
        }
        static_cast<Components&>(entity) = found->second.components;
        entity.name = entity.template_name;
        return {};
    }

    bide::Status read_component(const YamlNode& node, Entity& entity) const {
        const ComponentKind* kind = find_component(node.key);
        if (kind == nullptr) {
            std::vector<std::string_view> names{"id", "name", "template"};
            for (const ComponentKind& each : component_kinds()) names.push_back(each.name);
            return refuse(node, no_such("component", node.key, names));
        }
        if (node.kind == Kind::null && kind->remove != nullptr) {
            kind->remove(entity);
            return {};
        }
        if (node.kind != Kind::map) return refuse(node, node.key + ": expected its fields, as {field: value}");
        kind->add(entity);
        for (const YamlNode& child : node.children) {
            const bool is_arguments = node.key == "script" && child.key == "arguments";
            const bide::Status status =
                is_arguments ? read_arguments(child, *entity.script) : read_field(child, *kind, entity);
            if (!status) return status.error();
        }
        return {};
    }

    bide::Status read_field(const YamlNode& node, const ComponentKind& kind, Entity& entity) const {
        const std::string component(kind.name);
        const Field* field = find_field(kind, node.key);
        if (field == nullptr) {
            std::vector<std::string_view> names;
            for (const Field& each : kind.fields) names.push_back(each.name);
            if (component == "script") names.emplace_back("arguments");
            return refuse(node, no_such(component + " field", node.key, names));
        }
        if (!node.is_scalar()) return refuse(node, component + "." + node.key + ": expected one value");
        const bool is_text = std::holds_alternative<std::string>(field->get(entity));
        const bide::Status set = field->set(entity, is_text ? Scalar(node.text) : scalar_of(node));
        return set ? set : refuse(node, component + "." + node.key + ": " + set.error().message);
    }

    bide::Status read_arguments(const YamlNode& node, Script& script) const {
        if (node.kind != Kind::map) return refuse(node, "script.arguments: expected {name: value}");
        for (const YamlNode& child : node.children) {
            if (child.is_scalar()) {
                script.arguments[child.key] = scalar_of(child);
            } else if (child.kind != Kind::null) {
                return refuse(child, "the argument " + excerpt(child.key) + " must be true, false, a number or text");
            } else if (script.arguments.erase(child.key) == 0) {
                // This is also what {range: 3,5} and {line: Well, well} come to.
                return refuse(
                    child, "the argument " + excerpt(child.key) +
                               " has no value, and the template has none to take away; text with a comma needs quotes");
            }
        }
        return {};
    }

    const std::string& path_;
    const Templates& templates_;
    Scene scene_;
    std::map<Uuid, std::size_t> id_lines_;
};

}  // namespace

bide::Result<Scene> parse_scene(std::string_view bytes, const std::string& path, const Templates& templates,
                                Comments* comments) {
    if (bytes.size() > largest_scene_file) return too_large(path);
    const bide::Result<YamlDocument> document = parse_yaml(bytes, path);
    if (!document) return document.error();
    bide::Result<Scene> scene = SceneReader(path, templates).read(document->root);
    if (scene && comments != nullptr) *comments = read_comments(*document);
    return scene;
}

bide::Result<Scene> load_scene(const std::string& path, const Templates& templates, Comments* comments) {
    // Whatever else is wrong with the file, `read_file` says.
    std::error_code problem;
    if (const auto size = std::filesystem::file_size(path, problem); !problem && size > largest_scene_file)
        return too_large(path);
    if (std::filesystem::is_other(path, problem))
        return bide::Error{"file", "cannot read " + path + ": it is not a plain file"};
    const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path);
    if (!bytes) return bytes.error();
    return parse_scene({reinterpret_cast<const char*>(bytes->data()), bytes->size()}, path, templates, comments);
}

}  // namespace sample
