#include "runtime/api/save_data.hpp"

#include <zstd.h>

#include <new>

namespace bide::detail {

// The buffers are always large enough and the input is our own, so zstd can only run out of memory.

void SaveData::compress_state() {
    // For a small state, zstd would take longer than all the rest of a snapshot or a load.
    constexpr std::size_t least_compressed = 4096;
    if (state.size() < least_compressed) return state.shrink_to_fit();
    runtime::Bytes room(ZSTD_compressBound(state.size()));
    const std::size_t size = ZSTD_compress(room.data(), room.size(), state.data(), state.size(), 1);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    expanded_size = state.size();
    state = runtime::Bytes(room.data(), room.data() + size);
}

const runtime::SaveImage& SaveData::readable(runtime::SaveImage& room) const {
    if (expanded_size == 0) return *this;
    room = {.header = header, .sources = sources, .state = runtime::Bytes(expanded_size)};
    if (ZSTD_decompress(room.state.data(), expanded_size, state.data(), state.size()) != expanded_size) {
        throw std::bad_alloc();
    }
    return room;
}

}  // namespace bide::detail
