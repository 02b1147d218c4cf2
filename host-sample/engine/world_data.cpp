#include "engine/world_data.hpp"

#define MSGPACK_NO_BOOST
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#include <tuple>

#include "engine/world_check.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

constexpr std::string_view world_signature = "crypt-world";
constexpr std::uint64_t world_version = 2;

template <class T, class Wanted>
constexpr bool is_a = std::is_same_v<std::remove_const_t<T>, Wanted>;

template <class T>
auto members_of_version_1(T& world) {
    return std::tie(world.room, world.scene, world.arrivals, world.room_change, world.dialogue, world.hud, world.camera,
                    world.uuids.state, world.held, world.frame, world.has_won);
}

/// Each struct is an array of these, so this is the format, for writing and for reading.
template <class T>
auto members_of(T& it) {
    if constexpr (is_a<T, Uuid>) {
        return std::tie(it.high, it.low);
    } else if constexpr (is_a<T, Transform>) {
        return std::tie(it.x, it.y, it.facing_x, it.facing_y);
    } else if constexpr (is_a<T, Sprite>) {
        return std::tie(it.image, it.layer, it.visible, it.opacity, it.light);
    } else if constexpr (is_a<T, Movement>) {
        return std::tie(it.speed, it.steer_x, it.steer_y, it.has_target, it.target_x, it.target_y);
    } else if constexpr (is_a<T, Collider>) {
        return std::tie(it.width, it.height, it.gait, it.solid, it.senses);
    } else if constexpr (is_a<T, Health>) {
        return std::tie(it.current, it.maximum, it.hurt);
    } else if constexpr (is_a<T, Script>) {
        return std::tie(it.name, it.arguments);
    } else if constexpr (is_a<T, Entity>) {
        return std::tie(it.id, it.name, it.template_name, it.transform, it.sprite, it.movement, it.collider, it.health,
                        it.script, it.touching, it.is_moving, it.is_leaving);
    } else if constexpr (is_a<T, Scene>) {
        return std::tie(it.title, it.script, it.tiles, it.entities);
    } else if constexpr (is_a<T, RoomChange>) {
        return std::tie(it.room, it.entrance);
    } else if constexpr (is_a<T, Dialogue>) {
        return std::tie(it.speaker, it.text, it.options, it.shown, it.selected);
    } else if constexpr (is_a<T, Hud>) {
        return std::tie(it.hearts, it.most_hearts, it.hint, it.goal, it.banner, it.banner_frames, it.boss, it.letterbox,
                        it.shake_frames, it.darkness, it.fade_target, it.fade_step);
    } else if constexpr (is_a<T, Camera>) {
        return std::tie(it.x, it.y, it.follows);
    } else if constexpr (is_a<T, KeptRoom>) {
        return std::tie(it.name, it.scene, it.camera, it.boss, it.pointers, it.parcel);
    } else {
        return std::tuple_cat(members_of_version_1(it),
                              std::tie(it.texts, it.menu, it.title, it.keeps_room, it.kept_rooms));
    }
}

class WorldPacker {
public:
    explicit WorldPacker(Pointers pointers) : pointers_(pointers) {}

    std::vector<std::uint8_t> pack(const World& world) {
        constexpr std::size_t usual_entity_size = 200;
        bytes_.resize((world.scene.entities.size() + 16) * usual_entity_size);
        put_all(world_signature, world_version, world);
        bytes_.resize(used_);
        return std::move(bytes_);
    }

    /// For msgpack::packer.
    void write(const char* data, std::size_t size) {
        if (bytes_.size() - used_ < size) bytes_.resize(2 * (used_ + size));
        std::memcpy(bytes_.data() + used_, data, size);
        used_ += size;
    }

private:
    static std::uint32_t size_of(const auto& items) { return static_cast<std::uint32_t>(items.size()); }
    msgpack::packer<WorldPacker> packer() { return {*this}; }

    void put_all(const auto&... values) {
        packer().pack_array(sizeof...(values));
        (put(values), ...);
    }

