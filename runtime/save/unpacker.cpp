#include "runtime/save/unpacker.hpp"

#define MSGPACK_NO_BOOST
#include <algorithm>
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include "base/utf8.hpp"

namespace bide::runtime {

namespace {

using Item = Unpacker::Item;
using Type = Item::Type;

// The streaming visitor allocates nothing on the word of a header, as the tree readers do.
class RunVisitor : public msgpack::null_visitor {
public:
    explicit RunVisitor(std::vector<Item>& items) : items_{items} {}

    bool start_array(uint32_t length) { return !std::exchange(is_open_, true) && length > 0 && length <= UINT16_MAX; }
    static bool start_map(uint32_t /*length*/) { return false; }

    bool visit_nil() { return add(Type::nil, 0); }
    bool visit_boolean(bool truth) { return add(Type::boolean, truth ? 1 : 0); }
    bool visit_positive_integer(uint64_t number) { return add(Type::count, number); }
    bool visit_negative_integer(int64_t number) { return add(Type::negative, static_cast<uint64_t>(number)); }
    bool visit_float32(float number) { return visit_float64(number); }
    bool visit_float64(double number) { return add(Type::real, std::bit_cast<uint64_t>(number)); }
    bool visit_str(const char* data, uint32_t size) {
        return base::is_valid_utf8({data, size}) && add_bytes(Type::text, data, size);
    }
    bool visit_bin(const char* data, uint32_t size) { return add_bytes(Type::binary, data, size); }

    // The first byte is the extension's type.
    bool visit_ext(const char* data, uint32_t size) {
        if (size < 2 || size > 9) return false;
        uint64_t payload = 0;
        for (uint32_t index = 1; index < size; ++index) payload = payload << 8 | static_cast<uint8_t>(data[index]);
        add(Type::marker, payload);
        items_.back().marker = static_cast<Marker>(data[0]);
        return is_open_;
    }

private:
    bool add(Type type, uint64_t number) {
        items_.push_back({type, Marker::earlier, 0, {number}});
        return is_open_;
    }
    bool add_bytes(Type type, const char* data, uint32_t size) {
        add(type, 0);
        items_.back().size = size;
        items_.back().data = data;
        return is_open_;
    }

    std::vector<Item>& items_;
    bool is_open_ = false;
};

}  // namespace

void Unpacker::refill() {
    items_.clear();
    // Each item takes a byte at least, and growing step by step would be much of a small load.
    items_.reserve(std::min<size_t>(input_.size(), 512));
    next_ = 0;
    require(offset_ < input_.size(), "it ends too soon");
    RunVisitor visitor{items_};
    bool is_read = false;
    try {
        is_read = msgpack::parse(reinterpret_cast<const char*>(input_.data()), input_.size(), offset_, visitor);
    } catch (const msgpack::size_overflow&) {
        // Only 32-bit builds throw it.
        is_read = false;
    }
    require(is_read && !items_.empty(), "it is not the MessagePack that Bide writes");
}

}  // namespace bide::runtime
