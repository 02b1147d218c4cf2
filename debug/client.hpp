// How one client writes places, and how its arguments are read.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace bide::debug {

using Json = nlohmann::json;

/// Is thrown to fail the request at hand.
struct Refusal {
    std::string message{};
};

struct Client {
    /// From a path or a `file:` URI.
    static std::string path_from(const std::string& text);
    [[nodiscard]] std::string path_for(const std::string& path) const;
    /// 0 for one before the first.
    [[nodiscard]] std::uint32_t line_from(std::int64_t line) const;
    [[nodiscard]] std::int64_t line_for(std::uint32_t line) const { return std::int64_t{line} - 1 + first_line; }

    std::int64_t first_line = 1;
    std::int64_t first_column = 1;
    bool uses_uris = false;
    bool takes_invalidated = false;  ///< The event of that name.
};

// These take null for a member that is missing, and refuse one of the wrong type.

const Json& member_of(const Json& object, const char* name);
const Json& list_in(const Json& object, const char* name);
std::string text_in(const Json& object, const char* name);
std::optional<std::int64_t> number_in(const Json& object, const char* name);
bool flag_in(const Json& object, const char* name, bool otherwise = false);

struct Page {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// The part of `total` items that two members ask for. A count of 0 is all the rest.
Page page_in(const Json& object, const char* first_name, const char* count_name, std::size_t total);

// These refuse a missing one too.

std::string needed_text(const Json& object, const char* name);
std::int64_t needed_number(const Json& object, const char* name);

}  // namespace bide::debug
