#include "runtime/save/file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>

namespace bide::runtime {

namespace {

constexpr FileKind save_file{"bide-save", "save", save_format_version, 1};
constexpr FileKind parcel_file{"bide-parcel", "parcel", save_format_version, 1};
// After the header of the first run and that of the string.
constexpr size_t magic_offset = 4;

// A MessagePack bin 8 of eight bytes.
using Checksum = std::array<uint8_t, 10>;

Checksum checksum_of(std::span<const uint8_t> bytes) {
    XXH64_canonical_t hash;
    XXH64_canonicalFromHash(&hash, XXH3_64bits(bytes.data(), bytes.size()));
    Checksum checksum{0xC4, sizeof hash.digest};
    std::ranges::copy(hash.digest, checksum.begin() + 2);
    return checksum;
}

// All but the checksum.
std::span<const uint8_t> checked_part(const FileKind& kind, std::span<const uint8_t> file) {
    if (file.empty()) refuse_save("the file is empty");
    const std::string_view text{reinterpret_cast<const char*>(file.data()), file.size()};
    const std::string_view found = text.substr(std::min(magic_offset, text.size()), kind.magic.size());
    if (file[0] != 0xDC || !kind.magic.starts_with(found)) refuse_save("this is not a Bide {}", kind.noun);
    const size_t checked = file.size() - std::min(file.size(), sizeof(Checksum));
    if (!std::ranges::equal(checksum_of(file.first(checked)), file.subspan(checked)))
        refuse_save("the {} is cut short or damaged: its checksum does not match", kind.noun);
    return file.first(checked);
}

SaveHeader header_of(OpenFile& file) {
    return {file.version, std::string{file.header.text()}, file.header.count(), file.header.real()};
}

}  // namespace

Packer begin_file(const FileKind& kind, uint32_t version) {
    Packer header;
    header.text(kind.magic);
    header.count(version);
    return header;
}

Bytes finish_file(const FileKind& kind, Packer& header, std::span<const uint8_t> body) {
    // Left uninitialised, so the pages that the bound allows and the data does not need are never touched.
    const size_t bound = ZSTD_compressBound(body.size());
    const auto packed = std::make_unique_for_overwrite<uint8_t[]>(bound);
    const size_t size = ZSTD_compress(packed.get(), bound, body.data(), body.size(), kind.compression_level);
    if (ZSTD_isError(size) != 0) refuse_save("cannot compress the {}: {}", kind.noun, ZSTD_getErrorName(size));
    if (size > UINT32_MAX) refuse_save("the {} is larger than the format allows", kind.noun);
    header.count(body.size());
    header.binary({packed.get(), size});
    Bytes file = header.finish();
    std::ranges::copy(checksum_of(file), std::back_inserter(file));
    return file;
}

OpenFile::OpenFile(const FileKind& kind, std::span<const uint8_t> file)
    : header{checked_part(kind, file)}, kind_{kind} {
    header.text();
    const uint64_t found = header.count();
    if (found > kind.newest_version) {
        refuse_save("the {} is from a newer Bide: its format is version {}, and this one reads up to {}", kind.noun,
                    found, kind.newest_version);
    }
    require(found > 0, "its version is zero");
    version = static_cast<uint32_t>(found);
}

void OpenFile::skip_body() {
    unpacked_size_ = header.count();
    packed_ = header.binary();
    require(header.rest().empty(), "something follows its body");
}

Bytes OpenFile::unpack_body(size_t size_limit) {
    skip_body();
    if (unpacked_size_ > size_limit)
        refuse_save("the {} unpacks to {} bytes, which is past the limit of {}", kind_.noun, unpacked_size_,
                    size_limit);
    require(ZSTD_getFrameContentSize(packed_.data(), packed_.size()) == unpacked_size_, "its sizes disagree");
    Bytes body(static_cast<size_t>(unpacked_size_));
    require(ZSTD_decompress(body.data(), body.size(), packed_.data(), packed_.size()) == body.size(),
            "its body does not unpack");
    return body;
}

void check_size(const SaveImage& image, size_t host_data_size, size_t limit) {
    // With the most that each item's header and each run's can take.
    constexpr size_t framing = 8;
    uint64_t size = uint64_t{image.state.size()} + host_data_size + 2 * framing;
    for (const SharedSource& source : image.sources) size += source->size() + framing;
    for (const Bytes& piece : image.more_state) size += piece.size();
    if (size > limit || host_data_size > UINT32_MAX)
        refuse_save("the save would be larger than the limit of {} bytes", limit);
}

Bytes pack_save(const SaveImage& image) {
    Packer attachments;
    attachments.count(image.sources.size());
    for (const SharedSource& source : image.sources) attachments.text(*source);
    attachments.binary(image.host_data);
    Bytes body = attachments.finish();
    body.insert(body.end(), image.state.begin(), image.state.end());
    append_pieces(body, image.more_state);

    const FileKind& kind = image.is_parcel ? parcel_file : save_file;
    Packer header = begin_file(kind, image.header.version);
    header.text(image.header.label);
    header.count(image.header.ticks);
    header.real(image.header.time);
    return finish_file(kind, header, body);
}

SaveHeader read_save_header(std::span<const uint8_t> file) {
    OpenFile opened{save_file, file};
    SaveHeader header = header_of(opened);
    opened.skip_body();
    return header;
}

SaveImage unpack_save(std::span<const uint8_t> file, size_t size_limit, bool is_parcel) {
    OpenFile opened{is_parcel ? parcel_file : save_file, file};
    SaveImage image{.header = header_of(opened), .is_parcel = is_parcel};
    Bytes body = opened.unpack_body(size_limit);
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
