#include "runtime/scripts/relinker.hpp"

#include <algorithm>

#include "compiler/compiler.hpp"
#include "vm/constants.hpp"
#include "vm/vecs.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

using Addresses = vm::HashMap<const void*, void*>;

bool is_container(Value value) { return value.is<vm::List>() || value.is<vm::Map>(); }
// It has no origin, so no other table shares it.
bool is_part_of_a_default(Value value) { return is_container(value) && !value.as_cell()->has(vm::Cell::has_origin); }

template <class T>
void follow(T*& pointer, const Addresses& links) {
    if (const auto found = links.find(pointer); found != links.end()) pointer = static_cast<T*>(found->second);
}

void follow(Value& value, const Addresses& links) {
    const auto found = value.is_cell() ? links.find(value.as_cell()) : links.end();
    if (found == links.end()) return;
    auto* cell = static_cast<vm::Cell*>(found->second);
    value = value.is<vm::List>()  ? Value::of(static_cast<vm::List*>(cell))
            : value.is<vm::Map>() ? Value::of(static_cast<vm::Map*>(cell))
                                  : Value::of(static_cast<vm::Closure*>(cell));
}

// A List's items, or a Map's keys and values in turn.
vm::Vector<Value> contents_of(vm::Machine& machine, Value table) {
    vm::Vector<Value> all{&machine.memory};
    if (table.is<vm::List>()) {
        all.assign(table.as<vm::List>()->span().begin(), table.as<vm::List>()->span().end());
    } else {
        machine.maps.for_each(*table.as<vm::Map>(),
                              [&all](Value key, Value item) { all.insert(all.end(), {key, item}); });
    }
    return all;
}

}  // namespace

bool Relinker::relink(vm::Script& script) {
    if (script.is_superseded) return false;
    for (const vm::Import& import : script.imports) {
        vm::Script& now = *import.script->lineage->current;
        if (&now == import.script) continue;
        if (!pair(import.script, &now)) return false;
        for (const auto& [module, name] : script.imported_names) {
            if (module == now.lineage && !pair_export(*import.script, now, name)) return false;
        }
    }
    for (const vm::ConstantPart& part : script.parts) {
        if (!can_rewrite(part.value, part.names_function)) return false;
    }
    for (const auto& structure : script.structures) {
        for (const vm::Structure::Member& field : structure->fields) {
            if (is_part_of_a_default(field.fallback) && !can_rewrite(field.fallback, false)) return false;
        }
    }
    vm::reserve_one_more(scripts_);
    old_fingerprints_.emplace(&script, script.fingerprint);
    scripts_.push_back(&script);
    rewrite(script, newer_);
    return true;
}

void Relinker::undo() noexcept {
    for (vm::Script* script : scripts_) rewrite(*script, older_);
    scripts_.clear();
    old_fingerprints_.clear();
    newer_.clear();
    older_.clear();
}

const vm::Function& Relinker::earlier(const vm::Function& function) const {
    const auto found = older_.find(&function);
    return found != older_.end() ? *static_cast<const vm::Function*>(found->second) : function;
}

// What was one must stay one, and two must stay two.
bool Relinker::pair(void* old_one, void* new_one) {
    if (const auto known = newer_.find(old_one); known != newer_.end()) return known->second == new_one;
    if (!older_.emplace(new_one, old_one).second) return false;
    newer_.emplace(old_one, new_one);
    return true;
}

bool Relinker::pair_export(const vm::Script& old_module, const vm::Script& new_module, vm::String* name) {
    vm::Function* old_function = old_module.find_function(name);
    vm::Function* new_function = new_module.find_function(name);
    if (old_function != nullptr || new_function != nullptr)
        return old_function != nullptr && new_function != nullptr && pair_functions(*old_function, *new_function);
    const auto old_constant = std::ranges::find(old_module.constants, name, &vm::NamedConstant::name);
    const auto new_constant = std::ranges::find(new_module.constants, name, &vm::NamedConstant::name);
    return new_constant != new_module.constants.end() && pair_values(old_constant->value, new_constant->value);
}

bool Relinker::pair_functions(vm::Function& old_function, vm::Function& new_function) {
    if (old_function.script->lineage != new_function.script->lineage || old_function.name != new_function.name ||
        old_function.required != new_function.required || old_function.parameters != new_function.parameters)
        return false;
    vm::Structure* old_struct = old_function.structure;
    vm::Structure* new_struct = new_function.structure;
    if (old_struct != nullptr || new_struct != nullptr) {
        constexpr auto name = &vm::Structure::Member::name;
        if (old_struct == nullptr || new_struct == nullptr ||
            !std::ranges::equal(old_struct->fields, new_struct->fields, {}, name, name) ||
            !pair(old_struct, new_struct))
            return false;
    }
    return pair(&old_function, &new_function) &&
           pair(placeholder_of(machine_, old_function).as_cell(), placeholder_of(machine_, new_function).as_cell());
}

