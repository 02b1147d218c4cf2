// Finds the scripts that `bide native` is to compile, each under the name and among the natives that it will run with.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tools/commands/commands.hpp"
#include "tools/commands/venues.hpp"

namespace bide::tools {

class Gathering {
public:
    /// An empty root or host is left to each script's project file.
    Gathering(std::string root, std::string host) : root_(std::move(root)), host_(host), venues_(std::move(host)) {}
    Gathering(const Gathering&) = delete;
    Gathering& operator=(const Gathering&) = delete;
    ~Gathering() = default;

    /// A script or a folder. Errors: `file`, `compile`.
    Status add(const std::string& path);

    /// One for each root. None has run a script.
    [[nodiscard]] std::vector<Vm*> vms() const;
    [[nodiscard]] std::size_t script_count() const { return scripts_.size(); }
    /// The files and folders whose change may change the result.
    [[nodiscard]] std::set<std::filesystem::path> inputs() const;

private:
    using Path = std::filesystem::path;

    struct Root {
        std::unique_ptr<runner::Player> player;
        Loader loader;                        ///< Of the script at hand, since one outside the root has its own.
        std::vector<Source> unsearched{};     ///< For the scripts that they start.
        std::set<std::string> names_tried{};  ///< Of those.
    };

    Status add_folder(const Path& folder);
    Status add_from_folder(const Path& script, const Path& folder);
    Status add_script(const Path& script, const std::string& root);
    Result<Root*> root_for(const Path& script, const std::string& root, const runner::Placement& place);
    void add_started(Root& root);
    Status note_project(const Path& script);

    std::string root_;
    std::string host_;
    Venues venues_;
    /// By the folder, the folder of the scripts outside it, and the natives.
    std::map<std::tuple<Path, Path, std::string>, Root> roots_;
    std::set<Path> scripts_;
    std::set<Path> other_inputs_;
    std::map<Path, runner::Expectations> tests_;
    std::set<Path> test_folders_;
};

}  // namespace bide::tools
