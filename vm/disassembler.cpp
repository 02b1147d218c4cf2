#include "vm/disassembler.hpp"

#include <algorithm>

#include "vm/text.hpp"

namespace bide::vm {

namespace {

std::string name_of(const Function& function) {
    if (function.name != nullptr) return std::string{function.name->view()};
    if (function.role == Function::Role::file) return "<file>";
    return fmt::format("<line {}>", function.script->line_of(function.offset));
}

// The code names a script by its address, which would differ in every listing.
std::string constant_text(Machine& machine, const Script& script, Value constant) {
    const auto is_meant = [constant](const Script* each) {
        return constant.bits() == reinterpret_cast<uintptr_t>(each);
    };
    const auto import = std::ranges::find_if(script.imports, is_meant, &Import::script);
    if (is_meant(&script)) return "<this script>";
    if (import != script.imports.end()) return fmt::format("<script {}>", quote(import->name->view()));
    return constant.is_absent() ? "<absent>" : describe(machine, constant);
}

std::string operand_text(Machine& machine, const Function& function, const Word* pc, char operand) {
    const auto wide = static_cast<uint32_t>(pc->wide.wide);
    switch (operand) {
        case 'a': return fmt::format("r{}", pc->narrow.a);
        case 'b': return fmt::format("r{}", pc->narrow.b);
        case 'c': return fmt::format("r{}", pc->narrow.c);
        case 'B': return fmt::to_string(pc->narrow.b);
        case 'C': return fmt::to_string(pc->narrow.c);
        case 'j': return fmt::format("-> {}", pc + pc->wide.wide - function.entry);
        case 'g': return fmt::format("${}", machine.global_names[wide]->view());
        case 's':
            return std::string{std::ranges::find(function.script->variables, wide, &StoreVariable::slot)->name->view()};
        case 'k': return constant_text(machine, *function.script, pc[1].constant());
        case 'r': return fmt::format("r{}", pc[1].bits);
        case 'q': return fmt::format("r{}", pc[2].bits);
        case 'm': return pc->narrow.op == Op::ModuloK ? "" : describe(machine, pc[2].constant());
        case 'f': return name_of(*pc[1].as<Function>());
        case 'n': return std::string{pc[1].as<Native>()->name->view()};
        case 'u': return std::string{pc[1].as<Structure>()->name->view()};
        case 'w': return quote(pc[1].as<Message>()->wording->view());
        case 'y': return fmt::format(".{}", pc[1].field.name()->view());
        case 'h': {
            std::string keys;
            for (String* key : std::span{pc[1].as<Shape>()->keys, pc[1].as<Shape>()->fields}) {
                keys += fmt::format("{}{}", keys.empty() ? "" : " ", quote(key->view()));
            }
            return fmt::format("{{{}}}", keys);
        }
        default: return "";
    }
}

}  // namespace

std::string disassemble(Machine& machine, const Script& script) {
    std::string listing;
    for (const Function& function : script.functions) {
        listing += fmt::format("fn {}: {} registers\n", name_of(function), function.frame_size);
        const Word* end = script.code.data() + script.code.size();
        for (const Word* pc = function.entry; pc != end && &script.function_at(pc) == &function;) {
            const OpInfo& info = info_of(pc->narrow.op);
            listing += fmt::format("{:5}  {}", pc - function.entry, info.name);
            for (const char operand : info.operands) {
                const std::string text = operand_text(machine, function, pc, operand);
                if (!text.empty()) listing += " " + text;
            }
            listing += '\n';
            pc += info.length();
        }
    }
    return listing;
}

}  // namespace bide::vm
