#pragma once

#include <deque>
#include <forward_list>
#include <optional>

#include "base/dialogue_functions.hpp"
#include "vm/aliases.hpp"
#include "vm/cells.hpp"
#include "vm/compiled_interface.hpp"
#include "vm/language_version.hpp"
#include "vm/opcodes.hpp"
#include "vm/structure.hpp"

// What the compiler makes. Every `offset` counts bytes in the script's source, and every `pc` words in its code.
namespace bide::vm {

constexpr uint32_t no_index = UINT32_MAX;

struct Capture {
    String* name;
    bool from_register;  // Of the enclosing frame; otherwise one of the enclosing closure's captures.
    uint16_t index;
};

struct Function {
    enum class Role : uint8_t { file, top_level, nested, spawn_block, branch };

    Word* entry = nullptr;  // Its first word is a CatchUp, which this skips until the script is superseded.
    // The first two are set only while its script runs compiled, and the code only if a call can begin there.
    bide::compiled::Code compiled = nullptr;
    uint64_t identity = 0;
    bide::compiled::Link* links = nullptr;
    Script* script = nullptr;
    uint32_t frame_size = 0;
    uint16_t required = 0;
    uint16_t parameters = 0;
    Role role = Role::nested;
    bool is_held = false;  // Old code must go on calling this, and not the version that a patch brings.
    String* name = nullptr;
    String* new_name = nullptr;  // What a patch has found it to be called in the current version of its script.
    uint32_t offset = 0;
    uint32_t first_pc = 0;
    std::span<const Capture> captures;
    uint32_t first_capture = 0;
    uint32_t capture_count = 0;
    // The deepest stack that a process begun in it has needed, so that the next starts at that size.
    uint32_t stack_hint = 0;
    // A top-level function's stand-in inside constants, and the store slot that keeps its value once made.
    Closure* placeholder = nullptr;
    uint32_t value_slot = no_index;
    // Of a constructor or a method. Both are top-level functions. A method is named `Struct.method`, and its first
    // parameter is `this`.
    Structure* structure = nullptr;

    bool is_method() const { return structure != nullptr && structure->constructor != this; }
    // Whether it may capture variables, so that its frames need its own closure and not just a store.
    bool runs_in_closure() const { return role != Role::file && role != Role::top_level; }
};

// One thing that a frame holds at a resume point. Entries form a tree through `parent`, so that a point costs one
// index however much is in scope. All but `constant` and `pattern` are fixed by syntax and appear in saves.
struct Live {
    // Saves hold these numbers.
    enum class Role : uint8_t {
        variable,
        operand,
        range_cursor,
        range_bound,
        each_subject,
        each_position,
        each_state,  // A Map's remaining keys, or a String's byte offset.
        defer,
        constant,  // In a register, but not saved: the code gives `value` back.
        pattern,   // The same, for a value that `instantiate` makes.
    };
    // What the code takes for granted about an operand, which a load must check.
    enum class Holds : uint8_t { anything, box, list, map, offers };

    uint32_t parent;
    Role role;
    Holds holds;
    uint16_t place;  // The register.
    uint32_t begin;  // An operand's span. Else the offset of the declaring block, the loop or the defer.
    uint32_t end;
    Value value;  // A variable's name, or the constant.
};

struct ResumePoint {
    // Saves hold these numbers.
    enum class Role : uint8_t { call, together, race, loop_head };

    uint32_t pc;
    uint32_t offset;  // Of a call's opening bracket, or of the keyword.
    uint32_t live;
    Role role;
    bool is_replaced = false;  // A `goto` puts its callee in the frame's place, so only the frame's callers stop there.
};

// Which arm of a `match` is the first to fit a Number, a String, a Bool or nil.
struct MatchTable {
    // From `from` up to the next one's. The last has no arm.
    struct Stretch {
        Value from;
        uint32_t arm;
    };

    uint32_t no_arm;  // The number of arms.
    uint32_t nil_arm;
    Map* arms_by_value;
    Vector<Stretch> numbers;
    Vector<Stretch> strings;
    // For the small whole Numbers that have been met: the arm, plus one.
    mutable std::array<uint16_t, 64> known_arms{};
};

// What an error or a cancellation meets on its way out of a frame, innermost first through `parent`.
struct Cleanup {
    enum class Role : uint8_t { try_block, armed_defer, defer_body };

    uint32_t parent;
    Role role;
    uint16_t place;
    uint32_t target;
};

// Says that from `pc` on, until the next entry, `value` holds.
struct Run {
    uint32_t pc;
    uint32_t value;
};

// A place at which a debugger can stop. No two have one pc.
struct Statement {
    // The last two are a loop's next round, and have that loop's offset. A for-in loop also passes its own on the way
    // in.
    enum class Role : uint8_t { plain, round, each_round };

