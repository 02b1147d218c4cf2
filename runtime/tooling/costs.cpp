#include "runtime/tooling/costs.hpp"

#include <algorithm>
#include <utility>

namespace bide::tooling {
namespace {

std::string title_of(const Tally::Body& body) {
    switch (body.role) {
        case vm::Function::Role::file: return "top level";
        case vm::Function::Role::spawn_block: return "spawn";
        case vm::Function::Role::branch: return "branch";
        default: return body.name.empty() ? "fn" : body.name;
    }
}

}  // namespace

Profile add_up(const Tally& tally) {
    Costs functions;
    Costs lines;
    std::uint64_t total = 0;
    for (const auto& [version, file] : tally.files) {
        for (const auto& [place, body] : file.bodies) {
            Cost& function = functions[{version.first, body.line, title_of(body)}];
            for (const auto& [key, site] : body.sites) {
                if (key.second == Tally::Kind::call) {
                    function.count += site.count;
                    continue;
                }
                Cost& line = lines[{version.first, site.line, title_of(body)}];
                line.self += site.count;
                line.count = std::max(line.count, site.count);
                function.self += site.count;
                total += site.count;
            }
        }
    }
    return {std::move(functions), std::move(lines), total};
}

}  // namespace bide::tooling
