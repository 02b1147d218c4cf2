#include "tools/project/host_description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "tools/project/json_file.hpp"

namespace bide::tools {
namespace {

using nlohmann::json;

constexpr std::uint64_t newest_version = 1;
/// Types and bases are followed by recursion.
constexpr std::size_t deepest_nesting = 100;
/// As many as a script function can have.
constexpr std::size_t most_parameters = 1000;

/// A stand-in makes a List of that length.
constexpr std::size_t longest_fixed_length = 1U << 24U;

class DescriptionReader {
public:
    HostDescription read(const JsonNode& top) {
        const JsonNode version = top.at("version");
        if (!version.value().is_number_unsigned() || version.value() == 0)
            version.refuse("expected a whole number from 1");
        if (version.value() > newest_version) {
            version.refuse(
                fmt::format("this command reads version {}, so the file needs a newer Bide", newest_version));
        }
        top.allow_only({"version", "natives", "constants", "classes", "events", "line_function", "choose_function"});
        if (const auto name = top.find("line_function")) description_.line_function = name->text();
        if (const auto name = top.find("choose_function")) description_.choose_function = name->text();
        const std::vector<JsonNode> classes = top.list("classes");
        for (const JsonNode& each : classes) {
            const std::string name = each.at("name").text();
            if (!classes_.emplace(name, each).second) each.refuse(fmt::format("the class {} is there twice", name));
        }
        for (const JsonNode& each : classes) add_class(each, 0);
        for (const JsonNode& each : top.list("natives")) description_.natives.push_back(native(each));
        for (const JsonNode& each : top.list("constants")) description_.constants.push_back(constant(each));
        description_.events = events(top);
        return std::move(description_);
    }

private:
    [[nodiscard]] const JsonNode& class_named(const JsonNode& name) const {
        const auto found = classes_.find(name.text());
        if (found == classes_.end()) name.refuse(fmt::format("there is no class {}", name.text()));
        return found->second;
    }

    static std::optional<Type> type_named(const JsonNode& node) {
        const std::string name = node.text();
        if (name == "Any") return std::nullopt;
        const auto position = std::ranges::find(type_names, name) - type_names.begin();
        if (position == std::ssize(type_names)) {
            node.refuse(fmt::format("\"{}\" is not a type; the types are Any, {}", name, fmt::join(type_names, ", ")));
        }
        return static_cast<Type>(position);
    }

    static TypeDescription::Range range(const JsonNode& node) {
        const json& ends = node.value();
        // The library keeps every integer that is not negative as unsigned.
        const bool fits =
            ends.is_array() && ends.size() == 2 && ends[0].is_number_integer() && ends[1].is_number_unsigned() &&
            (!ends[0].is_number_unsigned() ||
             ends[0].get<std::uint64_t>() <= std::min<std::uint64_t>(ends[1].get<std::uint64_t>(), INT64_MAX));
        if (!fits) node.refuse("expected [lowest, highest] in whole numbers, with a highest from 0 up");
        return {ends[0].get<std::int64_t>(), ends[1].get<std::uint64_t>()};
    }

    [[nodiscard]] TypeDescription type(const JsonNode& node, std::size_t depth) const {
        if (node.value().is_string()) return {.type = type_named(node)};
        if (depth == deepest_nesting) throw Malformed{fmt::format("a type nests more than {} deep", deepest_nesting)};
        TypeDescription result{.type = type_named(node.at("type")), .nullable = node.flag("nullable")};
        switch (result.type.value_or(Type::null)) {
            case Type::number: node.allow_only({"type", "nullable", "float", "whole"}); break;
            case Type::vec: node.allow_only({"type", "nullable", "float", "whole", "length"}); break;
            case Type::string: node.allow_only({"type", "nullable", "values"}); break;
            case Type::list: node.allow_only({"type", "nullable", "item", "length", "items"}); break;
            case Type::function: node.allow_only({"type", "nullable", "arguments"}); break;
            case Type::map: node.allow_only({"type", "nullable", "key", "item"}); break;
            case Type::object: node.allow_only({"type", "nullable", "class"}); break;
            default:
                result.type ? node.allow_only({"type", "nullable"}) : node.allow_only({"type", "nullable", "one_of"});
        }
        result.is_float = node.flag("float");
        if (const auto whole = node.find("whole")) result.whole = range(*whole);
        for (const JsonNode& value : node.list("values")) result.values.push_back(value.text());
        if (const auto name = node.find("class")) result.class_name = class_named(*name).text("name");
        if (const auto key = node.find("key")) result.key = std::make_shared<TypeDescription>(type(*key, depth + 1));
        if (const auto item = node.find("item"))
            result.item = std::make_shared<TypeDescription>(type(*item, depth + 1));
        if (const auto length = node.find(result.type == Type::function ? "arguments" : "length")) {
            if (result.type == Type::vec && length->value() != 2 && length->value() != 3)
                length->refuse("expected 2 or 3");
            if (!length->value().is_number_unsigned() || length->value() > longest_fixed_length)
                length->refuse(fmt::format("expected a whole number from 0 to {}", longest_fixed_length));
            result.length = length->value().get<std::size_t>();
        }
        for (const JsonNode& part : node.list(result.type ? "items" : "one_of"))
            result.parts.push_back(type(part, depth + 1));
        if (result.type && !result.parts.empty() && result.length != result.parts.size())
            node.refuse("\"items\" needs a \"length\" that is its own");
        return result;
    }

