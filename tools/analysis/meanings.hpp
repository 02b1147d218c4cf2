// What can be told of one resolved script without running it: what its variables hold, and what its calls do.
#pragma once

#include <unordered_map>

#include "tools/analysis/types.hpp"
#include "tools/analysis/workspace.hpp"

namespace bide::tools::analysis {

/// What a call may do to its process.
struct Effect {
    /// `by_argument` is for a lock that a caller may know how to avoid, such as one under a test of a parameter.
    enum class Lock : std::uint8_t { never, unknown, by_argument, can };

    Lock lock = Lock::never;
    bool throws = false;  ///< On purpose.
    bool writes = false;  ///< It assigns to what is not its own, or stops a process.

    [[nodiscard]] bool can_lock() const { return lock >= Lock::by_argument; }
    bool operator==(const Effect&) const = default;
};

/// What an importer sees of one version of a script. Every vm::Script of a Workspace is one.
struct Exports : vm::Script {
    using Script::Script;

    std::unordered_map<const vm::Function*, Effect> effects;
    std::unordered_map<const vm::Function*, KnownType> results;  ///< Of the top-level functions.
    std::unordered_map<const vm::Structure*, StructIndex> structs;
};

class Meanings {
public:
    struct Variable {
        bool is_read = false;
        bool has_many_writers = false;
        const Node* value = nullptr;
        const Node* writer = nullptr;  ///< The function, spawn block, branch or file that changes it.
    };

    /// Fills in `exports`.
    Meanings(const Node& file, Exports& exports, const HostIndex& host);

    [[nodiscard]] Variable variable(const Symbol& symbol) const;
    /// They take a global to be anything.
    [[nodiscard]] const Types& types() const { return types_; }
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

    Exports& exports_;
    Types types_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<const Symbol*, Variable> variables_{&arena_};
    std::pmr::unordered_map<const vm::Function*, std::pmr::vector<Caller>> callers_{&arena_};
    bool is_concurrent_ = false;
};

}  // namespace bide::tools::analysis
