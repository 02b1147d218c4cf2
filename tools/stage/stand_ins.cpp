#include "tools/stage/stand_ins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <sstream>
#include <utility>

#include "runtime/tooling/natives.hpp"

namespace bide::tools {
namespace {

using detail::CallAccess;
using detail::Shape;

constexpr std::string_view stand_in_signature = "bide stand-ins 1";
/// In the place of a class, after the number of answers that have been used.
constexpr std::string_view answers_word = "<answers>";

struct Property {
    const Shape* gives;
    const Shape* accepts;  ///< Null if it is read-only.
};

/// It is its own TypeKey, so a Shape leads back to it.
struct Class : detail::TypeKey {
    std::string name;
    const Class* base = nullptr;
    std::map<std::string, Property, std::less<>> properties;
};

std::uint64_t same_id(std::uint64_t id) { return id; }

Value argument(Call& call, std::size_t index) {
    Value value;
    CallAccess::read_value(call, index, value);
    return value;
}

/// The position of the parameter that takes the options, if the native shows a menu.
std::optional<std::size_t> options_position(const HostDescription& host, std::string_view name,
                                            const NativeDescription& native) {
    if (name != host.choose_function || !native.locks || native.skips) return std::nullopt;
    for (std::size_t position = 0; position < native.parameters.size(); ++position) {
        const ParameterDescription& parameter = native.parameters[position];
        if (parameter.type.type == Type::list && !parameter.optional) return position;
    }
    return std::nullopt;
}

/// A real property holds a C++ value, so it shares no List or Map with the script.
Result<Value> copy_of(Vm& vm, const Value& value, const Shape& shape) {
    if (shape.type == Type::string && value.type() == Type::text) return vm.value(value.text());
    if (shape.item == nullptr || value.type() != shape.type) return value;
    if (shape.type == Type::list) {
        std::vector<Result<Value>> items;
        for (const Value& item : *value.as<std::vector<Value>>()) items.push_back(copy_of(vm, item, *shape.item));
        return vm.value(items);
    }
    Result<Value> map = vm.map();
    for (const Value& key : *value.keys()) {
        if (!map) break;
        if (const Status added = map->set(key, copy_of(vm, *value.get(key), *shape.item)); !added) return added.error();
    }
    return map;
}

/// An Object's pointer is an id. Its properties are in the VM, so the world saves only the ids and their classes.
class StandIns final : public TestWorld {
public:
    StandIns(Vm& vm, std::shared_ptr<const HostDescription> description, Answers answers)
        : vm_(vm), description_(std::move(description)), answers_(std::move(answers)) {
        vm_.dialogue_functions(description_->line_function, description_->choose_function);
        for (const ClassDescription& each : description_->classes) classes_[each.name].name = each.name;
        for (const ClassDescription& each : description_->classes) bind_class(each);
        for (const NativeDescription& each : description_->natives) {
            refine(detail::bind_function(vm_, each.name, native(each, nullptr)), each,
                   options_position(*description_, each.name, each));
            for (const NativeDescription& other : each.overloads)
                refine(detail::bind_overload(vm_, each.name, native(other, nullptr)), other,
                       options_position(*description_, each.name, other));
        }
        for (const ConstantDescription& each : description_->constants) vm_.constant(each.name, each.value);
        if (vm_.status()) bind_controls();
    }

    Status update() override { return {}; }
    [[nodiscard]] bool is_busy() const override { return false; }
    [[nodiscard]] std::optional<std::uint64_t> choices_asked() const override { return answers_.asked; }

    Result<std::vector<std::uint8_t>> save() override {
        std::string text = fmt::format("{}\n", stand_in_signature);
        if (answers_.used > 0) text += fmt::format("{} {}\n", answers_.used, answers_word);
        for (const auto& [id, type] : objects_) text += fmt::format("{} {}\n", id, type->name);
        return std::vector<std::uint8_t>(text.begin(), text.end());
    }

