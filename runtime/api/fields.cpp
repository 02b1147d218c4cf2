// Properties that are defined at run time by their offset in the host's object.
#include <cstring>

#include "runtime/api/definitions.hpp"

namespace bide::detail {
namespace {

using FieldAccess = bool (*)(std::byte* place, std::uint64_t& bits);

struct FieldBody : DefinedBody {
    FieldAccess access;
    std::size_t offset;
};

struct FieldKind {
    const Shape* type;
    std::size_t size;
    FieldAccess read;
    FieldAccess write;
};

// The host's struct may be packed, so a field is copied and never pointed at.
template <class T>
constexpr FieldKind number_field{&shape<T>, sizeof(T),
                                 [](std::byte* place, std::uint64_t& bits) {
                                     T number{};
                                     std::memcpy(&number, place, sizeof number);
                                     bits = number_bits(static_cast<double>(number));
                                     return true;
                                 },
                                 [](std::byte* place, std::uint64_t& bits) {
                                     T number{};
                                     if (!read_number(bits, number)) return false;
                                     std::memcpy(place, &number, sizeof number);
                                     return true;
                                 }};

constexpr FieldKind bool_field{&shape<bool>, 1,
                               [](std::byte* place, std::uint64_t& bits) {
                                   bits = *place != std::byte{0} ? true_bits : false_bits;
                                   return true;
                               },
                               [](std::byte* place, std::uint64_t& bits) {
                                   if (bits != true_bits && bits != false_bits) return false;
                                   *place = bits == true_bits ? std::byte{1} : std::byte{0};
                                   return true;
                               }};

constexpr FieldKind field_kinds[] = {bool_field,
                                     number_field<double>,
                                     number_field<float>,
                                     number_field<std::int8_t>,
                                     number_field<std::int16_t>,
                                     number_field<std::int32_t>,
                                     number_field<std::uint8_t>,
                                     number_field<std::uint16_t>,
                                     number_field<std::uint32_t>};

void invoke_field(void* state, Call& call) {
    const auto& body = *static_cast<DefinedBody*>(state);
    const bool writes = body.shapes.size() == 2;
    std::uint64_t object = 0;
    if (!body.admits(call) || !CallAccess::read_pointer(call, 0, body.shapes[0]->bound, writes, object)) return;
    std::uint64_t bits = writes ? CallAccess::bits(call, 1) : nil_bits;
    if (access_field(state, object, bits)) CallAccess::give(call, bits);
}

}  // namespace

bool access_field(void* state, std::uint64_t object, std::uint64_t& bits) {
    const auto& body = static_cast<FieldBody&>(*static_cast<DefinedBody*>(state));
    return body.access(from_pointer<std::byte>(object) + body.offset, bits);
}

std::pair<SharedBody, SharedBody> field_bodies(const BoundClass& owner, const PropertyDefinition& definition,
                                               const Shape& type) {
    const auto refuse = [&](std::string_view reason) {
        throw Misuse{fmt::format("cannot bind {}.{}: {}", owner.type->name->view(), definition.name, reason)};
    };
    const FieldKind* kind = std::ranges::find_if(field_kinds, [&](const FieldKind& each) {
        return type.type == each.type->type && type.single == each.type->single && type.lowest == each.type->lowest &&
               type.highest == each.type->highest && !type.nullable;
    });
    if (kind == std::end(field_kinds)) refuse("a field is a Bool, a Number, a Float, or an integer of up to 32 bits");
    const std::size_t offset = *definition.offset;
    if (offset > owner.type->extent || owner.type->extent - offset < kind->size)
        refuse(fmt::format("it does not lie within the class's size of {} bytes", owner.type->extent));
    return {std::make_shared<FieldBody>(FieldBody{{invoke_field}, kind->read, offset}),
            std::make_shared<FieldBody>(FieldBody{{invoke_field}, kind->write, offset})};
}

}  // namespace bide::detail
