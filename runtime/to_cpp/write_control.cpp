#include "runtime/to_cpp/function_writer.hpp"

// Tests, `match` and loops.
namespace bide::to_cpp {

namespace {

constexpr size_t most_arms_in_line = 48;

std::span<const vm::MapEntry> exact_arms_of(const vm::MatchTable& table) {
    return {table.arms_by_value->table->entries(), table.arms_by_value->table->used};
}

}  // namespace

void FunctionWriter::jump_if(std::string_view condition) {
    if (node_->counts_step) line("--steps;");
    if (condition == "true" && !node_->is_negated) return line("{}", go_to(node_->targets[0]));
    line("if ({}) {}", node_->is_negated ? fmt::format("!({})", condition) : condition, go_to(node_->targets[0]));
}

std::string FunctionWriter::truth() {
    const Expression value = input(0);
    if (is_numeric(value.form)) return value.text + " != 0";
    return value.form == Form::any ? fmt::format("is_true({})", value.text) : "true";
}

std::string FunctionWriter::order() {
    const bool or_equal = node_->op == Op::JumpIfAtMost;
    const std::string_view sign = or_equal ? "<=" : "<";
    if (input(0).form == Form::whole && input(1).form == Form::whole)
        return fmt::format("{} {} {}", input(0).text, sign, input(1).text);
    const bool may_be_text =
        guess(0).may_be(Guess::string | Guess::unknown) && guess(1).may_be(Guess::string | Guess::unknown);
    if (!may_be_text || node_->counts_step || node_->op == Op::RangeEnter) {
        const std::string left = input_as(Form::number, 0);
        return fmt::format("{} {} {}", left, sign, input_as(Form::number, 1));
    }
    const std::string left = named({Form::any, input_as(Form::any, 0)});
    const std::string right = named({Form::any, input_as(Form::any, 1)});
    std::string holds = temporary("bool", fmt::format("as_number({}) {} as_number({})", left, sign, right));
    line("if (std::isunordered(as_number({}), as_number({}))) {{", left, right);
    line("{} = {} == true_value;", holds, serve("less", fmt::format("{}, {}, {}", left, right, or_equal)));
    line("}}");
    return holds;
}

std::string FunctionWriter::equality() {
    Expression left = input(0);
    Expression right = input(1);
    if (left.form == right.form && is_vec(left.form))
        return fmt::format("{0}.x == {1}.x && {0}.y == {1}.y && {0}.z == {1}.z", left.text, right.text);
    if (left.form == Form::whole && right.form == Form::whole) return fmt::format("{} == {}", left.text, right.text);
    if (is_numeric(left.form)) std::swap(left, right);
    if (is_numeric(right.form)) {
        const std::string number = as(Form::number, right);
        if (is_numeric(left.form)) return fmt::format("{} == {}", as(Form::number, left), number);
        if (left.form != Form::any) return "false";
        return fmt::format("as_number({0}) == {1} || ({1} == 0 && is_gone({0}))", left.text, number);
    }
    const std::string first = named({Form::any, as(Form::any, left)});
    const std::string second = named({Form::any, as(Form::any, right)});
    const bool is_same = node_->op == Op::JumpIfSame;
    if (is_same && node_->inputs[1].constant.is_bool()) return fmt::format("{} == {}", first, second);
    const std::string answer = temporary(
        "Value", fmt::format("{}({}, {})", is_same ? "compare_with_interned" : "compare_quickly", first, second));
    line("if (BIDE_RARE({} == nil)) {{", answer);
    line("{} = {};", answer, serve("equal", fmt::format("{}, {}", first, second)));
    line("}}");
    return answer + " == true_value";
}

// The arms that Numbers lead to, as tests.
void FunctionWriter::match_number(const vm::MatchTable& table, const std::string& subject) {
    const auto text_of = [this](vm::Value value) { return read({.constant = value}).text; };
    const auto go_to_arm = [&](uint32_t arm) { return go_to(arm < table.no_arm ? node_->targets[arm] : node_->next); };
    for (const vm::MapEntry& entry : exact_arms_of(table)) {
        if (!entry.key.is_number()) continue;
        const auto above = std::ranges::upper_bound(table.numbers, entry.key.as_number(), {},
                                                    [](const auto& stretch) { return stretch.from.as_number(); });
        const uint32_t by_range = above != table.numbers.begin() ? std::prev(above)->arm : table.no_arm;
        line("if ({} == {}) {}", subject, text_of(entry.key),
             go_to_arm(std::min(by_range, static_cast<uint32_t>(entry.value.as_number()))));
    }
    for (size_t index = 1; index < table.numbers.size(); ++index) {
        const vm::MatchTable::Stretch& stretch = table.numbers[index - 1];
        line("if ({0} >= {1} && {0} < {2}) {3}", subject, text_of(stretch.from), text_of(table.numbers[index].from),
             go_to_arm(stretch.arm));
    }
    line("{}", go_to(node_->next));
}

void FunctionWriter::match() {
    const vm::MatchTable& table = *node_->word[1].as<vm::MatchTable>();
    const std::span<const vm::MapEntry> exact = exact_arms_of(table);
    const bool is_simple = exact.size() + table.numbers.size() <= most_arms_in_line &&
                           std::ranges::none_of(exact, &vm::Value::is_address, &vm::MapEntry::key) &&
                           std::ranges::none_of(table.numbers, &vm::Value::is_address, &vm::MatchTable::Stretch::from);
    const Expression subject = input(0);
    if (is_simple && is_numeric(subject.form)) return match_number(table, subject.text);
    if (is_simple && subject.form == Form::any && guess(0).may_be(Guess::number | Guess::unknown)) {
        line("if (is_number({})) {{", subject.text);
        match_number(table, fmt::format("as_number({})", subject.text));
        line("}}");
    }
    // The same bits are the same String. Any other String is left to the VM.
    const bool may_be_text = subject.form == Form::any && guess(0).may_be(Guess::string | Guess::unknown);
    for (size_t index = 0; is_simple && may_be_text && table.strings.empty() && index < exact.size(); ++index) {
        if (!exact[index].key.is<vm::String>()) continue;
        line("if ({} == pattern_in({}, {})) {}", subject.text, word(), index,
             go_to(node_->targets[static_cast<size_t>(exact[index].value.as_number())]));
    }
    line("switch ({}) {{", serve("find_arm", fmt::format("{}, {}", word(), input_as(Form::any, 0))));
    for (size_t arm = 0; arm < node_->targets.size(); ++arm) line("case {}: {}", arm, go_to(node_->targets[arm]));
    line("}}");
}

void FunctionWriter::range_next() {
    const Expression cursor = input(0);
    const Expression bound = input(1);
    Expression next{
        Form::whole, fmt::format("({} + 1)", cursor.text), {cursor.range.bits + 1, cursor.range.is_natural}};
    if (cursor.form == Form::whole && bound.form == Form::whole) {
        next.range.bits = std::max(cursor.range.bits, bound.range.bits);
        line("if ({} < {}) {{", next.text, bound.text);
    } else {
        if (cursor.form != Form::whole) next = {Form::number, fmt::format("({} + 1)", as(Form::number, cursor))};
        const std::string number = as(Form::number, next);
        line("if ({} < {}) {{", number, as(Form::number, bound));
    }
    give(next);
    jump_if("true");
    line("}}");
    line("--steps;");
}

void FunctionWriter::each_enter() {
    line("if ({}) {{", narrow(input(0), Form::list).test);
    for (size_t state = 0; state < 2; ++state) give({Form::any, "0"}, state);
    jump_if("true");
    line("}}");
    if (!guess(0).may_be(Guess::map | Guess::string | Guess::unknown)) return line("{}", leave());
    perform();
    for (size_t state = 0; state < 2; ++state)
        give({Form::any, fmt::format("base[{}]", node_->outputs[state].place)}, state);
    jump_if("true");
}

void FunctionWriter::each_next() {
    // No variable changes until all the values are known to fit.
    const auto give_all = [this](const std::vector<Expression>& values, const Failure& failure) {
        std::vector<std::string> fitting(values.size());
        for (size_t index = 0; index < values.size(); ++index)
            fitting[index] = temporary(type_of(output(index).form), convert(values[index], output(index), failure));
        for (size_t index = 0; index < values.size(); ++index)
            line("{} = {};", variable(node_->outputs[index].variable).text, fitting[index]);
    };
    if (guess(0).may_be(Guess::list | Guess::unknown)) {
        const Narrowed list = narrow(input(0), Form::list);
        const std::string position = input(1).text;
        line("if ({}) {{", list.test);
        line("if ({} >= {}->size) {{ --steps; {} }}", position, list.pointer, go_to(node_->next));
        std::vector<Expression> values{{Form::any, position + " + 1"}, input(2)};
        if (node_->op == Op::EachNextPair)
            values.push_back({Form::whole, fmt::format("static_cast<Whole>({})", position), {31, true}});
        values.push_back({Form::any, fmt::format("{}->items[{}]", list.pointer, position)});
        give_all(values, leaving_);
        jump_if("true");
        line("}}");
    }
    if (!guess(0).may_be(Guess::map | Guess::string | Guess::unknown)) return line("{}", leave());
    line("if ({} == false_value) {}", perform(), go_to(node_->next));
    std::vector<Expression> values;
    values.reserve(node_->outputs.size());
    for (const Operand& each : node_->outputs) values.push_back({Form::any, fmt::format("base[{}]", each.place)});
    give_all(values, [this] { return leave_after(node_->targets[0]); });
    line("{}", go_to(node_->targets[0]));
}

}  // namespace bide::to_cpp
