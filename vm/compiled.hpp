#pragma once

#include <algorithm>
#include <exception>

#include "base/extensions.hpp"
#include "vm/code.hpp"
#include "vm/compiled_interface.hpp"
#include "vm/meter.hpp"

// Running scripts that were compiled ahead of time. docs/internals/compiled.md tells how.
namespace bide::vm {

struct Shape;

// Of all that compiled code takes for granted about a script. It must not have run yet.
uint64_t identity_of(const Script& script);
uint64_t identity_of(const Shape& shape);
// Never zero.
uint64_t identity_of(const Function& function, uint64_t of_script);

// Turns a script's compiled code on or off, by whether it is current, and no debugger or patch watches it.
void review_compiled(Script& script) noexcept;

class CompiledCode : public compiled::Context {
public:
    explicit CompiledCode(Machine& machine);

    // Gives the script its code from the library, if that was made from just this.
    void match(Script& script, const bide_compiled& library);
    // It may have several of one name, from different roots.
    static std::span<const compiled::CompiledScript> find(const bide_compiled& library, std::string_view name);
    static bool is_of_this_edition(const bide_compiled& library) { return library.edition == compiled::edition; }
    void forget_entries() { std::ranges::fill(recent_, Recent{}); }

    // Runs the strand from its marked instruction. Gives what its frame returns, or a native's signal, or else
    // `exited` once the strand is at the instruction that is left to the interpreter. It throws as that would.
    BIDE_ALWAYS_INLINE Value run(Strand& strand, Meter& meter, uint32_t max_depth) {
        Recent& recent = recent_[reinterpret_cast<uintptr_t>(strand.pc) / sizeof(Word) % recent_entries];
        if (recent.pc != strand.pc) [[unlikely]] {
            look_up(recent, strand.pc);
        }
        ++recent.credit;
        base = reinterpret_cast<compiled::Value*>(strand.base);
        // Each frame takes two slots or more, so one test bounds both the stack and the depth.
        limit = base + std::clamp<int64_t>(2 * (int64_t{max_depth} - strand.depth), 0, strand.limit - strand.base);
        const int64_t before = meter.steps;
        const auto [value, after] = recent.code(*this, base, recent.function, before, first_room, recent.entry);
        meter.steps = after;
        if (value == compiled::exited) finish_exit(strand, recent, before - after);
        return Value::from_bits(value);
    }

    Machine& machine;
    std::exception_ptr failure;  // Of a service. It is thrown once the frames are written out.

    // A Vec that an exit had no memory for.
    void owe_vec(Value* slot, uint32_t size, const Vec::Parts& parts) {
        if (owed_count_ < owed_.size()) owed_[owed_count_] = {slot, size, parts};
        ++owed_count_;
    }

private:
    static constexpr size_t recent_entries = 512;
    static constexpr int first_room = 100;

    struct Recent {
        Word* pc = nullptr;
        compiled::Code code = nullptr;
        const compiled::Function* function = nullptr;
        int entry = 0;
        int64_t credit = 0;  // Entries, less twice those that a wrong guess ended at once.
    };
    struct OwedVec {
        Value* slot;
        uint32_t size;
        Vec::Parts parts;
    };

    void look_up(Recent& recent, Word* marked) const;
    void finish_exit(Strand& strand, Recent& recent, int64_t steps_taken);
    void make_owed_vecs();
    void fill_link(const Strand& strand);

    Vector<Recent> recent_;
    Vector<OwedVec> owed_;
    size_t owed_count_ = 0;
};

compiled::Services compiled_services();

}  // namespace bide::vm
