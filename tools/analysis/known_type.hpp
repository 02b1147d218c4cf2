// What is known of a value before the script runs.
#pragma once

#include "runtime/tooling/resolved_syntax.hpp"
#include "tools/project/host_description.hpp"

namespace bide::tools::analysis {

/// A set of Types.
using Kinds = unsigned;

constexpr Kinds kind_of(Type type) { return 1U << static_cast<unsigned>(type); }

namespace kinds {
inline constexpr Kinds nil = kind_of(Type::null);
inline constexpr Kinds boolean = kind_of(Type::boolean);
inline constexpr Kinds number = kind_of(Type::number);
inline constexpr Kinds string = kind_of(Type::string);
inline constexpr Kinds list = kind_of(Type::list);
inline constexpr Kinds map = kind_of(Type::map);
inline constexpr Kinds function = kind_of(Type::function);
inline constexpr Kinds process = kind_of(Type::process);
inline constexpr Kinds object = kind_of(Type::object);
inline constexpr Kinds instance = kind_of(Type::instance);
inline constexpr Kinds vec = kind_of(Type::vec);
inline constexpr Kinds text = kind_of(Type::text);
inline constexpr Kinds group = kind_of(Type::group);
inline constexpr Kinds any = (1U << type_names.size()) - 1;
}  // namespace kinds

/// The value is surely one of those that this allows. By default that is every value.
struct KnownType {
    Kinds kinds = kinds::any;
    std::string_view class_name{};                     ///< Of an Object, or empty for any.
    const std::vector<std::string>* values = nullptr;  ///< That a String is among, or null for any.
    bool may_be_unset = false;  ///< It comes from a variable that is nil if it is read before its statement has run.
    const vm::Structure* structure = nullptr;  ///< Of an instance, or null for any.

    static KnownType of(const TypeDescription& described);
    static KnownType of(const vm::Structure* made) { return {.kinds = kinds::instance, .structure = made}; }

    [[nodiscard]] bool may_be(Kinds wanted) const { return (kinds & wanted) != 0; }
    /// Whether it is one of those whenever it is not nil, and is not always nil.
    [[nodiscard]] bool is(Kinds wanted) const { return may_be(wanted) && !may_be(~(wanted | kinds::nil)); }
    /// The same for a Number, but arithmetic on what is not known passes too, though it may give a Vec.
    [[nodiscard]] bool is_numeric() const { return may_be(kinds::number) && is(kinds::number | kinds::vec); }
    /// Whether a condition surely takes it as true, once it is set.
    [[nodiscard]] bool is_true() const { return !may_be(kinds::nil | kinds::boolean | kinds::number | kinds::object); }
    /// The struct of which `.name` surely reaches a member unless it fails, or null.
    [[nodiscard]] const vm::Structure* sure_struct() const {
        constexpr Kinds memberless = kinds::boolean | kinds::number | kinds::string | kinds::text | kinds::group |
                                     kinds::list | kinds::function | kinds::process;
        return is(kinds::instance | memberless) ? structure : nullptr;
    }
    /// Such as "a Sprite" or "a List or a Map". It leaves out nil, unless that is all.
    [[nodiscard]] std::string text() const;

    /// Allows the other's values too.
    KnownType& operator|=(const KnownType& other);
    bool operator==(const KnownType&) const = default;
};

/// As `values`, it stands for all that `type` gives: these, and the name of any struct.
const std::vector<std::string>& built_in_type_names();

}  // namespace bide::tools::analysis
