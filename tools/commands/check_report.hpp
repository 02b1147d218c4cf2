// How `bide check` writes its findings.
#pragma once

#include <bide/error.hpp>
#include <string_view>
#include <vector>

namespace bide::tools {

struct Remark {
    std::string_view warning;  ///< Empty for an error.
    Diagnostic diagnostic;
};

void show_remark(const Remark& remark);
void show_remarks_as_json(const std::vector<Remark>& remarks);

}  // namespace bide::tools
