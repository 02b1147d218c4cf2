#include "tools/repl/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/syntax/source_text.hpp"
#include "runtime/tooling/resolving.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tools::repl {
namespace {

using compiler::Node;
using compiler::NodeKind;
using compiler::TokenKind;
using NameSet = std::set<std::string>;

Diagnostic to_public(const compiler::Diagnostic& found) {
    return {found.path,    found.line, found.column,      found.width,
            found.message, found.hint, found.source_line, std::string(found.code.name)};
}

/// Some text, only parsed.
struct Parsing {
    Parsing(Vm& vm, std::string_view path, std::string_view text)
        : source(text, &tooling::Environment(vm).machine().memory),
          tree(compiler::parse(*source.get_allocator().resource(), path, source)) {}

    vm::Text source;
    compiler::Tree tree;
};

std::vector<Diagnostic> take_mistakes_of(compiler::Tree& tree) {
    std::vector<compiler::Diagnostic> found;
    tree.diagnostics.move_to(found);
    std::vector<Diagnostic> all;
    std::ranges::transform(found, std::back_inserter(all), to_public);
    return all;
}

bool has_code(const Diagnostic& mistake, std::initializer_list<compiler::Code> codes) {
    return std::ranges::count(codes, mistake.code, &compiler::Code::name) > 0;
}

/// Some text, parsed and resolved against the VM's natives and scripts.
class Reading final : private compiler::Surroundings {
public:
    Reading(Vm& vm, std::string_view path, std::string_view text, const Names& names)
        : environment_(vm), names_(&names) {
        script_->lineage = &machine_.lineage("(repl)/reading");
        script_->path = path;
        script_->source = text;
        script_->roots = vm::make_list(machine_.heap, 0);
        const vm::SeparateBudget budget{machine_.meter, compiler::compile_budget};
        unit_.emplace(machine_, request_, static_cast<Surroundings&>(*this), *script_);
    }
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading() = default;

    [[nodiscard]] Node& file() const { return *unit_->tree.file; }

    /// Call it once.
    std::vector<Diagnostic> take_mistakes() {
        std::vector<Diagnostic> all = take_mistakes_of(unit_->tree);
        all.insert(all.end(), import_mistakes_.begin(), import_mistakes_.end());
        return all;
    }

private:
    /// Forgets the constants of the script that was only read, even if reading it throws. It removes no script.
    struct Sweeper {
        vm::Machine& machine;

        ~Sweeper() {
            machine.remove_scripts([](const vm::Script& /*script*/) { return false; });
        }
    };

    vm::Value find(vm::String* name) override { return environment_.meaning_of(name); }
    bool is_namespace(vm::String* name) override { return environment_.is_namespace(name); }

    void offer_names(compiler::NearestName& nearest) override {
        for (const std::string& name : names_->variables) nearest.offer(name);
        for (const auto& each : names_->constants) nearest.offer(each.first);
        for (const auto& each : names_->imports) nearest.offer(each.first);
        environment_.offer_names(nearest);
    }

    Import import(std::string_view name) override {
        const Result<vm::Script*> script = environment_.script(name);
        if (script) return {*script};
        const std::vector<Diagnostic>& found = script.error().diagnostics;
        import_mistakes_.insert(import_mistakes_.end(), found.begin(), found.end());
        if (found.empty()) return {nullptr, script.error().message};
        return {nullptr, "cannot import this, as it has errors", {}, compiler::code::broken_import};
    }

