// As much of Godot's C interface as the extension needs, around a Variant that owns its value.
#pragma once

#include <gdextension_interface.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace godot {

void connect_to_engine(GDExtensionInterfaceGetProcAddress find_function);
void disconnect_from_engine();
GDExtensionInterfaceFunctionPtr find_engine_function(const char* name);

template <class Function>
Function engine(const char* name) {
    return reinterpret_cast<Function>(find_engine_function(name));
}

using Type = GDExtensionVariantType;

class Variant {
public:
    Variant() = default;
    Variant(bool truth);
    Variant(std::int64_t integer);
    Variant(double number);
    Variant(std::string_view text);
    Variant(const char* text) : Variant(std::string_view(text)) {}
    Variant(const Variant& other);
    Variant(Variant&& other) noexcept : words_(std::exchange(other.words_, {})) {}
    Variant& operator=(Variant other) noexcept {
        words_.swap(other.words_);
        return *this;
    }
    ~Variant();

    static Variant name(std::string_view text);
    static Variant bytes(std::string_view data);
    /// Null if it has been freed.
    static Variant object(std::uint64_t id);
    static Variant array(std::initializer_list<Variant> items = {});
    static Variant make(Type type, std::initializer_list<Variant> arguments = {});
    /// From the engine's own layout of that type.
    static Variant wrap(Type type, void* value);

    [[nodiscard]] Type type() const;
    [[nodiscard]] std::string type_name() const;
    [[nodiscard]] std::string text() const;
    /// Good while this Variant is.
    [[nodiscard]] std::string_view read_bytes() const;
    /// 0 unless it is a living object.
    [[nodiscard]] std::uint64_t object_id() const;
    /// The value in the engine's own layout.
    [[nodiscard]] void* inside() const;
    template <class T>
    [[nodiscard]] const T& as() const {
        return *static_cast<const T*>(inside());
    }

    [[nodiscard]] std::int64_t size() const;
    [[nodiscard]] Variant at(std::int64_t index) const;
    [[nodiscard]] Variant get(const Variant& key) const;
    bool set(const Variant& key, const Variant& value) const;
    void append(const Variant& item) const;

    /// `method` is from `name`.
    Variant call(const Variant& method, std::span<const Variant> arguments, GDExtensionCallError& error) const;
    /// Null if it fails.
    Variant call(std::string_view method, std::initializer_list<Variant> arguments = {}) const;

private:
    // Zero is null. The size is that of a single-precision engine, the only kind that bide.gdextension admits.
    mutable std::array<std::uint64_t, 3> words_{};
};

GDExtensionObjectPtr find_object(std::uint64_t id);

}  // namespace godot
