// Wordings and PO files, as the VM reads them.
#pragma once

#include "base/plurals.hpp"
#include "base/wording.hpp"
#include "runtime/language/catalogue.hpp"
#include "vm/hash.hpp"

namespace bide::tooling {

using base::fallback_languages;
using base::language_tag;
using base::parse_wording;
using base::WordingPart;
using base::WordingParts;
using runtime::Catalogue;
using runtime::find_fuzzy_flag;
using runtime::PoEntry;
using runtime::PoFile;
using runtime::PoProblem;
using runtime::problem_of_translation;
using runtime::read_po;
using vm::hash_text;

}  // namespace bide::tooling
