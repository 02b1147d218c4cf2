#pragma once

#include <msgpack.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/extensions.hpp"
#include "runtime/save/format.hpp"

namespace bide::runtime {

// Writes a flat stream of MessagePack scalars, gathered into arrays of bounded length so that it can be read in
// bounded memory. It uses the C packer, as the C++ one writes -0.0 as 0.
class Packer {
public:
    static constexpr uint32_t longest_run = 4096;

    void nil() { msgpack_pack_nil(item().get()); }
    void boolean(bool truth) { (truth ? msgpack_pack_true : msgpack_pack_false)(item().get()); }
    void count(uint64_t number) { msgpack_pack_uint64(item().get(), number); }
    void integer(int64_t number) { msgpack_pack_int64(item().get(), number); }
    void real(double number) { msgpack_pack_double(item().get(), number); }
    void text(std::string_view text) { msgpack_pack_str_with_body(item().get(), text.data(), text.size()); }
    void binary(std::span<const uint8_t> bytes) {
        msgpack_pack_bin_with_body(item().get(), bytes.data(), bytes.size());
    }

    template <class Enum>
    void code(Enum value) {
        count(static_cast<uint64_t>(value));
    }

    void marker(Marker type, uint64_t payload = 0) {
        const size_t size = payload >> 8 == 0 ? 1 : payload >> 16 == 0 ? 2 : payload >> 32 == 0 ? 4 : 8;
        uint8_t bytes[8];
        for (size_t index = 0; index < size; ++index)
            bytes[index] = static_cast<uint8_t>(payload >> (8 * (size - 1 - index)));
        msgpack_pack_ext_with_body(item().get(), bytes, size, static_cast<int8_t>(type));
    }

    // A marker whose payload is given later. Gives the place to pass to `close_marker`.
    size_t open_marker(Marker type) {
        marker(type, UINT32_MAX);
        return size();
    }
    void close_marker(size_t end, uint32_t payload) {
        const auto piece = static_cast<size_t>(std::ranges::lower_bound(piece_ends_, end) - piece_ends_.begin());
        Bytes& bytes = piece < pieces_.size() ? pieces_[piece] : bytes_;
        end -= piece > 0 ? piece_ends_[piece - 1] : 0;
        for (size_t index = 0; index < sizeof payload; ++index)
            bytes[end - 1 - index] = static_cast<uint8_t>(payload >> (8 * index));
    }

    size_t size() const { return size_before_ + size_; }

    // The stream is these, end to end.
    std::vector<Bytes> finish_in_pieces() {
        close_run();
        close_piece();
        return std::move(pieces_);
    }
    Bytes finish() {
        std::vector<Bytes> pieces = finish_in_pieces();
        append_pieces(pieces.front(), std::span{pieces}.subspan(1));
        return std::move(pieces.front());
    }

private:
    // A long stream is kept in pieces, so that no item has to move all that came before it.
    static constexpr size_t piece_size = size_t{48} * 1024;

    // Made afresh for each item, so that the compiler sees which function it calls.
    struct Sink {
        msgpack_packer packer;

        msgpack_packer* get() { return &packer; }
    };

    static int append(void* context, const char* data, size_t size) {
        auto& self = *static_cast<Packer*>(context);
        // The capacity doubles, but only the part that will soon be written is touched.
        if (self.bytes_.size() - self.size_ < size) self.bytes_.resize(self.size_ + size + 4096);
        if (size > 0) std::memcpy(self.bytes_.data() + self.size_, data, size);
        self.size_ += size;
        return 0;
    }

    Sink item() {
        if (run_length_ == longest_run) next_run();
        Sink sink{{this, append}};
        if (run_length_++ == 0) {
            run_start_ = size_;
            msgpack_pack_array(sink.get(), longest_run);
        }
        return sink;
    }

    // The header was written for a full run, in the 16-bit form.
    void close_run() {
        if (run_length_ == 0) return;
        bytes_[run_start_ + 1] = static_cast<uint8_t>(run_length_ >> 8);
        bytes_[run_start_ + 2] = static_cast<uint8_t>(run_length_);
        run_length_ = 0;
    }

    BIDE_NOINLINE void next_run() {
        close_run();
        if (size_ < piece_size) return;
        close_piece();
        bytes_.reserve(piece_size + piece_size / 3);
    }

    void close_piece() {
        bytes_.resize(size_);
        pieces_.push_back(std::exchange(bytes_, {}));
        piece_ends_.push_back(size_before_ += std::exchange(size_, 0));
    }

    std::vector<Bytes> pieces_;
    std::vector<size_t> piece_ends_;
    size_t size_before_ = 0;
    Bytes bytes_;
    size_t size_ = 0;
    size_t run_start_ = 0;
    uint32_t run_length_ = 0;
};

}  // namespace bide::runtime
