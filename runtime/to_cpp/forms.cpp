#include "runtime/to_cpp/forms.hpp"

#include <bit>
#include <cmath>

#include "runtime/to_cpp/natives.hpp"

namespace bide::to_cpp {

namespace {

Form form_for(const Guess& guess) {
    constexpr std::pair<uint32_t, Form> forms[] = {
        {Guess::number, Form::number},     {Guess::list, Form::list}, {Guess::map, Form::map},
        {Guess::instance, Form::instance}, {Guess::vec2, Form::vec2}, {Guess::vec3, Form::vec3},
    };
    for (const auto& [kinds, form] : forms) {
        if (guess.is_only(kinds)) return form;
    }
    return Form::any;
}

// A whole costs a conversion wherever it comes from the heap or goes there. So a variable is one only if it leads to a
// position, a remainder or bits, or counts a loop.
class FormChooser {
public:
    FormChooser(const Graph& graph, const Guesses& guesses) : graph_{graph}, guesses_{guesses} {
        for (const Guess& guess : guesses) holdings_.push_back({form_for(guess), {0, true}});
    }

    std::vector<Holding> choose() {
        until_settled(&FormChooser::find_wholes);
        for (const int variable : graph_.nodes.front().variables) {
            if (variable != none) holdings_[variable].range = {};
        }
        until_settled(&FormChooser::widen_ranges);
        return std::move(holdings_);
    }

private:
    void until_settled(void (FormChooser::*visit)(const Node&)) {
        for (has_changed_ = true; std::exchange(has_changed_, false);) {
            for (const Node& node : graph_.nodes) (this->*visit)(node);
        }
    }

    bool is_whole(const Operand& operand) const {
        return !operand.is_constant() && holdings_[operand.variable].form == Form::whole;
    }

    bool may_be_whole(const Operand& operand) const {
        if (operand.is_constant()) return range_of_constant(operand.constant).has_value();
        return guesses_[operand.variable].kinds == Guess::whole;
    }

    void want_whole(const Operand& operand) {
        if (operand.is_constant() || is_whole(operand) || !may_be_whole(operand)) return;
        holdings_[operand.variable].form = Form::whole;
        has_changed_ = true;
    }

    void want_all_whole(std::span<const Operand> operands) {
        if (!std::ranges::all_of(operands, [this](const Operand& each) { return may_be_whole(each); })) return;
        for (const Operand& operand : operands) want_whole(operand);
    }

    void find_wholes(const Node& node) {
        const bool gives_whole = !node.outputs.empty() && is_whole(node.outputs[0]);
        switch (node.op) {
            case Op::GetIndex:
            case Op::SetIndex:
                if (guesses_[node.inputs[0].variable].may_be(Guess::list | Guess::unknown)) want_whole(node.inputs[1]);
                break;
            case Op::Modulo:
                want_all_whole(node.inputs);
                if (may_be_whole(node.inputs[0]) && may_be_whole(node.inputs[1])) want_whole(node.outputs[0]);
                break;
            case Op::RangeNext:
                want_whole(node.inputs[0]);
                want_all_whole(node.inputs);
                break;
            case Op::Move:
                if (is_whole(node.inputs[0])) want_whole(node.outputs[0]);
                [[fallthrough]];
            case Op::Add:
            case Op::Subtract:
            case Op::Multiply:
                if (gives_whole) want_all_whole(node.inputs);
                break;
            case Op::JumpIfEqual:
            case Op::JumpIfLess:
            case Op::JumpIfAtMost:
                if (is_whole(node.inputs[0]) || is_whole(node.inputs[1])) want_all_whole(node.inputs);
                break;
            case Op::CallNative: {
                const std::string_view name = built_in_name(node);
                if (name.starts_with("bit_") || (gives_whole && is_one_of(name, {"min", "max", "abs", "clamp"})))
                    want_all_whole(node.inputs);
                if (name.starts_with("bit_") || name == "len" || name == "floor") want_whole(node.outputs[0]);
                break;
            }
            default: break;
        }
        for_each_argument(node, [this](const Operand& argument, const Operand& parameter) {
            if (is_whole(parameter)) want_whole(argument);
            if (is_whole(argument)) want_whole(parameter);
        });
    }

    template <class Visit>
    void for_each_argument(const Node& node, Visit visit) const {
        if (node.inlined == none) return;
        const bool is_method = graph_.frames[node.inlined].function->is_method();
        auto parameter = node.outputs.begin();
        for (const Operand& argument : is_method ? std::span{node.inputs} : node.arguments())
            visit(argument, *parameter++);
    }

    std::optional<Range> range_of(const Operand& operand) const {
        if (operand.is_constant()) return range_of_constant(operand.constant);
        return is_whole(operand) ? std::optional{holdings_[operand.variable].range} : std::nullopt;
    }

    Range range_of_result(const Node& node) const {
        if (node.op == Op::CallNative) {
            const std::string_view name = built_in_name(node);
            if (name.starts_with("bit_") || name == "len") return {name == "len" ? 31 : 32, true};
            // Those that choose among their arguments, or take one's sign off.
            Range range;
            for (const Operand& input : node.inputs) range = range.with(range_of(input).value_or(Range{}));
            return range;
        }
        const std::optional<Range> left = node.inputs.empty() ? std::nullopt : range_of(node.inputs.front());
        const std::optional<Range> right = node.inputs.empty() ? std::nullopt : range_of(node.inputs.back());
        if (!left) return {};
        if (node.op == Op::Move) return *left;
        if (node.op == Op::RangeNext) return {std::max(left->bits, right.value_or(Range{}).bits), left->is_natural};
        return right && node.op >= Op::Add && node.op <= Op::Modulo ? range_of_arithmetic(node.op, *left, *right)
                                                                    : Range{};
    }

    void widen(const Operand& output, Range range) {
        Range& known = holdings_[output.variable].range;
        range.bits = std::min(range.bits, Range::most_bits);
        has_changed_ |= !range.is_within(known);
        known = known.with(range);
    }

    void widen_ranges(const Node& node) {
        for_each_argument(node, [this](const Operand& argument, const Operand& parameter) {
            widen(parameter, range_of(argument).value_or(Range{}));
        });
        for (const Operand& output : node.outputs) {
            if (is_whole(output) && node.inlined == none) widen(output, range_of_result(node));
        }
    }

    const Graph& graph_;
    const Guesses& guesses_;
    std::vector<Holding> holdings_;
    bool has_changed_ = false;
};

}  // namespace

std::optional<Range> range_of_constant(vm::Value value) {
    const double number = value.as_number();
    if (!(std::abs(number) < 0x1p53) || number != std::floor(number) || value == vm::Value::number(-0.0))
        return std::nullopt;
    return Range{static_cast<int>(std::bit_width(static_cast<uint64_t>(std::abs(number)))), number >= 0};
}

Range range_of_arithmetic(Op op, Range left, Range right) {
    const Range both = left.with(right);
    switch (op) {
        case Op::Add: return {both.bits + 1, both.is_natural};
        case Op::Subtract: return {both.bits + (both.is_natural ? 0 : 1), false};
        case Op::Multiply: return {left.bits + right.bits + (both.is_natural ? 0 : 1), both.is_natural};
        case Op::Modulo: return {right.bits, true};
        default: return {};
    }
}

std::vector<Holding> choose_forms(const Graph& graph, const Guesses& guesses) {
    return FormChooser{graph, guesses}.choose();
}

}  // namespace bide::to_cpp