    Status load(std::span<const std::uint8_t> host_data, ObjectStore& store) override {
        std::istringstream lines(std::string(host_data.begin(), host_data.end()));
        std::string word;
        if (!std::getline(lines, word) || word != stand_in_signature) {
            return Error{"save", "it was made by another host, not with the stand-ins of a host description"};
        }
        objects_.clear();
        last_id_ = answers_.used = answers_.asked = 0;
        for (std::uint64_t previous = 0; !(lines >> std::ws).eof();) {
            if (!(lines >> previous >> word)) return Error{"save", "the stand-ins' data in it is damaged"};
            if (word == answers_word) answers_.used = previous;
            // The load reports an Object whose class has left the description.
            if (const auto type = classes_.find(word); type != classes_.end()) store.add(previous, add(type->second));
        }
        return {};
    }

private:
    const Shape& shape_of(const TypeDescription* type) {
        if (type == nullptr) return detail::shape<Value>;
        Shape shape{.type = type->type.value_or(Type::null),
                    .any = !type->type,
                    .nullable = type->nullable,
                    .single = type->is_float,
                    .length = type->length};
        std::vector<const Shape*> parts;
        parts.reserve(type->parts.size());
        for (const TypeDescription& part : type->parts) parts.push_back(&shape_of(&part));
        shape.parts = signatures_.emplace_back(std::move(parts));
        if (type->whole) {
            shape.whole = true;
            shape.lowest = type->whole->lowest;
            shape.highest = type->whole->highest;
        }
        if (!type->values.empty()) shape.names = names_.emplace_back(type->values.begin(), type->values.end());
        if (!type->class_name.empty()) shape.bound = &classes_.at(type->class_name);
        if (shape.type == Type::map) shape.key = &shape_of(type->key.get());
        if (shape.type == Type::map || shape.type == Type::list) shape.item = &shape_of(type->item.get());
        return shapes_.emplace_back(shape);
    }

    /// One that checks its arguments and then runs `body`. A member of a class takes its Object first.
    detail::Callable callable(const Class* owner, std::vector<const Shape*> shapes, std::function<void(Call&)> body) {
        if (owner != nullptr)
            shapes.insert(shapes.begin(), &shapes_.emplace_back(Shape{.type = Type::object, .bound = owner}));
        const auto count = static_cast<std::uint32_t>(shapes.size());
        detail::Callable result{.parameters = count,
                                .required = count,
                                .shapes = signatures_.emplace_back(std::move(shapes)).data(),
                                .result = &detail::shape<Value>};
        result.state =
            std::make_shared<std::function<void(Call&)>>([checked = result, body = std::move(body)](Call& call) {
                if (detail::check_arguments(call, checked) && !CallAccess::is_trial(call)) body(call);
            });
        result.invoke = [](void* state, Call& call) { (*static_cast<std::function<void(Call&)>*>(state))(call); };
        return result;
    }

    detail::Callable native(const NativeDescription& described, const Class* owner) {
        std::vector<const Shape*> shapes;
        shapes.reserve(described.parameters.size());
        for (const ParameterDescription& each : described.parameters) shapes.push_back(&shape_of(&each.type));
        const Shape* gives = &shape_of(&described.result);
        detail::Callable result =
            callable(owner, std::move(shapes), [this, gives, locks = described.locks](Call& call) {
                locks ? call.wait_ticks(1) : call.give(default_result(*gives));
            });
        result.required -=
            static_cast<std::uint32_t>(std::ranges::count(described.parameters, true, &ParameterDescription::optional));
        result.result = gives;
        result.variadic = described.variadic;
        result.takes_call = described.locks;
        return result;
    }

