// Vm::describe. The format is in docs/writing/testing.md.
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/api/core.hpp"
#include "runtime/api/type_names.hpp"
#include "runtime/observe/describe.hpp"
#include "runtime/observe/json_string.hpp"
#include "vm/text.hpp"

namespace bide {
namespace {

using detail::bound_of;
using detail::BoundClass;
using detail::BoundNative;
using detail::Core;
using detail::Shape;
using runtime::json_string;

constexpr int description_version = 1;

/// Each of these is JSON text: the items of a list, or the `"key": value` members of an object.
using Parts = std::vector<std::string>;

std::string member(std::string_view key, std::string_view json) { return fmt::format("\"{}\": {}", key, json); }

std::string one_line(const Parts& members) { return fmt::format("{{{}}}", fmt::join(members, ", ")); }

/// A part on each line, so that a change to the game is a small change to the file.
std::string block(std::string_view brackets, const Parts& parts) {
    if (parts.empty()) return std::string(brackets);
    std::string text(1, brackets[0]);
    for (const char byte : fmt::format("\n{}", fmt::join(parts, ",\n"))) {
        text += byte;
        if (byte == '\n') text += "  ";
    }
    return text + '\n' + brackets[1];
}

Parts named(std::string_view name, std::string_view doc) {
    Parts members{member("name", json_string(name))};
    if (!doc.empty()) members.push_back(member("doc", json_string(doc)));
    return members;
}

/// Every item begins with its name, so sorting the text sorts by name.
void add_list(Parts& members, std::string_view key, Parts items) {
    std::ranges::sort(items);
    if (!items.empty()) members.push_back(member(key, block("[]", items)));
}

const Shape& result_of(const BoundNative& bound) {
    if (bound.declared_result != nullptr) return *bound.declared_result;
    const detail::Callable& maker = bound.on_resume.invoke != nullptr ? bound.on_resume : bound.callable;
    // With a Call, one that returns nothing may still give a result.
    return maker.takes_call && maker.result->type == Type::null && !maker.result->any ? detail::shape<Value>
                                                                                      : *maker.result;
}

class Describer {
public:
    explicit Describer(Core& core) : core_(core) {}

    std::string whole() {
        Parts natives;
        for (const BoundNative& bound : core_.natives()) {
            if (bound.native != nullptr && bound.native->owner == nullptr && !bound.overloads.empty())
                natives.push_back(native(bound));
        }
        Parts classes;
        for (const auto& [key, bound] : core_.classes()) classes.push_back(bound_class(bound));
        Parts members{member("version", fmt::to_string(description_version))};
        if (const base::DialogueFunctions& dialogue = core_.runtime().dialogue; dialogue != base::DialogueFunctions{}) {
            members.push_back(member("line_function", json_string(dialogue.line)));
            members.push_back(member("choose_function", json_string(dialogue.choose)));
        }
        add_list(members, "natives", std::move(natives));
        add_list(members, "constants", constants());
        add_list(members, "classes", std::move(classes));
        add_list(members, "events", events(core_.events()));
        return block("{}", members) + '\n';
    }

private:
    std::string type(const Shape& shape, std::string_view user) {
        if (core_.classes().contains(shape.unless_bound))
            return type({.type = Type::object, .nullable = shape.nullable, .bound = shape.unless_bound}, user);
        if (shape.any && shape.parts.empty()) return json_string("Any");
        const std::string name =
            json_string(shape.any ? "Any" : detail::type_names.at(static_cast<std::size_t>(shape.type)));
        Parts members{member("type", name)};
        if (shape.bound != nullptr) {
            const auto found = core_.classes().find(shape.bound);
            if (found == core_.classes().end()) {
                throw detail::Misuse{fmt::format(
                    "{} uses a C++ class that is not bound: bind it with Vm::type, or give it a Converter", user)};
            }
            members.push_back(member("class", json_string(found->second.type->name->view())));
        }
        if (shape.single) members.push_back(member("float", "true"));
        if (shape.whole) members.push_back(member("whole", fmt::format("[{}, {}]", shape.lowest, shape.highest)));
        if (!shape.names.empty()) {
            Parts values;
            for (const std::string_view value : shape.names) values.push_back(json_string(value));
            members.push_back(member("values", fmt::format("[{}]", fmt::join(values, ", "))));
        }
        if (shape.key != nullptr && !shape.key->any) members.push_back(member("key", type(*shape.key, user)));
        if (shape.item != nullptr && !shape.item->any) members.push_back(member("item", type(*shape.item, user)));
        if (shape.length)
            members.push_back(
                member(shape.type == Type::function ? "arguments" : "length", fmt::to_string(*shape.length)));
        if (!shape.parts.empty()) {
            Parts types;
            for (const Shape* part : shape.parts) types.push_back(type(*part, user));
            members.push_back(member(shape.any ? "one_of" : "items", fmt::format("[{}]", fmt::join(types, ", "))));
        }
        if (shape.nullable) members.push_back(member("nullable", "true"));
        return members.size() == 1 ? name : one_line(members);
    }

