#include "runtime/to_cpp/function_writer.hpp"
#include "vm/vecs.hpp"

// The fields of records, instances, Vecs and Objects, and finding methods.
namespace bide::to_cpp {

namespace {

// With more, a cache is quicker than a test of each.
constexpr size_t most_layouts = 6;

const vm::Structure::Member* member_of(const Site& layout, const vm::String* name) {
    return layout.structure != nullptr ? layout.structure->find(name) : nullptr;
}

Form vec_form_of(const Guess& guess) {
    return guess.is_only(Guess::vec2 | Guess::nil)   ? Form::vec2
           : guess.is_only(Guess::vec3 | Guess::nil) ? Form::vec3
                                                     : Form::any;
}

}  // namespace

// A site for each shape and struct that it may have. Empty unless those are few, and all known.
std::vector<const Site*> FunctionWriter::layouts_of(const Guess& container) const {
    std::vector<const Site*> layouts;
    if (container.may_be(Guess::unknown | Guess::vec)) return {};
    for (const int number : container.sites) {
        const Site& site = program_.guesser.site(number);
        if (site.changes_shape) return {};
        if (site.shape == nullptr && site.structure == nullptr) continue;
        const auto same = std::ranges::find_if(layouts, [&](const Site* other) {
            return other->shape == site.shape && other->structure == site.structure;
        });
        if (same == layouts.end()) {
            layouts.push_back(&site);
        } else if (site.is_frozen) {
            *same = &site;
        }
    }
    return layouts.size() <= most_layouts ? layouts : std::vector<const Site*>{};
}

uint64_t FunctionWriter::identity_of(const Site& layout) const {
    return layout.shape != nullptr ? vm::identity_of(*layout.shape)
                                   : program_.identity_of(*layout.structure->constructor);
}

// The slot is empty for a record that lacks the field, which only a read can meet.
bool FunctionWriter::use_known_field(const FieldUse& use) {
    const vm::String* name = node_->field_name();
    std::vector<const Site*> layouts = layouts_of(guess(0));
    std::erase_if(layouts, [&](const Site* layout) {
        if (layout->shape != nullptr)
            return node_->op == Op::SetField && layout->shape->find(name) == layout->shape->fields;
        return member_of(*layout, name) == nullptr || member_of(*layout, name)->method != nullptr;
    });
    if (layouts.empty()) return false;
    std::string_view otherwise;
    for (const Site* layout : layouts) {
        const int link = links_.link_of(identity_of(*layout), nullptr);
        const Narrowed cell = narrow(input(0), layout->shape != nullptr ? Form::map : Form::instance);
        // A frozen record's shape is odd, so a write never matches one.
        const std::string test = layout->shape == nullptr
                                     ? fmt::format("{}->structure == links[{}].structure", cell.pointer, link)
                                 : layout->is_frozen && node_->op != Op::SetField
                                     ? fmt::format("({}->shape & ~1) == links[{}].shape", cell.pointer, link)
                                     : fmt::format("{}->shape == links[{}].shape", cell.pointer, link);
        const std::string condition = fmt::format("{} && {}", cell.test, test);
        line("{}if ({}) {{", std::exchange(otherwise, "} else "),
             layout == layouts.back() ? fmt::format("!BIDE_RARE(!({}))", condition) : condition);
        if (layout->shape == nullptr) {
            use(cell.pointer, fmt::format("fields_of({})[{}]", cell.pointer, member_of(*layout, name)->slot));
        } else {
            const uint32_t slot = layout->shape->find(name);
            use(cell.pointer, slot < layout->shape->fields ? fmt::format("{}->values[{}]", cell.pointer, slot) : "");
        }
    }
    line("}} else {{");
    ask_for_links(layouts, false);
    line("}}");
    return true;
}

// It is done after the exit, so that the common path need keep nothing safe from a call.
void FunctionWriter::ask_for_links(std::span<const Site* const> layouts, bool are_for_method) {
    std::string wanted;
    for (const Site* layout : layouts) {
        wanted += fmt::format("{{{:#x}U, {}}}, ", identity_of(*layout),
                              links_.link_of(identity_of(*layout), are_for_method ? node_->field_name() : nullptr));
    }
    line("static constexpr WantedLink wanted[] = {{{}{{0, 0}}}};", wanted);
    line("context.wanted = wanted; context.wanting = links;");
    line("{}", leave());
}

void FunctionWriter::use_any_field(const FieldUse& use, const std::function<std::string(const std::string&)>& otherwise,
                                   const std::string& result) {
    const std::string cache = fmt::format("links[{}]", links_.add_cache());
    const Guess container = guess(0);
    line("if (false) {{");
    if (container.may_be(Guess::map | Guess::unknown)) {
        const Narrowed map = narrow(input(0), Form::map);
        line("}} else if ({} && {}->shape == {}.shape) {{", map.test, map.pointer, cache);
        use(map.pointer, fmt::format("{}->values[{}.slot]", map.pointer, cache));
    }
    if (container.may_be(Guess::instance | Guess::unknown)) {
        const Narrowed instance = narrow(input(0), Form::instance);
        line("}} else if ({} && {}->structure == {}.structure) {{", instance.test, instance.pointer, cache);
        use(instance.pointer, fmt::format("fields_of({})[{}.slot]", instance.pointer, cache));
    }
    const bool is_any = input(0).form == Form::any;
    const uint32_t part = vm::part_named(*node_->field_name());
    if (is_any && node_->op == Op::GetField && part < 2 && container.may_be(Guess::vec | Guess::unknown)) {
        line("}} else if (is_kind({}, vec_kind)) {{", input(0).text);
        line("{} = of_number(as<Vec>({})->parts[{}]);", result, input(0).text, part);
    }
    if (is_any && node_->frame == 0 && container.may_be(Guess::unknown)) {
        line("}} else if (has_tag({}, object_tag)) {{", input(0).text);
        line("{} = {};", result, call_openly("use_property"));
    }
    line("}} else {{");
    line("{} = {};", result, otherwise(cache));
    line("}}");
}

FunctionWriter::FieldUse FunctionWriter::load_into(const std::string& value) {
    return [this, value](const std::string& /*holder*/, const std::string& slot) {
        if (!slot.empty()) line("{} = {};", value, slot);
    };
}

void FunctionWriter::get_field() {
    const Form vec = vec_form_of(guess(0));
    const uint32_t part = vm::part_named(*node_->field_name());
    if (is_vec(vec) && std::cmp_less(part, size_of(vec)))
        return give({Form::number, fmt::format("{}.{}", input_as(vec, 0), "xyz"[part])});
    const std::string value = temporary("Value", "nil");
    const FieldUse load = load_into(value);
    if (use_known_field(load)) return give({Form::any, value});
    const auto ask = [&](const std::string& cache) {
        return serve("get_field", fmt::format("{}, {}, {}", word(), cache, input_as(Form::any, 0)));
    };
    use_any_field(load, ask, value);
    give_result(value);
}

void FunctionWriter::set_field() {
    const Form vec = vec_form_of(guess(0));
    const uint32_t part = vm::part_named(*node_->field_name());
    if (is_vec(vec) && std::cmp_less(part, size_of(vec))) {
        const std::string changed = temporary(type_of(vec), input_as(vec, 0));
        line("{0}.{1} = {2}; {0}.cell = 0;", changed, "xyz"[part], input_as(Form::number, 1));
        return give({vec, changed});
    }
    const std::string value = input_as(Form::any, 1);
    const FieldUse write = [&](const std::string& holder, const std::string& slot) {
        store(holder, slot, value, guess(1));
        line("{}", go_to(node_->next));
    };
    if (use_known_field(write)) return;
    const std::string container = temporary("Value", "nil");
    const auto ask = [&](const std::string& cache) {
        return serve("set_field", fmt::format("{}, {}, {}, {}", word(), cache, input_as(Form::any, 0), value));
    };
    use_any_field(write, ask, container);
    give_result(container);
}

void FunctionWriter::get_callee() {
    const Guess callee = work_.guesses[node_->outputs[0].variable];
    if (callee.may_be(Guess::instance) && !callee.may_be(Guess::closure | Guess::other) &&
        !guess(0).may_be(Guess::map)) {
        // What comes from outside may be an Object.
        const bool is_sure = !guess(0).may_be(Guess::unknown);
        if (!is_sure) line("if ({}) {{", narrow(input(0), Form::instance).test);
        const std::string instance = named({Form::instance, input_as(Form::instance, 0)});
        find_method(instance);
        give({Form::instance, instance});
        if (is_sure) return;
        line("{}", go_to(node_->next));
        line("}}");
    }
    const std::string value = temporary("Value", "nil");
    const FieldUse load = load_into(value);
    if (callee.may_be(Guess::instance) || !use_known_field(load)) {
        return give_result(
            serve("get_callee", fmt::format("{}, links[{}], {}", word(), links_.add_cache(), input_as(Form::any, 0))));
    }
    leave_if(fmt::format("!has_tag({}, closure_tag)", value));
    give({Form::any, value});
}

std::string FunctionWriter::find_method(const std::string& instance) {
    std::vector<const Site*> layouts = layouts_of(guess(0));
    std::erase_if(layouts, [&](const Site* layout) {
        const vm::Structure::Member* member = member_of(*layout, node_->field_name());
        return member == nullptr || member->method == nullptr;
    });
    if (layouts.empty()) {
        const std::string cache = fmt::format("links[{}]", links_.add_cache());
        line("if ({0}->structure != {1}.structure) context.find_method(context, {1}, {0}, {2});", instance, cache,
             word());
        leave_if(fmt::format("{1}.method == nullptr || store_of(context, {0})->script != {1}.method->script", instance,
                             cache));
        return temporary("const Function*", cache + ".method");
    }
    std::string method = temporary("const Function*", "nullptr");
    std::string_view otherwise;
    for (const Site* layout : layouts) {
        const int link = links_.link_of(identity_of(*layout), node_->field_name());
        const std::string condition = fmt::format("{}->structure == links[{}].structure", instance, link);
        line("{}if ({}) {{", std::exchange(otherwise, "} else "),
             layout == layouts.back() ? fmt::format("!BIDE_RARE(!({}))", condition) : condition);
        line("{} = links[{}].method;", method, link);
    }
    line("}} else {{");
    ask_for_links(layouts, true);
    line("}}");
    leave_if(fmt::format("store_of(context, {})->script != {}->script", instance, method));
    return method;
}

}  // namespace bide::to_cpp
