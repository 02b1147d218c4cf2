#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bide::base {

// Picks, from the names offered, the one most likely meant by a misspelt name.
class NearestName {
public:
    explicit NearestName(std::string_view wanted) : wanted_{wanted} {}

    void offer(std::string_view name);
    // Empty if no name is near.
    const std::string& best() const { return best_; }
    // "did you mean `x`?", or nothing if no name is near.
    std::string hint() const;

private:
    std::string_view wanted_;
    std::string best_;
    size_t best_distance_ = SIZE_MAX;
};

}  // namespace bide::base
