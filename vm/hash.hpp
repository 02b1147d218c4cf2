#pragma once

#include <cstdint>
#include <string_view>

namespace bide::vm {

// XXH3, 64 bits. Saves hold results of both, so neither may change.
uint64_t hash_text(std::string_view text);

constexpr uint64_t combine(uint64_t hash, uint64_t more) {
    uint64_t bits = (hash ^ (hash >> 29)) * 0xBF58'476D'1CE4'E5B9 + more + 1;
    bits = (bits ^ (bits >> 32)) * 0x94D0'49BB'1331'11EB;
    return bits ^ (bits >> 31);
}

}  // namespace bide::vm
