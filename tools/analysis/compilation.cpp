#include "tools/analysis/compilation.hpp"

#include "compiler/syntax/source_text.hpp"
#include "runtime/tooling/resolving.hpp"
#include "runtime/tooling/text.hpp"
#include "tools/analysis/type_facts.hpp"

namespace bide::tools::analysis {
namespace {

/// The generator's one error is for a function with tens of thousands of values, which no smaller file can hold.
constexpr std::size_t smallest_generated = 16 << 10;

/// Stops at the end of the line.
std::uint32_t after_code_points(std::string_view source, std::uint32_t offset, std::uint32_t count) {
    for (; count > 0 && offset < source.size() && source[offset] != '\n'; --count) {
        offset += static_cast<std::uint32_t>(tooling::sequence_size(source[offset]));
    }
    return offset;
}

}  // namespace

Version::Version(Workshop& home) : Exports(home.machine.memory), workshop(home) {
    if (workshop.spare_roots.empty()) {
        roots = vm::make_list(workshop.machine.heap, 0);
    } else {
        roots = workshop.spare_roots.back();
        workshop.spare_roots.pop_back();
    }
}

Version::~Version() {
    for (const vm::ConstantPart& part : parts) workshop.machine.origins.erase(part.value.as_cell());
    roots->size = 0;
    workshop.spare_roots.push_back(roots);
}

Compilation::Compilation(Workshop& workshop, const std::string& name, const Result<Source>& source, Importer importer)
    : version(std::make_shared<Version>(workshop)),
      workshop_(workshop),
      importer_(std::move(importer)),
      request_{.intrinsics = workshop.environment.intrinsics(),
               .optimise = false,
               .dialogue = workshop.environment.dialogue()} {
    // A file's name may be any bytes, but the VM's strings are UTF-8.
    version->lineage = &workshop.machine.lineage(tooling::is_valid_utf8(name) ? name : "?");
    vm::Text text(&workshop.machine.memory);
    const std::optional<compiler::Diagnostic> fault =
        source ? compiler::decode_source(name, source->bytes, text) : std::nullopt;
    version->is_readable = source && !fault;
    if (version->is_readable) version->source.swap(text);
    compile();
    if (!source) errors.push_back({{}, {}, source.error().message, {}, compiler::code::unreadable_file});
    if (fault) {
        version->source.swap(text);
        compiler::find_line_starts(*version);
        // NOLINTNEXTLINE(modernize-make-unique): a tree cannot be moved.
        decoded_part_.reset(new auto(compiler::parse(workshop.machine.memory, "", version->source)));
        take_errors({*fault});
    }
    version->is_sound &= errors.empty();

    meanings.emplace(*tree, *version, workshop.host);
    facts = find_facts(*tree, *meanings);
    for (const compiler::Token& id : syntax().ids) facts.ids.push_back({id.text(), id.span});
    add_type_facts(unit_->tree, *version, meanings->types(), facts);
    if (!errors.empty()) {
        const vm::SeparateBudget budget{workshop.machine.meter, vm::Meter::unlimited};
        add_doubtful_facts(syntax(), workshop.machine, facts);
        export_doubtful_names(syntax().tokens);
    } else {
        silencing.read(*version, syntax(), facts.warnings);
    }
    sign();
}

void Compilation::compile() {
    const vm::SeparateBudget budget{workshop_.machine.meter, compiler::compile_budget};
    compiler::Unit& unit = unit_.emplace(workshop_.machine, request_, static_cast<Surroundings&>(*this), *version,
                                         compiler::Purpose{.keeps_tokens = true});
    tree = unit.tree.file;
    if (unit.tree.diagnostics.empty() && version->is_sound && version->source.size() >= smallest_generated) {
        compiler::generate(unit);
    }
    std::vector<compiler::Diagnostic> found;
    unit.tree.diagnostics.move_to(found);
    take_errors(found);
}

void Compilation::take_errors(const std::vector<compiler::Diagnostic>& found) {
    for (const compiler::Diagnostic& each : found) {
        // That is an import which cannot be read, and has an error of its own.
        if (each.code == compiler::code::broken_import) continue;
        const std::string_view source = version->source;
        const std::uint32_t begin = after_code_points(source, version->line_starts.at(each.line - 1), each.column - 1);
        errors.push_back(
            {{}, {begin, after_code_points(source, begin, each.width)}, each.message, each.hint, each.code, each.fix});
    }
}

/// A declaration that an error has spoilt becomes a constant with no value, of which an importer says nothing.
void Compilation::export_doubtful_names(std::span<const compiler::Token> all) {
    std::unordered_set<const vm::String*> known;
    for (const vm::NamedConstant& constant : version->constants) known.insert(constant.name);
    for (const auto& structure : version->structures) {
        for (const StructMember& method : structure->methods) known.insert(method.name);
    }
    for (std::size_t index = 1; index < all.size(); ++index) {
        const TokenKind word = all[index - 1].kind;
        if (all[index].kind != TokenKind::name || (word != TokenKind::word_fn && word != TokenKind::word_const))
            continue;
        vm::String* name = workshop_.machine.strings.intern(all[index].text());
        if (version->find_function(name) == nullptr && known.insert(name).second) {
            version->constants.push_back({name, vm::Value::absent()});
        }
    }
}

void Compilation::sign() {
    std::uint64_t hash = version->is_readable ? 1 : 0;
    const auto add = [&hash](std::uint64_t part) { hash = vm::combine(hash, part); };
    const std::string_view source = version->source;
    for (const Node& node : *tree) {
        if (node.kind == NodeKind::constant || node.kind == NodeKind::import || node.kind == NodeKind::structure) {
            add(vm::hash_text(source.substr(node.span.begin, node.span.end - node.span.begin)));
        }
    }
    compiler::for_each_declared_function(*tree, [&](const Node& node) {
        if (node.kind != NodeKind::declared_function) return;
        const Effect effect = meanings->effect_of_calling(DeclaredFunction{node}.function());
        add(vm::hash_text(string_of(node)->view()));
        add(node.symbol->function->required);
        add(node.symbol->function->parameters);
        add((static_cast<std::uint64_t>(effect.lock) * 4) + (effect.throws ? 2 : 0) + (effect.writes ? 1 : 0));
        const KnownType result = meanings->types().result_of(*node.symbol->function);
        add((std::uint64_t{result.kinds} * 2) + (result.may_be_unset ? 1 : 0));
        add(vm::hash_text(result.class_name));
        add(std::hash<const void*>()(result.values));
        if (result.structure == nullptr) return;
        // An importer may get an instance from a script that it does not import. This one's own signature is still 0.
        add(vm::hash_text(result.structure->name->view()));
        add(vm::hash_text(result.structure->script->name()));
        add(static_cast<const Version*>(result.structure->script)->signature);
    });
    for (const vm::NamedConstant& constant : version->constants) add(vm::hash_text(constant.name->view()));
    // Constants may be made of an import's.
    if (!version->constants.empty()) {
        for (const auto& import : version->imported) add(import->signature);
    }
    version->signature = hash;
}

compiler::Surroundings::Import Compilation::import(std::string_view name) {
    Found found = importer_(name);
    if (!found.version) return {nullptr, std::move(found.problem), std::move(found.hint), found.code};
    version->imported.push_back(found.version);
    version->import_depth = std::max(version->import_depth, found.version->import_depth + 1);
    version->is_sound &= found.version->is_sound;
    return {found.version->is_readable ? found.version.get() : nullptr, {}, {}, compiler::code::broken_import};
}

}  // namespace bide::tools::analysis
