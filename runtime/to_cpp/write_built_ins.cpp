#include <fmt/ranges.h>

#include "runtime/to_cpp/function_writer.hpp"
#include "runtime/to_cpp/natives.hpp"

// Calls of natives. Each built-in that is done in line here leaves its errors and its odd cases to the real one.
namespace bide::to_cpp {

void FunctionWriter::call_native() {
    if (node_->passage == Passage::open) return give_result(call_openly("call_native"));
    const std::string_view name = built_in_name(*node_);
    std::optional<Expression> result = vec_built_in(name);
    if (!result) result = number_built_in(name);
    if (result) return finish_built_in(*result);
    if (list_built_in(name)) return line("{}", leave());
    const std::vector<std::string> values = inputs_as_values();
    line("Value arguments[] = {{{}}};", values.empty() ? "nil" : fmt::format("{}", fmt::join(values, ", ")));
    if (node_->counts_step) line("--steps;");
    give_result(serve("call_built_in", fmt::format("{}, arguments, {}U", word(), values.size())));
}

void FunctionWriter::finish_built_in(const Expression& result) {
    give(result);
    if (node_->counts_step) line("--steps;");
    line("{}", go_to(node_->next));
}

std::optional<FunctionWriter::Expression> FunctionWriter::number_built_in(std::string_view name) {
    const size_t count = node_->inputs.size();
    const bool is_library =
        is_one_of(name, {"exp", "log", "sin", "cos", "tan", "asin", "acos", "ceil", "round", "pow", "atan2"});
    const bool is_choice = name == "clamp" || (count == 2 && is_one_of(name, {"min", "max"}));
    const bool is_of_bits = name.starts_with("bit_");
    const bool is_lerp = name == "lerp" && guess(0).is_only(Guess::number);
    if (!is_library && !is_choice && !is_of_bits && !is_lerp &&
        !is_one_of(name, {"sqrt", "floor", "abs", "sign", "vec"}))
        return std::nullopt;

    Range range{0, true};
    bool are_whole = is_choice || is_one_of(name, {"abs", "floor"});
    for (size_t index = 0; index < count; ++index) {
        are_whole &= input(index).form == Form::whole;
        range = range.with(input(index).range);
    }
    const Form form = are_whole || is_of_bits ? Form::whole : Form::number;
    std::vector<std::string> given(count);
    for (size_t index = 0; index < count; ++index) given[index] = named({form, input_as(form, index)});
    const std::string all = fmt::format("{}", fmt::join(given, ", "));

    if (is_library) return Expression{form, fmt::format("plain(context.{}({}))", name, all)};
    if (is_lerp) return Expression{form, fmt::format("between({})", all)};
    if (name == "vec")
        return Expression{count == 2 ? Form::vec2 : Form::vec3,
                          fmt::format("parts<{}>({}{})", count, all, count == 2 ? ", 0" : "")};
    if (is_of_bits) {
        const char sign = name == "bit_and" ? '&' : name == "bit_or" ? '|' : '^';
        const std::string bits = name == "bit_shift" ? fmt::format("shifted_bits({})", all)
                                 : name == "bit_not" ? "~" + all
                                                     : fmt::format("({} {} {})", given[0], sign, given[1]);
        return Expression{form, fmt::format("({} & 0xFFFFFFFF)", bits), {32, true}};
    }
    if (name == "clamp") {
        leave_if(fmt::format("!({} <= {})", given[1], given[2]));
        return Expression{form, fmt::format("least(most({}, {}), {})", given[0], given[1], given[2]), range};
    }
    if (is_choice) {
        if (!are_whole) leave_if(fmt::format("std::isunordered({})", all));
        return Expression{form, fmt::format("{}({})", name == "min" ? "least" : "most", all), range};
    }
    if (name == "abs")
        return Expression{form,
                          fmt::format(fmt::runtime(are_whole ? "most({0}, -{0})" : "std::fabs({})"), all),
                          {range.bits + 1, true}};
    if (name == "sign") return Expression{form, fmt::format("({0} > 0 ? 1.0 : {0} < 0 ? -1.0 : {0})", all)};
    if (name == "sqrt") {
        leave_if(fmt::format("!({} >= 0)", all));
        return Expression{form, fmt::format("square_root({})", all)};
    }
    if (are_whole) return Expression{form, all, range};
    const std::string whole = temporary("Whole", "0");
    leave_if(fmt::format("!floor_of({}, {})", all, whole));
    return Expression{Form::whole, whole};
}

std::optional<FunctionWriter::Expression> FunctionWriter::vec_built_in(std::string_view name) {
    if (!is_one_of(name, {"length", "distance", "dot", "normalized", "lerp"})) return std::nullopt;
    const uint32_t kinds = guess(0).kinds | (node_->inputs.size() > 1 ? guess(1).kinds : 0);
    if ((kinds & Guess::vec) != Guess::vec2 && (kinds & Guess::vec) != Guess::vec3) return std::nullopt;
    if (name == "lerp" && (kinds & Guess::number) != 0) return std::nullopt;
    const Form form = (kinds & Guess::vec2) != 0 ? Form::vec2 : Form::vec3;
    const std::string first = input_as(form, 0);
    if (name == "length") return Expression{Form::number, fmt::format("length_of(context, {})", first)};
    if (name == "normalized") return Expression{form, fmt::format("normalized(context, {})", first)};
    const std::string second = input_as(form, 1);
    if (name == "dot") return Expression{Form::number, fmt::format("dot({}, {})", first, second)};
    if (name == "distance") return Expression{Form::number, fmt::format("length_of(context, {} - {})", second, first)};
    return Expression{form, fmt::format("between({}, {}, {})", first, second, input_as(Form::number, 2))};
}

// Tells whether it has done all the cases that are expected.
bool FunctionWriter::list_built_in(std::string_view name) {
    if (!is_one_of(name, {"len", "push", "pop"})) return false;
    const Guess subject = guess(0);
    if (name == "len" && subject.may_be(Guess::string | Guess::unknown) && input(0).form == Form::any) {
        line("if (has_tag({}, string_tag)) {{", input(0).text);
        finish_built_in({Form::whole, fmt::format("Whole{{as<String>({})->length}}", input(0).text), {31, true}});
        line("}}");
    }
    if (subject.may_be(Guess::list | Guess::unknown)) {
        const auto [test, list] = narrow(input(0), Form::list);
        const std::string is_writable = fmt::format("{} && !has_flag({}, frozen_flag)", test, list);
        if (name == "len") {
            line("if ({}) {{", test);
            finish_built_in({Form::whole, fmt::format("Whole{{{}->size}}", list), {31, true}});
        } else if (name == "push") {
            line(
                "if (!BIDE_RARE(!({0} && {1}->size < {1}->capacity) || (is_guarded && *context.keeper != nullptr))) {{",
                is_writable, list);
            line("{0}->items[{0}->size] = {1}; ++{0}->size;", list, input_as(Form::any, 1));
            if (node_->counts_step) line("--steps;");
            give_result("nil");
            line("{}", go_to(node_->next));
        } else {
            line("if (!BIDE_RARE(!({} && {}->size > 0) || is_guarded)) {{", is_writable, list);
            line("--steps;");
            give_result(temporary("Value", fmt::format("{0}->items[--{0}->size]", list)));
            line("{}", go_to(node_->next));
        }
        line("}}");
    }
    return name == "len" && !subject.may_be(Guess::map | Guess::unknown);
}

}  // namespace bide::to_cpp