    void put(bool flag) { flag ? packer().pack_true() : packer().pack_false(); }
    void put(std::uint32_t count) { packer().pack_uint32(count); }
    void put(std::uint64_t count) { packer().pack_uint64(count); }
    // The library's pack_double loses the sign of -0.
    void put(double number) {
        if (!std::signbit(number) && number < 128 && number == static_cast<std::uint32_t>(number))
            return put(static_cast<std::uint32_t>(number));
        const auto bits = std::bit_cast<std::uint64_t>(number);
        std::array<char, 9> float64{'\xCB'};
        for (std::size_t index = 1; index < float64.size(); ++index)
            float64[index] = static_cast<char>(bits >> (64 - (8 * index)));
        write(float64.data(), float64.size());
    }
    void put(std::string_view text) {
        packer().pack_str(size_of(text));
        write(text.data(), text.size());
    }
    void put(const std::string& text) { put(std::string_view(text)); }
    void put(const Scalar& scalar) {
        std::visit([this](const auto& held) { this->put(held); }, scalar);
    }
    void put(const std::map<std::string, Scalar>& arguments) {
        packer().pack_map(size_of(arguments));
        for (const auto& [name, value] : arguments) {
            put(name);
            put(value);
        }
    }
    void put(const std::unique_ptr<Entity>& entity) {
        const std::uint64_t pointer = pointers_ == Pointers::keep ? reinterpret_cast<std::uintptr_t>(entity.get()) : 0;
        std::apply([&](const auto&... members) { put_all(pointer, members...); }, members_of(*entity));
    }
    void put(const Parcel& parcel) {
        packer().pack_bin(size_of(parcel.bytes));
        write(reinterpret_cast<const char*>(parcel.bytes.data()), parcel.bytes.size());
    }
    void put(const std::shared_ptr<const KeptRoom>& room) {
        if (pointers_ == Pointers::keep) return put(*room);
        put_all(room->name, room->scene, room->camera, room->boss);
    }
    template <class T>
    void put(const std::optional<T>& value) {
        if (value) return put(*value);
        packer().pack_nil();
    }
    template <class T>
    void put(const std::vector<T>& items) {
        packer().pack_array(size_of(items));
        for (const T& item : items) put(item);
    }
    template <class T>
    void put(const T& record) {
        std::apply([this](const auto&... members) { this->put_all(members...); }, members_of(record));
    }

    Pointers pointers_;
    std::vector<std::uint8_t> bytes_;
    std::size_t used_ = 0;
};

struct ArrayStart {
    std::uint32_t size;
};
struct MapStart {
    std::uint32_t size;
};
using PackedItem = std::variant<std::monostate, bool, std::uint64_t, double, std::string_view, std::span<const char>,
                                ArrayStart, MapStart>;

/// The library's tree reader would allocate whatever a damaged header claims. This lists only what is there.
struct ItemLister : msgpack::null_visitor {
    std::vector<PackedItem> items;

    bool add(PackedItem item) {
        items.push_back(item);
        return true;
    }
    bool visit_nil() { return add({}); }
    bool visit_boolean(bool flag) { return add(flag); }
    bool visit_positive_integer(std::uint64_t count) { return add(count); }
    bool visit_negative_integer(std::int64_t number) { return add(static_cast<double>(number)); }
    bool visit_float32(float number) { return add(double{number}); }
    bool visit_float64(double number) { return add(number); }
    bool visit_str(const char* text, std::uint32_t size) { return add(std::string_view(text, size)); }
    bool visit_bin(const char* data, std::uint32_t size) { return add(std::span(data, size)); }
    static bool visit_ext(const char* /*data*/, std::uint32_t /*size*/) { return false; }
    bool start_array(std::uint32_t size) { return add(ArrayStart{size}); }
    bool start_map(std::uint32_t size) { return add(MapStart{size}); }
};

/// Empty unless the bytes are exactly one value.
std::vector<PackedItem> list_items(std::span<const std::uint8_t> bytes) {
    ItemLister lister;
    std::size_t offset = 0;
    try {
        if (!msgpack::parse(reinterpret_cast<const char*>(bytes.data()), bytes.size(), offset, lister)) return {};
    } catch (const msgpack::size_overflow&) {
        return {};
    }
    if (offset != bytes.size()) return {};
    return std::move(lister.items);
}

/// Each `get` says whether the next items had the right shape.
class WorldUnpacker {
public:
    explicit WorldUnpacker(std::span<const std::uint8_t> bytes) : items_(list_items(bytes)) {}

    std::vector<std::pair<std::uint64_t, Entity*>> previous_pointers;