    void refine(detail::BoundNative* bound, const NativeDescription& described,
                std::optional<std::size_t> options = {}) {
        if (described.repeatable) detail::bind_repeatable(bound, *described.repeatable);
        if (!described.locks) return;
        if (options) {
            const auto answer = [this, position = *options](Call& call) {
                call.give(answers_.next(*argument(call, position).as<std::vector<Value>>()));
            };
            const std::vector<const Shape*> shapes(*options + 1, &detail::shape<Value>);
            detail::bind_handler(bound, detail::Handler::resume, callable(nullptr, shapes, answer));
        }
        const Shape* gives = &shape_of(&described.result);
        // The Bool of a lock says by custom whether the work was finished.
        const auto resume = [this, gives](Call& call) {
            gives->type == Type::boolean ? call.give(true) : call.give(default_result(*gives));
        };
        if (!options) detail::bind_handler(bound, detail::Handler::resume, callable(nullptr, {}, resume));
        // A stand-in has no work to finish, and its result comes from the resume handler.
        if (described.skips) detail::bind_handler(bound, detail::Handler::skip, callable(nullptr, {}, [](Call&) {}));
    }

    void bind_class(const ClassDescription& described) {
        Class& type = classes_.at(described.name);
        if (!described.base.empty()) type.base = &classes_.at(described.base);
        detail::BoundClass* bound = detail::bind_class(vm_, type.name, &type, {type.base, same_id, same_id});
        for (const NativeDescription& each : described.methods) {
            refine(detail::bind_method(bound, each.name, native(each, &type)), each);
            for (const NativeDescription& other : each.overloads)
                refine(detail::bind_overload(bound, each.name, native(other, &type)), other);
        }
        for (const PropertyDescription& each : described.properties) {
            const Property property{&shape_of(&each.type), each.accepts ? &shape_of(&*each.accepts) : nullptr};
            type.properties.emplace(each.name, property);
            const auto read = [this, &each, property](Call& call) {
                call.give(get(argument(call, 0), each.name, *property.gives));
            };
            const auto write = [this, &each, property](Call& call) {
                call.give(set(argument(call, 0), each.name, copy_of(vm_, argument(call, 1), *property.accepts)));
            };
            detail::bind_property(bound, each.name, callable(&type, {}, read),
                                  each.accepts ? callable(&type, {property.accepts}, write) : detail::Callable());
        }
    }

    void bind_controls() {
        const auto bind = [this](std::string_view name, auto control) {
            if (!runner::has_native(vm_, name)) vm_.function(name, control);
        };
        bind("stand_in_object",
             [this](const std::string& name, const std::optional<std::map<std::string, Value>>& values) {
                 return make_object(name, values.value_or(std::map<std::string, Value>()));
             });
        bind("stand_in_set", [this](const Object& object, std::string_view name, const Value& value) {
            return force(object, name, value);
        });
        bind("stand_in_destroy", [this](const Object& object) -> Status {
            const Result<Value> all = runner::hidden_map(vm_, "properties");
            if (Status removed = all ? all->remove(object) : all.error(); !removed) return removed;
            objects_.erase(object.pointer());
            return vm_.destroy(object);
        });
    }

    ObjectRef add(const Class& type) {
        objects_.emplace(++last_id_, &type);
        return {&type, last_id_};
    }

    Result<Object> make_object(const std::string& name, const std::map<std::string, Value>& values) {
        const auto type = classes_.find(name);
        if (type == classes_.end()) return Error{"argument", fmt::format("the game has no class {}", name)};
        Result<Object> object = vm_.object(add(type->second));
        if (!object) return object;
        for (const auto& [key, value] : values) {
            if (const Status forced = force(*object, key, value); !forced) return forced.error();
        }
        return object;
    }

    Result<Value> default_value(const Shape& shape) {
        if (shape.nullable) return Value();
        if (shape.any) return shape.parts.empty() ? Value() : default_value(*shape.parts.front());
        switch (shape.type) {
            case Type::boolean: return vm_.value(false);
            case Type::number: return vm_.value(static_cast<double>(std::max<std::int64_t>(shape.lowest, 0)));
            case Type::text:
            case Type::string: return vm_.value(shape.names.empty() ? "" : shape.names.front());
            case Type::list: return default_list(shape);
            case Type::vec: {
                const Result<Value> part = default_value({.type = Type::number, .lowest = shape.lowest});
                return shape.length == 3U ? detail::make_vec(vm_, {part, part, part})
                                          : detail::make_vec(vm_, {part, part});
            }
            case Type::map: return vm_.map();
            case Type::group: return vm_.value(vm_.group("main"));
            default: return shape.bound != nullptr ? default_result(shape) : Value();
        }
    }

