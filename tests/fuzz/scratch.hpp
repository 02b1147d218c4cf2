// The only folder that the targets of the tools may touch.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/fuzz/harness.hpp"

namespace bide::fuzz {

/// A new folder, which is the current one while this lives. Its `bide.json` ends any search upwards.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    /// The name is the harness's own, or has passed `is_plain_name`.
    void write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    void write(const Scripts& scripts) const;

    std::filesystem::path folder;

private:
    std::filesystem::path before_ = std::filesystem::current_path();
};

/// Whether it is short, and has only small letters, digits and `_`.
bool is_plain_name(std::string_view name);

/// As `split_scripts`, without those whose names are not plain.
Scripts split_plain_scripts(std::string_view input);

}  // namespace bide::fuzz
