// A script's Texts, and the readers of catalogues and wordings that the VM itself uses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/plurals.hpp"
#include "base/wording.hpp"
#include "compiler/syntax/tree.hpp"
#include "runtime/language/catalogue.hpp"

namespace bide::tooling {

using base::language_tag;
using base::parse_wording;
using base::WordingPart;
using base::WordingParts;
using runtime::Catalogue;
using runtime::PoEntry;
using runtime::PoFile;
using runtime::PoProblem;
using runtime::problem_of_translation;
using runtime::read_po;

struct ListedText {
    std::string id;       ///< Or empty.
    std::string wording;  ///< Its msgid.
    std::vector<std::string> tags;
    std::string speaker;  ///< As a line spells it. Empty for narration and for any other Text.
    compiler::Span span;
    std::uint32_t line;
    std::uint32_t end_of_string;  ///< Where an id is written.
};

/// In the order of the source. The tree need not be resolved.
std::vector<ListedText> list_texts(const compiler::Tree& tree);

}  // namespace bide::tooling
