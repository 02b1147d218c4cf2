// What a save made under one set of scripts would suffer under another.
#pragma once

#include <bide/vm.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace bide::vm {
struct Script;
}

namespace bide::tooling {

/// One side of an edit.
struct Excerpt {
    std::string file;        ///< Empty if the script is gone.
    std::uint32_t line = 0;  ///< 0 if this version has no such thing.
    std::string text;        ///< The start of the line, without its indentation.
};

struct Incompatibility {
    std::string_view kind;  ///< As in the JSON of `bide compat`.
    std::string script;
    std::string old_file;
    std::uint32_t old_line;
    std::string new_file;    ///< Empty if the script is gone.
    std::uint32_t new_line;  ///< 0 if the statement has no match.
    std::string reason;
    std::string outcome;  ///< What a save suffers.
    std::string_view advice;
    bool is_lost;  ///< Data is lost or misread, or the fix never arrives. Otherwise it only comes late.
    /// What is to blame. Findings with one cause have the same.
    Excerpt old_edit;
    Excerpt new_edit;
    bool is_note;  ///< No save suffers.
};

class Comparison {
public:
    /// No script may have run in the VM.
    explicit Comparison(Vm& vm) : vm_(vm) {}

    // Each compiles the scripts afresh through the VM's loader, and gives the errors of those that fail.
    std::vector<Error> compile_old(const std::set<std::string>& names) { return compile(names, old_scripts_); }
    std::vector<Error> compile_new(const std::set<std::string>& names) { return compile(names, new_scripts_); }

    /// By script and line.
    [[nodiscard]] std::vector<Incompatibility> compare() const;

private:
    using Scripts = std::map<std::string, vm::Script*>;

    std::vector<Error> compile(const std::set<std::string>& names, Scripts& scripts);

    Vm& vm_;
    Scripts old_scripts_;
    Scripts new_scripts_;
};

}  // namespace bide::tooling
