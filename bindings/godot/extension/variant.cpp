#include "variant.hpp"

#include <cstring>
#include <vector>

namespace godot {
namespace {

GDExtensionInterfaceGetProcAddress function_finder = nullptr;

/// Those that every call needs.
struct {
    GDExtensionInterfaceVariantGetType type;
    GDExtensionInterfaceVariantDestroy destroy;
    GDExtensionInterfaceVariantCall call;
    std::array<GDExtensionVariantFromTypeConstructorFunc, GDEXTENSION_VARIANT_TYPE_VARIANT_MAX> wrap;
    std::array<GDExtensionVariantGetInternalPtrFunc, GDEXTENSION_VARIANT_TYPE_VARIANT_MAX> inside;
} functions;

/// Making a name takes longer than these calls do.
Variant size_name;
Variant append_name;

/// Takes over a String or a StringName.
Variant adopt(Type type, void* text) {
    static const auto destructor = engine<GDExtensionInterfaceVariantGetPtrDestructor>("variant_get_ptr_destructor");
    Variant made = Variant::wrap(type, static_cast<void*>(&text));
    destructor(type)(static_cast<void*>(&text));
    return made;
}

class Addresses {
public:
    explicit Addresses(std::span<const Variant> arguments) {
        if (arguments.size() > few_.size()) many_.resize(arguments.size());
        for (std::size_t index = 0; index < arguments.size(); ++index) data()[index] = &arguments[index];
    }
    const void** data() { return many_.empty() ? few_.data() : many_.data(); }

private:
    std::array<const void*, 8> few_{};
    std::vector<const void*> many_;
};

}  // namespace

GDExtensionInterfaceFunctionPtr find_engine_function(const char* name) { return function_finder(name); }

void connect_to_engine(GDExtensionInterfaceGetProcAddress find_function) {
    function_finder = find_function;
    functions.type = engine<GDExtensionInterfaceVariantGetType>("variant_get_type");
    functions.destroy = engine<GDExtensionInterfaceVariantDestroy>("variant_destroy");
    functions.call = engine<GDExtensionInterfaceVariantCall>("variant_call");
    const auto wrap = engine<GDExtensionInterfaceGetVariantFromTypeConstructor>("get_variant_from_type_constructor");
    const auto inside = engine<GDExtensionInterfaceGetVariantGetInternalPtrFunc>("variant_get_ptr_internal_getter");
    for (std::size_t type = 1; type < functions.wrap.size(); ++type) {
        functions.wrap[type] = wrap(static_cast<Type>(type));
        functions.inside[type] = inside(static_cast<Type>(type));
    }
    size_name = Variant::name("size");
    append_name = Variant::name("append");
}

void disconnect_from_engine() { size_name = append_name = {}; }

GDExtensionObjectPtr find_object(std::uint64_t id) {
    static const auto find = engine<GDExtensionInterfaceObjectGetInstanceFromId>("object_get_instance_from_id");
    return find(id);
}

Variant::Variant(bool truth) { functions.wrap[GDEXTENSION_VARIANT_TYPE_BOOL](this, &truth); }
Variant::Variant(std::int64_t integer) { functions.wrap[GDEXTENSION_VARIANT_TYPE_INT](this, &integer); }
Variant::Variant(double number) { functions.wrap[GDEXTENSION_VARIANT_TYPE_FLOAT](this, &number); }

Variant::Variant(std::string_view text) {
    static const auto create =
        engine<GDExtensionInterfaceStringNewWithUtf8CharsAndLen2>("string_new_with_utf8_chars_and_len2");
    void* string = nullptr;
    create(static_cast<void*>(&string), text.data(), static_cast<GDExtensionInt>(text.size()));
    *this = adopt(GDEXTENSION_VARIANT_TYPE_STRING, string);
}

Variant::Variant(const Variant& other) {
    static const auto copy = engine<GDExtensionInterfaceVariantNewCopy>("variant_new_copy");
    copy(this, &other);
}

Variant::~Variant() {
    // The type comes first, and those up to float own nothing.
    if (static_cast<std::uint32_t>(words_[0]) > GDEXTENSION_VARIANT_TYPE_FLOAT) functions.destroy(this);
}

Variant Variant::name(std::string_view text) {
    static const auto create =
        engine<GDExtensionInterfaceStringNameNewWithUtf8CharsAndLen>("string_name_new_with_utf8_chars_and_len");
    void* name = nullptr;
    create(static_cast<void*>(&name), text.data(), static_cast<GDExtensionInt>(text.size()));
    return adopt(GDEXTENSION_VARIANT_TYPE_STRING_NAME, name);
}

Variant Variant::bytes(std::string_view data) {
    static const auto byte =
        engine<GDExtensionInterfacePackedByteArrayOperatorIndex>("packed_byte_array_operator_index");
    Variant made = make(GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY);
    made.call("resize", {std::int64_t{std::ssize(data)}});
    if (!data.empty()) std::memcpy(byte(made.inside(), 0), data.data(), data.size());
    return made;
}

Variant Variant::object(std::uint64_t id) {
    GDExtensionObjectPtr found = find_object(id);
    return found != nullptr ? wrap(GDEXTENSION_VARIANT_TYPE_OBJECT, static_cast<void*>(&found)) : Variant();
}

Variant Variant::array(std::initializer_list<Variant> items) {
    Variant made = make(GDEXTENSION_VARIANT_TYPE_ARRAY);
    for (const Variant& item : items) made.append(item);
    return made;
}

Variant Variant::make(Type type, std::initializer_list<Variant> arguments) {
    static const auto construct = engine<GDExtensionInterfaceVariantConstruct>("variant_construct");
    Variant made;
    GDExtensionCallError error{};
    construct(type, &made, Addresses(arguments).data(), static_cast<std::int32_t>(arguments.size()), &error);
    return made;
}

Variant Variant::wrap(Type type, void* value) {
    Variant made;
    functions.wrap[type](&made, value);
    return made;
}

Type Variant::type() const { return functions.type(this); }
void* Variant::inside() const { return functions.inside[type()](words_.data()); }

std::string Variant::type_name() const {
    void* name = nullptr;
    engine<GDExtensionInterfaceVariantGetTypeName>("variant_get_type_name")(type(), static_cast<void*>(&name));
    return adopt(GDEXTENSION_VARIANT_TYPE_STRING, name).text();
}

std::string Variant::text() const {
    static const auto stringify = engine<GDExtensionInterfaceVariantStringify>("variant_stringify");
    static const auto encode = engine<GDExtensionInterfaceStringToUtf8Chars>("string_to_utf8_chars");
    if (type() != GDEXTENSION_VARIANT_TYPE_STRING) {
        void* string = nullptr;
        stringify(this, static_cast<void*>(&string));
        return adopt(GDEXTENSION_VARIANT_TYPE_STRING, string).text();
    }
    // The engine encodes it anew at each call, so a short one takes only one.
    std::array<char, 256> room{};
    const auto length = static_cast<std::size_t>(encode(inside(), room.data(), room.size()));
    if (length <= room.size()) return {room.data(), length};
    std::string result(length, '\0');
    encode(inside(), result.data(), std::ssize(result));
    return result;
}

std::string_view Variant::read_bytes() const {
    static const auto byte =
        engine<GDExtensionInterfacePackedByteArrayOperatorIndexConst>("packed_byte_array_operator_index_const");
    const auto count = static_cast<std::size_t>(size());
    return {count != 0 ? reinterpret_cast<const char*>(byte(inside(), 0)) : "", count};
}

std::uint64_t Variant::object_id() const {
    static const auto id_of = engine<GDExtensionInterfaceVariantGetObjectInstanceId>("variant_get_object_instance_id");
    const std::uint64_t id = type() == GDEXTENSION_VARIANT_TYPE_OBJECT ? id_of(this) : 0;
    return id != 0 && find_object(id) != nullptr ? id : 0;
}

std::int64_t Variant::size() const {
    GDExtensionCallError error{};
    return call(size_name, {}, error).as<std::int64_t>();
}

void Variant::append(const Variant& item) const {
    GDExtensionCallError error{};
    call(append_name, {&item, 1}, error);
}

Variant Variant::at(std::int64_t index) const { return get(index); }

Variant Variant::get(const Variant& key) const {
    static const auto read = engine<GDExtensionInterfaceVariantGet>("variant_get");
    Variant item;
    GDExtensionBool is_valid = 0;
    read(this, &key, &item, &is_valid);
    return item;
}

bool Variant::set(const Variant& key, const Variant& value) const {
    static const auto write = engine<GDExtensionInterfaceVariantSet>("variant_set");
    GDExtensionBool is_valid = 0;
    write(words_.data(), &key, &value, &is_valid);
    return is_valid != 0;
}

Variant Variant::call(const Variant& method, std::span<const Variant> arguments, GDExtensionCallError& error) const {
    Variant result;
    functions.call(words_.data(), method.inside(), Addresses(arguments).data(), std::ssize(arguments), &result, &error);
    return result;
}

Variant Variant::call(std::string_view method, std::initializer_list<Variant> arguments) const {
    GDExtensionCallError error{};
    return call(name(method), arguments, error);
}

}  // namespace godot
