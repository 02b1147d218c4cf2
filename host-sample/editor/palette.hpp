// The lists to pick from: tiles, templates and the scene's entities.
#pragma once

#include "editor/scene_tools.hpp"

namespace sample {

class Palette {
public:
    Palette(Document& document, SceneTools& tools) : document_(document), tools_(tools) {}

    void update(Widgets& widgets);

private:
    void list_tiles(Widgets& widgets, Rectangle area);
    void list_templates(Widgets& widgets, Rectangle area);
    void list_entities(Widgets& widgets, Rectangle area);

    Document& document_;
    SceneTools& tools_;
    Scroll template_scroll_;
    Scroll entity_scroll_;
    std::set<Uuid> shown_selection_;
};

}  // namespace sample
