#include <fmt/ranges.h>

#include "runtime/to_cpp/function_writer.hpp"

// Variables that are not in registers, new cells, and items.
namespace bide::to_cpp {

namespace {

// With more, the cell is not a small one.
constexpr size_t most_items_in_line = 12;
constexpr size_t most_captures_in_line = 32;
constexpr size_t most_fields_in_line = 32;

}  // namespace

// A call in a loop makes the C++ compiler keep Numbers in memory, so where the barrier is unlikely to have work, an
// exit takes its place.
void FunctionWriter::store(std::string_view holder, std::string_view slot, const std::string& value,
                           const Guess& guess) {
    const std::string place = temporary("Value*", fmt::format("&{}", slot));
    if (guess.is_only(Guess::number | Guess::boolean)) {
        leave_if(fmt::format("is_guarded && (is_cell(*{}) || *context.keeper != nullptr)", place));
    } else {
        line("if (BIDE_RARE(is_guarded)) overwrite(context, steps, {}, {});", holder, place);
    }
    line("*{} = {};", place, value);
}

std::string FunctionWriter::make(std::string_view type, std::string_view kind, std::string_view more) {
    std::string cell = temporary("auto*", fmt::format("make<{}>(context, steps, {}_kind, {})", type, kind, more));
    leave_if(cell + " == nullptr");
    return cell;
}

std::vector<std::string> FunctionWriter::inputs_as_values() {
    std::vector<std::string> values(node_->inputs.size());
    for (size_t index = 0; index < values.size(); ++index) values[index] = input_as(Form::any, index);
    return values;
}

void FunctionWriter::variables() {
    const Op op = node_->op;
    const std::string store_text = fmt::format("store_of({})", environment(node_->frame));
    std::string holder;
    std::string slot;
    if (op == Op::GetArguments) {
        slot = store_text + "->arguments";
    } else if (uses_a_global(op)) {
        slot = fmt::format("context.globals[slot_in{}]", word());
    } else if (op == Op::GetStore || op == Op::SetStore) {
        holder = store_text;
        slot = fmt::format("{}->slots[slot_in{}]", holder, word());
    } else {
        holder = op == Op::GetBox || op == Op::SetBox ? fmt::format("as<Box>({})", input_as(Form::any, 0))
                                                      : fmt::format("captures_of(as<Closure>({}))[{}]",
                                                                    environment(node_->frame), node_->word->narrow.b);
        slot = holder + "->value";
    }
    if (!node_->outputs.empty()) return give({Form::any, slot});
    const size_t last = node_->inputs.size() - 1;
    const std::string value = input_as(Form::any, last);
    // Globals are all marked when a cycle begins, so they need no barrier.
    if (holder.empty()) return line("{} = {};", slot, value);
    store(holder, slot, value, guess(last));
}

void FunctionWriter::construction() {
    const Op op = node_->op;
    if (op == Op::NewList && node_->inputs.size() > most_items_in_line) return give_result(perform());
    const std::vector<std::string> values = inputs_as_values();
    if (op == Op::NewBox || op == Op::RenewBox) {
        const std::string box = make("Box", "box", "0");
        line("{}->value = {};", box, op == Op::NewBox ? values[0] : fmt::format("as<Box>({})->value", values[0]));
        return give({Form::any, fmt::format("tagged(other_tag, {})", box)});
    }
    if (op == Op::NewClosure) {
        const std::span<const vm::Capture> captures = node_->word[1].as<vm::Function>()->captures;
        if (captures.size() > most_captures_in_line) return line("{}", leave());
        const std::string closure = make("Closure", "closure", fmt::format("{} * sizeof(Box*)", captures.size()));
        line("{}->count = {};", closure, captures.size());
        line("{}->store = store_of({});", closure, environment(node_->frame));
        line("{}->function = pointer_in<Function>({} + 1);", closure, word());
        auto value = values.begin();
        for (size_t index = 0; index < captures.size(); ++index) {
            line("captures_of({})[{}] = {};", closure, index,
                 captures[index].from_register ? fmt::format("as<Box>({})", *value++)
                                               : fmt::format("captures_of(as<Closure>({}))[{}]",
                                                             environment(node_->frame), captures[index].index));
        }
        return give({Form::any, fmt::format("tagged(closure_tag, {})", closure)});
    }
    const bool is_list = op == Op::NewList;
    const std::string cell =
        make(is_list ? "List" : "Map", is_list ? "list" : "map", fmt::format("{} * sizeof(Value)", values.size()));
    const std::string row = temporary("Value*", fmt::format("reinterpret_cast<Value*>({} + 1)", cell));
    if (is_list) {
        line("{0}->size = {0}->capacity = {1}; {0}->items = {2};", cell, values.size(), row);
    } else {
        line("{0}->capacity = Byte({1}); {0}->fields = {1}; {0}->values = {2};", cell, values.size(), row);
        line("{}->shape = *pointer_in<std::uint16_t>({} + 1);", cell, word());
    }
    for (size_t index = 0; index < values.size(); ++index) line("{}[{}] = {};", row, index, values[index]);
    give({is_list ? Form::list : Form::map, cell});
}

// The VM makes the first, and the cache keeps the numbers that it gave the struct and the store.
void FunctionWriter::new_instance() {
    const vm::Structure& structure = *node_->word[1].as<vm::Structure>();
    const auto has_plain_default = [](const vm::Structure::Member& field) {
        return !field.fallback.is_cell() && !field.fallback.is_address();
    };
    const size_t count = structure.fields.size();
    if (count == 0 || count > most_fields_in_line ||
        !std::ranges::all_of(std::span{structure.fields}.subspan(node_->inputs.size()), has_plain_default))
        return give_result(perform());
    const std::string cache = fmt::format("links[{}]", links_.add_cache());
    std::string condition = cache + ".structure != UINT16_MAX";
    std::string store = fmt::format("store_of({})", environment(node_->frame));
    if (structure.script != graph_.function_of(*node_).script) {
        const std::string constructor = fmt::format("pointer_in<Structure>({} + 1)->constructor", word());
        condition +=
            fmt::format(" && {}->identity == {:#x}U", constructor, program_.identity_of(*structure.constructor));
        store = fmt::format("module_of({})", constructor);
    }
    condition += fmt::format(" && context.stores[{}.slot] == {} && {} != nullptr", cache, store, store);
    std::vector<std::string> values = inputs_as_values();
    for (const vm::Structure::Member& field : structure.fields) {
        const bool is_given = field.slot < node_->inputs.size();
        if (is_given && input(field.slot).form != Form::any) continue;
        if (!has_plain_default(field)) {
            condition += fmt::format(" && {} != absent", values[field.slot]);
            continue;
        }
        const std::string fallback = as(Form::any, read({.constant = field.fallback}));
        if (is_given) values[field.slot] = fmt::format("{0} != absent ? {0} : {1}", values[field.slot], fallback);
        if (!is_given) values.push_back(fallback);
    }
    line("if (!BIDE_RARE(!({}))) {{", condition);
    const std::string instance = make("Instance", "instance", fmt::format("{} * sizeof(Value)", count));
    line("number_from({}, {});", cache, instance);
    for (size_t slot = 0; slot < count; ++slot) line("fields_of({})[{}] = {};", instance, slot, values[slot]);
    give({Form::instance, instance});
    line("{}", go_to(node_->next));
    line("}}");
    const std::string made = perform();
    line("{0}.structure = as<Instance>({1})->structure; {0}.slot = store_number_of(as<Instance>({1}));", cache, made);
    give_result(made);
}

// Opens a block for where the container is a List that has the position, and gives its name. Empty if it cannot be.
std::string FunctionWriter::position_in(const Narrowed& list) {
    const Expression key = input(1);
    if (!guess(0).may_be(Guess::list | Guess::unknown) || !(is_numeric(key.form) || key.form == Form::any) ||
        guess(1).is_only(Guess::string))
        return "";
    std::string position =
        temporary("Value", fmt::format(fmt::runtime(key.form == Form::whole    ? "static_cast<Value>({})"
                                                    : key.form == Form::number ? "position_of({})"
                                                                               : "position_of(as_number({}))"),
                                       key.text));
    const std::string is_writable =
        node_->op == Op::SetIndex ? fmt::format(" && !has_flag({}, frozen_flag)", list.pointer) : "";
    line("if (!BIDE_RARE(!({} && {} < {}->size{}))) {{", list.test, position, list.pointer, is_writable);
    return position;
}

void FunctionWriter::get_index() {
    const Narrowed list = narrow(input(0), Form::list);
    if (const std::string position = position_in(list); !position.empty()) {
        give({Form::any, fmt::format("{}->items[{}]", list.pointer, position)});
        line("{}", go_to(node_->next));
        line("}}");
    }
    if (guess(0).is_only(Guess::list | Guess::nil | Guess::boolean)) return line("{}", leave());
    give_result(serve("get_index", fmt::format("{}", fmt::join(inputs_as_values(), ", "))));
}

void FunctionWriter::set_index() {
    const Narrowed list = narrow(input(0), Form::list);
    if (const std::string position = position_in(list); !position.empty()) {
        store(list.pointer, fmt::format("{}->items[{}]", list.pointer, position), input_as(Form::any, 2), guess(2));
        line("{}", go_to(node_->next));
        line("}}");
    }
    if (guess(0).is_only(Guess::list | Guess::nil | Guess::boolean)) return line("{}", leave());
    serve("set_index", fmt::format("{}", fmt::join(inputs_as_values(), ", ")));
}

}  // namespace bide::to_cpp