    tooling::Environment environment_;
    vm::Machine& machine_ = environment_.machine();
    compiler::Request request_{.intrinsics = environment_.intrinsics(), .dialogue = environment_.dialogue()};
    vm::Owned<vm::Script> script_ = vm::make_owned<vm::Script>(machine_.memory, machine_.memory);
    std::optional<compiler::Unit> unit_;
    Sweeper sweeper_{machine_};
    const Names* names_;
    std::vector<Diagnostic> import_mistakes_;
};

/// Text that parses, with its last `;`, or why it does not.
struct Completion {
    std::string text;
    std::vector<Diagnostic> mistakes{};
};

Completion complete(Vm& vm, std::string_view path, std::string_view typed) {
    vm::Text decoded;
    if (const auto fault = compiler::decode_source(path, typed, decoded)) return {"", {to_public(*fault)}};
    const std::string text(decoded);
    Parsing parsing(vm, path, text);
    std::vector<Diagnostic> mistakes = take_mistakes_of(parsing.tree);
    // Only a missing `;` is supplied: after `if (ready)` one would be taken for the body.
    if (mistakes.empty() || (mistakes.size() == 1 && has_code(mistakes[0], {compiler::code::missing_semicolon,
                                                                            compiler::code::missing_last_semicolon}))) {
        if (std::string ended = text + "\n;"; Parsing(vm, path, ended).tree.diagnostics.empty())
            return {std::move(ended)};
    }
    // A script would take `{hp: 3}` for a block.
    if (parsing.tree.tokens.front().kind == TokenKind::open_curly) {
        if (std::string map = "(" + text + "\n);"; Parsing(vm, path, map).tree.diagnostics.empty())
            return {std::move(map)};
    }
    return {text, std::move(mistakes)};
}

/// Declares those of the `wanted` names that are known. It goes after an input, so that no line or column moves.
std::string declarations_of(const Names& names, const NameSet& wanted) {
    std::string text = "\n";
    for (const std::string& name : wanted) {
        if (const auto constant = names.constants.find(name); constant != names.constants.end()) {
            text += fmt::format("import \"{1}\" as _repl_{0}; const {0} = _repl_{0}.{0};\n", name, constant->second);
        } else if (const auto import = names.imports.find(name); import != names.imports.end()) {
            text += fmt::format("import {} as {};\n", tooling::quote(import->second), name);
        } else if (names.variables.contains(name)) {
            text += fmt::format("{} = nil;\n", name);
        }
    }
    return text;
}

std::string declared_name(const Node& node) { return std::string(node.text()); }

bool belongs_to_module(const Node& node) {
    return node.kind == NodeKind::constant || node.kind == NodeKind::declared_function ||
           node.kind == NodeKind::structure;
}

bool is_line(const Node& statement) {
    const Node& expression = compiler::ExpressionStatement{statement}.expression();
    return expression.kind == NodeKind::call && compiler::Call{expression}.is_line();
}

class Translator {
public:
    Translator(Vm& vm, const TypedInput& input, const Names& names, std::string text)
        : vm_(vm), input_(input), known_(names), typed_(text), text_(std::move(text)) {}

    Result<Translation> run() {
        survey();
        Reading reading(vm_, input_.path, text_ + declarations_of(known_, borrowed_), known_);
        if (std::vector<Diagnostic> mistakes = reading.take_mistakes(); !mistakes.empty()) {
            for (Diagnostic& mistake : mistakes) show_as_typed(mistake);
            return Error{.kind = "compile", .diagnostics = std::move(mistakes)};
        }
        std::vector<const Node*> statements;
        for (const Node& statement : reading.file()) {
            if (belongs_to_module(statement)) top_level_.insert(statement.symbol);
            if (statement.span.begin < text_.size()) statements.push_back(&statement);
        }
        result_.names = known_;
        for (const Node* statement : statements) add(*statement, statement == statements.back());
        finish();
        return std::move(result_);
    }

private:
    /// Finds the names that the input mentions and does not declare.
    void survey() {
        const Parsing parsing(vm_, input_.path, text_);
        for (const compiler::Token& token : parsing.tree.tokens) {
            if (token.kind == TokenKind::name) borrowed_.emplace(token.text());
        }
        if (parsing.tree.has_implied_names) {
            const auto [line, choose] = tooling::Environment(vm_).dialogue();
            for (const std::string_view name : {line, choose}) borrowed_.emplace(name.substr(0, name.find('.')));
        }
        for (const Node& node : *parsing.tree.file) {
            const bool is_variable = node.kind == NodeKind::variable;
            if (is_variable && compiler::Declaration{node}.initialiser() != nullptr &&
                known_.variables.contains(declared_name(node))) {
                // As an assignment, `var gold = gold + 1` can read the old value.
                constexpr std::string_view no_keyword = "   ";
                text_.replace(node.span.begin, no_keyword.size(), no_keyword);
            } else if (is_variable || belongs_to_module(node) || node.kind == NodeKind::import) {
                borrowed_.erase(declared_name(node));
            }
        }
    }

    void show_as_typed(Diagnostic& mistake) const {
        if (mistake.file != input_.path) return;
        std::string_view rest = typed_;
        for (std::uint32_t line = 1; line < mistake.line; ++line) {
            const std::size_t end = rest.find('\n');
            if (end == std::string_view::npos) {
                mistake.line = 0;
                return;
            }
            rest.remove_prefix(end + 1);
        }
        mistake.source_line = rest.substr(0, rest.find('\n'));
    }

    void forget(const std::string& name) {
        result_.names.variables.erase(name);
        result_.names.constants.erase(name);
        result_.names.imports.erase(name);
    }

    /// Gathers the offsets of the names that live in the Map. The compiler must see the others for itself.
    void find_uses(const Node& node, bool in_constant, std::set<std::uint32_t>& offsets) {
        if (node.kind == NodeKind::name && node.symbol != nullptr) {
            const bool is_variable = node.symbol->kind == compiler::Symbol::Kind::top_level_variable;
            if (is_variable) result_.names.variables.insert(declared_name(node));
            if (is_variable || top_level_.contains(node.symbol)) {
                if (in_constant || node.is_implied()) {
                    needed_.insert(declared_name(node));
                } else {
                    offsets.insert(node.at);
                }
            }
        }
        // Arguments can have names only if the compiler sees the struct.
        const bool has_names = node.kind == NodeKind::call && node.children().back().kind == NodeKind::named_argument;
        in_constant |= node.kind == NodeKind::constant || node.kind == NodeKind::field_declaration ||
                       node.kind == NodeKind::pattern;
        for (const Node& child : node)
            find_uses(child, in_constant || (has_names && &child == &compiler::Call{node}.callee()), offsets);
    }