    bide::Status unpack(World& world) {
        ArrayStart whole{};
        std::string signature;
        std::uint64_t version = 0;
        if (!take(whole) || !get(signature) || signature != world_signature || !get(version))
            return bide::Error{"save", "this save holds no world of this game, or a damaged one"};
        if (version < 1 || version > world_version) {
            return bide::Error{"save", "this save's world is of version " + std::to_string(version) +
                                           ", and this program reads versions 1 to " + std::to_string(world_version)};
        }
        const auto get_members = [this](auto&... members) { return this->get_all(members...); };
        if (whole.size == 3 && (version == 1 ? std::apply(get_members, members_of_version_1(world)) : get(world)))
            return {};
        return bide::Error{"save", "this save's world is damaged, near item " + std::to_string(next_)};
    }

private:
    template <class T>
    bool take(T& value) {
        if (next_ == items_.size() || !std::holds_alternative<T>(items_[next_])) return false;
        value = std::get<T>(items_[next_++]);
        return true;
    }

    bool get_all(auto&... values) {
        ArrayStart start{};
        return take(start) && start.size == sizeof...(values) && (get(values) && ...);
    }

    bool get(bool& flag) { return take(flag); }
    bool get(std::uint64_t& count) { return take(count); }
    bool get(std::uint32_t& count) {
        std::uint64_t wide = 0;
        if (!take(wide)) return false;
        count = static_cast<std::uint32_t>(wide);
        return count == wide;
    }
    bool get(double& number) {
        std::uint64_t whole = 0;
        if (!take(whole)) return take(number) && std::isfinite(number);
        number = static_cast<double>(whole);
        return true;
    }
    bool get(std::string& text) {
        std::string_view bytes;
        if (!take(bytes)) return false;
        text = bytes;
        return is_utf8(text);
    }
    bool get(Scalar& scalar) {
        if (next_ == items_.size()) return false;
        if (std::holds_alternative<bool>(items_[next_])) return get(scalar.emplace<bool>());
        if (std::holds_alternative<std::string_view>(items_[next_])) return get(scalar.emplace<std::string>());
        return get(scalar.emplace<double>());
    }
    bool get(std::map<std::string, Scalar>& arguments) {
        MapStart start{};
        if (!take(start)) return false;
        for (std::uint32_t index = 0; index < start.size; ++index) {
            std::string name;
            if (!get(name) || !get(arguments[name])) return false;
        }
        return arguments.size() == start.size;
    }
    bool get(std::unique_ptr<Entity>& entity) {
        entity = std::make_unique<Entity>();
        std::uint64_t& pointer = previous_pointers.emplace_back(0, entity.get()).first;
        return std::apply([&](auto&... members) { return get_all(pointer, members...); }, members_of(*entity));
    }
    bool get(Parcel& parcel) {
        std::span<const char> bytes;
        if (!take(bytes)) return false;
        parcel.bytes.assign(bytes.begin(), bytes.end());
        return true;
    }
    // Its entities are matched when its parcel is restored, and not by the load.
    bool get(std::shared_ptr<const KeptRoom>& room) {
        const auto read = std::make_shared<KeptRoom>();
        room = read;
        const std::size_t matched = previous_pointers.size();
        const bool is_whole = get(*read);
        previous_pointers.resize(matched);
        return is_whole;
    }
    template <class T>
    bool get(std::optional<T>& value) {
        std::monostate nil;
        return take(nil) || get(value.emplace());
    }
    template <class T>
    bool get(std::vector<T>& items) {
        ArrayStart start{};
        if (!take(start)) return false;
        while (items.size() < start.size) {
            if (!get(items.emplace_back())) return false;
        }
        return true;
    }
    template <class T>
    bool get(T& record) {
        return std::apply([this](auto&... members) { return this->get_all(members...); }, members_of(record));
    }

    std::vector<PackedItem> items_;
    std::size_t next_ = 0;
};

}  // namespace

std::vector<std::uint8_t> pack_world(const World& world, Pointers pointers) {
    return WorldPacker(pointers).pack(world);
}

bide::Result<World> unpack_world(std::span<const std::uint8_t> bytes, bide::ObjectStore& store) {
    WorldUnpacker unpacker(bytes);
    World world;
    if (const bide::Status unpacked = unpacker.unpack(world); !unpacked) return unpacked.error();
    if (const std::string fault = fault_of(world); !fault.empty())
        return bide::Error{"save", "this save's world is damaged: " + fault};
    for (const auto& [pointer, entity] : unpacker.previous_pointers) store.add(pointer, entity);
    return world;
}

}  // namespace sample
