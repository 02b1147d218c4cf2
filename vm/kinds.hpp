#pragma once

#include <cstdint>
#include <string_view>

#include "vm/value.hpp"

// The kinds of cell. A Value has no tag to spare, so a new kind takes Tag::other and is told by its Cell::kind.
//
// A switch on a Kind names every kind and has no `default`. So once a kind is added here, the compiler lists each place
// that has yet to handle it.
namespace bide::vm {

// What makes two cells of one kind the same to a script.
enum class Sameness : uint8_t { address, parts };

// X(kind, tag, the name that `type` gives or none if scripts never hold one, sameness to `==`, sameness as a Map's key)
// `process` and `fork` are laid out by the runtime, which also traces them.
#define BIDE_KINDS(X)                                  \
    X(free, other, "", address, address)               \
    X(string, string, "String", parts, parts)          \
    X(list, list, "List", address, address)            \
    X(map, map, "Map", address, address)               \
    X(closure, closure, "Function", address, address)  \
    X(box, other, "", address, address)                \
    X(store, other, "", address, address)              \
    X(object, object, "Object", address, address)      \
    X(native, other, "Function", address, address)     \
    X(method, other, "Function", parts, address)       \
    X(instance, other, "Instance", address, address)   \
    X(bound_method, other, "Function", parts, address) \
    X(fault, other, "", address, address)              \
    X(process, other, "Process", address, address)     \
    X(fork, other, "", address, address)               \
    X(vec, other, "Vec", parts, parts)                 \
    X(text, other, "Text", parts, parts)               \
    X(group, other, "Group", address, address)

enum class Kind : uint8_t {
#define BIDE_KIND_NAME(kind, ...) kind,
    BIDE_KINDS(BIDE_KIND_NAME)
#undef BIDE_KIND_NAME
};

struct KindInfo {
    Kind kind;
    Tag tag;
    std::string_view type_name;
    Sameness to_equality;
    Sameness as_key;

    constexpr bool is_script_value() const { return !type_name.empty(); }
};

inline constexpr KindInfo kind_table[] = {
#define BIDE_KIND_INFO(kind, tag, name, to_equality, as_key) \
    {Kind::kind, Tag::tag, name, Sameness::to_equality, Sameness::as_key},
    BIDE_KINDS(BIDE_KIND_INFO)
#undef BIDE_KIND_INFO
};

constexpr const KindInfo& info_of(Kind kind) { return kind_table[static_cast<uint8_t>(kind)]; }

}  // namespace bide::vm
