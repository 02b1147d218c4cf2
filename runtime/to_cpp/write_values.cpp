#include <cctype>
#include <cmath>

#include "runtime/to_cpp/function_writer.hpp"

// Reading operands, changing their forms behind guards, and giving results.
namespace bide::to_cpp {

std::string_view FunctionWriter::type_of(Form form) {
    constexpr std::string_view types[] = {"Value", "double",    "Whole",    "List*",
                                          "Map*",  "Instance*", "Parts<2>", "Parts<3>"};
    return types[static_cast<int>(form)];
}

FunctionWriter::Expression FunctionWriter::variable(int number) const {
    return {holdings_[number].form, fmt::format("v{}", number), holdings_[number].range};
}

FunctionWriter::Expression FunctionWriter::read(const Operand& operand) const {
    if (!operand.is_constant()) return variable(operand.variable);
    const vm::Value value = operand.constant;
    if (value.is_cell() || value.is_address()) return {Form::any, "*" + word_at(operand.word, node_->frame)};
    if (const std::optional<Range> range = range_of_constant(value))
        return {Form::whole, fmt::format("Whole{{{}}}", static_cast<int64_t>(value.as_number())), *range};
    if (value.is_number()) return {Form::number, fmt::format("as_number({:#x}U)", value.bits())};
    constexpr std::string_view specials[] = {"nil", "false_value", "true_value", "absent"};
    return {Form::any, std::string{specials[value.bits() - vm::Value::nil().bits()]}};
}

std::string FunctionWriter::temporary(std::string_view type, std::string_view text) {
    std::string name = fmt::format("t{}", temporaries_++);
    line("{} {} = {};", type, name, text);
    return name;
}

std::string FunctionWriter::named(const Expression& expression) {
    const auto is_of_a_name = [](char letter) {
        return letter == '_' || std::isalnum(static_cast<uint8_t>(letter)) != 0;
    };
    const bool is_name = std::ranges::all_of(expression.text, is_of_a_name);
    return is_name ? expression.text : temporary(type_of(expression.form), expression.text);
}

std::string FunctionWriter::convert(const Expression& expression, Holding wanted, const Failure& failure) {
    const Form form = expression.form;
    if (form == Form::whole) {
        const Range range = wanted.form == Form::whole ? wanted.range : Range{Range::most_bits};
        std::string text = expression.text;
        if (!expression.range.is_within(range)) {
            text = named(expression);
            const bool is_natural = range.is_natural || expression.range.is_natural;
            fail_if(fmt::format("!fits{}({}, {})", is_natural ? "_natural" : "", text, range.bits), failure);
        }
        if (wanted.form == Form::whole) return text;
        return convert({Form::number, fmt::format("static_cast<double>({})", text)}, wanted, failure);
    }
    if (form == wanted.form) return expression.text;
    if (wanted.form == Form::whole && (form == Form::number || form == Form::any)) {
        const std::string whole = temporary("Whole", "0");
        const std::string number = form == Form::any ? fmt::format("as_number({})", expression.text) : expression.text;
        fail_if(fmt::format("!to_whole({}, {})", number, whole), failure);
        return convert({Form::whole, whole}, wanted, failure);
    }
    if (form != Form::any) {
        std::string value;
        if (is_vec(form)) {
            const std::string vec = named(expression);
            fail_if(fmt::format("!put_on_heap(context, steps, {})", vec), failure);
            value = vec + ".cell";
        } else if (form == Form::number) {
            value = fmt::format("of_number({})", expression.text);
        } else {
            const std::string_view tag = form == Form::list ? "list" : form == Form::map ? "map" : "other";
            value = fmt::format("tagged({}_tag, {})", tag, expression.text);
        }
        return convert({Form::any, value}, wanted, failure);
    }
    const Narrowed narrowed = narrow({form, named(expression)}, wanted.form);
    fail_if("!" + narrowed.test, failure);
    return narrowed.pointer;
}

std::string FunctionWriter::as(Form form, const Expression& expression) {
    return convert(expression, {form, {Range::most_bits}}, leaving_);
}

FunctionWriter::Narrowed FunctionWriter::narrow(const Expression& expression, Form form) {
    if (expression.form == form) return {"true", expression.text};
    // Any other form is certain not to be the one.
    const std::string value = expression.form == Form::any ? expression.text : "nil";
    switch (form) {
        case Form::number: return {fmt::format("is_number({})", value), fmt::format("as_number({})", value)};
        case Form::list: return {fmt::format("has_tag({}, list_tag)", value), fmt::format("as<List>({})", value)};
        case Form::map: return {fmt::format("has_tag({}, map_tag)", value), fmt::format("as<Map>({})", value)};
        case Form::instance: return {fmt::format("is_instance({})", value), fmt::format("as<Instance>({})", value)};
        default:
            return {fmt::format("is_vec({}, {})", value, size_of(form)),
                    fmt::format("parts_of<{}>({})", size_of(form), value)};
    }
}

void FunctionWriter::give(const Expression& expression, size_t index) {
    line("{} = {};", variable(node_->outputs[index].variable).text, convert(expression, output(index), leaving_));
}

void FunctionWriter::give_result(const std::string& value) {
    if (node_->outputs.empty() || !graph_.nodes[node_->next].live[node_->outputs[0].place]) return;
    const Failure failure = [&] {
        return fmt::format("{{ base[{}] = {}; {} }}", node_->outputs[0].place, value, leave_after(node_->next));
    };
    line("{} = {};", variable(node_->outputs[0].variable).text, convert({Form::any, value}, output(), failure));
}

std::string FunctionWriter::serve(std::string_view service, std::string_view arguments) {
    std::string value = temporary("Value", fmt::format("serve(context, steps, context.{}, {})", service, arguments));
    leave_if(value + " == exited");
    return value;
}

std::string FunctionWriter::perform() {
    spill_inputs();
    if (node_->frame != 0) line("base[{}] = {};", graph_.frames[node_->frame].offset - 2, environment(node_->frame));
    if (node_->counts_step) line("--steps;");
    return serve("perform", fmt::format("{}, {}", word(), frame_base()));
}

}  // namespace bide::to_cpp
