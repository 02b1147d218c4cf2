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

struct Incompatibility {
    bool stays_on_old_source;  ///< If not, it misses a write to a global.
    std::string script;
    std::string old_file;
    std::uint32_t old_line;
    std::string new_file;    ///< Empty if the script is gone.
    std::uint32_t new_line;  ///< 0 if the statement has no match.
    std::string reason;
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
