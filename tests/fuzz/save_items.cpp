// Takes a save's outer layers off and puts them back, so that the fuzzer's changes reach the reader.
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include "runtime/save/packer.hpp"
#include "runtime/save/unpacker.hpp"
#include "tests/fuzz/harness.hpp"

namespace bide::fuzz {

namespace {

constexpr std::uint8_t run_header = 0xDC;
constexpr std::size_t checksum_size = 10;

/// Zero if the bytes begin with no whole scalar.
std::size_t size_of_scalar(std::string_view bytes) {
    if (bytes.empty()) return 0;
    const auto first = static_cast<std::uint8_t>(bytes.front());
    if ((first >= 0x80 && first <= 0x9F) || (first >= run_header && first <= 0xDF)) return 0;
    msgpack::null_visitor visitor;
    std::size_t size = 0;
    return msgpack::parse(bytes.data(), bytes.size(), size, visitor) ? size : 0;
}

}  // namespace

Bytes items_of_save(std::span<const std::uint8_t> save) {
    runtime::Unpacker envelope{save.first(save.size() - checksum_size)};
    for (int field = 0; field < 5; ++field) envelope.next();
    std::string body(static_cast<std::size_t>(envelope.count()), '\0');
    const std::span packed = envelope.binary();
    ZSTD_decompress(body.data(), body.size(), packed.data(), packed.size());
    Bytes items;
    for (std::string_view rest = body; !rest.empty();) {
        if (static_cast<std::uint8_t>(rest.front()) == run_header) rest.remove_prefix(3);
        const std::string_view item = rest.substr(0, size_of_scalar(rest));
        expect(!item.empty(), "a save's body is runs of scalars");
        items.insert(items.end(), item.begin(), item.end());
        rest.remove_prefix(item.size());
    }
    return items;
}

Bytes stream_of_items(std::string_view items) {
    Bytes body;
    // A stream must end with its run, and may have runs of any length.
    for (std::size_t size = 0; (size = size_of_scalar(items)) != 0; items.remove_prefix(size)) {
        body.push_back(0x91);
        body.insert(body.end(), items.begin(), items.begin() + static_cast<std::ptrdiff_t>(size));
    }
    return body;
}

Bytes save_of_items(std::string_view items, std::string_view magic) {
    const Bytes body = stream_of_items(items);
    Bytes packed(ZSTD_compressBound(body.size()));
    packed.resize(ZSTD_compress(packed.data(), packed.size(), body.data(), body.size(), ZSTD_minCLevel()));

    runtime::Packer output;
    output.text(magic);
    output.count(runtime::save_format_version);
    output.text("main");
    output.count(0);
    output.real(0);
    output.count(body.size());
    output.binary(packed);
    Bytes file = output.finish();
    XXH64_canonical_t hash;
    XXH64_canonicalFromHash(&hash, XXH3_64bits(file.data(), file.size()));
    file.insert(file.end(), {0xC4, sizeof hash.digest});
    file.insert(file.end(), std::begin(hash.digest), std::end(hash.digest));
    return file;
}

}  // namespace bide::fuzz
