#include "runtime/to_cpp/library.hpp"

#include "runtime/built_ins/table.hpp"
#include "runtime/to_cpp/function_writer.hpp"
#include "runtime/to_cpp/preamble.hpp"
#include "runtime/to_cpp/prelude.hpp"

namespace bide::to_cpp {

namespace {

constexpr bool is_same_tag(compiled::Value number, vm::Tag tag) { return number == static_cast<uint16_t>(tag); }
constexpr bool is_same_kind(compiled::Byte number, vm::Kind kind) { return static_cast<vm::Kind>(number) == kind; }

static_assert(compiled::false_value == vm::Value::boolean(false).bits() &&
              compiled::absent == vm::Value::absent().bits() &&
              compiled::true_value == vm::Value::boolean(true).bits() &&
              compiled::first_signal == vm::Value::suspended().bits());
static_assert(is_same_tag(compiled::string_tag, vm::Tag::string) && is_same_tag(compiled::list_tag, vm::Tag::list) &&
              is_same_tag(compiled::map_tag, vm::Tag::map) && is_same_tag(compiled::closure_tag, vm::Tag::closure) &&
              is_same_tag(compiled::object_tag, vm::Tag::object) && is_same_tag(compiled::other_tag, vm::Tag::other));
static_assert(is_same_kind(compiled::list_kind, vm::Kind::list) && is_same_kind(compiled::map_kind, vm::Kind::map) &&
              is_same_kind(compiled::closure_kind, vm::Kind::closure) &&
              is_same_kind(compiled::box_kind, vm::Kind::box) &&
              is_same_kind(compiled::instance_kind, vm::Kind::instance) &&
              is_same_kind(compiled::vec_kind, vm::Kind::vec));
static_assert(compiled::frozen_flag == vm::Cell::frozen && compiled::origin_flag == vm::Cell::has_origin &&
              compiled::interned_flag == vm::Cell::interned && compiled::external_flag == vm::Cell::external);
static_assert([] {
    for (size_t size = 1; size <= vm::largest_small_size; ++size) {
        if (compiled::size_class_for(size) != vm::size_class_of(size)) return false;
    }
    return true;
}());

// Finds the functions to compile: those that have an entry, and those that their code calls.
class Selection {
public:
    explicit Selection(Program& program) : program_{program} {
        for (size_t number = 0; number < program.graphs.size(); ++number) {
            if (std::ranges::any_of(program.graphs[number].nodes, &Node::is_entry)) work_of(static_cast<int>(number));
        }
        while (!waiting_.empty()) {
            const auto [work, index] = waiting_.back();
            waiting_.pop_back();
            reach(*work, index);
        }
    }

    std::map<int, Work> works;  // By the number of the graph.

private:
    Work& work_of(int number) {
        const auto [found, is_new] = works.try_emplace(number);
        Work& work = found->second;
        if (!is_new) return work;
        work.graph = with_callees_inlined(program_, number);
        work.guesses = program_.guesser.follow(work.graph);
        work.is_reached.resize(work.graph.nodes.size());
        for (int index = 0; index < std::ssize(work.graph.nodes); ++index) {
            if (work.graph.nodes[index].is_entry) waiting_.emplace_back(&work, index);
        }
        return work;
    }

    void reach(Work& work, int index) {
        if (work.is_reached[index]) return;
        work.is_reached[index] = true;
        const Node& node = work.graph.nodes[index];
        if (node.passage == Passage::leaves) return;
        for (const int successor : node.successors()) waiting_.emplace_back(&work, successor);
        if (!node.calls_a_script() || node.inlined != none) return;
        for (const vm::Function* callee : program_.guesser.callees_of(work.guesses, node)) {
            const int number = program_.number_of(*callee);
            if (number == none) continue;
            Work& called = work_of(number);
            called.graph.nodes.front().is_entry = true;
            waiting_.emplace_back(&called, 0);
        }
    }

    Program& program_;
    std::vector<std::pair<Work*, int>> waiting_;
};

// An octal escape has at most three digits, so the next letter cannot become part of it.
std::string literal_of(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
        literal += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<uint8_t>(letter));
    }
    return literal + '"';
}

// The output is one file, so it does without these.
std::string without_lines_of_a_header(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        const std::string_view line = runtime::take_until(text, "\n");
        if (!line.starts_with("#pragma once") && !line.starts_with("#include \"")) kept.append(line).push_back('\n');
    }
    return kept;
}

constexpr std::string_view opening = R"(// Written by `bide native`. Compile it as C++17 or later, and do not edit it.
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#pragma GCC diagnostic ignored "-Wself-assign"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#elif defined(_MSC_VER)
#pragma warning(disable : 4100 4102 4127 4189 4456 4702)
#endif

)";

}  // namespace

void Library::add(runtime::Runtime& runtime) {
    Program program{runtime};
    plan_entries(program, is_everything_);
    const Selection selection{program};
    for (const vm::Script* script : program.scripts) {
        const auto [found, is_new] = scripts_.try_emplace({std::string{script->name()}, program.identity_of(*script)});
        if (!is_new) continue;
        ScriptCode& code = found->second;
        Links links;
        for (const vm::Function* function : script->functions_by_pc) {
            const auto work = selection.works.find(program.number_of(*function));
            functions += script->is_internal ? 0 : 1;
            if (work == selection.works.end()) continue;
            compiled_functions += script->is_internal ? 0 : 1;
            const std::string symbol = symbol_of(program, *function);
            code.declarations +=
                fmt::format("Result {}(Context&, Value*, const Function*, Whole, int, int);\n", symbol);
            code.definitions += FunctionWriter{program, work->second, links}.write();
            for (const Node& node : work->second.graph.nodes) {
                if (!node.is_entry) continue;
                code.entries += fmt::format("    {{{}, {}, {}}},\n", script->pc_of(node.word), node.is_marked, symbol);
                ++code.entry_count;
            }
        }
        code.link_count = links.count();
    }
}

std::string Library::source(std::string_view name) const {
    std::string text{opening};
    text += without_lines_of_a_header(interface_text) + without_lines_of_a_header(prelude_text);
    text += "\nnamespace bide {\nnamespace compiled {\nnamespace {\n\n";
    std::string rows;
    for (const auto& [key, code] : scripts_) {
        const auto& [script, identity] = key;
        const std::string entries = code.entry_count > 0 ? fmt::format("entries_{:016x}", identity) : "nullptr";
        rows += fmt::format("    {{{}, {:#x}U, {}, {}, {}}},\n", literal_of(script), identity, code.link_count,
                            code.entry_count, entries);
        if (code.entry_count == 0) continue;
        text += fmt::format("// The script {}.\n{}\n{}const Entry {}[] = {{\n{}}};\n\n", literal_of(script),
                            code.declarations, code.definitions, entries, code.entries);
    }
    return text + fmt::format(R"(const CompiledScript scripts[] = {{
{0}    {{"", 0, 0, 0, nullptr}},
}};
const bide_compiled library = {{edition, is_exact, {1}, scripts}};

}}  // namespace
}}  // namespace compiled
}}  // namespace bide

extern "C" {{
#if defined(_WIN32) && defined(BIDE_COMPILED_LIBRARY)
__declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
__attribute__((visibility("default")))
#endif
const bide_compiled* {2}() {{ return &bide::compiled::library; }}
}}
)",
                              rows, scripts_.size(), name);
}

}  // namespace bide::to_cpp