    Result<Value> default_list(const Shape& shape) {
        Result<Value> list = vm_.list();
        for (std::size_t index = 0; list && index < shape.length.value_or(0); ++index) {
            const Status added = list->push(default_value(shape.parts.empty() ? *shape.item : *shape.parts[index]));
            if (!added) return added.error();
        }
        return list;
    }

    /// Games often give an Object by pointer even where it is never null, so there is one all the same.
    Result<Value> default_result(const Shape& shape) {
        if (shape.bound == nullptr) return default_value(shape);
        return detail::make_object(vm_, add(*static_cast<const Class*>(shape.bound)));
    }

    /// The Map of the properties that the Object has been given.
    Result<Value> values_of(const Value& object) {
        Result<Value> all = runner::hidden_map(vm_, "properties");
        if (!all) return all;
        if (Result<Value> found = all->get(object); !found || found->type() != Type::null) return found;
        Result<Value> made = vm_.map();
        if (const Status added = all->set(object, made); !added) return added.error();
        return made;
    }

    Result<Value> get(const Value& object, std::string_view name, const Shape& shape) {
        const Result<Value> values = values_of(object);
        Result<Value> value = values ? values->get(name) : values;
        if (value && value->type() == Type::null) {
            value = default_value(shape);
            if (const Status kept = values->set(name, value); !kept) return kept.error();
        }
        return value ? copy_of(vm_, *value, shape) : value;
    }

    Status set(const Value& object, std::string_view name, const Result<Value>& value) {
        const Result<Value> values = values_of(object);
        return values ? values->set(name, value) : values.error();
    }

    /// Sets a property as the game would, so a read-only one too.
    Status force(const Object& object, std::string_view name, const Value& value) {
        const Class& own = *objects_.at(object.pointer());
        for (const Class* type = &own; type != nullptr; type = type->base) {
            const auto found = type->properties.find(name);
            if (found == type->properties.end()) continue;
            const Shape& shape = *found->second.gives;
            const Status fits = detail::check_value(value, shape);
            if (fits) return set(object, name, copy_of(vm_, value, shape));
            return Error{fits.error().kind, fmt::format("{}.{}: {}", own.name, name, fits.error().message)};
        }
        return Error{"type", fmt::format("{} has no property {}", own.name, name)};
    }

    Vm& vm_;
    std::shared_ptr<const HostDescription> description_;
    Answers answers_;
    // The VM's bindings point into these, so they are containers whose items never move.
    std::map<std::string, Class> classes_;
    std::deque<Shape> shapes_;
    std::deque<std::vector<const Shape*>> signatures_;
    std::deque<std::vector<std::string_view>> names_;

    std::map<std::uint64_t, const Class*> objects_;
    std::uint64_t last_id_ = 0;
};

}  // namespace

bool has_menus(const HostDescription& description) {
    return std::ranges::any_of(description.natives, [&](const NativeDescription& native) {
        return std::ranges::any_of(native.forms(), [&](const NativeDescription* form) {
            return options_position(description, native.name, *form).has_value();
        });
    });
}

Result<TestWorldFactory> make_stand_ins(HostDescription description, Answers::Ask ask) {
    const auto shared = std::make_shared<const HostDescription>(std::move(description));
    Vm trial;
    const TestSetup no_setup;
    const StandIns world(trial, shared, {no_setup, {}});
    if (const Status bound = trial.status(); !bound) return bound.error();
    return TestWorldFactory([shared, ask = std::move(ask)](Vm& vm, const TestSetup& setup) {
        return std::make_unique<StandIns>(vm, shared, Answers(setup, ask));
    });
}

}  // namespace bide::tools
