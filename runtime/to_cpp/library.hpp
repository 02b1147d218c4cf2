#pragma once

#include <map>
#include <string>

#include "runtime/runtime.hpp"

namespace bide::to_cpp {

// Gathers the code of scripts from one VM or several, and makes one file of it.
class Library {
public:
    explicit Library(bool is_everything) : is_everything_{is_everything} {}

    void add(runtime::Runtime& runtime);
    // `name` is that of the function which gives the library.
    std::string source(std::string_view name) const;

    size_t functions = 0;
    size_t compiled_functions = 0;

private:
    struct ScriptCode {
        std::string declarations;
        std::string definitions;
        std::string entries;
        int entry_count = 0;
        int link_count = 0;
    };

    bool is_everything_;
    std::map<std::pair<std::string, uint64_t>, ScriptCode> scripts_;  // By name and identity.
};

}  // namespace bide::to_cpp
