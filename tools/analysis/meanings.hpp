// What can be told of one resolved script without running it: what its variables hold, and what its calls do.
#pragma once

#include <unordered_map>

#include "tools/analysis/workspace.hpp"

namespace bide::tools::analysis {

using compiler::Node;
using compiler::NodeKind;
using compiler::Symbol;
using compiler::TokenKind;

/// What a call may do to its process.
struct Effect {
    /// `by_argument` is for a lock that a caller may know how to avoid, such as one under a test of a parameter.
    enum class Lock : std::uint8_t { never, unknown, by_argument, can };

    Lock lock = Lock::never;
    bool throws = false;  ///< On purpose.

    [[nodiscard]] bool can_lock() const { return lock >= Lock::by_argument; }
    bool operator==(const Effect&) const = default;
};

/// What an importer sees of one version of a script. Every vm::Script of a Workspace is one.
struct Exports : vm::Script {
    using Script::Script;

    std::unordered_map<const vm::Function*, Effect> effects;
};

/// A host description, by name.
class HostIndex {
public:
    explicit HostIndex(const HostDescription& description);

    [[nodiscard]] const NativeDescription* native(std::string_view name) const;
    // These look in the bases too.
    [[nodiscard]] const NativeDescription* method(std::string_view class_name, std::string_view name) const;
    [[nodiscard]] const PropertyDescription* property(std::string_view class_name, std::string_view name) const;

private:
    template <class Member>
    const Member* member(std::vector<Member> ClassDescription::* list, std::string_view class_name,
                         std::string_view name) const;

    std::unordered_map<std::string_view, const NativeDescription*> natives_;
    std::unordered_map<std::string_view, const ClassDescription*> classes_;
};

/// The built-in function that the node names, or empty.
std::string_view built_in_of(const Node& node);

/// The String that a literal or a constant's name stands for.
std::optional<std::string_view> text_of(const Node& node);

/// Whether a node's code runs at another time or in another process than the code around it.
inline bool runs_apart(const Node& node) {
    return node.kind == NodeKind::function || node.kind == NodeKind::spawn_block;
}

/// Whether the test holds for the node or any below it.
template <class Test>
bool contains(const Node& node, const Test& test) {
    if (test(node)) return true;
    for (const Node& child : node) {
        if (contains(child, test)) return true;
    }
    return false;
}

class Meanings {
public:
    struct Variable {
        bool is_read = false;
        bool has_many_values = false;
        bool has_many_writers = false;
        const Node* value = nullptr;
        const Node* writer = nullptr;  ///< The function, spawn block, branch or file that changes it.
    };

    /// Fills in `exports.effects`.
    Meanings(const Node& file, Exports& exports, const HostIndex& host);

    [[nodiscard]] Variable variable(const Symbol& symbol) const;
    /// The class of what is known to be an Object, which is empty if it may be any.
    [[nodiscard]] std::optional<std::string_view> class_of(const Node& node, int depth = 0) const;
    [[nodiscard]] Effect effect_of_calling(const Node& callee) const;
    /// Whether the file's own code starts processes or branches.
    [[nodiscard]] bool is_concurrent() const { return is_concurrent_; }

private:
    struct Body {
        const vm::Function* function = nullptr;
        bool is_guarded = false;
        bool has_guarded_return = false;
    };
    struct Caller {
        const vm::Function* function;
        bool is_guarded;
    };

    void note_variables(const Node& node, const Node& body);
    void note_assignment(const Node& node, const Node& body);
    void note_effects(const Node& node, Body& body);
    void note_call(const Node& callee, const Body& body);
    bool add_effect(Caller caller, Effect effect);
    void spread_effects();
    [[nodiscard]] const Node& value_of(const Node& node) const;
    [[nodiscard]] const NativeDescription* described(const Node& callee, int depth) const;

    Exports& exports_;
    const HostIndex& host_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<const Symbol*, Variable> variables_{&arena_};
    std::pmr::unordered_map<const vm::Function*, std::pmr::vector<Caller>> callers_{&arena_};
    bool is_concurrent_ = false;
};

}  // namespace bide::tools::analysis
