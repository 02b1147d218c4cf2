// Predicts each bit of a module from the instructions before it, for an arithmetic code.
// That code comes after a header: the module's size, and the cube root of how often each byte of each kind comes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "cursor.hpp"

namespace bide::packing {

struct Header {
    uint32_t size;
    std::array<std::array<uint8_t, 256>, kind_count> roots;
};

/// The numbers that the code may still be.
struct Interval {
    /// Those up to here stand for a 1, which has that probability in 4096ths.
    [[nodiscard]] uint32_t middle(uint32_t probability) const { return low + ((high - low) >> 12U) * probability; }

    /// Calls `settled` with each byte of the code that is now certain.
    void narrow(bool bit, uint32_t middle, auto settled) {
        low = bit ? low : middle + 1;
        high = bit ? middle : high;
        for (; (low ^ high) >> 24U == 0; low <<= 8U, high = high << 8U | 0xFFU) settled(low >> 24U);
    }

    uint32_t low = 0;
    uint32_t high = UINT32_MAX;
};

/// A Huffman tree, so that a common byte takes few predictions. Node 0 is the root, and a leaf is `-1 - byte`.
using Tree = std::array<std::array<int16_t, 2>, 255>;

/// It is large, and all zero until `begin`, so make it static.
class Model {
public:
    void begin(const Header& header) {
        for (uint32_t kind = 0; kind < kind_count; ++kind) grow(trees_[kind], header.roots[kind]);
        // Every platform rounds these operations alike, which is not so of `exp`.
        double against = 2980.958;
        for (uint32_t index = 0, next = 0; index < 4096; ++index, against *= 0.996101369) {
            probabilities_[index] = static_cast<uint16_t>(std::clamp(4096 / (1 + against) + 0.5, 1.0, 4095.0));
            for (; next <= probabilities_[index] || (index == 4095 && next < 4096); ++next)
                odds_[next] = static_cast<int16_t>(index - 2048);
        }
        for (uint32_t seen = 0; seen <= most_seen; ++seen)
            rates_[seen] = seen < most_seen ? static_cast<int32_t>(327'680 / (seen * 10 + 13)) : 3600;
    }

    [[nodiscard]] const Tree& tree() const { return trees_[cursor_.kind()]; }

    /// `turn(probability, node)` gives the way on from a node of `tree()`.
    uint8_t next_byte(auto turn) {
        const std::array contexts = cursor_.contexts();
        int32_t node = 0;
        while (node >= 0) {
            const auto place = static_cast<uint32_t>(node);
            auto& weights = weights_[cursor_.kind()][std::min(place, 15U)];
            std::array<Entry*, context_count> entries{};
            std::array<Entry, context_count> found{};
            std::array<int32_t, context_count> inputs{};
            int32_t sum = 0;
            for (uint32_t index = 0; index < context_count; ++index) {
                entries[index] = &entries_[(contexts[index] >> (32 - table_bits)) + place];
                const uint32_t check = ((contexts[index] + place * 74) << 4U | 0x10U) & 0xFFF0U;
                found[index] = (*entries[index] & 0xFFF0U) == check ? *entries[index] : 0x8000'0000 | check;
                inputs[index] = odds_[found[index] >> 20U];
                sum += scaled(inputs[index] * (first_weight + weights[index][found[index] & most_seen]), 8);
            }
            const int32_t probability =
                probabilities_[static_cast<uint32_t>(std::clamp(scaled(sum, 8), -2047, 2047) + 2048)];
            const bool bit = turn(static_cast<uint32_t>(probability), place);
            const int32_t error = (bit ? 4096 : 0) - probability;
            const int32_t target = bit ? 0xFFFF : 0;
            for (uint32_t index = 0; index < context_count; ++index) {
                const uint32_t seen = found[index] & most_seen;
                weights[index][seen] += scaled(inputs[index] * error + 1024, 11);
                const int32_t step = scaled((target - static_cast<int32_t>(found[index] >> 16U)) * rates_[seen], 15);
                *entries[index] = found[index] + (static_cast<uint32_t>(step) << 16U) + (seen < most_seen ? 1 : 0);
            }
            node = tree()[place][bit ? 1 : 0];
        }
        const auto byte = static_cast<uint8_t>(-1 - node);
        cursor_.pass(byte);
        return byte;
    }

private:
    /// A probability of 16 bits, 12 bits to check its context by, and how often that has been seen.
    using Entry = uint32_t;

    static constexpr uint32_t table_bits = 23;
    static constexpr uint32_t most_seen = 15;
    static constexpr int32_t first_weight = 16'000;

    /// It rounds down, which is quicker than a division.
    static int32_t scaled(int32_t value, int bits) { return value >> bits; }

    static void grow(Tree& tree, const std::array<uint8_t, 256>& roots) {
        struct Open {
            uint32_t count;
            int16_t node;
        };
        std::array<Open, 256> open{};
        for (uint32_t byte = 0; byte < 256; ++byte) {
            const uint32_t root = roots[byte];
            open[byte] = {root * root * root + 1, static_cast<int16_t>(~byte)};
        }
        for (uint32_t size = 256; size > 1; --size) {
            for (const uint32_t end : {size, size - 1})
                std::swap(*std::ranges::min_element(open.begin(), open.begin() + end, {}, &Open::count), open[end - 1]);
            tree[size - 2] = {open[size - 2].node, open[size - 1].node};
            open[size - 2] = {open[size - 2].count + open[size - 1].count, static_cast<int16_t>(size - 2)};
        }
    }

    Cursor cursor_;
    std::array<Tree, kind_count> trees_{};
    /// In 4096ths, by logarithmic odds, which are in 256ths and start at -2048. Then the reverse.
    std::array<uint16_t, 4096> probabilities_{};
    std::array<int16_t, 4096> odds_{};
    std::array<int32_t, most_seen + 1> rates_{};
    /// How much more a context is trusted than at first: by the kind, the node, the context and how often it was seen.
    std::array<std::array<std::array<std::array<int32_t, most_seen + 1>, context_count>, 16>, kind_count> weights_{};
    std::array<Entry, (1U << table_bits) + 256> entries_{};
};

}  // namespace bide::packing
