#pragma once

#include <span>
#include <vector>

#include "bide/save.hpp"
#include "runtime/runtime.hpp"
#include "runtime/save/format_versions.hpp"

// Saves, as docs/reference/save-format.md describes them. Everything here throws SaveFailure and std::bad_alloc.
namespace bide::runtime {

struct SaveFailure {
    std::string message;
};

using Bytes = std::vector<uint8_t>;

inline void append_pieces(Bytes& whole, std::span<const Bytes> pieces) {
    size_t size = whole.size();
    for (const Bytes& piece : pieces) size += piece.size();
    whole.reserve(size);
    for (const Bytes& piece : pieces) whole.insert(whole.end(), piece.begin(), piece.end());
}

// A save before packing, or after unpacking. It needs no VM.
struct SaveImage {
    SaveHeader header;
    std::vector<SharedSource> sources;
    Bytes state;
    Bytes host_data;
    bool is_parcel = false;
    // The rest of the state, in an image that is only to be packed. Joining it here would take part of a frame.
    std::vector<Bytes> more_state{};
};

// The scheduler must not be busy. `label` is valid UTF-8. It changes nothing, and takes no script memory.
SaveImage take_snapshot(const Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data);

// Refuses one that `unpack_save` might, with that limit.
void check_size(const SaveImage& image, size_t host_data_size, size_t limit);
Bytes pack_save(const SaveImage& image);
SaveHeader read_save_header(std::span<const uint8_t> file);
SaveImage unpack_save(std::span<const uint8_t> file, size_t size_limit, bool is_parcel = false);

// The new object, of class `type`, that takes the place of the one that had `previous_pointer`.
struct Rebinding {
    uint64_t previous_pointer;
    vm::Class* type;
    uint64_t pointer;
};

// Replaces the runtime's state, or else throws and leaves it. The scheduler must not be busy. Once it has returned,
// no handle may be marked again.
LoadReport load_save(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store,
                     const LoadOptions& options);

// `runtime` is a new one, with nothing bound, that is used for nothing else.
SaveContents inspect_save(Runtime& runtime, const SaveImage& image);

}  // namespace bide::runtime
