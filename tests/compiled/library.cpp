#include "tests/compiled/library.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "runtime/tooling/to_cpp.hpp"
#include "tools/system/system.hpp"

namespace bide::tests {
namespace {

const bide_compiled& library_from(const std::function<void(const std::string& path)>& write_source) {
    std::string folder = std::filesystem::temp_directory_path() / "bide-compiled-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    const std::string source = folder + "/scripts.cpp";
    const std::string library = folder + "/scripts.so";
    write_source(source);

    const char* const chosen = std::getenv("BIDE_COMPILER");
    std::istringstream line(chosen != nullptr ? chosen : "c++ -O0");
    std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
    words.insert(words.end(), {"-std=c++17", "-w", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno", source,
                               "-o", library});
    if (!*tools::os::run_program(words)) throw std::runtime_error("cannot compile " + source);
    const Result<tools::os::Function> function = tools::os::find_in_library(library, tooling::CppOptions().name);
    if (*function == nullptr) throw std::runtime_error("cannot load " + library + ": " + function.error().message);
    std::filesystem::remove_all(folder);
    return *reinterpret_cast<const bide_compiled* (*)()>(*function)();
}

}  // namespace

const bide_compiled& library_of(std::span<Vm* const> vms, bool is_everything) {
    return library_from([&](const std::string& path) {
        std::ofstream(path) << tooling::to_cpp(vms, {.is_everything = is_everything}).source;
    });
}

const bide_compiled& library_by_command(std::vector<std::string> words) {
    return library_from([&words](const std::string& path) {
        words.insert(words.end(), {"-o", path});
        if (!*tools::os::run_program(words)) throw std::runtime_error("cannot write " + path);
    });
}

}  // namespace bide::tests
