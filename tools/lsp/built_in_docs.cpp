#include "tools/lsp/built_in_docs.hpp"

#include <map>

#include "runtime/tooling/built_ins.hpp"

namespace bide::tools::lsp {
namespace {

/// The provided names that have no row in the table of built-ins, as they are no functions or belong to tests.
const std::map<std::string_view, BuiltInDoc>& other_docs() {
    static const std::map<std::string_view, BuiltInDoc> docs{
        {"self", {{Form{}}, "The Object that owns the running process, or nil."}},
        {"args", {{Form{}}, "The value given to the start of this script."}},
        {"PI", {{Form{}}, "Half a turn, in radians."}},
        {"mock", {{Form{"name", "f"}}, "In a test, calls f in the place of that native. nil undoes it."}},
        {"stand_in",
         {{Form{"name", "f"}}, "In a test on stand-ins, calls f in the place of that native. nil undoes it."}},
        {"record_calls",
         {{Form{"..."}}, "In a test, gives a List that gains each later call of the natives named, or of all."}},
        {"stand_in_object", {{Form{"class", "properties = {}"}}, "In a test on stand-ins, makes an Object."}},
        {"stand_in_set",
         {{Form{"object", "property", "value"}}, "In a test on stand-ins, sets a property, even a read-only one."}},
        {"stand_in_destroy", {{Form{"object"}}, "In a test on stand-ins, makes the Object gone."}},
    };
    return docs;
}

}  // namespace

std::optional<BuiltInDoc> find_built_in_doc(std::string_view name) {
    if (const auto other = other_docs().find(name); other != other_docs().end()) return other->second;
    const tooling::BuiltInDescription* row = tooling::find_built_in(name);
    if (row == nullptr) return std::nullopt;
    BuiltInDoc doc{{}, row->summary};
    for (const std::vector<tooling::BuiltInParameter>& form : row->forms) {
        Form& labels = doc.forms.emplace_back();
        for (const tooling::BuiltInParameter& parameter : form) labels.push_back(parameter.label());
    }
    return doc;
}

}  // namespace bide::tools::lsp
