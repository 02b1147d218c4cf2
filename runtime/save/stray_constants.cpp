#include "runtime/save/stray_constants.hpp"

#include <algorithm>

#include "compiler/patch/constant_match.hpp"
#include "runtime/patch/substitution.hpp"
#include "vm/constants.hpp"
#include "vm/vecs.hpp"

namespace bide::runtime {

using vm::no_index;
using vm::Value;

namespace {

// All that is at paths which differ only in positions, as an edit may have shifted those.
struct Shelf {
    explicit Shelf(vm::Memory& memory) : strays{&memory}, parts{&memory} {}

    vm::Vector<const StrayConstants::Stray*> strays;
    vm::Vector<Value> parts;
    bool is_by_position = false;  // In its last step.
    bool is_within_position = false;
};

// A step with its position left out, if it has one.
std::string_view without_position(std::string_view step, bool is_in_list) {
    if (is_in_list) return "[]";
    if (step.starts_with("[key ") || step.starts_with("[value ")) return step.substr(0, step.find(' '));
    return step.starts_with('[') ? step : compiler::name_in_title(step);
}

// The shelves of today's scripts, each after the one that holds it.
class Shelves {
public:
    explicit Shelves(vm::Memory& memory) : all{&memory}, memory_{memory}, numbers_{&memory}, scripts_{&memory} {}

    void add(const StrayConstants::Stray& stray, std::span<const std::string_view> path) {
        if (scripts_.insert(stray.script).second) add_parts(*stray.script);
        uint32_t shelf = no_index;
        for (const std::string_view step : path) {
            // A number is a position in a List, and a key in a Map.
            const bool is_number = step.size() > 2 && step[0] == '[' && step[1] >= '0' && step[1] <= '9';
            auto found = numbers_.find({stray.script, shelf, without_position(step, false)});
            if (found == numbers_.end() && is_number) found = numbers_.find({stray.script, shelf, "[]"});
            if (found == numbers_.end()) return;
            shelf = found->second;
            if (!step.starts_with('[') && step.find('#') != std::string_view::npos) all[shelf].is_by_position = true;
        }
        if (shelf != no_index) all[shelf].strays.push_back(&stray);
    }

    vm::Vector<Shelf> all;

private:
    void add_parts(const vm::Script& script) {
        vm::Vector<uint32_t> shelves{&memory_};
        for (const vm::ConstantPart& part : script.parts) {
            const bool is_inner = part.parent != no_index;
            const uint32_t outer = is_inner ? shelves[part.parent] : no_index;
            const std::string_view step =
                without_position(part.step->view(), is_inner && script.parts[part.parent].value.is<vm::List>());
            const auto [place, is_new] =
                numbers_.try_emplace({&script, outer, step}, static_cast<uint32_t>(all.size()));
            Shelf& shelf = is_new ? all.emplace_back(memory_) : all[place->second];
            shelf.parts.push_back(part.value);
            shelf.is_by_position |= step != part.step->view();
            shelf.is_within_position |= is_inner && (all[outer].is_by_position || all[outer].is_within_position);
            shelves.push_back(place->second);
        }
    }

    vm::Memory& memory_;
    std::pmr::map<std::tuple<const vm::Script*, uint32_t, std::string_view>, uint32_t> numbers_;
    std::pmr::unordered_set<const vm::Script*> scripts_;
};

bool is_same_item(Value first, Value second) {
    if (first.is<vm::Vec>() && second.is<vm::Vec>()) return is_same_vec(*first.as<vm::Vec>(), *second.as<vm::Vec>());
    return first == second || (first.is<vm::String>() && second.is<vm::String>() &&
                               first.as<vm::String>()->view() == second.as<vm::String>()->view());
}

}  // namespace

// One level is enough, as the Lists and Maps in the copy are strays too.
bool StrayConstants::is_unchanged(const Stray& stray) const {
    if (stray.given == stray.copy) return false;
    if (stray.copy.is<vm::List>())
        return std::ranges::equal(stray.copy.as<vm::List>()->span(), stray.given.as<vm::List>()->span(), is_same_item);
    const vm::Map& given = *stray.given.as<vm::Map>();
    bool is_same = stray.copy.as<vm::Map>()->size() == given.size();
    machine_.maps.for_each(*stray.copy.as<vm::Map>(), [&](Value key, Value item) {
        const Value* found = machine_.maps.find(given, key);
        is_same = is_same && found != nullptr && is_same_item(*found, item);
    });
    return is_same;
}

void StrayConstants::find_counterparts(compiler::ConstantMatch& match) const {
    Shelves shelves{machine_.memory};
    for (const Stray& stray : strays)
        shelves.add(stray, std::span{steps}.subspan(stray.path_begin, stray.path_end - stray.path_begin));
    const auto is_equal = [&](Value first, Value second) {
        return match.items.hash_of(first) == match.items.hash_of(second);
    };
    for (const Shelf& shelf : shelves.all) {
        vm::Vector<Value> olds{&machine_.memory};
        for (const Stray* stray : shelf.strays) {
            if (!shelf.is_by_position && !shelf.is_within_position) match.pair(stray->copy, shelf.parts.front());
            if (stray->given != stray->copy && is_equal(stray->copy, stray->given))
                match.pair(stray->copy, stray->given);
            if (match.counterpart(stray->copy).is_nil()) olds.push_back(stray->copy);
        }
        if (olds.empty()) continue;
        vm::Vector<Value> news{shelf.parts, &machine_.memory};
        std::erase_if(news, [&](Value part) { return match.is_taken(part); });
        const auto matches = match.items.match(olds, news, compiler::ConstantItems::Extent::some);
        for (size_t index = 0; index < olds.size(); ++index) {
            // A part of an item that the save does not hold may be like the same part of any other.
            if (matches[index] != no_index && (shelf.is_by_position || is_equal(olds[index], news[matches[index]])))
                match.pair(olds[index], news[matches[index]]);
        }
    }
}

void StrayConstants::settle(ProcessTable& processes, std::span<const Value> cells, std::span<Value> globals) {
    if (std::ranges::all_of(strays, [this](const Stray& stray) { return is_unchanged(stray); })) return;
    const auto substitute = [&](Substitution::Reach reach, Substitution::Replacement replacement) {
        Substitution substitution{machine_, std::move(replacement), reach};
        substitution.in_state(processes, cells, globals);
        for (const Value cell : cells) {
            if (compiler::is_table(cell) && cell.as_cell()->has(vm::Cell::frozen) &&
                !cell.as_cell()->has(vm::Cell::has_origin))
                substitution.in_table(cell);
        }
        return substitution;
    };

    vm::HashMap<const vm::Cell*, Value> copies{&machine_.memory};
    for (const Stray& stray : strays) {
        copies.emplace(stray.given.as_cell(), stray.copy);
        copies.emplace(stray.copy.as_cell(), stray.copy);
    }
    Substitution undoing = substitute(Substitution::Reach::everything, [&](Value constant) {
        const auto found = copies.find(constant.as_cell());
        return found != copies.end() ? found->second : constant;
    });
    for (const Stray& stray : strays) undoing.in_table(stray.copy);

    compiler::ConstantMatch match{
        machine_, [&](const vm::Cell& cell) { return !cell.has(vm::Cell::has_origin) && copies.contains(&cell); }};
    find_counterparts(match);
    substitute(Substitution::Reach::all_code, [&](Value constant) {
        const Value found = match.counterpart(constant);
        // One that names a function needs a store.
        return found.is_nil() || owner_of_pattern(machine_, found) != nullptr ? constant : found;
    });
}

}  // namespace bide::runtime
