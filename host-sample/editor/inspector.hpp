// The properties of the selected entities, or of the scene when none is selected.
#pragma once

#include "editor/document.hpp"
#include "editor/widgets.hpp"
#include "scene/fields.hpp"

namespace sample {

class Inspector {
public:
    Inspector(Document& document, Widgets& widgets) : document_(document), widgets_(widgets) {}

    void update();

private:
    using Change = std::function<bide::Status(Entity& entity)>;

    void show_scene();
    void show_side(const std::string& name, bool is_width);
    void show_identity();
    void show_component(const ComponentKind& kind);
    void show_field(const ComponentKind& kind, const Field& field);
    void show_arguments();

    /// Begins a row with that label, and gives the room for its value.
    Rectangle next_row(std::string_view label, Colour colour = theme::faint);
    /// Changes every selected entity or none, and reports which.
    bool change_selected(const std::string& property, const std::string& what, const Change& change);
    bool refuse(const std::string& property, const std::string& reason);

    Document& document_;
    Widgets& widgets_;
    Scroll scroll_;
    int y_ = 0;
};

}  // namespace sample
