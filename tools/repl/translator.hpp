// Turns what is typed into ordinary scripts, so that the VM and its saves need know nothing of the repl.
//
// A script's variables are its own, so each name that an input declares becomes a key of one global Map. Its functions
// and constants go into a module beside it, from which the constants of later inputs can be computed.
#pragma once

#include <bide/bide.hpp>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace bide::tools::repl {

/// The global that holds the values of the names.
constexpr std::string_view values_global = "_repl";

/// What earlier inputs have declared.
struct Names {
    std::set<std::string> variables;
    std::map<std::string, std::string> constants;  ///< Functions too, each with the module that declares it.
    std::map<std::string, std::string> imports;    ///< By prefix.
};

struct TypedInput {
    std::string text;
    std::string path;    ///< What diagnostics call it.
    std::string module;  ///< The name that its module is to have.
};

struct Translation {
    enum class Ending : std::uint8_t { statement, call, expression };

    std::string statements;  ///< It returns the value of a last expression. Both keep the input's line numbers.
    std::string module;      ///< Empty if none is needed.
    Names names;             ///< With this input's.
    Ending ending = Ending::statement;
};

/// Whether the text stops in the middle of something.
bool is_unfinished(Vm& vm, std::string_view text);

/// Errors: `compile`, in terms of the text as it was typed.
Result<Translation> translate(Vm& vm, const TypedInput& input, const Names& names);

/// With the source in its detail as it was typed.
Error as_typed(Error error);

}  // namespace bide::tools::repl
