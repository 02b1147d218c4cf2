#include "compiler/syntax/source_text.hpp"

#include <fmt/format.h>

// UTF8-CPP has a folder of its own only once it is installed.
#if __has_include(<utf8cpp/utf8.h>)
#include <utf8cpp/utf8.h>
#else
#include <utf8.h>
#endif

#include <algorithm>
#include <iterator>
#include <ranges>

#include "base/utf8.hpp"

namespace bide::compiler {

namespace {

using namespace std::string_view_literals;
using Encoding = SourceForm::Encoding;
using LineEnd = SourceForm::LineEnd;

// Both decoders stop at the first fault, and give how many bytes came before it.
size_t decode_utf16(std::string_view bytes, bool big_endian, std::pmr::string& output) {
    const auto unit_at = [&](size_t index) {
        const auto first = static_cast<uint8_t>(bytes[2 * index]);
        const auto second = static_cast<uint8_t>(bytes[2 * index + 1]);
        return static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
    };
    const auto units = std::views::iota(size_t{0}, bytes.size() / 2) | std::views::transform(unit_at);
    try {
        utf8::utf16to8(units.begin(), units.end(), std::back_inserter(output));
    } catch (const utf8::invalid_utf16&) {
        const auto pairs = std::ranges::count_if(output, [](char byte) { return base::sequence_size(byte) == 4; });
        return 2 * (base::count_code_points(output) + static_cast<size_t>(pairs));
    }
    return bytes.size() - bytes.size() % 2;
}

// The check that the VM uses, so that a script and a String agree on what is valid.
size_t decode_utf8(std::string_view bytes, std::pmr::string& output) {
    output = bytes.substr(0, base::valid_prefix(bytes));
    return output.size();
}

void note_line_ends(std::string_view text, std::pmr::vector<LineEnd>& ends) {
    if (text.find('\r') == std::string_view::npos) return;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n') ends.push_back(at > 0 && text[at - 1] == '\r' ? LineEnd::cr_lf : LineEnd::lf);
        if (text[at] == '\r' && !text.substr(at).starts_with("\r\n")) ends.push_back(LineEnd::cr);
    }
}

void normalise_line_ends(std::pmr::string& text) {
    size_t kept = text.find('\r');
    if (kept == std::pmr::string::npos) return;
    for (size_t at = kept; at < text.size(); ++at) {
        const bool is_return = text[at] == '\r';
        if (is_return && text[at + 1] == '\n') continue;
        text[kept++] = is_return ? '\n' : text[at];
    }
    text.resize(kept);
}

// The fault lies at the end of what has been decoded.
Diagnostic fault_after(Code code, std::string_view path, std::string_view decoded, std::string message,
                       std::string hint) {
    Diagnostics diagnostics{path, decoded};
    const auto end = static_cast<uint32_t>(decoded.size());
    diagnostics.error(code, {end, end}, std::move(message), std::move(hint));
    std::vector<Diagnostic> found;
    diagnostics.move_to(found);
    return std::move(found.front());
}

constexpr auto save_again = "save the file as UTF-8";

Diagnostic too_large(std::string_view path) {
    return fault_after(code::file_too_large, path, "",
                       fmt::format("the file is larger than {} MiB", largest_source >> 20),
                       "split it into several scripts");
}

// A fault for which nothing of the file is read.
std::optional<Diagnostic> fault_of_whole(std::string_view path, std::string_view bytes) {
    if (bytes.size() > largest_source) return too_large(path);
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
        return fault_after(code::wrong_encoding, path, "", "the file is encoded as UTF-32", save_again);
    if (bytes.size() >= 2 && (bytes[0] == '\0' || bytes[1] == '\0')) {
        return fault_after(code::wrong_encoding, path, "",
                           "the file is not UTF-8: it looks like UTF-16 or UTF-32 with no byte-order mark", save_again);
    }
    return std::nullopt;
}

std::string_view mark_of(Encoding encoding) {
    switch (encoding) {
        case Encoding::utf8_with_mark: return "\xEF\xBB\xBF";
        case Encoding::utf16_little_endian: return "\xFF\xFE";
        case Encoding::utf16_big_endian: return "\xFE\xFF";
        case Encoding::utf8: break;
    }
    return {};
}

Encoding encoding_of(std::string_view bytes) {
    for (const Encoding each : {Encoding::utf8_with_mark, Encoding::utf16_little_endian, Encoding::utf16_big_endian}) {
        if (bytes.starts_with(mark_of(each))) return each;
    }
    return Encoding::utf8;
}

bool is_utf16(Encoding encoding) {
    return encoding == Encoding::utf16_little_endian || encoding == Encoding::utf16_big_endian;
}

void append_encoded(std::pmr::string& output, char32_t point, Encoding encoding) {
    if (!is_utf16(encoding)) return base::append_code_point(output, point);
    const bool big_endian = encoding == Encoding::utf16_big_endian;
    const auto append_unit = [&](char32_t unit) {
        output.push_back(static_cast<char>(big_endian ? unit >> 8 : unit));
        output.push_back(static_cast<char>(big_endian ? unit : unit >> 8));
    };
    if (point < 0x10000) return append_unit(point);
    append_unit(0xD800 + ((point - 0x10000) >> 10));
    append_unit(0xDC00 + (point & 0x3FF));
}

}  // namespace

std::optional<Diagnostic> decode_source(std::string_view path, std::string_view bytes, std::pmr::string& output,
                                        SourceForm* form) {
    output.clear();
    if (auto fault = fault_of_whole(path, bytes)) {
        if (form != nullptr) form->undecoded = bytes;
        return fault;
    }
    const Encoding encoding = encoding_of(bytes);
    bytes.remove_prefix(mark_of(encoding).size());
    bytes.remove_prefix(is_utf16(encoding) ? decode_utf16(bytes, encoding == Encoding::utf16_big_endian, output)
                                           : decode_utf8(bytes, output));
    if (form != nullptr) {
        form->encoding = encoding;
        form->undecoded = bytes;
    }
    if (output.size() > largest_source) return too_large(path);
    if (form != nullptr) note_line_ends(output, form->line_ends);
    normalise_line_ends(output);
    if (bytes.empty()) return std::nullopt;
    if (is_utf16(encoding))
        return fault_after(code::wrong_encoding, path, output, "the file is not valid UTF-16 here", save_again);
    return fault_after(
        code::wrong_encoding, path, output,
        fmt::format("the file is not UTF-8: the byte 0x{:02X} here suggests an encoding such as Windows-1252",
                    static_cast<uint8_t>(bytes[0])),
        save_again);
}

std::pmr::string encode_source(std::string_view text, const SourceForm& form, std::pmr::memory_resource& memory) {
    std::pmr::string bytes{mark_of(form.encoding), &memory};
    LineEnd ending = LineEnd::lf;
    for (size_t line = 0; !text.empty(); text.remove_prefix(base::sequence_size(text[0]))) {
        if (text[0] != '\n') {
            append_encoded(bytes, base::first_code_point(text), form.encoding);
            continue;
        }
        if (line < form.line_ends.size()) ending = form.line_ends[line++];
        if (ending != LineEnd::lf) append_encoded(bytes, '\r', form.encoding);
        if (ending != LineEnd::cr) append_encoded(bytes, '\n', form.encoding);
    }
    bytes += form.undecoded;
    return bytes;
}

}  // namespace bide::compiler
