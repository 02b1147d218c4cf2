#include <fmt/ranges.h>

#include <algorithm>

#include "base/joined.hpp"
#include "base/utf8.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

// A script may catch failed asserts in a loop, and pays no steps for their text, so there is little of it.
constexpr size_t most_operands_shown = 6;
constexpr size_t longest_part_shown = 200;

// On one line.
std::string source_of(const vm::Script& script, const vm::AssertedPart& part) {
    const std::string_view whole = std::string_view{script.source}.substr(part.begin, part.end - part.begin);
    std::string_view rest = whole.substr(0, base::valid_prefix(whole.substr(0, longest_part_shown)));
    const bool is_cut = rest.size() < whole.size();
    std::string text;
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
        text += rest.substr(0, end);
        text.erase(text.find_last_not_of(' ') + 1) += ' ';
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n", end), rest.size()));
    }
    return fmt::format("{}{}{}", text, rest, is_cut ? "..." : "");
}

// Nothing if `assert` was called through a variable, as the compiler did not know of it then.
std::string explain_failed_assert(Runtime& runtime) {
    const vm::Strand& strand = *runtime.current;
    const vm::Script& script = runtime.script_at(strand.pc);
    const std::span parts{
        std::ranges::equal_range(script.asserted_parts, script.pc_of(strand.pc), {}, &vm::AssertedPart::pc)};
    if (parts.empty()) return {};
    // The last that were evaluated are those that decided it.
    std::vector<std::string> lines;
    for (size_t index = parts.size() - 1; index > 0 && lines.size() < most_operands_shown; --index) {
        const Value value = strand.base[parts[index].place];
        if (value.is_absent()) continue;
        const std::string source = source_of(script, parts[index]);
        const std::string text = describe(runtime, value, longest_part_shown);
        std::string line = fmt::format("\n  {} is {}", source, text);
        if (source != text && std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
    }
    return fmt::format("assert({}){}", source_of(script, parts.front()),
                       base::joined(lines.rbegin(), lines.rend(), ""));
}

Value assert_true(Invocation call) {
    ++call.runtime.asserts_run;
    if (vm::is_true(call[0])) return Value::nil();
    std::string message{call.count > 1 ? interpolate(call.runtime, call.from(1))->view() : "assertion failed"};
    throw vm::ScriptError{vm::ErrorKind::assertion, std::move(message), explain_failed_assert(call.runtime)};
}

}  // namespace

void define_assert_built_in(Runtime& runtime) { define_built_ins(runtime, {BIDE_ASSERT_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
