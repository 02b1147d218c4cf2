#include "tools/commands/native_library.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <random>
#include <sstream>

#include "runtime/tooling/files.hpp"
#include "runtime/tooling/to_cpp.hpp"
#include "tools/console/interruption.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
public:
    TemporaryFolder() = default;
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        if (!path_.empty()) fs::remove_all(path_, ignored);
    }

    Status make() {
        std::error_code problem;
        const fs::path parent = fs::temp_directory_path(problem);
        std::random_device random;
        while (!problem && path_.empty()) {
            const fs::path tried = paths::absolute(parent) / fmt::format("bide-{:08x}{:08x}", random(), random());
            if (fs::create_directory(tried, problem)) path_ = tried;
        }
        if (!problem) fs::permissions(path_, fs::perms::owner_all, problem);
        return problem ? Error{"file", "cannot make a temporary folder: " + problem.message()} : Status();
    }

    [[nodiscard]] std::string file(const std::string& name) const { return paths::text(path_ / name); }

private:
    fs::path path_;
};

/// Those of CXX, in which double quotes keep a word whole. A program's path alone needs none.
std::vector<std::string> compiler_words() {
    const char* const set = std::getenv("CXX");  // NOLINT(concurrency-mt-unsafe): the command has one thread.
    const std::string line = set != nullptr ? set : "";
    if (std::error_code ignored; fs::is_regular_file(paths::from(line), ignored)) return {line};
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; stream >> std::quoted(word, '"', '\0');) words.push_back(word);
    if (words.empty()) words.emplace_back("c++");
    return words;
}

}  // namespace

Result<std::vector<std::uint8_t>> build_library(const std::string& source, const std::string& ending) {
    put_off_interruptions();
    TemporaryFolder folder;
    if (const Status made = folder.make(); !made) return made.error();
    const std::string input = folder.file("scripts.cpp");
    const std::string output = folder.file("scripts" + ending);
    if (const Status written = write_file(input, std::vector<std::uint8_t>(source.begin(), source.end())); !written)
        return written.error();

    std::vector<std::string> words = compiler_words();
    words.insert(words.end(), {"-std=c++17", "-O2", "-w", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno"});
#if defined(__i386__)
    words.insert(words.end(), {"-msse2", "-mfpmath=sse"});
#endif
    words.insert(words.end(), {"-DBIDE_COMPILED_LIBRARY", input, "-o", output});
    const Result<bool> succeeded = os::run_program(words);
    if (!succeeded) {
        return Error{"file", fmt::format("cannot run the C++ compiler {}: {}; set CXX to one, or ask for a .cpp file",
                                         words.front(), succeeded.error().message)};
    }
    if (is_interrupted()) return Error{"file", "interrupted by a signal"};
    if (!*succeeded) return Error{"file", fmt::format("the C++ compiler {} failed", words.front())};
    if (std::error_code ignored; !fs::exists(paths::from(output), ignored))
        return Error{"file", fmt::format("the C++ compiler {} made no library", words.front())};
    return read_file(output);
}

Result<const bide_compiled*> load_library(const std::string& path) {
    if (path.empty()) return static_cast<const bide_compiled*>(nullptr);
    const auto refuse = [&path](std::string_view reason) {
        return Error{"file", fmt::format("cannot load {}: {}", path, reason)};
    };
    // The system would search for a bare name.
    const fs::path whole = paths::absolute(paths::from(path));
    std::error_code problem;
    if (!fs::is_regular_file(whole, problem)) return refuse(problem ? problem.message() : "it is not a file");
    const std::string name = tooling::CppOptions().name;
    const Result<os::Function> function = os::find_in_library(whole, name);
    if (!function) return refuse("it is no library from `bide native` for this machine: " + function.error().message);
    if (*function == nullptr)
        return refuse(fmt::format("it has no {}, so make it by `bide native`, with no --name", name));
    return reinterpret_cast<const bide_compiled* (*)()>(*function)();
}

}  // namespace bide::tools
