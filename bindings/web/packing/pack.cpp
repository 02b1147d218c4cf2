// Writes a module as the C++ data that unpack.cpp is built with.    usage: pack <MODULE >packed.inc
#include <cmath>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

#include "model.hpp"

namespace bide::packing {
namespace {

Header header_of(std::span<const uint8_t> module) {
    std::array<std::array<uint32_t, 256>, kind_count> counts{};
    Cursor cursor;
    for (const uint8_t byte : module) {
        ++counts[cursor.kind()][byte];
        cursor.pass(byte);
    }
    Header header{.size = static_cast<uint32_t>(module.size()), .roots = {}};
    for (uint32_t kind = 0; kind < kind_count; ++kind) {
        std::ranges::transform(counts[kind], header.roots[kind].begin(), [](uint32_t count) {
            return static_cast<uint8_t>(std::min(std::ceil(std::cbrt(count)), 255.0));
        });
    }
    return header;
}

bool leads_to(const Tree& tree, int node, uint8_t byte) {
    if (node < 0) return -1 - node == byte;
    return std::ranges::any_of(tree[static_cast<uint32_t>(node)],
                               [&](int child) { return leads_to(tree, child, byte); });
}

void write_packed(std::span<const uint8_t> module) {
    const Header header = header_of(module);
    std::cout << "constexpr Header header{" << header.size << ", {";
    for (const auto& roots : header.roots) std::ranges::copy(roots, std::ostream_iterator<int>(std::cout, ","));
    std::cout << "}};\nconstexpr uint8_t code[]{";
    const auto write = [](uint32_t byte) { std::cout << byte << ','; };
    static Model model;
    model.begin(header);
    Interval interval;
    for (const uint8_t byte : module) {
        model.next_byte([&](uint32_t probability, uint32_t node) {
            const bool bit = leads_to(model.tree(), model.tree()[node][1], byte);
            interval.narrow(bit, interval.middle(probability), write);
            return bit;
        });
    }
    for (const uint32_t shift : {24U, 16U, 8U, 0U}) write(interval.low >> shift & 0xFFU);
    std::cout << "};\n";
}

}  // namespace
}  // namespace bide::packing

int main() {
    bide::packing::write_packed(std::vector<uint8_t>(std::istreambuf_iterator<char>(std::cin), {}));
    return std::cout.flush() ? 0 : 1;
}