    /// Only a plain default is made, since making any other might register an Object.
    void add_default(Parts& members, const Shape& shape, const detail::Default& make) {
        if (shape.type != Type::boolean && shape.type != Type::number && shape.type != Type::string) return;
        const Value value = core_.convert(make(core_.owner()));
        members.push_back(member("default", json_string(vm::describe(core_.runtime(), core_.unwrap(value)))));
    }

    Parts constants() {
        Parts items;
        for (const auto& [name, value] : core_.runtime().host_constants) {
            Parts members = named(name->view(), core_.constant_docs.at(std::string(name->view())));
            members.push_back(member("value", value.is<vm::String>() ? json_string(value.as<vm::String>()->view())
                                                                     : vm::describe(core_.runtime(), value)));
            items.push_back(one_line(members));
        }
        return items;
    }

    std::string native(const BoundNative& first) {
        Parts members = signature(first);
        members.insert(members.begin(), member("name", json_string(first.native->name->view())));
        const std::string_view name = first.native->name->view();
        const bool says_lines =
            name == "Say" || (first.native->owner == nullptr && name == core_.runtime().dialogue.line);
        if (const bool is_repeatable = first.native->is_repeatable; is_repeatable != says_lines)
            members.push_back(member("repeatable", is_repeatable ? "true" : "false"));
        Parts others;
        for (const BoundNative* other : std::span(first.overloads).subspan(1))
            others.push_back(block("{}", signature(*other)));
        if (!others.empty()) members.push_back(member("overloads", block("[]", others)));
        return block("{}", members);
    }

    Parts signature(const BoundNative& bound) {
        const std::string user = runtime::full_name_of(*bound.native);
        const detail::Callable& callable = bound.callable;
        const std::size_t first = bound.native->owner != nullptr ? 1 : 0;
        const std::size_t first_default = callable.parameters - bound.defaults.size();
        Parts parameters;
        for (std::size_t index = first; index < callable.parameters; ++index) {
            const Shape& shape = *callable.shapes[index];
            Parts members = bound.parameter_names.empty() ? Parts() : named(bound.parameter_names[index - first], "");
            members.push_back(member("type", type(shape, user)));
            if (index >= bound.fewest()) members.push_back(member("optional", "true"));
            if (index >= first_default) add_default(members, shape, bound.defaults[index - first_default]);
            parameters.push_back(one_line(members));
        }
        Parts members;
        if (!bound.doc.empty()) members.push_back(member("doc", json_string(bound.doc)));
        members.push_back(member("parameters", block("[]", parameters)));
        if (callable.variadic) members.push_back(member("variadic", "true"));
        members.push_back(member("result", type(result_of(bound), user)));
        if (callable.takes_call && bound.may_lock) members.push_back(member("locks", "true"));
        if (bound.on_skip.invoke != nullptr) members.push_back(member("skips", "true"));
        return members;
    }

    std::string property(const vm::Member& pair) {
        const std::string user = runtime::full_name_of(*pair.getter);
        const BoundNative& getter = bound_of(*pair.getter);
        const std::string gives = type(result_of(getter), user);
        Parts members = named(pair.getter->name->view(), getter.doc);
        members.push_back(member("type", gives));
        if (pair.setter != nullptr) {
            members.push_back(member("writable", "true"));
            const std::string accepts = type(*bound_of(*pair.setter).callable.shapes[1], user);
            if (accepts != gives) members.push_back(member("accepts", accepts));
        }
        return one_line(members);
    }

    Parts events(const detail::DeclaredEvents& declared) {
        Parts items;
        for (const auto& [name, event] : declared) {
            Parts members = named(name, event.doc);
            members.push_back(member("payload", type(*event.payload, "the event " + name)));
            items.push_back(one_line(members));
        }
        return items;
    }

    std::string bound_class(const BoundClass& bound) {
        Parts properties;
        Parts methods;
        for (const auto& [name, each] : bound.type->members) {
            if (each.method != nullptr) {
                methods.push_back(native(bound_of(*each.method)));
            } else {
                properties.push_back(property(each));
            }
        }
        Parts members = named(bound.type->name->view(), bound.doc);
        if (bound.base != nullptr) members.push_back(member("base", json_string(bound.base->type->name->view())));
        add_list(members, "properties", std::move(properties));
        add_list(members, "methods", std::move(methods));
        add_list(members, "events", events(bound.events));
        return block("{}", members);
    }

    Core& core_;
};

}  // namespace

Result<std::string> Vm::describe() const {
    return Core::enter<Result<std::string>>(core_, [](Core& core) -> Result<std::string> {
        if (!core.status()) return core.status().error();
        return Describer(core).whole();
    });
}

}  // namespace bide
