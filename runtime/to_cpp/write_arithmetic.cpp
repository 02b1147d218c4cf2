#include "runtime/to_cpp/function_writer.hpp"

namespace bide::to_cpp {

namespace {

// In the order of vm::Arithmetic.
int operation_of(Op op) { return static_cast<int>(op) - static_cast<int>(Op::Add); }

std::string with_operator(Op op, std::string_view left, std::string_view right) {
    return fmt::format("({} {} {})", left, "+-*/"[operation_of(op)], right);
}

std::string on_numbers(Op op, std::string_view left, std::string_view right) {
    if (op == Op::Multiply) return fmt::format("product({}, {})", left, right);
    return op == Op::Modulo ? fmt::format("modulo(context, {}, {})", left, right) : with_operator(op, left, right);
}

bool is_positive_constant(const Operand& operand) { return operand.is_constant() && operand.constant.as_number() > 0; }

}  // namespace

void FunctionWriter::arithmetic() {
    if (whole_arithmetic()) return;
    const Guess result{kinds_of_arithmetic(*node_, guess(0).kinds, guess(1).kinds)};
    if (result.is_only(Guess::number) || (is_numeric(input(0).form) && is_numeric(input(1).form))) {
        const std::string left = input_as(Form::number, 0);
        return give({Form::number, on_numbers(node_->op, left, input_as(Form::number, 1))});
    }
    if (result.kinds == Guess::vec2 && vec_arithmetic(Form::vec2)) return;
    if (result.kinds == Guess::vec3 && vec_arithmetic(Form::vec3)) return;
    any_arithmetic(result.kinds);
}

bool FunctionWriter::whole_arithmetic() {
    const Op op = node_->op;
    const Expression left = input(0);
    const Expression right = input(1);
    if (left.form != Form::whole || right.form != Form::whole || op == Op::Divide) return false;
    const Range range = range_of_arithmetic(op, left.range, right.range);
    if (op == Op::Modulo) {
        const bool is_by_constant = is_positive_constant(node_->inputs[1]);
        if (!is_by_constant) leave_if(right.text + " <= 0");
        const char* function = !is_by_constant         ? "modulo_by_variable"
                               : left.range.is_natural ? "natural_modulo"
                                                       : "modulo";
        give({Form::whole, fmt::format("{}({}, {})", function, left.text, right.text), range});
        return true;
    }
    const bool may_be_minus_zero =
        op == Op::Multiply && !range.is_natural && std::ranges::none_of(node_->inputs, is_positive_constant);
    if (output().form != Form::whole && (may_be_minus_zero || range.bits > Range::most_bits)) return false;
    constexpr int bits_in_an_integer = 63;
    if (may_be_minus_zero || range.bits > bits_in_an_integer)
        leave_if(fmt::format("!can_multiply({}, {})", left.text, right.text));
    give({Form::whole, with_operator(op, left.text, right.text), range});
    return true;
}

bool FunctionWriter::vec_arithmetic(Form form) {
    const Op op = node_->op;
    const bool is_scaling = op == Op::Multiply || op == Op::Divide;
    if (op == Op::Multiply && guess(0).may_be(Guess::vec) && guess(1).may_be(Guess::vec)) return false;
    const size_t vec = op == Op::Multiply && guess(1).may_be(Guess::vec) ? 1 : 0;
    const std::string left = input_as(form, vec);
    give({form, with_operator(op, left, input_as(is_scaling ? Form::number : form, 1 - vec))});
    return true;
}

// Any value that is no Number reads as NaN, so one test of the result checks both operands.
void FunctionWriter::any_arithmetic(uint32_t kinds) {
    const std::string left = named({Form::any, input_as(Form::any, 0)});
    const std::string right = named({Form::any, input_as(Form::any, 1)});
    const std::string operands = fmt::format("{}, {}, {}", operation_of(node_->op), left, right);
    if ((kinds & (Guess::number | Guess::unknown)) == 0 || node_->op == Op::Modulo)
        return give_result(serve("arithmetic", operands));
    const std::string value = temporary(
        "Value",
        fmt::format("of_number({})", on_numbers(node_->op, "as_number(" + left + ")", "as_number(" + right + ")")));
    line("if (std::isnan(as_number({}))) {{", value);
    line("{} = {};", value, serve("arithmetic", operands));
    line("}}");
    give_result(value);
}

void FunctionWriter::negation() {
    const Form form = input(0).form;
    if (is_vec(form)) return give({form, "(-" + input(0).text + ")"});
    if (is_numeric(form) || !guess(0).may_be(Guess::vec | Guess::unknown))
        return give({Form::number, "(-" + input_as(Form::number, 0) + ")"});
    give_result(serve("negate", input_as(Form::any, 0)));
}

}  // namespace bide::to_cpp
