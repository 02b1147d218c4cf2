#include "tools/lsp/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bide::tools::lsp {

const Json& field(const Json& json, std::string_view path) {
    static const Json missing;
    const std::size_t dot = path.find('.');
    const auto found = json.find(path.substr(0, dot));
    if (found == json.end()) return missing;
    return dot == std::string_view::npos ? *found : field(*found, path.substr(dot + 1));
}

const Json& field(const Json& json, std::string_view path, bool (Json::*fits)() const noexcept, const char* wanted) {
    const Json& found = field(json, path);
    if (!(found.*fits)()) throw Fault{FaultCode::invalid_params, fmt::format("`{}` must be {}", path, wanted)};
    return found;
}

const std::string& string_at(const Json& json, std::string_view path) {
    return field(json, path, &Json::is_string, "a string").get_ref<const std::string&>();
}

const Json& array_at(const Json& json, std::string_view path) { return field(json, path, &Json::is_array, "an array"); }

Position position_at(const Json& json, const std::string& path) {
    const auto count = [&](const char* name) {
        const Json& found = field(json, path + name, &Json::is_number_unsigned, "a whole number from 0 up");
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(found.get<std::uint64_t>(), INT32_MAX));
    };
    return {count(".line"), count(".character")};
}

std::int64_t version_in(const Json& params) {
    const Json& version = field(params, "textDocument.version");
    return version.is_number_integer() ? version.get<std::int64_t>() : 0;
}

bool prefers_markdown(const Json& formats) {
    return formats.is_array() && std::find(formats.begin(), formats.end(), "markdown") <
                                     std::find(formats.begin(), formats.end(), "plaintext");
}

Json json_of(const Range& range) {
    const auto position = [](Position at) { return Json{{"line", at.line}, {"character", at.character}}; };
    return {{"start", position(range.start)}, {"end", position(range.end)}};
}

int completion_kind(Kind kind, bool has_new_kinds) {
    switch (kind) {
        case Kind::method: return 2;
        case Kind::function: return 3;
        case Kind::field:
        case Kind::member: return 5;
        case Kind::module: return 9;
        case Kind::keyword: return 14;
        case Kind::script: return 17;
        case Kind::constant: return has_new_kinds ? 21 : 6;
        case Kind::structure: return has_new_kinds ? 22 : 7;
        case Kind::event: return has_new_kinds ? 23 : 12;
        default: return 6;
    }
}

int symbol_kind(Kind kind, bool has_new_kinds) {
    switch (kind) {
        case Kind::module: return 2;
        case Kind::method: return 6;
        case Kind::field: return 8;
        case Kind::function: return 12;
        case Kind::constant: return 14;
        case Kind::structure: return has_new_kinds ? 23 : 5;
        default: return 13;
    }
}

std::string prose_of(const Description& description) {
    if (!description.locking) return description.doc;
    const char* locking = description.locking == analysis::Locking::can     ? "Can lock."
                          : description.locking == analysis::Locking::never ? "Never locks."
                                                                            : "May lock, through a function value.";
    return description.doc.empty() ? locking : description.doc + "\n\n" + locking;
}

std::string markdown_of(const Description& description) {
    std::string fence = "```";
    while (description.heading.find(fence) != std::string::npos) fence += fence;
    std::string text = fmt::format("{0}bide\n{1}\n{0}\n\n", fence, description.heading);
    const std::string prose = prose_of(description);
    for (std::size_t at = 0; at < prose.size(); ++at) {
        const std::size_t close = prose[at] == '`' ? prose.find_first_of("`\n", at + 1) : std::string::npos;
        if (close != std::string::npos && close > at + 1 && prose[close] == '`' && prose[close + 1] != '`') {
            text.append(prose, at, close + 1 - at);
            at = close;
            continue;
        }
        if (std::string_view{"\\`*_[]<>#|~&"}.find(prose[at]) != std::string_view::npos) text += '\\';
        text += prose[at];
    }
    return text;
}

Json nested_symbols(const std::vector<OutlineItem>& items, bool has_new_kinds) {
    Json symbols = Json::array();
    for (const OutlineItem& item : items) {
        symbols.push_back({{"name", item.name},
                           {"detail", item.detail},
                           {"kind", symbol_kind(item.kind, has_new_kinds)},
                           {"range", json_of(item.whole)},
                           {"selectionRange", json_of(item.selection)},
                           {"children", nested_symbols(item.children, has_new_kinds)}});
    }
    return symbols;
}

void add_flat_symbols(Json& symbols, const std::vector<OutlineItem>& items, const std::string& uri,
                      const std::string& container, bool has_new_kinds) {
    for (const OutlineItem& item : items) {
        symbols.push_back({{"name", item.name},
                           {"kind", symbol_kind(item.kind, has_new_kinds)},
                           {"location", {{"uri", uri}, {"range", json_of(item.whole)}}}});
        if (!container.empty()) symbols.back()["containerName"] = container;
        add_flat_symbols(symbols, item.children, uri, item.name, has_new_kinds);
    }
}

}  // namespace bide::tools::lsp
