#pragma once

#include <bide/error.hpp>
#include <string>

namespace bide::properties {

/// A property that does not hold.
struct Violation {
    std::string property;
    std::string detail;
};

inline void must_succeed(const Status& status, const std::string& action) {
    if (!status) throw Violation{action + " succeeds", to_text(status.error())};
}

}  // namespace bide::properties
