#include "runtime/scheduling/holdings.hpp"

#include <unordered_set>

#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

// It works on the C++ heap, so that it does not take the memory that is short.
class Holdings {
public:
    Holdings(const Scheduler& scheduler, uint16_t sandbox)
        : scheduler_{scheduler}, machine_{scheduler.services.machine}, sandbox_{sandbox} {}

    size_t measure(size_t enough) {
        add_roots();
        while (!waiting_.empty() && bytes_ <= enough) {
            vm::Cell& cell = *waiting_.back();
            waiting_.pop_back();
            bytes_ += look_into(cell);
        }
        return bytes_;
    }

private:
    void add(const vm::Cell* cell) {
        if (cell != nullptr && !cell->has(vm::Cell::pinned) && seen_.insert(cell).second)
            waiting_.push_back(const_cast<vm::Cell*>(cell));
    }
    void add(Value value) {
        if (value.is_cell()) add(value.as_cell());
    }
    size_t add_all(std::span<const Value> values) {
        for (const Value value : values) add(value);
        return values.size_bytes();
    }

    void add_roots() {
        for (const auto& [process, sandbox] : scheduler_.mods.members()) {
            if (sandbox == sandbox_) add(process);
        }
        for (const auto& lineage : machine_.lineages()) {
            if (lineage->sandbox == sandbox_) add(lineage->module);
        }
        const std::string start = scheduler_.mods.sandboxes[sandbox_].prefix + after_prefix;
        for (size_t slot = 0; slot < machine_.globals.size(); ++slot) {
            if (machine_.global_names[slot]->view().starts_with(start)) add(machine_.globals[slot]);
        }
    }

    // Each gives the bytes of the cell and of the blocks that it owns.
    size_t look_into(vm::Cell& cell) {
        switch (cell.kind) {
            case vm::Kind::string: return look_into_string(static_cast<vm::String&>(cell));
            case vm::Kind::list: {
                const auto& list = static_cast<vm::List&>(cell);
                add_all(list.span());
                return sizeof list + size_t{list.capacity} * sizeof(Value);
            }
            case vm::Kind::map: return look_into_map(static_cast<vm::Map&>(cell));
            case vm::Kind::closure: {
                auto& closure = static_cast<vm::Closure&>(cell);
                if (closure.store == nullptr || closure.store->script->lineage->sandbox != sandbox_)
                    return sizeof closure;
                add(closure.store);
                for (const vm::Box* box : std::span{closure.captures(), closure.count}) add(box);
                return sizeof closure + closure.count * sizeof(Value);
            }
            case vm::Kind::store: {
                const auto& store = static_cast<vm::Store&>(cell);
                if (store.script->lineage->sandbox != sandbox_ && !store.script->is_internal) return 0;
                add(store.arguments);
                return sizeof store + add_all({store.slots, store.count});
            }
            case vm::Kind::instance: {
                auto& instance = static_cast<vm::Instance&>(cell);
                add(&machine_.structs.store_of(instance));
                return sizeof instance + add_all(machine_.structs.fields_of(instance));
            }
            case vm::Kind::box: add(static_cast<vm::Box&>(cell).value); return sizeof(vm::Box);
            case vm::Kind::bound_method:
                add(static_cast<vm::BoundMethod&>(cell).instance);
                return sizeof(vm::BoundMethod);
            case vm::Kind::text: return sizeof(vm::TextValue) + add_all(static_cast<vm::TextValue&>(cell).values());
            case vm::Kind::fault: add(static_cast<vm::Fault&>(cell).value); return sizeof(vm::Fault);
            case vm::Kind::process: return look_into_strand(static_cast<ScriptProcess&>(cell));
            case vm::Kind::fork:
                for (const ScriptProcess* branch : static_cast<Fork&>(cell).branches()) add(branch);
                return sizeof(Fork) + static_cast<Fork&>(cell).branches().size_bytes();
            case vm::Kind::group: return sizeof(vm::Group);
            case vm::Kind::vec: return sizeof(vm::Vec);
            case vm::Kind::method: return sizeof(vm::Method);
            case vm::Kind::free:
            case vm::Kind::object:
            case vm::Kind::native: break;
        }
        return 0;
    }

    size_t look_into_string(vm::String& string) {
        if (!string.has(vm::Cell::external)) return sizeof string + string.size;
        const vm::StringBuffer* buffer = static_cast<vm::LongString&>(string).buffer;
        return sizeof(vm::LongString) + (seen_.insert(buffer).second ? vm::StringBuffer::bytes(buffer->capacity) : 0);
    }

    size_t look_into_map(const vm::Map& map) {
        if (map.is_record()) return sizeof map + add_all({map.values, map.fields});
        machine_.maps.for_each(map, [this](Value key, Value item) {
            add(key);
            add(item);
        });
        return sizeof map + static_cast<size_t>(vm::Table::bytes(map.table->capacity));
    }

    size_t look_into_strand(ScriptProcess& strand) {
        if (!strand.has_ended() && scheduler_.mods.sandbox_of(strand.root()) != sandbox_) return 0;
        add(strand.value);
        if (strand.has_ended()) add(strand.home());
        const bool has_channel =
            strand.state == ScriptProcess::State::locked || strand.state == ScriptProcess::State::listening;
        if (has_channel && strand.channel->key.kind == ChannelKey::Kind::event) add(strand.channel->key.name());
        if (strand.stack == nullptr) return sizeof strand;
        add_all({strand.stack, machine_.top_of(strand)});
        return sizeof strand + static_cast<size_t>(strand.limit - strand.stack) * sizeof(Value);
    }

    const Scheduler& scheduler_;
    vm::Machine& machine_;
    uint16_t sandbox_;
    size_t bytes_ = 0;
    std::unordered_set<const void*> seen_;
    std::vector<vm::Cell*> waiting_;
};

}  // namespace

size_t measure_holdings(const Scheduler& scheduler, uint16_t sandbox, size_t enough) {
    return Holdings{scheduler, sandbox}.measure(enough);
}

}  // namespace bide::runtime
