#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>

#include "runtime/save/packer.hpp"
#include "runtime/save/unpacker.hpp"

// The outer layer of a save: magic, header, compression and checksum.
namespace bide::runtime {

namespace {

constexpr std::string_view magic = "bide-save";
// After the header of the first run and that of the string.
constexpr size_t magic_offset = 4;
constexpr int compression_level = 1;

// A MessagePack bin 8 of eight bytes.
using Checksum = std::array<uint8_t, 10>;

Checksum checksum_of(std::span<const uint8_t> bytes) {
    XXH64_canonical_t hash;
    XXH64_canonicalFromHash(&hash, XXH3_64bits(bytes.data(), bytes.size()));
    Checksum checksum{0xC4, sizeof hash.digest};
    std::ranges::copy(hash.digest, checksum.begin() + 2);
    return checksum;
}

struct Envelope {
    SaveHeader header;
    uint64_t unpacked_size = 0;
    std::span<const uint8_t> body;
};

Envelope open_envelope(std::span<const uint8_t> file) {
    if (file.empty()) refuse_save("the file is empty");
    const std::string_view text{reinterpret_cast<const char*>(file.data()), file.size()};
    const std::string_view found = text.substr(std::min(magic_offset, text.size()), magic.size());
    if (file[0] != 0xDC || !magic.starts_with(found)) refuse_save("this is not a Bide save");
    const size_t checked = file.size() - std::min(file.size(), sizeof(Checksum));
    if (!std::ranges::equal(checksum_of(file.first(checked)), file.subspan(checked))) {
        refuse_save("the save is cut short or damaged: its checksum does not match");
    }
    Unpacker input{file.first(checked)};
    input.text();
    Envelope envelope;
    const uint64_t version = input.count();
    if (version > save_format_version) {
        refuse_save("the save is from a newer Bide: its format is version {}, and this one reads up to {}", version,
                    save_format_version);
    }
    require(version > 0, "its version is zero");
    envelope.header.version = static_cast<uint32_t>(version);
    envelope.header.label = input.text();
    envelope.header.ticks = input.count();
    envelope.header.time = input.real();
    envelope.unpacked_size = input.count();
    envelope.body = input.binary();
    require(input.rest().empty(), "something follows its body");
    return envelope;
}

}  // namespace

Bytes pack_save(const SaveImage& image) {
    Packer attachments;
    attachments.count(image.sources.size());
    for (const SharedSource& source : image.sources) attachments.text(*source);
    attachments.binary(image.host_data);
    Bytes body = attachments.finish();
    body.insert(body.end(), image.state.begin(), image.state.end());

    // Left uninitialised, so the pages that the bound allows and the data does not need are never touched.
    const size_t bound = ZSTD_compressBound(body.size());
    const auto packed = std::make_unique_for_overwrite<uint8_t[]>(bound);
    const size_t size = ZSTD_compress(packed.get(), bound, body.data(), body.size(), compression_level);
    if (ZSTD_isError(size) != 0) refuse_save("cannot compress the save: {}", ZSTD_getErrorName(size));
    if (size > UINT32_MAX) refuse_save("the save is larger than the format allows");

    Packer output;
    output.text(magic);
    output.count(image.header.version);
    output.text(image.header.label);
    output.count(image.header.ticks);
    output.real(image.header.time);
    output.count(body.size());
    output.binary({packed.get(), size});
    Bytes file = output.finish();
    std::ranges::copy(checksum_of(file), std::back_inserter(file));
    return file;
}

SaveHeader read_save_header(std::span<const uint8_t> file) { return open_envelope(file).header; }

SaveImage unpack_save(std::span<const uint8_t> file, size_t size_limit) {
    Envelope envelope = open_envelope(file);
    if (envelope.unpacked_size > size_limit) {
        refuse_save("the save unpacks to {} bytes, which is past the limit of {}", envelope.unpacked_size, size_limit);
    }
    require(ZSTD_getFrameContentSize(envelope.body.data(), envelope.body.size()) == envelope.unpacked_size,
            "its sizes disagree");
    Bytes body(static_cast<size_t>(envelope.unpacked_size));
    require(ZSTD_decompress(body.data(), body.size(), envelope.body.data(), envelope.body.size()) == body.size(),
            "its body does not unpack");

    SaveImage image{.header = std::move(envelope.header)};
    Unpacker input{body};
    for (uint32_t left = input.length(); left > 0; --left)
        image.sources.push_back(std::make_shared<const std::string>(input.text()));
    const std::span host_data = input.binary();
    image.host_data.assign(host_data.begin(), host_data.end());
    body.erase(body.begin(), body.end() - static_cast<ptrdiff_t>(input.rest().size()));
    image.state = std::move(body);
    return image;
}

}  // namespace bide::runtime
