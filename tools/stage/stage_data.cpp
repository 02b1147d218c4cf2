// The stage's own part of a save: a flat run of MessagePack values, with each sprite's address in front of it.
#include <msgpack.h>

#include <cmath>
#include <memory>

#include "tools/stage/stage.hpp"

namespace bide::tools {
namespace {

constexpr std::string_view signature = "bide stage 1";

class Writer {
public:
    Writer() {
        bytes_.reserve(256);
        msgpack_packer_init(&packer_, &bytes_, append);
    }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() = default;

    template <class... T>
    void write(const T&... values) {
        (put(values), ...);
    }

    std::vector<std::uint8_t> take() { return std::move(bytes_); }

private:
    static int append(void* target, const char* data, std::size_t size) {
        auto& bytes = *static_cast<std::vector<std::uint8_t>*>(target);
        bytes.insert(bytes.end(), data, data + size);
        return 0;
    }

    void put(std::uint64_t value) { msgpack_pack_uint64(&packer_, value); }
    void put(double value) { msgpack_pack_double(&packer_, value); }
    void put(bool value) { value ? msgpack_pack_true(&packer_) : msgpack_pack_false(&packer_); }
    void put(std::string_view value) { msgpack_pack_str_with_body(&packer_, value.data(), value.size()); }

    std::vector<std::uint8_t> bytes_;
    msgpack_packer packer_{};
};

class Reader {
public:
    explicit Reader(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

    template <class... T>
    bool read(T&... values) {
        return (get(values) && ...);
    }

    [[nodiscard]] bool at_end() const { return offset_ == bytes_.size(); }

private:
    /// The library would allocate for as many items as a container claims, and the stage writes none.
    static bool starts_container(std::uint8_t byte) {
        return (byte >= 0x80 && byte <= 0x9F) || (byte >= 0xDC && byte <= 0xDF);
    }

    bool next(msgpack_object_type type) {
        if (!zone_ || at_end() || starts_container(bytes_[offset_])) return false;
        const auto* data = reinterpret_cast<const char*>(bytes_.data());
        const msgpack_unpack_return result = msgpack_unpack(data, bytes_.size(), &offset_, zone_.get(), &item_);
        return (result == MSGPACK_UNPACK_SUCCESS || result == MSGPACK_UNPACK_EXTRA_BYTES) && item_.type == type;
    }

    bool get(std::uint64_t& value) {
        if (!next(MSGPACK_OBJECT_POSITIVE_INTEGER)) return false;
        value = item_.via.u64;
        return true;
    }
    bool get(double& value) {
        if (!next(MSGPACK_OBJECT_FLOAT64)) return false;
        value = item_.via.f64;
        return true;
    }
    bool get(bool& value) {
        if (!next(MSGPACK_OBJECT_BOOLEAN)) return false;
        value = item_.via.boolean;
        return true;
    }
    bool get(std::string& value) {
        if (!next(MSGPACK_OBJECT_STR)) return false;
        value.assign(item_.via.str.ptr, item_.via.str.size);
        return true;
    }

    std::span<const std::uint8_t> bytes_;
    std::size_t offset_ = 0;
    msgpack_object item_{};
    std::unique_ptr<msgpack_zone, void (*)(msgpack_zone*)> zone_{msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
                                                                 msgpack_zone_free};
};

bool is_sound(const Sprite& sprite) {
    return std::isfinite(sprite.x) && std::isfinite(sprite.y) && std::isfinite(sprite.target_x) &&
           std::isfinite(sprite.target_y) && sprite.speed >= 0 && sprite.speech_ticks <= Sprite::ticks_per_line;
}

}  // namespace

Result<std::vector<std::uint8_t>> Stage::save() { return write_data(false); }

std::vector<std::uint8_t> Stage::write_data(bool is_identity) const {
    Writer writer;
    writer.write(signature, answers_.used, quit_);
    for (const Sprite* sprite : sprites()) {
        const std::uint64_t address = is_identity ? 0 : reinterpret_cast<std::uintptr_t>(sprite);
        writer.write(address, sprite->name, sprite->animation, sprite->x, sprite->y, sprite->speed, sprite->target_x,
                     sprite->target_y, sprite->moving, sprite->speech_ticks);
    }
    return writer.take();
}

Status Stage::load(std::span<const std::uint8_t> bytes, ObjectStore& store) {
    Reader reader(bytes);
    std::string found;
    if (!reader.read(found) || found != signature) {
        return Error{"save", "it was made by another host, not by the stage of this command"};
    }
    Error damaged{"save", "the stage's data in it is damaged"};
    if (!reader.read(answers_.used, quit_)) return damaged;
    busy_.clear();
    by_name_.clear();
    created_ = answers_.asked = 0;
    may_be_choosing_ = true;
    while (!reader.at_end()) {
        std::uint64_t address = 0;
        std::string name;
        if (!reader.read(address, name)) return damaged;
        Sprite& sprite = create(name);
        const bool whole = reader.read(sprite.animation, sprite.x, sprite.y, sprite.speed, sprite.target_x,
                                       sprite.target_y, sprite.moving, sprite.speech_ticks);
        if (!whole || !is_sound(sprite)) return damaged;
        if (sprite.moving || sprite.speech_ticks > 0) busy_.try_emplace(sprite.order, &sprite);
        store.add(address, sprite);
    }
    return {};
}

}  // namespace bide::tools
