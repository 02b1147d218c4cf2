// A question over the rest of the editor.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "editor/widgets.hpp"

namespace sample {

struct Answer {
    std::string label;
    std::string key;
    std::function<void(const std::string& typed)> action{};
};

struct Dialog {
    std::string title;
    std::string text;
    std::vector<Answer> answers;
    std::optional<LineEntry> entry{};
    /// Picking one fills in the entry. Clicking it again gives the first answer.
    std::vector<std::string> choices{};
    Scroll scroll{};

    /// Gives the answer in the frame in which it is chosen.
    std::optional<Answer> update(Widgets& widgets);

private:
    bool list_choices(Widgets& widgets, Rectangle area);
};

}  // namespace sample
