#include "editor/palette.hpp"

#include <algorithm>
#include <tuple>

#include "scene/fields.hpp"

namespace sample {

namespace {

constexpr int tiles_panel_height = 128;

std::string image_of(const Components& components) { return components.sprite ? components.sprite->image : ""; }

/// A picture and a name, and at the right a note if there is room.
void describe_row(Widgets& widgets, Rectangle row, const std::string& image, std::string_view name,
                  std::string_view note) {
    const int left = row.x + theme::margin + Art::tile_size + 6;
    const int right = row.x + row.width - theme::margin - 2;
    widgets.picture({row.x + theme::margin, row.y, Art::tile_size, row.height}, image);
    widgets.label({left, row.y, right - left, row.height}, name);
    if (left + width_of(name) + theme::margin + width_of(note) <= right)
        widgets.label({right - width_of(note), row.y, width_of(note), row.height}, note, theme::faint);
}

}  // namespace

void Palette::update(Widgets& widgets) {
    const Rectangle left = theme::palette;
    list_tiles(widgets, widgets.panel({left.x, left.y, left.width, tiles_panel_height}, "TILES", "keys 1-8"));
    list_templates(widgets,
                   widgets.panel({left.x, left.y + tiles_panel_height, left.width, left.height - tiles_panel_height},
                                 "TEMPLATES", std::to_string(document_.templates.size())));
    list_entities(widgets,
                  widgets.panel(theme::entity_list, "ENTITIES", std::to_string(document_.scene.entities.size())));
}

void Palette::list_tiles(Widgets& widgets, Rectangle area) {
    constexpr int columns = 4;
    int index = 0;
    for (const TileKind& kind : tile_kinds) {
        const Rectangle cell{area.x + 3 + index % columns * 41, area.y + 4 + index / columns * 51, 41, 50};
        ++index;
        if (widgets.was_clicked(cell) || widgets.plain_key(std::to_string(index))) {
            tools_.tool = Tool::paint;
            tools_.tile = kind.symbol;
        }
        const bool is_chosen = tools_.tool == Tool::paint && tools_.tile == kind.symbol;
        if (is_chosen) widgets.fill(cell, theme::chosen);
        if (widgets.is_over(cell)) widgets.fill(cell, theme::hover);
        widgets.paint([cell, symbol = kind.symbol](Canvas& canvas, const Art& art) {
            draw_tile(canvas, art, symbol, cell.x + 4, cell.y + 3, 2);
            canvas.outline({cell.x + 3, cell.y + 2, 34, 34}, theme::control);
        });
        widgets.label({cell.x + (cell.width - width_of(kind.name)) / 2, cell.y + 37, cell.width, 12}, kind.name,
                      is_chosen ? theme::text : theme::faint);
    }
}

void Palette::list_templates(Widgets& widgets, Rectangle area) {
    Rectangle row{area.x, widgets.begin_scroll(area, template_scroll_) + 2, area.width, 20};
    const auto offer = [&](const std::string& name, const Template& offered) {
        if (widgets.row(row, tools_.tool == Tool::place && tools_.template_name == name)) {
            tools_.tool = Tool::place;
            tools_.template_name = name;
        }
        describe_row(widgets, row, image_of(offered.components), name.empty() ? "(no template)" : name, offered.base);
        row.y += row.height;
    };
    offer("", {});
    for (const auto& [name, offered] : document_.templates) offer(name, offered);
    widgets.end_scroll(template_scroll_, row.y);
}

void Palette::list_entities(Widgets& widgets, Rectangle area) {
    std::vector<const Entity*> entities;
    entities.reserve(document_.scene.entities.size());
    for (const auto& entity : document_.scene.entities) entities.push_back(entity.get());
    std::ranges::sort(entities, {}, [](const Entity* entity) { return std::tie(entity->name, entity->id); });

    // The list follows what is selected in the scene.
    if (document_.selection() != shown_selection_ && !widgets.is_over(area)) {
        const auto first = std::ranges::find_if(
            entities, [&](const Entity* entity) { return document_.selection().contains(entity->id); });
        if (first != entities.end()) {
            entity_scroll_ = {(static_cast<int>(first - entities.begin()) - 3) * theme::row_height,
                              static_cast<int>(entities.size()) * theme::row_height};
        }
    }

    Rectangle row{area.x, widgets.begin_scroll(area, entity_scroll_), area.width, theme::row_height};
    for (const Entity* entity : entities) {
        if (widgets.is_in_view(row)) {
            if (widgets.row(row, document_.selection().contains(entity->id))) {
                if (widgets.input().is_held("shift")) {
                    document_.toggle(entity->id);
                } else {
                    document_.select({entity->id});
                }
                tools_.tool = Tool::select;
                tools_.reveal(entity->transform.x, entity->transform.y);
            }
            describe_row(widgets, row, image_of(*entity), entity->name,
                         to_text(entity->transform.x) + ", " + to_text(entity->transform.y));
        }
        row.y += row.height;
    }
    widgets.end_scroll(entity_scroll_, row.y);
    shown_selection_ = document_.selection();
}

}  // namespace sample
