// Reads a JSON file that a person may have written, with errors that say where.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bide/error.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bide::tools {

/// Thrown for JSON that does not mean what it should.
struct Malformed {
    std::string message;
};

/// A value in a file, with the way to it for errors.
class JsonNode {
public:
    JsonNode(const nlohmann::json& value, std::string place) : value_(&value), place_(std::move(place)) {}

    [[noreturn]] void refuse(std::string_view problem) const {
        throw Malformed{place_.empty() ? std::string(problem) : fmt::format("at {}: {}", place_, problem)};
    }

    [[nodiscard]] const nlohmann::json& value() const { return *value_; }

    [[nodiscard]] std::optional<JsonNode> find(const char* key) const {
        expect(value_->is_object(), "an object");
        const auto found = value_->find(key);
        if (found == value_->end()) return std::nullopt;
        return JsonNode(*found, fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key));
    }

    [[nodiscard]] JsonNode at(const char* key) const {
        std::optional<JsonNode> found = find(key);
        if (!found) refuse(fmt::format("\"{}\" is missing", key));
        return std::move(*found);
    }

    /// A misspelt key would otherwise be passed over in silence.
    void allow_only(std::initializer_list<std::string_view> keys) const {
        expect(value_->is_object(), "an object");
        for (auto member = value_->begin(); member != value_->end(); ++member) {
            if (std::ranges::find(keys, member.key()) != keys.end()) continue;
            refuse(fmt::format("\"{}\" is not a key here; the keys are {}", member.key(),
                               fmt::join(keys.begin(), keys.end(), ", ")));
        }
    }

    [[nodiscard]] std::string text() const {
        expect(value_->is_string(), "a string");
        return value_->get<std::string>();
    }

    // A member that is left out is empty or false.

    [[nodiscard]] std::string text(const char* key) const {
        const std::optional<JsonNode> found = find(key);
        return found ? found->text() : "";
    }

    [[nodiscard]] bool flag(const char* key) const {
        const std::optional<JsonNode> found = find(key);
        if (found) found->expect(found->value_->is_boolean(), "true or false");
        return found && found->value_->get<bool>();
    }

    [[nodiscard]] std::vector<JsonNode> list(const char* key) const {
        std::vector<JsonNode> items;
        const std::optional<JsonNode> found = find(key);
        if (!found) return items;
        found->expect(found->value_->is_array(), "an array");
        for (const nlohmann::json& item : *found->value_)
            items.emplace_back(item, fmt::format("{}[{}]", found->place_, items.size()));
        return items;
    }

private:
    void expect(bool holds, std::string_view wanted) const {
        if (!holds) refuse(fmt::format("expected {}, got {}", wanted, value_->type_name()));
    }

    const nlohmann::json* value_;
    std::string place_;
};

/// The file may be in any encoding that a script may have. Errors: `file`.
Status parse_json_file(const std::string& path, nlohmann::json& value);

/// Passes the file's JSON to `read`, which may throw Malformed. Errors: `file`.
template <class T, class Read>
Result<T> read_json(const std::string& path, Read read) {
    nlohmann::json value;
    if (const Status parsed = parse_json_file(path, value); !parsed) return parsed.error();
    try {
        return read(JsonNode(value, ""));
    } catch (const Malformed& malformed) {
        return Error{"file", fmt::format("{}: {}", path, malformed.message)};
    }
}

}  // namespace bide::tools
