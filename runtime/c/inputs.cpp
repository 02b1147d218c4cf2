#include "runtime/c/inputs.hpp"

#include <algorithm>
#include <cstring>

namespace bide::c {
namespace {

/// How every struct of options begins.
struct SizedHead {
    std::uint32_t size;
    std::uint32_t flags;
};

SizedHead head_of(const void* given) noexcept {
    SizedHead head{};
    std::memcpy(&head.size, given, sizeof head.size);
    if (head.size >= sizeof head) std::memcpy(&head, given, sizeof head);
    return head;
}

/// Any other would cut a pointer in two, or was never set.
bool is_possible_size(std::uint32_t size) noexcept {
    return size >= sizeof(SizedHead) && size <= 4096 && size % sizeof(void*) == 0;
}

}  // namespace

std::string_view required(const char* name, std::string_view what) {
    if (name == nullptr) throw Misuse{fmt::format("{} is null", what)};
    return name;
}

std::string_view text_from(const char* text, std::size_t size) {
    if (size == BIDE_TERMINATED) return required(text, "the text");
    check_array(text, size, 1);
    return size != 0 ? std::string_view(text, size) : "";
}

std::vector<std::string> names_from(const char* const* names) {
    std::vector<std::string> all;
    for (; names != nullptr && *names != nullptr; ++names) all.emplace_back(*names);
    return all;
}

void check_array(const void* items, std::size_t count, std::size_t item_size) {
    if (items == nullptr && count != 0) throw Misuse{fmt::format("a pointer is null, but its size is {}", count)};
    if (count > PTRDIFF_MAX / item_size) throw Misuse{fmt::format("nothing has a size of {}", count)};
}

void copy_sized(const void* given, void* known, std::size_t known_size) noexcept {
    if (given == nullptr || !is_possible_size(head_of(given).size)) return;
    std::memcpy(known, given, std::min<std::size_t>(head_of(given).size, known_size));
}

void check_sized(const void* given, std::size_t known_size, std::uint32_t known_flags) {
    if (given == nullptr) return;
    const SizedHead head = head_of(given);
    if (!is_possible_size(head.size))
        throw Misuse{fmt::format("a struct's `size` is {}; set it to the struct's sizeof", head.size)};
    const std::span further = std::span(static_cast<const std::uint8_t*>(given), head.size)
                                  .subspan(std::min<std::size_t>(head.size, known_size));
    if ((head.flags & ~known_flags) != 0 || std::ranges::any_of(further, [](std::uint8_t byte) { return byte != 0; }))
        throw Misuse{"a struct sets a flag or a field that this release of Bide does not have"};
}

}  // namespace bide::c
