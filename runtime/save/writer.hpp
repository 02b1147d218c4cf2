#pragma once

#include <deque>
#include <set>
#include <unordered_set>

#include "runtime/save/frame_layout.hpp"
#include "runtime/save/identity.hpp"
#include "runtime/save/long_strings.hpp"
#include "runtime/save/numbering.hpp"
#include "runtime/save/packer.hpp"
#include "vm/vecs.hpp"

namespace bide::runtime {

class Cargo;

// Writes the state in one pass. A heap value is introduced where it is first mentioned, with just enough to make it,
// and its contents follow at the next `flush`. So sharing and cycles need no second pass, and depth no recursion.
//
// It only reads the VM, and keeps all that it works out on the C++ heap. Values and links give out pointers that are
// not const, so the compiler cannot check all of that, and a test does.
class Writer {
public:
    // With `noticed` it is for `identity`, and otherwise for `write`.
    explicit Writer(const Runtime& runtime, const Noticed* noticed = nullptr)
        : runtime_{runtime}, scheduler_{runtime.scheduler()}, noticed_{noticed} {}

    void write(SaveImage& image);
    uint64_t identity();
    void write_parcel(Cargo& cargo, SaveImage& image);

private:
    // A value whose contents are yet to be written.
    struct Unwritten {
        vm::Value holder;
        uint32_t first_item = 0;  // Of a List.
    };

    struct ByParts {
        size_t operator()(const vm::Vec* vec) const { return static_cast<size_t>(hash_of_vec(*vec)); }
        bool operator()(const vm::Vec* first, const vm::Vec* second) const { return is_same_vec(*first, *second); }
    };

    // write_data.cpp
    void value(vm::Value value);
    void held_value(const ScriptProcess& process);
    void introduce(vm::Value value);
    void introduce_container(vm::Value value);
    bool introduce_bundled_constant(const vm::Cell& cell);
    void introduce_constant(const vm::Origin& origin);
    void introduce_method(const vm::Native& native, vm::Value object);
    void introduce_instance(const vm::Instance& instance);
    void introduce_closure(vm::Closure& closure);
    std::vector<vm::StoreVariable> other_variables(const vm::Store& store);
    void ended_process(const ScriptProcess& process);
    void contents(Unwritten unwritten);
    void flush();

    // script_table.cpp
    uint32_t script(vm::Script& script);
    void script_table(SaveImage& image);
    static void free_name(Packer& table, const vm::FreeName& free);

    // texts.cpp
    void introduce_text(const vm::TextValue& text);
    void message(const vm::Message& own);
    static void dialogue_functions(Packer& table, const vm::Script& script);
    void seen();

    // runs.cpp
    void known_scripts(Packer& table);
    void runs();
    void run(const Run& run);

    // variations.cpp
    void variations();
    void variations(std::vector<const Variations::Entry*> entries);

    // stubs.cpp
    void stowed_objects();
    void stub(const ScriptProcess& strand, SavedState state);
    void parcels();

    // stow.cpp
    // Tells whether the cell is left out of the parcel, and so has been written.
    bool mention_outside(vm::Value value);

    // kept.cpp
    void kept();

    // renames.cpp
    void renames(Packer& table);

    // identity.cpp
    // For a number that tells only how the state came about.
    uint64_t incidental(uint64_t number) const { return noticed_ == nullptr ? number : 0; }
    void starter_identity(const ScriptProcess& process);
    void time_left(double deadline);
    void beat_identity(const FrameLayout& layout, const vm::Value* base);

    // writer.cpp
    void number_processes();
    void living_state();
    void objects();
    void modules();
    void globals();
    void object_data();
    void processes();
    void strand(const ScriptProcess& strand);
    void callee(const ScriptProcess& strand);
    void frames(const ScriptProcess& strand);
    const FrameLayout& description(vm::Word* pc);
    void slot(const vm::Live& live, const vm::Value* base);
    uint32_t number_of(const ScriptProcess& strand) { return strands_.add(&strand).first; }
    void reference(const ScriptProcess& strand);
    void queues();
    void rank(uint64_t rank);
    void directing();
    void repairs();
    void channel(const Channel& channel);

    const Runtime& runtime_;
    const Scheduler& scheduler_;
    const Noticed* noticed_;
    Cargo* cargo_ = nullptr;       // For a parcel.
    std::vector<uint64_t> ranks_;  // These two are for an identity.
    std::vector<uint64_t> living_numbers_;
    Packer output_;
    LongStringWriter long_strings_;
    Numbering cells_;
    // The first of each value. Which Vecs share a cell must not show in the bytes.
    std::unordered_set<const vm::Vec*, ByParts, ByParts> vecs_;
    Numbering strands_;
    Numbering key_sets_;
    Numbering functions_;
    Numbering structures_;
    Numbering messages_;
    Numbering descriptions_;
    std::deque<FrameLayout> layouts_;
    std::unordered_map<const vm::Script*, uint32_t> script_numbers_;
    std::vector<vm::Script*> scripts_;
    std::set<vm::Lineage*> lenders_;  // Of constants that name no version.
    std::unordered_map<uint64_t, const vm::Store*> stores_of_runs_;
    std::vector<Unwritten> unwritten_;
    std::vector<vm::Frame> frames_;
    std::unordered_map<const vm::Script*, std::vector<vm::StoreVariable>> foreign_variables_;
    uint32_t last_referred_ = 0;
    uint64_t last_rank_ = 0;
};

}  // namespace bide::runtime