    uint32_t pc;
    uint32_t offset;
    Role role;
    bool is_first_on_line = false;  // Set once a debugger has seen the script.
};

// A variable in a register, for a debugger. Those that are in scope are a chain through `parent`, innermost first.
struct Local {
    String* name;
    uint32_t parent;
    uint16_t place;
    bool is_boxed;
    bool is_cursor;  // Of a range loop, which takes it for a Number.
};

// The condition of the `assert` that is called at `pc`. Its operands follow it, each with the register of its value.
struct AssertedPart {
    uint32_t pc;
    uint32_t begin;
    uint32_t end;
    uint16_t place = 0;
};

// A List or Map inside a constant, with the step that leads to it from its parent or the constant's name.
struct ConstantPart {
    Value value;
    uint32_t parent;
    String* step;
    uint32_t depth;  // Of containers, itself included.
    bool names_function = false;
    uint32_t value_slot = no_index;
};

struct NamedConstant {
    String* name;
    Value value;
};

struct StoreVariable {
    String* name;
    uint32_t slot;
};

// A top-level `$name ??= ...;`.
struct GlobalDefault {
    uint32_t slot;
    uint32_t offset;
};

// A name that the script uses and does not declare.
struct FreeName {
    String* name;
    Value meaning;  // A Native, a built-in Number, a host's constant, or absent for `self` and `args`.

    // Those are all in namespaces.
    bool is_host_constant() const { return !meaning.is<Native>() && name->view().find('.') != std::string_view::npos; }
    bool is_built_in() const {
        return meaning.is<Native>() ? meaning.as<Native>()->origin == Native::Origin::built_in : !is_host_constant();
    }
};

struct Import {
    String* name;  // As written, which a script that the host has renamed no longer has.
    Script* script;

    bool operator==(const Import&) const = default;
};

// A function, a struct or a constant of an import that the script uses.
struct ImportedName {
    Lineage* module;
    String* name;

    auto operator<=>(const ImportedName&) const = default;
};

// An instruction of a loop that CatchUp has taken the place of.
struct Replaced {
    uint32_t pc;
    WideInstruction original;
    const ResumePoint* head;
};

// A lineage is all the versions of the script of one name: the current one, and older ones that came from a save or
// were there before a reload. They agree on the slot of each top-level variable, so that frames of any version can use
// one store.
struct Lineage {
    explicit Lineage(Memory& memory) : slots{&memory}, function_slots{&memory}, spare_slots{&memory} {}

    Store* module = nullptr;
    uint32_t slot_count = 0;
    String* name = nullptr;
    HashMap<String*, uint32_t> slots;
    HashMap<String*, uint32_t> function_slots;
    Vector<uint32_t> spare_slots;  // The constants of removed versions had them. They are nil in every store.
    Script* current = nullptr;     // What the host's loader gave.
    bool module_has_run = false;
    uint16_t sandbox = 0;           // The runtime's number for it, or zero.
    String* own_globals = nullptr;  // What stands before the name of each of its globals, if they are its own. Pinned.

    // `variable` is pinned.
    uint32_t slot_of(String* variable) {
        const auto [place, is_new] = slots.try_emplace(variable, slot_count);
        if (is_new) ++slot_count;
        return place->second;
    }

    // Where a store keeps the value of a top-level function. `function` is pinned.
    uint32_t function_slot_of(String* function) {
        const auto [place, is_new] = function_slots.try_emplace(function, slot_count);
        if (is_new) ++slot_count;
        return place->second;
    }

    void forget_module() {
        module = nullptr;
        module_has_run = false;
    }
};

// One compiled version of a script.
struct Script {
    explicit Script(Memory& memory)
        : path{&memory},
          source{&memory},
          code{&memory},
          functions{&memory},
          functions_by_pc{&memory},
          top_level_functions{&memory},
          structures{&memory},
          captures{&memory},
          member_uses{&memory},
          lives{&memory},
          points{&memory},
          match_tables{&memory},
          cleanups{&memory},
          cleanup_runs{&memory},
          offset_runs{&memory},
          statements{&memory},
          locals{&memory},
          local_runs{&memory},
          line_starts{&memory},
          asserted_parts{&memory},
          constants{&memory},
          parts{&memory},
          variables{&memory},
          shared_slots{&memory},
          changed_members{&memory},
          defaults{&memory},
          renames{&memory},
          imports{&memory},
          imported_names{&memory},
          free_names{&memory},
          messages_by_id{&memory},
          messages_by_wording{&memory},
          constant_values{&memory},
          statement_starts{&memory},
          replaced{&memory},
          variable_uses{&memory},
          aliases{memory},
          witnesses{&memory},
          links{&memory} {}

