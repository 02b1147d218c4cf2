#pragma once

#include "compiler/syntax/diagnostics.hpp"
#include "vm/machine.hpp"

namespace bide::compiler {

// For `choose` and variation. A `script` is the Script's address, and a `key` is an id or else an offset in it.
struct ChoiceIntrinsics {
    // Each gives the position of the statement to run: (script, key, number of statements).
    vm::Native* sequence;
    vm::Native* cycle;
    vm::Native* shuffle;
    // Begins an entry of vm::Offers, and tells whether it did. The position is nil if the option's `if` is false.
    vm::Native* offer;     // (offers, position, subject, first variable, second), and (script, key) for `once`
    vm::Native* menu;      // (offers) gives what the host is shown, or nil if nothing is on offer.
    vm::Native* pick;      // (offers, answer) gives that entry.
    vm::Native* remember;  // (script, key, entry)
};

// Natives that stand for syntax. The compiler only calls them; the runtime gives them meaning.
struct Intrinsics {
    vm::Native* spawn;         // (callee, arguments ...)
    vm::Native* together;      // (closures ...)
    vm::Native* race;          // (closures ...)
    vm::Native* together_for;  // (subject, closure), or (from, to, closure)
    vm::Native* race_for;
    vm::Native* membership;  // (container, item)
    vm::Native* count_seen;  // (a Text, or an id)
    vm::Native* import;      // (the Script's address)
    ChoiceIntrinsics choices{};
};

// What a script's free names and imports mean.
class Surroundings {
public:
    struct Import {
        vm::Script* script = nullptr;
        std::string problem;  // Why there is none.
        std::string hint;
        Code code = code::missing_import;
    };

    // A Native, a constant such as PI, or absent. The name of one in a namespace has the dot in it.
    virtual vm::Value find(vm::String* name) = 0;
    // It is asked only to word an error.
    virtual bool is_namespace(vm::String* /*name*/) { return false; }
    // The same. It tells why this script may not have a name that exists, or else is empty.
    virtual std::string refusal_of(vm::String* /*name*/) { return {}; }
    virtual void offer_names(NearestName& nearest) = 0;
    virtual Import import(std::string_view name) = 0;

protected:
    ~Surroundings() = default;
};

struct Request {
    std::string_view name;
    std::string_view path;
    std::string_view source;  // As decode_source gives it.
    Intrinsics intrinsics;
    bool optimise = true;
    // The natives may have changed since the source was written, so a call that does not fit fails only if reached.
    bool from_save = false;
    uint32_t language_version = vm::language_version;
    base::DialogueFunctions dialogue{};
};

}  // namespace bide::compiler
