// What scripts see of an entity.
#include <cmath>

#include "engine/natives.hpp"
#include "scene/fields.hpp"

bide::Result<sample::Scalar> bide::Converter<sample::Scalar>::from_script(const Value& value) {
    if (value.type() == Type::boolean) return sample::Scalar(*value.as<bool>());
    if (value.type() == Type::string) return sample::Scalar(*value.as<std::string>());
    const Result<double> number = value.as<double>();
    if (number && std::isfinite(*number)) return sample::Scalar(*number);
    return Error{"type", "expected a Bool, a finite Number or a String, got " + *value.text()};
}

bide::Result<bide::Value> bide::Converter<sample::Scalar>::to_script(Vm& vm, const sample::Scalar& scalar) {
    return std::visit([&vm](const auto& held) { return vm.value(held); }, scalar);
}

namespace sample {

namespace {

bide::Error lacks(const Entity& entity, std::string_view component) {
    return {"type", "the entity \"" + entity.name + "\" has no " + std::string(component) + " component"};
}

/// It goes through the table of fields, so a script cannot give a value that a scene file could not.
template <class T>
void bind_field(bide::ClassBinding<Entity>& type, std::string_view property, std::string_view component,
                std::string_view name, std::string_view doc) {
    const ComponentKind* kind = find_component(component);
    const Field* field = find_field(*kind, name);
    const auto get = [kind, field](Entity& entity) -> bide::Result<T> {
        if (!kind->is_in(entity)) return lacks(entity, kind->name);
        return std::get<T>(field->get(entity));
    };
    const auto set = [kind, field](Entity& entity, T value) -> bide::Status {
        if (!kind->is_in(entity)) return lacks(entity, kind->name);
        return field->set(entity, Scalar(std::move(value)));
    };
    type.property(property, get, set).doc(doc);
}

/// Two fields of the transform as one Vec. If either is refused, neither changes.
void bind_point(bide::ClassBinding<Entity>& type, std::string_view property, std::string_view x, std::string_view y,
                std::string_view doc) {
    const Field* across = find_field(*find_component("transform"), x);
    const Field* down = find_field(*find_component("transform"), y);
    const auto get = [across, down](Entity& entity) {
        return Point{std::get<double>(across->get(entity)), std::get<double>(down->get(entity))};
    };
    const auto set = [across, down](Entity& entity, Point point) -> bide::Status {
        const Transform before = entity.transform;
        bide::Status status = across->set(entity, point.x);
        if (status) status = down->set(entity, point.y);
        if (!status) entity.transform = before;
        return status;
    };
    type.property(property, get, set).doc(doc);
}

bide::Status steer(Entity& entity, double across, double down) {
    if (!entity.movement) return lacks(entity, "movement");
    const double length = std::sqrt((across * across) + (down * down));
    if (!std::isfinite(length)) return bide::Error{"argument", "the direction must be finite"};
    entity.movement->steer_x = across / std::max(length, 1.0);
    entity.movement->steer_y = down / std::max(length, 1.0);
    return {};
}

}  // namespace

bool is_made_from(const Entity& entity, std::string_view name, const Templates& templates) {
    if (entity.template_name == name) return true;
    for (auto level = templates.find(entity.template_name); level != templates.end();
         level = templates.find(level->second.base)) {
        if (level->first == name) return true;
    }
    return false;
}

void bind_entity_class(Session& session) {
    bide::ClassBinding<Entity> type = session.vm.type<Entity>("Entity");
    type.doc("Something in the room.");
    type.read_only("id", [](Entity& entity) { return to_text(entity.id); }).doc("Its UUID.");
    type.read_only("name", &Entity::name).doc("It need not be unique.");
    type.read_only("template", &Entity::template_name).doc("What it was made from.");
    type.read_only("is_moving", &Entity::is_moving).doc("Whether it moved in the last frame.");
    type.read_only("arguments", [](Entity& entity) { return entity.script.value_or(Script()).arguments; })
        .doc("A copy of its script's arguments.");

    bind_point(type, "position", "x", "y", "Its centre, in tiles from the top left.");
    bind_point(type, "facing", "facing_x", "facing_y", "The way that it last moved.");
    bind_field<double>(type, "x", "transform", "x", "Its centre, in tiles from the left.");
    bind_field<double>(type, "y", "transform", "y", "Its centre, in tiles from the top.");
    bind_field<double>(type, "facing_x", "transform", "facing_x", "The way that it last moved.");
    bind_field<double>(type, "facing_y", "transform", "facing_y", "The way that it last moved.");
    bind_field<std::string>(type, "image", "sprite", "image", "The name of its picture.");
    bind_field<double>(type, "layer", "sprite", "layer", "-1 lies on the floor, 0 stands, 1 floats.");
    bind_field<bool>(type, "visible", "sprite", "visible", "Whether it is drawn.");
    bind_field<double>(type, "opacity", "sprite", "opacity", "From 0 to 1.");
    bind_field<double>(type, "light", "sprite", "light", "How many tiles it lights.");
    bind_field<double>(type, "speed", "movement", "speed", "In tiles a second.");
    bind_field<double>(type, "width", "collider", "width", "Of its collider.");
    bind_field<double>(type, "height", "collider", "height", "Of its collider.");
    bind_field<std::string>(type, "gait", "collider", "gait", "walk, fly or phase, which decides what stops it.");
    bind_field<bool>(type, "solid", "collider", "solid", "Whether it stops walkers.");
    bind_field<bool>(type, "senses", "collider", "senses", "Whether Touch and Bump are raised on it.");
    bind_field<double>(type, "health", "health", "current", "What is left of its health.");
    bind_field<double>(type, "most_health", "health", "maximum", "Its full health.");
    bind_field<double>(type, "hurt", "health", "hurt", "Frames left of flashing, which count down by themselves.");

    const Templates& templates = session.content.templates;
    type.method(
            "Is", [&templates](Entity& entity, std::string_view name) { return is_made_from(entity, name, templates); },
            [](bide::NativeBinding& native) { native.parameters({"template"}); })
        .doc("Whether it was made from that template, or from one that inherits it.");
    type.method(
            "Has",
            [](Entity& entity, std::string_view name) -> bide::Result<bool> {
                const ComponentKind* kind = find_component(name);
                if (kind == nullptr) return bide::Error{"argument", "there is no component " + std::string(name)};
                return kind->is_in(entity);
            },
            [](bide::NativeBinding& native) { native.parameters({"component"}); })
        .doc("Whether it has that component.");
    type.overload("Steer", steer, [](bide::NativeBinding& native) { native.parameters({"x", "y"}); })
        .doc("Sends it that way at its speed, sliding along what stops it, until it is steered 0, 0.");
    type.overload(
        "Steer", [](Entity& entity, Point way) { return steer(entity, way.x, way.y); },
        [](bide::NativeBinding& native) { native.parameters({"way"}).doc("The same with a Vec."); });

    type.event<bool>("MoveDone", "A Move has ended: true if it arrived.");
    type.event<Entity*>("Touch", "It has come to touch another. It needs `senses`.");
    type.event("Bump", "A tile stopped it in this frame. It needs `senses`.");
}

}  // namespace sample