    [[nodiscard]] TypeDescription type_at(const JsonNode& owner, const char* key) const {
        const std::optional<JsonNode> node = owner.find(key);
        return node ? type(*node, 0) : TypeDescription();
    }

    static ConstantDescription constant(const JsonNode& node) {
        node.allow_only({"name", "doc", "value"});
        ConstantDescription result{node.at("name").text(), node.text("doc"), false};
        const JsonNode value = node.at("value");
        if (value.value().is_boolean()) {
            result.value = value.value().get<bool>();
        } else if (value.value().is_number()) {
            result.value = value.value().get<double>();
        } else {
            if (!value.value().is_string()) value.refuse("expected true, false, a number or a string");
            result.value = value.text();
        }
        return result;
    }

    [[nodiscard]] NativeDescription native(const JsonNode& node) const {
        node.allow_only(
            {"name", "doc", "parameters", "variadic", "result", "locks", "skips", "repeatable", "overloads"});
        NativeDescription result = signature(node);
        result.name = node.at("name").text();
        if (node.find("repeatable")) result.repeatable = node.flag("repeatable");
        for (const JsonNode& each : node.list("overloads")) {
            each.allow_only({"doc", "parameters", "variadic", "result", "locks", "skips"});
            result.overloads.push_back(signature(each));
        }
        return result;
    }

    [[nodiscard]] NativeDescription signature(const JsonNode& node) const {
        NativeDescription result{.name = {},
                                 .doc = node.text("doc"),
                                 .parameters = {},
                                 .variadic = node.flag("variadic"),
                                 .result = type_at(node, "result"),
                                 .locks = node.flag("locks"),
                                 .skips = node.flag("skips")};
        for (const JsonNode& each : node.list("parameters")) {
            each.allow_only({"name", "type", "optional", "default"});
            if (result.parameters.size() == most_parameters) {
                node.refuse(fmt::format("a native cannot have more than {} parameters", most_parameters));
            }
            if (!result.parameters.empty() && result.parameters.back().optional && !each.flag("optional")) {
                each.refuse("a parameter after an optional one must be optional too");
            }
            result.parameters.push_back(
                {each.text("name"), type_at(each, "type"), each.flag("optional"), each.text("default")});
        }
        return result;
    }

    [[nodiscard]] PropertyDescription property(const JsonNode& node) const {
        node.allow_only({"name", "doc", "type", "writable", "accepts"});
        PropertyDescription result{node.at("name").text(), node.text("doc"), type_at(node, "type")};
        if (node.flag("writable")) result.accepts = type_at(node, node.find("accepts") ? "accepts" : "type");
        return result;
    }

    [[nodiscard]] std::vector<EventDescription> events(const JsonNode& owner) const {
        std::vector<EventDescription> result;
        for (const JsonNode& each : owner.list("events")) {
            each.allow_only({"name", "doc", "payload"});
            result.push_back({each.at("name").text(), each.text("doc"), type_at(each, "payload")});
        }
        return result;
    }

    /// Adds its bases first, and gives how many it has. `derived` counts the classes that are waiting for it.
    std::size_t add_class(const JsonNode& node, std::size_t derived) {
        ClassDescription result{.name = node.at("name").text(), .doc = node.text("doc"), .base = node.text("base")};
        if (const auto added = base_counts_.find(result.name); added != base_counts_.end()) return added->second;
        node.allow_only({"name", "doc", "base", "properties", "methods", "events"});
        std::size_t bases = 0;
        if (const auto base = node.find("base")) {
            if (derived < deepest_nesting) bases = add_class(class_named(*base), derived + 1) + 1;
            if (bases == 0 || bases > deepest_nesting) {
                base->refuse(fmt::format("the bases of {} form a circle, or go more than {} deep", result.name,
                                         deepest_nesting));
            }
        }
        for (const JsonNode& each : node.list("properties")) result.properties.push_back(property(each));
        for (const JsonNode& each : node.list("methods")) result.methods.push_back(native(each));
        result.events = events(node);
        base_counts_.emplace(result.name, bases);
        description_.classes.push_back(std::move(result));
        return bases;
    }

    std::map<std::string, JsonNode> classes_;
    std::map<std::string, std::size_t> base_counts_;
    HostDescription description_;
};

}  // namespace

std::vector<const NativeDescription*> NativeDescription::forms() const {
    std::vector<const NativeDescription*> all{this};
    for (const NativeDescription& other : overloads) all.push_back(&other);
    return all;
}

Result<HostDescription> read_host_description(const std::string& path) {
    return read_json<HostDescription>(path, [](const JsonNode& top) { return DescriptionReader().read(top); });
}

Result<HostDescription> parse_host_description(const std::string& text) try {
    const json value = json::parse(text, nullptr, false);
    return DescriptionReader().read(JsonNode(value, ""));
} catch (const Malformed& malformed) {
    return Error{"file", malformed.message};
}

}  // namespace bide::tools
