#include "scene/text.hpp"

#include <iconv.h>

#include <array>
#include <cstdint>
#include <optional>

namespace sample {

namespace {

/// Takes one from the front of `text`, or a single byte if that is not UTF-8.
std::optional<char32_t> take_letter(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (lead < 0x80) return lead;
    const std::size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    if (lead < 0xC0 || lead > 0xF4 || text.size() < more) return std::nullopt;
    char32_t letter = lead & (0x3FU >> more);
    for (const char byte : text.substr(0, more)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return std::nullopt;
        letter = (letter << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    constexpr std::array<char32_t, 4> lowest{0, 0x80, 0x800, 0x10000};
    if (letter < lowest[more] || letter > 0x10FFFF || (letter >= 0xD800 && letter <= 0xDFFF)) return std::nullopt;
    text.remove_prefix(more);
    return letter;
}

/// Where it cannot go on, it ends the text with a byte that is not UTF-8, so that the fault gets its line.
std::string from_utf16(std::string bytes) {
    std::string text(bytes.size() * 2, '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &from, &unread, &to, &room);
        iconv_close(converter);
    }
    text.resize(text.size() - room);
    return unread == 0 ? text : text + '\xFF';
}

}  // namespace

bool is_utf8(std::string_view bytes) {
    while (!bytes.empty()) {
        if (!take_letter(bytes)) return false;
    }
    return true;
}

bide::Error scene_error(const std::string& path, std::size_t line, const std::string& why) {
    return {"scene", path + ":" + std::to_string(line) + ": " + why};
}

bide::Result<std::string> decode_lines(std::string_view bytes, const std::string& path) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
        return scene_error(path, 1, "this file is UTF-32; save it as UTF-8");
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    const std::string converted = is_utf16 ? from_utf16(std::string(bytes)) : "";
    if (is_utf16) bytes = converted;
    while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);

    std::string text;
    std::size_t line = 1;
    const auto end_line = [&] {
        text.erase(text.find_last_not_of(" \t") + 1).push_back('\n');
        ++line;
    };
    while (!bytes.empty()) {
        const std::string_view before = bytes;
        const std::optional<char32_t> letter = take_letter(bytes);
        if (!letter && is_utf16) return scene_error(path, line, "this file's UTF-16 is damaged");
        if (!letter) return scene_error(path, line, "this is not UTF-8 (it may be Windows-1252); save it as UTF-8");
        if (*letter == 0)
            return scene_error(path, line,
                               "there is a zero byte (it may be UTF-16 with no byte-order mark); save it as UTF-8");
        if (*letter == '\r' && bytes.starts_with('\n')) continue;
        if (*letter == '\r' || *letter == '\n') {
            end_line();
        } else if (*letter < ' ' && *letter != '\t') {
            return scene_error(path, line, "there is a control character, " + in_quotes(before.substr(0, 1)));
        } else {
            text += before.substr(0, before.size() - bytes.size());
        }
    }
    if (!text.ends_with('\n')) end_line();
    return text;
}

std::string in_quotes(std::string_view text) {
    std::string written = "\"";
    while (!text.empty()) {
        const std::string_view before = text;
        const char32_t letter = take_letter(text).value_or(0xFFFD);
        const bool is_hidden = letter < ' ' || (letter >= 0x7F && letter <= 0xA0) ||
                               (letter >= 0x2028 && letter <= 0x202E) || letter == 0xFEFF ||
                               (letter >= 0xFFFD && letter <= 0xFFFF);
        if (letter == '\n') {
            written += "\\n";
        } else if (is_hidden) {
            written += "\\u";
            for (const unsigned shift : {12U, 8U, 4U, 0U}) written += "0123456789ABCDEF"[(letter >> shift) & 0xFU];
        } else {
            if (letter == '"' || letter == '\\') written += '\\';
            written += before.substr(0, before.size() - text.size());
        }
    }
    return written + '"';
}

std::string excerpt(std::string_view text) {
    constexpr int most_letters = 60;
    std::string_view rest = text;
    for (int count = 0; count < most_letters && !rest.empty(); ++count) take_letter(rest);
    return in_quotes(text.substr(0, text.size() - rest.size())) + (rest.empty() ? "" : "...");
}

}  // namespace sample
