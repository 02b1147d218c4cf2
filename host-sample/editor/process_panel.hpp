// The list of a running game's processes, and what each is locked on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "editor/widgets.hpp"
#include "engine/game.hpp"

namespace sample {

class ProcessPanel {
public:
    /// Gives the whole text of a row that is clicked, as the panel may cut it short.
    std::optional<std::string> update(Widgets& widgets, const Game& game);

private:
    /// A process, or one of its branches.
    struct Row {
        int depth = 0;
        std::string title;
        std::string place;
        std::string lock;
        std::string mode{};
    };

    void read(const Game& game);

    std::vector<Row> rows_;
    std::string summary_;
    int frames_until_read_ = 0;
    Scroll scroll_;
};

}  // namespace sample
