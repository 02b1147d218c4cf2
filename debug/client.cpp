#include "debug/client.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace bide::debug {
namespace {

[[noreturn]] void refuse_member(const char* name, const char* wanted) {
    throw Refusal{std::string("`") + name + "` must be " + wanted};
}

bool has_drive(std::string_view path) { return path.size() > 1 && path[1] == ':'; }

}  // namespace

std::string Client::path_from(const std::string& text) {
    if (!text.starts_with("file:")) return text;
    std::string_view rest = std::string_view(text).substr(5);
    if (rest.starts_with("//localhost/")) rest.remove_prefix(11);
    if (rest.starts_with("///")) rest.remove_prefix(2);
    std::string path;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        unsigned byte = 0;
        const char* digits = rest.data() + at + 1;
        const bool is_escape =
            rest[at] == '%' && at + 2 < rest.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        path += is_escape ? static_cast<char>(byte) : rest[at];
        if (is_escape) at += 2;
    }
    return path.starts_with('/') && has_drive(path.substr(1)) ? path.substr(1) : path;
}

std::string Client::path_for(const std::string& path) const {
    if (!uses_uris) return path;
    constexpr std::string_view digits = "0123456789ABCDEF";
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-._~:";
    std::string whole = path;
    if (has_drive(path) || path.starts_with("\\\\")) std::ranges::replace(whole, '\\', '/');
    std::string uri = has_drive(whole) ? "file:///" : whole.starts_with("//") ? "file:" : "file://";
    for (const char letter : whole) {
        const auto byte = static_cast<unsigned char>(letter);
        if (plain.find(letter) != std::string_view::npos) {
            uri += letter;
        } else {
            uri += {'%', digits[byte / 16], digits[byte % 16]};
        }
    }
    return uri;
}

std::uint32_t Client::line_from(std::int64_t line) const {
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(line + 1 - first_line, 0, INT32_MAX));
}

const Json& member_of(const Json& object, const char* name) {
    static const Json missing;
    if (!object.is_object() && !object.is_null()) refuse_member(name, "inside an object");
    const auto member = object.find(name);
    return member == object.end() ? missing : *member;
}

const Json& list_in(const Json& object, const char* name) {
    const Json& member = member_of(object, name);
    if (!member.is_array() && !member.is_null()) refuse_member(name, "a list");
    return member;
}

std::string text_in(const Json& object, const char* name) {
    const Json& member = member_of(object, name);
    if (!member.is_string() && !member.is_null()) refuse_member(name, "a string");
    return member.is_null() ? "" : member.get<std::string>();
}

std::optional<std::int64_t> number_in(const Json& object, const char* name) {
    const Json& member = member_of(object, name);
    if (member.is_null()) return std::nullopt;
    constexpr double largest = 9007199254740992.0;
    const double number = member.is_number() ? member.get<double>() : 0.5;
    if (number != std::floor(number) || std::abs(number) > largest) refuse_member(name, "a whole number");
    return static_cast<std::int64_t>(number);
}

bool flag_in(const Json& object, const char* name, bool otherwise) {
    const Json& member = member_of(object, name);
    if (!member.is_boolean() && !member.is_null()) refuse_member(name, "true or false");
    return member.is_null() ? otherwise : member.get<bool>();
}

Page page_in(const Json& object, const char* first_name, const char* count_name, std::size_t total) {
    const auto read = [&object](const char* name, std::size_t most) {
        const std::int64_t number = number_in(object, name).value_or(0);
        if (number < 0) refuse_member(name, "0 or more");
        return std::cmp_less(number, most) ? static_cast<std::size_t>(number) : most;
    };
    const std::size_t first = read(first_name, total);
    const std::size_t count = read(count_name, total - first);
    return {first, count == 0 ? total - first : count};
}

std::string needed_text(const Json& object, const char* name) {
    if (member_of(object, name).is_null()) refuse_member(name, "given");
    return text_in(object, name);
}

std::int64_t needed_number(const Json& object, const char* name) {
    const std::optional<std::int64_t> number = number_in(object, name);
    if (!number) refuse_member(name, "given");
    return *number;
}

}  // namespace bide::debug
