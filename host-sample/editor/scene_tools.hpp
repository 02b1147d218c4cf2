// The view of the edited scene, and what the mouse and the keys do in it.
#pragma once

#include <cstdint>
#include <string>

#include "editor/document.hpp"
#include "editor/widgets.hpp"
#include "view/scene_view.hpp"

namespace sample {

enum class Tool : std::uint8_t { select, paint, place };

class SceneTools {
public:
    explicit SceneTools(Document& document) : document_(document) {}

    void update(const Widgets& widgets);
    void draw(Canvas& canvas, const Art& art) const;

    /// Shows as much of the scene as fits.
    void fit();
    /// Pans to a point if it is out of view.
    void reveal(double x, double y);
    /// A drag's changes are not yet committed, so no other command may run.
    [[nodiscard]] bool is_dragging() const { return drag_ != Drag::none; }
    /// Keeps what a drag has done so far.
    void end_drag();
    /// The tile under the mouse, and the zoom.
    [[nodiscard]] std::string describe_view() const;

    Tool tool = Tool::select;
    char tile = '#';
    std::string template_name;
    bool snaps = true;

private:
    enum class Drag : std::uint8_t { none, pan, paint, paint_block, move, box };
    struct Point {
        double x = 0;
        double y = 0;
    };

    void press_keys(const Widgets& widgets);
    void zoom(int steps);
    void begin_drag(const Input& input);
    void continue_drag(Point before);
    void paint_tile(double x, double y);
    [[nodiscard]] const Entity* entity_at(Point point) const;
    [[nodiscard]] Point placement() const;
    [[nodiscard]] Rectangle box_around(Point centre, double width, double height) const;
    void draw_grid(Canvas& canvas) const;
    void draw_handles(Canvas& canvas, const Art& art, const Entity& entity) const;
    void draw_cursor(Canvas& canvas, const Art& art) const;

    Document& document_;
    Viewport viewport_{.area = theme::scene};
    Point mouse_;
    bool is_mouse_inside_ = false;
    Drag drag_ = Drag::none;
    Point drag_start_;
    Point grabbed_;  ///< Where the entity under the mouse stood when a move began.
    bool has_left_start_ = false;
    bool adds_to_selection_ = false;
};

}  // namespace sample
