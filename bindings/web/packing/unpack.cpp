// The module is too large for gzip, so a page downloads this small one, which holds it packed. See source/download.ts.
#include "model.hpp"

// The build writes it.
#if __has_include("packed.inc")

namespace bide::packing {
namespace {

#include "packed.inc"

Model model;
std::array<uint8_t, header.size> unpacked;
uint32_t position = 0;
Interval interval;
uint32_t window = 0;  ///< The four bytes of the code before `next`.
uint32_t next = 0;

}  // namespace

extern "C" {

const uint8_t* unpacked_address() { return unpacked.data(); }
uint32_t unpacked_size() { return header.size; }

/// Gives whether there is more.
bool unpack_slice(uint32_t size) {
    const auto read = [](uint32_t /*settled*/) { window = window << 8U | code[next++]; };
    if (position == 0) model.begin(header);
    while (next < sizeof window) read(0);
    for (const uint32_t end = std::min(position + size, header.size); position < end; ++position) {
        unpacked[position] = model.next_byte([&](uint32_t probability, uint32_t /*node*/) {
            const uint32_t middle = interval.middle(probability);
            const bool bit = window <= middle;
            interval.narrow(bit, middle, read);
            return bit;
        });
    }
    return position < header.size;
}
}

}  // namespace bide::packing

#endif
