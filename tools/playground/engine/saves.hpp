// Saves as the page holds them, and what it is told of them.
#pragma once

#include <bide/vm.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/playground/engine/replies.hpp"

namespace bide::tools::playground {

std::string to_base64(std::span<const std::uint8_t> bytes);
std::vector<std::uint8_t> from_base64(std::string_view text);

Error refusal_of_save(std::string_view reason);
Save open_save(std::span<const std::uint8_t> bytes);

/// Its scripts are as it has them, with blanks for comments, so that a load onto them finds no change.
Json unpack(std::span<const std::uint8_t> bytes);

/// The protocol's LoadReport.
Json report_json(LoadReport report, Vm& loaded);

}  // namespace bide::tools::playground
