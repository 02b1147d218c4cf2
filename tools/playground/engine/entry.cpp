// What WebAssembly exports, for answer.js.
#include <cstddef>

#include "tools/playground/engine/engine.hpp"

/// The reply lasts until the next call.
extern "C" const char* engine_answer(const char* command, std::size_t command_size, const char* request,
                                     std::size_t request_size) {
    // Emscripten's files are in memory.
    static bide::tools::playground::Engine engine("/scripts");
    return engine.answer({command, command_size}, {request, request_size});
}
