// The types and parameters of a definition, read from the notation in bide/dynamic.hpp.
#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "runtime/api/core.hpp"

namespace bide::detail {

/// It owns every Shape that it gives. Its members throw Misuse for a mistake in the text.
class Prototype {
public:
    /// `subject` is what errors call the definition. A member of `owner` takes its Object first.
    Prototype(Core& core, std::string_view subject, const BoundClass* owner);
    Prototype(const Prototype&) = delete;
    Prototype& operator=(const Prototype&) = delete;
    ~Prototype() = default;

    /// `Any` if the text is empty.
    const Shape& read_type(std::string_view text);
    void read_parameters(std::string_view text);

    std::vector<const Shape*> shapes;
    std::vector<std::string> names;
    std::vector<Default> defaults;
    std::uint32_t required = 0;
    bool variadic = false;

private:
    void parameter();
    Default default_value();
    const Shape& choice(int depth);
    Shape single(int depth);
    Shape class_named(std::string_view name);
    std::string_view quoted();
    std::string_view word();
    bool take(std::string_view mark);
    void need(std::string_view mark);
    void begin(std::string_view text);
    void finish();
    [[noreturn]] void refuse(std::string_view reason) const;

    Core& core_;
    std::string subject_;
    std::string_view text_;
    std::string_view rest_;
    std::forward_list<Shape> owned_shapes_;
    std::forward_list<std::vector<const Shape*>> owned_parts_;
    std::forward_list<std::string> owned_strings_;
    std::forward_list<std::vector<std::string_view>> owned_names_;
};

}  // namespace bide::detail
