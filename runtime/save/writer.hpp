#pragma once

#include <deque>

#include "runtime/save/frame_layout.hpp"
#include "runtime/save/packer.hpp"

namespace bide::runtime {

// Writes the state in one pass. A heap value is introduced where it is first mentioned, with just enough to make it,
// and its contents follow at the next `flush`. So sharing and cycles need no second pass, and depth no recursion.
class Writer {
public:
    explicit Writer(Runtime& runtime);

    void write(SaveImage& image);

private:
    // Gives each address a number, in order of first sight. No two are within 16 bytes of each other. Neighbours in
    // memory are kept together, as one large hash table would miss the cache for each.
    class Numbering {
    public:
        explicit Numbering(vm::Memory& memory) : regions_{&memory} {}

        // The number, and whether it is new.
        std::pair<uint32_t, bool> add(const void* address);

    private:
        static constexpr size_t grain = 16;
        using Region = std::array<uint32_t, 256>;  // Each number plus one.

        vm::HashMap<uintptr_t, Region> regions_;
        std::array<std::pair<uintptr_t, Region*>, 32> recent_{};
        uint32_t count_ = 0;
    };

    // write_data.cpp
    void value(vm::Value value);
    void introduce(vm::Value value);
    void introduce_container(vm::Value value);
    void introduce_constant(const vm::Origin& origin);
    void introduce_closure(vm::Closure& closure);
    vm::Vector<vm::StoreVariable> other_variables(const vm::Store& store);
    void ended_process(ScriptProcess& process);
    void contents(vm::Value holder);
    void flush();

    // writer.cpp
    uint32_t script(vm::Script& script);
    void script_table(SaveImage& image);
    void objects();
    void modules();
    void globals();
    void processes();
    void strand(ScriptProcess& strand);
    void frames(const ScriptProcess& strand);
    const FrameLayout& description(vm::Word* pc);
    void slot(const vm::Live& live, const vm::Value* base);
    void reference(const ScriptProcess& strand);
    void queues();
    void rank(uint64_t rank);
    void directing();
    void repairs();
    void channel(const Channel& channel);

    Runtime& runtime_;
    Scheduler& scheduler_;
    Packer output_;
    Numbering cells_;
    Numbering key_sets_;
    Numbering functions_;
    Numbering descriptions_;
    std::pmr::deque<FrameLayout> layouts_;
    vm::HashMap<const vm::Script*, uint32_t> script_numbers_;
    vm::Vector<vm::Script*> scripts_;
    vm::Vector<vm::Value> unwritten_;
    vm::Vector<vm::Frame> frames_;
    vm::HashMap<const vm::Script*, vm::Vector<vm::StoreVariable>> foreign_variables_{&runtime_.memory};
    uint32_t strand_count_ = 0;
    uint32_t last_referred_ = 0;
    uint64_t last_rank_ = 0;
};

}  // namespace bide::runtime
