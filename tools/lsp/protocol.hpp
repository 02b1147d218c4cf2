// The protocol's JSON: what is read from a message, and how the features' answers are written.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {

using Json = nlohmann::json;

enum class FaultCode : int {
    parse_error = -32700,
    invalid_request = -32600,
    method_not_found = -32601,
    invalid_params = -32602,
    internal_error = -32603,
    not_initialized = -32002,
    request_failed = -32803,
};

struct Fault {
    FaultCode code;
    std::string message;
};

// Reading.

/// Null if any step of the path is missing.
const Json& field(const Json& json, std::string_view path);
const Json& field(const Json& json, std::string_view path, bool (Json::*fits)() const noexcept, const char* wanted);
const std::string& string_at(const Json& json, std::string_view path);
const Json& array_at(const Json& json, std::string_view path);
Position position_at(const Json& json, const std::string& path);
std::int64_t version_in(const Json& params);
/// The formats are in the order that the client likes them.
bool prefers_markdown(const Json& formats);

// Writing.

Json json_of(const Range& range);
/// Without `has_new_kinds`, these keep to the kinds of the protocol's first version.
int completion_kind(Kind kind, bool has_new_kinds);
int symbol_kind(Kind kind, bool has_new_kinds);
std::string prose_of(const Description& description);
/// A comment's text stays text, but for `code` in backticks.
std::string markdown_of(const Description& description);
Json nested_symbols(const std::vector<OutlineItem>& items, bool has_new_kinds);
void add_flat_symbols(Json& symbols, const std::vector<OutlineItem>& items, const std::string& uri,
                      const std::string& container, bool has_new_kinds);

}  // namespace bide::tools::lsp
