// One line on a terminal that tells how far a long job has got.
#pragma once

#include <string_view>

namespace bide::tools {

/// It writes to standard error, and only if that is a terminal. The line is gone after Ctrl+C too.
class Progress {
public:
    Progress();
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void show(std::string_view text);
    /// Call it before writing anything else.
    void clear();

private:
    bool is_wanted_;
    bool is_shown_ = false;
    void (*previous_handler_)(int) = nullptr;
};

}  // namespace bide::tools
