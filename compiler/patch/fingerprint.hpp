#pragma once

#include "compiler/resolve/symbols.hpp"

namespace bide::compiler {

// What matching knows of a piece of syntax: hashes, each of which leaves out more than the one before. None sees
// layout, comments, or braces round a body of one statement. Nor does any tell a Text from a String with its words, or
// see an id or a tag, so a line is the call that it stands for.
struct Fingerprint {
    uint64_t exact;
    uint64_t gist;  // Without its Numbers.
    uint64_t form;  // Without any literal. A compound statement or a closure has the form of all of its kind.
    // These leave out more only for a call whose result is unused.
    uint64_t likeness;  // Without what is interpolated.
    uint64_t subject;   // Without the arguments after the first.
    uint64_t kin;       // Only what is called.
    // False if running it once more, or once less, costs no more than a line or a pause.
    bool changes_state;
};

// What functions are called in a newer version.
using NewNames = vm::HashMap<const vm::Function*, vm::String*>;

// The fingerprints of one version of a script. Those of statements are worked out once.
class Fingerprints {
public:
    explicit Fingerprints(std::pmr::memory_resource& memory) : known_{&memory}, new_names_{&memory} {}

    Fingerprint of(const Node& node);
    // From now on those functions go by those names. Tells whether that is a change.
    bool use_names(const NewNames& names);

private:
    vm::HashMap<const Node*, Fingerprint> known_;
    NewNames new_names_;
};

// The call that is the whole of a statement, so that its result is unused, or null.
const Node* bare_call(const Node& statement);

// The id of the Text in such a call, or nothing.
std::string_view id_of_line(const Node& statement);

// Whether it counts as one literal, whatever is in it.
bool is_literal(const Node& node);

// Whether the child at that position in `node`, is what an arm, a loop or a branch runs.
bool is_body(const Node& node, uint32_t position);

}  // namespace bide::compiler
