// Immediate-mode widgets. A frame's calls answer the input at once and record what to draw, so nothing waits on `draw`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "editor/line_entry.hpp"
#include "editor/theme.hpp"
#include "view/art.hpp"

namespace sample {

struct ButtonStyle {
    bool is_enabled = true;
    bool is_chosen = false;
    std::string tip{};
};

struct Scroll {
    int offset = 0;
    int content_height = 0;
};

class Widgets {
public:
    /// It runs after the frame, so it must own what it captures.
    using Painter = std::function<void(Canvas& canvas, const Art& art)>;
    /// Gives false to refuse the text.
    using Accept = std::function<bool(const std::string& text)>;

    /// The field being typed in takes its keys here, and ends before a click elsewhere can change what it is about.
    void begin_frame(const Input& input);
    void draw(Canvas& canvas, const Art& art) const;

    /// Without the keys that a field has taken.
    [[nodiscard]] const Input& input() const { return input_; }
    /// Whether the key went down with ctrl held, or without.
    [[nodiscard]] bool shortcut(std::string_view key) const;
    [[nodiscard]] bool plain_key(std::string_view key) const;
    [[nodiscard]] bool is_over(Rectangle area) const;
    [[nodiscard]] bool was_clicked(Rectangle area) const { return is_over(area) && input_.was_pressed("mouse"); }

    void paint(Painter painter);
    void fill(Rectangle area, Colour colour);
    void outline(Rectangle area, Colour colour);
    /// At the area's left, and cut short to fit.
    void label(Rectangle area, std::string_view text, Colour colour = theme::text);
    /// A sprite shrunk or centred to fit, or the marker of an entity without one.
    void picture(Rectangle area, const std::string& image);
    /// Gives the room under its heading.
    Rectangle panel(Rectangle area, std::string_view heading, std::string_view note = "");

    bool button(Rectangle area, std::string_view text, const ButtonStyle& style = {});
    /// The ground of one row in a list.
    bool row(Rectangle area, bool is_chosen);
    /// With no value it shows as mixed.
    bool checkbox(Rectangle area, std::optional<bool> value);
    /// `accept` hears of a changed text in a later frame. `id` must differ from those of the other fields.
    void field(Rectangle area, const std::string& id, const std::string& text, const Accept& accept,
               std::string_view placeholder = "");
    void entry(Rectangle area, const LineEntry& line, Colour border = theme::accent);

    /// Gives the y at which the content begins. What follows is clipped to the area, until `end_scroll`.
    int begin_scroll(Rectangle area, Scroll& scroll);
    void end_scroll(Scroll& scroll, int bottom);
    [[nodiscard]] bool is_in_view(Rectangle area) const {
        return area.y + area.height > clip_.y && area.y < clip_.y + clip_.height;
    }

    /// While it is false, widgets are drawn but take no input.
    bool is_listening = true;

private:
    struct Focus {
        std::string id;
        Rectangle area;
        std::string original;
        LineEntry line;
        Accept accept;
        bool was_refused = false;
    };
    struct Stroke {
        Rectangle clip;
        Painter painter;
    };

    void type_in_field();

    Input input_;
    Rectangle clip_ = Canvas::whole;
    std::vector<Stroke> strokes_;
    std::optional<Focus> focus_;
    std::string tabbed_from_;
    bool focuses_next_ = false;
    const Scroll* dragged_scroll_ = nullptr;
    std::string tip_;
    Rectangle tip_owner_;
};

/// Stands for an entity that has nothing to see.
void draw_marker(Canvas& canvas, int centre_x, int centre_y, int radius);

}  // namespace sample
