// What Vm::describe wrote, read back. The format is in docs/writing/testing.md.
#pragma once

#include <bide/value.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/tooling/text.hpp"

namespace bide::tools {

using tooling::type_names;

struct TypeDescription {
    struct Range {
        std::int64_t lowest = 0;
        std::uint64_t highest = 0;
    };

    std::optional<Type> type;  ///< Empty for any.
    bool nullable = false;
    bool is_float = false;
    std::optional<Range> whole;
    std::vector<std::string> values;             ///< The Strings of an enum.
    std::string class_name;                      ///< Empty for any Object.
    std::shared_ptr<const TypeDescription> key;  ///< Null for any.
    std::shared_ptr<const TypeDescription> item;
    std::optional<std::size_t> length;   ///< Of a List or a Vec, or how many arguments a Function is given.
    std::vector<TypeDescription> parts;  ///< Each item of a List; or for any, the types to choose from.
};

struct ParameterDescription {
    std::string name;  ///< It may be empty.
    TypeDescription type;
    bool optional = false;     ///< If so, the later ones are too.
    std::string default_text;  ///< As a script would write it, or empty.
};

struct NativeDescription {
    std::string name;
    std::string doc;
    std::vector<ParameterDescription> parameters;  ///< Without a method's Object.
    bool variadic = false;
    TypeDescription result;
    bool locks = false;
    bool skips = false;                          ///< It has a skip handler.
    std::optional<bool> repeatable{};            ///< Empty if it goes by its name.
    std::vector<NativeDescription> overloads{};  ///< Those after this one, which have no names.

    /// This one, then its overloads.
    [[nodiscard]] std::vector<const NativeDescription*> forms() const;
};

struct ConstantDescription {
    std::string name;
    std::string doc;
    std::variant<bool, double, std::string> value;
};

struct PropertyDescription {
    std::string name;
    std::string doc;
    TypeDescription type;
    std::optional<TypeDescription> accepts;  ///< Empty if it is read-only.
};

struct EventDescription {
    std::string name;
    std::string doc;
    TypeDescription payload;
};

struct ClassDescription {
    std::string name;
    std::string doc;
    std::string base;
    std::vector<PropertyDescription> properties;
    std::vector<NativeDescription> methods;
    std::vector<EventDescription> events;
};

/// Every class that it mentions is in `classes`, and each comes after its base.
struct HostDescription {
    std::vector<NativeDescription> natives;
    std::vector<ClassDescription> classes;
    std::vector<EventDescription> events;
    std::vector<ConstantDescription> constants{};
    std::string line_function = "Say";
    std::string choose_function = "Choose";
};

/// Errors: `file`, with the place in it.
Result<HostDescription> read_host_description(const std::string& path);

/// Reads what Vm::describe has just given. Errors: `file`.
Result<HostDescription> parse_host_description(const std::string& text);

}  // namespace bide::tools
