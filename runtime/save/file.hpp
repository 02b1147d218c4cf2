#pragma once

#include "runtime/save/packer.hpp"
#include "runtime/save/unpacker.hpp"

// The outer layer of each kind of file: magic, version, a header of its own, a compressed body and a checksum.
namespace bide::runtime {

struct FileKind {
    std::string_view magic;
    std::string_view noun;  // For messages.
    uint32_t newest_version;
    int compression_level;
};

// A packer that has the magic and the version, for the caller to add its header to.
Packer begin_file(const FileKind& kind, uint32_t version);
Bytes finish_file(const FileKind& kind, Packer& header, std::span<const uint8_t> body);

// A file whose magic, checksum and version are right.
class OpenFile {
public:
    OpenFile(const FileKind& kind, std::span<const uint8_t> file);

    // Each comes after the header has been read.
    void skip_body();
    Bytes unpack_body(size_t size_limit);

    Unpacker header;
    uint32_t version = 0;

private:
    const FileKind& kind_;
    uint64_t unpacked_size_ = 0;
    std::span<const uint8_t> packed_;
};

}  // namespace bide::runtime
