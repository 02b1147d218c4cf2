// What every part of a reply is made with.
#pragma once

#include <bide/error.hpp>
#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "base/utf8.hpp"

namespace bide::tools::playground {

using Json = nlohmann::json;

inline constexpr std::size_t longest_text = 2000;
inline constexpr std::size_t longest_name = 100;

inline void insist(const Status& status) {
    if (!status) throw Error(status.error());
}

template <class T>
T insist(Result<T> result) {
    if (!result) throw Error(result.error());
    return std::move(*result);
}

inline std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// A script can make a String of any length.
inline std::string shortened(std::string_view text, std::size_t bytes = longest_text) {
    if (text.size() <= bytes) return std::string(text);
    while (bytes > 0 && base::is_continuation(text[bytes])) --bytes;
    return std::string(text.substr(0, bytes)) + "...";
}

/// Null if there is no file.
inline Json place_json(std::string_view file, std::uint32_t line) {
    return file.empty() ? Json() : Json{{"file", file}, {"line", line}};
}

}  // namespace bide::tools::playground