// The compiler bounds how deep constants nest.
bool Relinker::pair_values(Value old_value, Value new_value) {
    if (old_value == new_value) return true;
    if (!old_value.is_cell() || !new_value.is_cell() || old_value.as_cell()->kind != new_value.as_cell()->kind)
        return false;
    if (old_value.is<vm::String>()) return old_value.as<vm::String>()->view() == new_value.as<vm::String>()->view();
    if (old_value.is<vm::Vec>()) return is_same_vec(*old_value.as<vm::Vec>(), *new_value.as<vm::Vec>());
    if (old_value.is<vm::Closure>())
        return pair_functions(*old_value.as<vm::Closure>()->function, *new_value.as<vm::Closure>()->function);
    if (!is_constant_part(old_value) || !is_constant_part(new_value)) return false;
    if (!newer_.contains(old_value.as_cell())) {
        const vm::Script& old_home = *machine_.origins.at(old_value.as_cell()).script;
        const vm::Script& new_home = *machine_.origins.at(new_value.as_cell()).script;
        const auto are_alike = [this](Value first, Value second) { return pair_values(first, second); };
        if (&old_home == &new_home || old_home.lineage != new_home.lineage ||
            !std::ranges::equal(contents_of(machine_, old_value), contents_of(machine_, new_value), are_alike))
            return false;
    }
    return pair(old_value.as_cell(), new_value.as_cell());
}

// A key is found by its address, and each store has its own copy of a pattern, with the tables that are in it.
bool Relinker::can_rewrite(Value table, bool is_pattern) const {
    const vm::Vector<Value> contents = contents_of(machine_, table);
    for (size_t index = 0; index < contents.size(); ++index) {
        const Value value = contents[index];
        if (is_part_of_a_default(value) && !can_rewrite(value, false)) return false;
        const bool is_key = table.is<vm::Map>() && index % 2 == 0;
        if (value.is_cell() && newer_.contains(value.as_cell()) && (is_key || (is_pattern && is_container(value))))
            return false;
    }
    return true;
}

void Relinker::rewrite(vm::Script& script, const Links& links) noexcept {
    machine_.heap.finish_marking();
    rewrite_code(script, links);
    for (vm::Import& import : script.imports) follow(import.script, links);
    for (vm::Live& live : script.lives) follow(live.value, links);
    for (vm::NamedConstant& constant : script.constants) follow(constant.value, links);
    for (Value& value : script.constant_values) follow(value, links);
    for (Value& value : script.roots->span()) follow(value, links);
    for (const vm::ConstantPart& part : script.parts) rewrite_items(part.value, links);
    for (const auto& structure : script.structures) {
        for (vm::Structure::Member& field : structure->fields) {
            follow(field.fallback, links);
            if (is_part_of_a_default(field.fallback)) rewrite_items(field.fallback, links);
        }
    }
    compiler::find_fingerprint(script);
}

void Relinker::rewrite_code(vm::Script& script, const Links& links) const noexcept {
    for (size_t pc = 0; pc < script.code.size();) {
        const vm::Op op = script.code[pc].narrow.op;
        const vm::OpInfo& info = info_of(op);
        vm::Word* word = script.code.data() + pc + 1;
        pc += static_cast<size_t>(info.length());
        const bool loads_an_import = op == vm::Op::Load && script.code[pc].narrow.op == vm::Op::CallNative &&
                                     script.code[pc + 1].pointer == &import_;
        if (loads_an_import) {
            auto* module = reinterpret_cast<vm::Script*>(static_cast<uintptr_t>(word->bits));
            follow(module, links);
            word->bits = reinterpret_cast<uintptr_t>(module);
        } else if (info.operands.ends_with('f') || info.operands.ends_with('u')) {
            follow(word->pointer, links);
        } else if (info.operands.ends_with('k')) {
            // An instruction with a third word works only on Numbers.
            Value constant = word->constant();
            follow(constant, links);
            word->bits = constant.bits();
        }
    }
}

void Relinker::rewrite_items(Value table, const Links& links) noexcept {
    const auto rewrite_item = [&](Value& item) {
        follow(item, links);
        if (is_part_of_a_default(item)) rewrite_items(item, links);
    };
    if (table.is<vm::List>()) {
        std::ranges::for_each(table.as<vm::List>()->span(), rewrite_item);
        return;
    }
    vm::Map& map = *table.as<vm::Map>();
    machine_.maps.for_each(map, [&](Value key, Value item) {
        if (is_container(item) || item.is<vm::Closure>()) rewrite_item(*machine_.maps.find(map, key));
    });
}

}  // namespace bide::runtime