    Lineage* lineage = nullptr;
    Text path;    // For messages.
    Text source;  // UTF-8 with LF line ends. Once it is compiled, its comments are blank.
    uint32_t language_version = vm::language_version;
    // A copy for snapshots, which outlive the VM.
    std::shared_ptr<const std::string> shared_source;
    uint64_t source_hash = 0;
    uint64_t written_hash = 0;  // Of the source with its comments, so that a file need not be lexed to be recognised.
    bool is_internal = false;
    bool is_bundled = false;  // Whoever has the VM's bundle has this source, so a save only names it.
    Vector<Word> code;
    std::pmr::deque<Function> functions;  // The file itself is the first.
    Vector<Function*> functions_by_pc;
    HashMap<String*, Function*> top_level_functions;
    Vector<Owned<Structure>> structures;
    Vector<Capture> captures;
    Vector<uint32_t> member_uses;  // The pc of each instruction that has a FieldCache.
    Vector<Live> lives;
    Vector<ResumePoint> points;  // By pc.
    std::pmr::forward_list<MatchTable> match_tables;
    Vector<Cleanup> cleanups;
    Vector<Run> cleanup_runs;
    Vector<Run> offset_runs;
    Vector<Statement> statements;  // By pc.
    Vector<Local> locals;
    Vector<Run> local_runs;
    Vector<uint32_t> line_starts;
    Vector<AssertedPart> asserted_parts;  // By pc.
    Vector<NamedConstant> constants;      // Those at the top level.
    Vector<ConstantPart> parts;
    Vector<StoreVariable> variables;
    Vector<uint32_t> shared_slots;     // Of the variables that a function assigns, in order.
    Vector<uint32_t> changed_members;  // The offsets of the `.b` and the `[c]` in each `a.b[c].d = e`, in order.
    Vector<GlobalDefault> defaults;
    Vector<Rename> renames;
    Vector<Import> imports;
    Vector<ImportedName> imported_names;
    Vector<FreeName> free_names;
    base::DialogueFunctions dialogue;  // Those that it was compiled with, if it calls either.
    HashMap<String*, const Message*> messages_by_id;
    HashMap<String*, const Message*> messages_by_wording;  // Null where several have it.
    Vector<Value> constant_values;                         // Of every `const`, in the order the resolver meets them.
    Vector<Run> statement_starts;  // With their offsets: the top-level statements that end in Op::EndStatement.
    uint64_t fingerprint = 0;      // Of the source, the imports and the meanings of the free names.
    uint32_t import_depth = 0;     // The longest chain of imports below it.

    // Set once it is no longer its lineage's current version.
    bool is_superseded = false;
    bool awaits_migration = false;  // A reload has superseded it, and has yet to finish.
    bool is_refused = false;        // The host does not let it run.
    bool is_debugged = false;
    Vector<Replaced> replaced;
    Vector<VariableUse> variable_uses;
    Aliases aliases;
    // Other old versions, without which nothing would show why some of its code is held back. They last while it does.
    Vector<Script*> witnesses;

    const bide::compiled::CompiledScript* compiled = nullptr;  // Set if the game has code that was made from just this.
    Vector<bide::compiled::Link> links;

    List* roots = nullptr;  // Keeps alive every cell that the above refers to.

    std::string_view name() const { return lineage->name->view(); }
    bool runs_compiled() const { return functions.front().identity != 0; }
    uint32_t pc_of(const Word* word) const { return static_cast<uint32_t>(word - code.data()); }
    Function& function_at(const Word* word) const;
    Function* find_function(String* top_level_name) const {
        const auto found = top_level_functions.find(top_level_name);
        return found != top_level_functions.end() ? found->second : nullptr;
    }
    Structure* find_structure(String* struct_name) const {
        const Function* constructor = find_function(struct_name);
        return constructor != nullptr && !constructor->is_method() ? constructor->structure : nullptr;
    }
    void forget_cached_structures();
    bool is_in_defer_body(const Word* word) const;
    uint32_t cleanup_at(const Word* word) const;
    uint32_t offset_at(const Word* word) const;
    // The innermost that is in scope before that instruction, or `no_index`.
    uint32_t local_at(const Word* word) const;
    // The point of the call at `word`, or null if no frame can stop there.
    const ResumePoint* call_point_at(const Word* word) const;
    uint32_t line_of(uint32_t offset) const;  // From 1.
};

}  // namespace bide::vm
