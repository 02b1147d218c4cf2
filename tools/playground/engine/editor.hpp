// What the page's editor asks about scripts and catalogues. Each offset counts UTF-16 units.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "tools/analysis/workspace.hpp"
#include "tools/playground/engine/files.hpp"
#include "tools/playground/engine/replies.hpp"

namespace bide::tools::playground {

class Editor {
public:
    explicit Editor(std::filesystem::path folder) : folder_(std::move(folder)) {}

    Json check(const Files& files);
    Json complete(const Files& files, const std::string& file, std::uint64_t offset);
    Json describe(const Files& files, const std::string& file, std::uint64_t offset);

private:
    void take_in(const Files& files);
    [[nodiscard]] const analysis::Document& document_of(const std::string& file) const;

    std::filesystem::path folder_;  ///< It holds only the catalogues, which a description of a line reads there.
    std::unique_ptr<analysis::Workspace> workspace_;
    Files known_;
};

/// Throws if the script does not parse.
std::string formatted(const std::string& text);

}  // namespace bide::tools::playground
