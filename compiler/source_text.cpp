#include "compiler/source_text.hpp"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "vm/utf8.hpp"

namespace bide::compiler {

namespace {

using namespace std::string_view_literals;

// Both decoders stop at the first fault, and tell whether they reached the end.
bool decode_utf16(std::string_view bytes, bool big_endian, vm::Text& output) {
    const auto unit_at = [&](size_t index) {
        const auto first = static_cast<uint8_t>(bytes[2 * index]);
        const auto second = static_cast<uint8_t>(bytes[2 * index + 1]);
        return static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
    };
    const auto units = std::views::iota(size_t{0}, bytes.size() / 2) | std::views::transform(unit_at);
    try {
        utf8::utf16to8(units.begin(), units.end(), std::back_inserter(output));
    } catch (const utf8::invalid_utf16&) {
        return false;
    }
    return bytes.size() % 2 == 0;
}

// The VM's own check, so that a script and a String agree on what is valid.
bool decode_utf8(std::string_view bytes, vm::Text& output) {
    output = bytes.substr(0, vm::valid_prefix(bytes));
    return output.size() == bytes.size();
}

void normalise_line_ends(vm::Text& text) {
    size_t kept = text.find('\r');
    if (kept == vm::Text::npos) return;
    for (size_t at = kept; at < text.size(); ++at) {
        const bool is_return = text[at] == '\r';
        if (is_return && text[at + 1] == '\n') continue;
        text[kept++] = is_return ? '\n' : text[at];
    }
    text.resize(kept);
}

// The fault lies at the end of what has been decoded.
Diagnostic fault_after(std::string_view path, std::string_view decoded, std::string message, std::string hint) {
    Diagnostics diagnostics{path, decoded};
    const auto end = static_cast<uint32_t>(decoded.size());
    diagnostics.error({end, end}, std::move(message), std::move(hint));
    std::vector<Diagnostic> found;
    diagnostics.move_to(found);
    return std::move(found.front());
}

}  // namespace

std::optional<Diagnostic> decode_source(std::string_view path, std::string_view bytes, vm::Text& output) {
    constexpr auto save_again = "save the file as UTF-8";
    const auto too_large = [&] {
        return fault_after(path, "", fmt::format("the file is larger than {} MiB", largest_source >> 20),
                           "split it into several scripts");
    };
    if (bytes.size() > largest_source) return too_large();
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        return fault_after(path, "", "the file is encoded as UTF-32", save_again);
    }
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    if (!is_utf16 && bytes.size() >= 2 && (bytes[0] == '\0' || bytes[1] == '\0')) {
        return fault_after(path, "", "the file is not UTF-8: it looks like UTF-16 or UTF-32 with no byte-order mark",
                           save_again);
    }
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    output.clear();
    const bool is_whole =
        is_utf16 ? decode_utf16(bytes.substr(2), bytes[0] == '\xFE', output) : decode_utf8(bytes, output);
    const size_t decoded = output.size();
    if (decoded > largest_source) return too_large();
    normalise_line_ends(output);
    if (is_whole) return std::nullopt;
    if (is_utf16) return fault_after(path, output, "the file is not valid UTF-16 here", save_again);
    return fault_after(
        path, output,
        fmt::format("the file is not UTF-8: the byte 0x{:02X} here suggests an encoding such as Windows-1252",
                    static_cast<uint8_t>(bytes[decoded])),
        save_again);
}

}  // namespace bide::compiler