    std::string rewrite(const Node& statement) {
        std::set<std::uint32_t> offsets;
        find_uses(statement, false, offsets);
        const bool is_variable = statement.kind == NodeKind::variable;
        if (is_variable) offsets.insert(statement.at);
        std::string text;
        std::uint32_t position = is_variable ? statement.at : statement.span.begin;
        for (const std::uint32_t offset : offsets) {
            text += fmt::format("{}${}.", std::string_view(text_).substr(position, offset - position), values_global);
            position = offset;
        }
        text.append(text_, position, statement.span.end - position);
        return is_variable && compiler::Declaration{statement}.initialiser() == nullptr ? text + " = nil" : text;
    }

    void add(const Node& statement, bool is_last) {
        const std::string between = text_.substr(position_, statement.span.begin - position_);
        position_ = statement.span.end;
        std::string text = rewrite(statement);
        const std::string blank(static_cast<std::size_t>(std::ranges::count(text, '\n')), '\n');
        const bool is_import = statement.kind == NodeKind::import;
        if (is_import || belongs_to_module(statement) || statement.kind == NodeKind::variable) {
            const std::string name = declared_name(statement);
            forget(name);
            if (is_import) {
                result_.names.imports[name] = compiler::ImportStatement{statement}.script_name().text();
            } else if (belongs_to_module(statement)) {
                result_.names.constants[name] = input_.module;
                exported_.insert(name);
            } else {
                result_.names.variables.insert(name);
            }
        } else if (is_last && statement.kind == NodeKind::expression_statement && !is_line(statement)) {
            text = "return " + text;
            result_.ending = compiler::ExpressionStatement{statement}.expression().kind == NodeKind::call
                                 ? Translation::Ending::call
                                 : Translation::Ending::expression;
        }
        result_.module += between + (is_import || belongs_to_module(statement) ? text : blank);
        result_.statements += between + (belongs_to_module(statement) ? blank : text);
    }

    void finish() {
        for (const std::string& name : borrowed_) {
            if (known_.imports.contains(name)) needed_.insert(name);
        }
        std::string stores;
        for (const std::string& name : exported_) {
            stores += fmt::format("${0}.{1} = {1}; ", values_global, name);
            needed_.erase(name);
        }
        result_.module = exported_.empty() ? "" : result_.module + ";" + declarations_of(known_, needed_);
        needed_.merge(exported_);
        result_.statements = stores + result_.statements + ";" + declarations_of(result_.names, needed_);
    }

    Vm& vm_;
    const TypedInput& input_;
    const Names& known_;
    std::string typed_;
    std::string text_;
    NameSet borrowed_;
    NameSet needed_;
    NameSet exported_;
    std::set<const compiler::Symbol*> top_level_;
    std::uint32_t position_ = 0;
    Translation result_;
};

}  // namespace

bool is_unfinished(Vm& vm, std::string_view text) {
    const Completion completion = complete(vm, "", text);
    if (completion.mistakes.empty()) return false;
    int blocks = 0;
    int brackets = 0;
    bool is_garbled = false;
    const Parsing parsing(vm, "", completion.text);
    for (const compiler::Token& token : parsing.tree.tokens) {
        const TokenKind kind = token.kind;
        blocks += kind == TokenKind::open_curly ? 1 : 0;
        blocks -= kind == TokenKind::close_curly ? 1 : 0;
        brackets += kind == TokenKind::open_round || kind == TokenKind::open_square ? 1 : 0;
        brackets -= kind == TokenKind::close_round || kind == TokenKind::close_square ? 1 : 0;
        is_garbled |= kind == TokenKind::error;
    }
    // A function with a mistake is read to its end, or its later lines would run by themselves.
    if (blocks > 0 || (brackets > 0 && !is_garbled)) return true;
    return std::ranges::all_of(completion.mistakes, [](const Diagnostic& mistake) {
        using namespace compiler::code;
        return has_code(mistake,
                        {unexpected_end, missing_last_semicolon, unclosed_block, unclosed_comment, unclosed_backtick});
    });
}

Result<Translation> translate(Vm& vm, const TypedInput& input, const Names& names) try {
    Completion completion = complete(vm, input.path, input.text);
    if (!completion.mistakes.empty()) return Error{.kind = "compile", .diagnostics = std::move(completion.mistakes)};
    return Translator(vm, input, names, std::move(completion.text)).run();
} catch (...) {
    return tooling::current_error();
}

Error as_typed(Error error) {
    const std::string added = fmt::format("${}.", values_global);
    for (std::size_t at = error.detail.find(added); at != std::string::npos; at = error.detail.find(added, at))
        error.detail.erase(at, added.size());
    return error;
}

}  // namespace bide::tools::repl
