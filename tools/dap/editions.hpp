// The scripts as they were at each reload, so that a replay reads what the run read.
#pragma once

#include <bide/options.hpp>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace bide::tools::dap {

class Editions {
public:
    /// By name. A script that is not listed is as it was first read.
    using Edition = std::map<std::string, Source, std::less<>>;

    explicit Editions(Loader disk) : disk_(std::move(disk)) {}

    Result<Source> load(std::string_view name);
    /// A script's file, if it has been read before and differs from the current edition.
    [[nodiscard]] std::optional<Source> edit_of(const std::string& name);
    /// The current edition, with the edits that have been saved since. Nothing if there are none.
    [[nodiscard]] std::optional<Edition> find_edits();

    Edition current;

private:
    Loader disk_;
    std::map<std::string, Result<Source>, std::less<>> first_;
};

/// Whether both have the same edits.
bool is_same(const Editions::Edition& left, const Editions::Edition& right);

}  // namespace bide::tools::dap
