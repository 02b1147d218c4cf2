#include "vm/tally.hpp"

namespace bide::vm {

Tally::File& Tally::file_of(const Script& script) { return files[{std::string{script.path}, script.written_hash}]; }

uint64_t& Tally::counter(File& file, const Function& function, Kind kind, uint32_t offset) {
    const Script& script = *function.script;
    const Body fresh{function.role, function.name != nullptr ? std::string{function.name->view()} : "",
                     script.line_of(function.offset)};
    Body& body = file.bodies.try_emplace({function.offset, function.role}, fresh).first->second;
    return body.sites.try_emplace({offset, kind}, Site{script.line_of(offset)}).first->second.count;
}

}  // namespace bide::vm
