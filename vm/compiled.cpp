#include "vm/compiled.hpp"

#include <algorithm>

#include "vm/hash.hpp"
#include "vm/machine.hpp"
#include "vm/vecs.hpp"

namespace bide::vm {

namespace {

// An exit that has no memory for more Vecs than this fails, with no collection first.
constexpr size_t most_owed_vecs = 128;
// An entry whose guesses are mostly wrong is slower than the interpreter, and is given up after so many.
constexpr int64_t most_wrong_guesses = 1000;

// An address differs from run to run, so compiled code reads it from the instruction.
uint64_t hash_of_constant(Value value) {
    if (value.is_cell()) return static_cast<uint64_t>(value.as_cell()->kind);
    if (value.is_address()) return UINT64_MAX;
    // The sign of the NaN that `0 / 0` gives depends on the processor.
    return value.is_number() ? Value::foreign_number(value.as_number()).bits() : value.bits();
}

uint64_t hash_of_arms(const MatchTable& table) {
    uint64_t hash = table.strings.size();
    for (const auto& [from, arm] : table.numbers) hash = combine(combine(hash, from.bits()), arm);
    Table& arms = *table.arms_by_value->table;
    for (const MapEntry& entry : std::span{arms.entries(), arms.used})
        hash = combine(combine(hash, hash_of_constant(entry.key)), entry.value.bits());
    return hash;
}

uint64_t hash_of_operand(const Word* pc, char operand) {
    switch (operand) {
        case 'a': return pc->narrow.a;
        case 'b':
        case 'B': return pc->narrow.b;
        case 'c':
        case 'C': return pc->narrow.c;
        case 'j': return static_cast<uint32_t>(pc->wide.wide);
        case 'k': return hash_of_constant(pc[1].constant());
        case 'm': return hash_of_constant(pc[2].constant());
        case 'r': return pc[1].bits;
        case 'q': return pc[2].bits;
        case 'h': return identity_of(*pc[1].as<Shape>());
        case 'x': return hash_of_arms(*pc[1].as<MatchTable>());
        case 'n': {
            const Native& native = *pc[1].as<Native>();
            return combine(hash_text(native.name->view()), static_cast<uint64_t>(native.origin));
        }
        // The source fixes the rest, or else compiled code reads it from the instruction.
        default: return 0;
    }
}

std::span<const compiled::Entry> entries_of(const Script& script) {
    return {script.compiled->entries, script.compiled->entry_count};
}

bool is_planned_exit(Op op) {
    return is_call(op) || op == Op::Goto || op == Op::Throw || op == Op::RunDefer || op == Op::EndDefer;
}

}  // namespace

uint64_t identity_of(const Script& script) {
    uint64_t hash = combine(combine(script.source_hash, hash_text(script.name())), script.language_version);
    for (size_t pc = 0; pc < script.code.size();) {
        const OpInfo& info = info_of(script.code[pc].narrow.op);
        hash = combine(hash, hash_text(info.name));
        for (const char operand : info.operands) hash = combine(hash, hash_of_operand(&script.code[pc], operand));
        pc += static_cast<size_t>(info.length());
    }
    for (const Function& function : script.functions) hash = combine(hash, function.frame_size);
    for (const auto& structure : script.structures) {
        for (const Structure::Member& field : structure->fields) hash = combine(hash, hash_of_constant(field.fallback));
    }
    for (const ResumePoint& point : script.points) hash = combine(combine(hash, point.pc), point.live);
    for (const Live& live : script.lives) hash = combine(combine(hash, live.place), live.parent);
    return hash;
}

uint64_t identity_of(const Shape& shape) {
    uint64_t hash = 0;
    for (String* key : std::span{shape.keys, shape.fields}) hash = combine(hash, hash_text(key->view()));
    // Zero is none, and a function's is odd.
    return (hash | 2) & ~uint64_t{1};
}

uint64_t identity_of(const Function& function, uint64_t of_script) { return combine(of_script, function.first_pc) | 1; }

void review_compiled(Script& script) noexcept {
    if (script.compiled == nullptr) return;
    const auto is_watched = [](const Function& function) { return function.entry->narrow.op == Op::CatchUp; };
    const bool is_on =
        !script.is_superseded && !script.is_debugged && std::ranges::none_of(script.functions, is_watched);
    if (is_on == script.runs_compiled()) return;
    for (Function& function : script.functions) {
        function.identity = is_on ? identity_of(function, script.compiled->identity) : 0;
        function.links = script.links.data();
    }
    for (const compiled::Entry& entry : entries_of(script)) {
        Word& word = script.code[entry.pc];
        word.narrow.is_marked = is_on && entry.is_marked;
        Function& function = script.function_at(&word);
        if (entry.pc == function.first_pc + 1) function.compiled = is_on ? entry.code : nullptr;
    }
}

CompiledCode::CompiledCode(Machine& machine)
    : Context{compiled_services()}, machine{machine}, recent_{&machine.memory}, owed_{&machine.memory} {
    steps = &machine.meter.steps;
    machine.heap.show_to(*this);
}

std::span<const compiled::CompiledScript> CompiledCode::find(const bide_compiled& library, std::string_view name) {
    const std::span scripts{library.scripts, library.script_count};
    const auto name_of = [](const compiled::CompiledScript& script) { return std::string_view{script.name}; };
    return std::ranges::equal_range(scripts, name, {}, name_of);
}

void CompiledCode::match(Script& script, const bide_compiled& library) {
    if (!is_of_this_edition(library) || script.lineage->sandbox != 0) return;
    const std::span namesakes = find(library, script.name());
    if (namesakes.empty() || !library.is_exact()) return;
    const auto found = std::ranges::find(namesakes, identity_of(script), &compiled::CompiledScript::identity);
    if (found == namesakes.end()) return;
    recent_.resize(recent_entries);
    owed_.resize(most_owed_vecs);
    script.links.resize(found->link_count);
    script.compiled = &*found;
    review_compiled(script);
}

void CompiledCode::look_up(Recent& recent, Word* marked) const {
    const Script& script = machine.script_at(marked);
    const auto entry = std::ranges::lower_bound(entries_of(script), script.pc_of(marked), {}, &compiled::Entry::pc);
    BIDE_ASSERT(entry->pc == script.pc_of(marked), "a marked instruction is an entry");
    const Function& function = script.function_at(marked);
    recent = {marked, entry->code, reinterpret_cast<const compiled::Function*>(&function),
              static_cast<int>(marked - function.entry)};
}

void CompiledCode::finish_exit(Strand& strand, Recent& recent, int64_t steps_taken) {
    strand.pc = reinterpret_cast<Word*>(const_cast<compiled::Word*>(pc));
    strand.base += std::exchange(top, 0);
    strand.depth += std::exchange(depth, 0);
    if (wanted != nullptr) fill_link(strand);
    if (failure != nullptr || owed_count_ != 0) [[unlikely]] {
        const std::exception_ptr thrown = std::exchange(failure, nullptr);
        if (owed_count_ != 0) make_owed_vecs();
        if (thrown != nullptr) std::rethrow_exception(thrown);
    }
    if (is_planned_exit(strand.pc->narrow.op) || steps_taken > 1 || *steps <= 0 || *keeper != nullptr) return;
    recent.credit -= 2;
    if (recent.credit < -most_wrong_guesses) recent.pc->narrow.is_marked = false;
}

void CompiledCode::fill_link(const Strand& strand) {
    const bool is_call = strand.pc->narrow.op == Op::CallMethod;
    const Value subject = strand.base[is_call ? strand.pc->narrow.a : strand.pc->narrow.b];
    compiled::Link link;
    uint64_t identity = 0;
    if (subject.is<Map>() && subject.as<Map>()->is_record()) {
        const Shape& shape = machine.maps.shape_of(*subject.as<Map>());
        identity = identity_of(shape);
        link.shape = shape.number;
    } else if (subject.is<Instance>()) {
        const Structure& structure = machine.structs.structure_of(*subject.as<Instance>());
        const Structure::Member* member = structure.find(strand.pc[1].field.name());
        identity = structure.constructor->identity;
        link.structure = structure.number;
        if (member != nullptr) link.method = reinterpret_cast<const compiled::Function*>(member->method);
    }
    for (const compiled::WantedLink* each = std::exchange(wanted, nullptr); each->identity != 0; ++each) {
        if (each->identity == identity) wanting[each->link] = link;
    }
}

// The interpreter would have held all of these, so it would have run out as well.
void CompiledCode::make_owed_vecs() {
    const size_t count = std::exchange(owed_count_, 0);
    try {
        if (count > owed_.size()) throw std::bad_alloc{};
        machine.heap.collect();
        for (const auto& [slot, size, parts] : std::span{owed_}.first(count))
            *slot = make_vec(machine.heap, size, parts[0], parts[1], parts[2]);
    } catch (const std::bad_alloc&) {
        throw ScriptError{ErrorKind::memory, "out of memory"};
    }
}

}  // namespace bide::vm
