#if defined(_WIN32)

#include "tools/console/console.hpp"
#include "tools/repl/line_editor.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::repl {
namespace {

class ConsoleEditor final : public LineEditor {
public:
    std::optional<std::string> read(std::string prompt) override {
        write_error(prompt);
        return os::read_typed_line();
    }

    // The console keeps the lines, for as long as it is open.
    void remember(const std::string& /*line*/) override {}
};

}  // namespace

std::unique_ptr<LineEditor> make_line_editor() { return std::make_unique<ConsoleEditor>(); }

}  // namespace bide::tools::repl

#endif
