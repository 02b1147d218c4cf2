// The documents that an editor has open, and the projects that they belong to.
#pragma once

#include "tools/analysis/workspace.hpp"
#include "tools/lsp/disk_watch.hpp"
#include "tools/lsp/positions.hpp"

namespace bide::tools::lsp {

struct Problem {
    Range range;
    bool is_error;
    std::string message;
    std::string_view code;

    bool operator==(const Problem&) const = default;
};

Problem problem_of(const analysis::Finding& finding, const Lines& lines);

/// All the problems of one file.
struct Report {
    std::string uri;
    std::optional<std::int64_t> version;
    std::vector<Problem> problems;
};

struct TextChange {
    std::optional<Range> range;  ///< Empty for the whole text.
    std::string text;
};

class Projects {
public:
    struct Found {
        const analysis::Workspace& workspace;
        const analysis::Document& document;
    };

    void add_folder(const std::string& uri);
    void remove_folder(const std::string& uri);
    void open(const std::string& uri, std::string text, std::int64_t version);
    /// False if the document is not open.
    bool change(const std::string& uri, const std::vector<TextChange>& changes, std::int64_t version);
    void close(const std::string& uri);
    /// A file or a folder was made, changed or removed.
    void notice(const std::string& uri);

    /// Takes in the changes. Gives the files whose problems are different, and the documents that were edited.
    std::vector<Report> refresh(Look look);
    /// An open document, or any script of a project, as of the last `refresh`.
    [[nodiscard]] std::optional<Found> find(const std::string& uri) const;
    /// As the editor has it. Null if the document is not open.
    [[nodiscard]] const std::string* text_of(const std::string& uri) const;
    [[nodiscard]] std::string uri_of(const analysis::Workspace& workspace, const std::string& script) const;

private:
    using Path = std::filesystem::path;

    struct Project {
        std::unique_ptr<analysis::Workspace> workspace;  ///< Null if not even its root can be read.
        std::string fault;                               ///< In its project file or its host description.
        bool reports_closed_files = false;
        std::map<std::string, std::string> open_uris;  ///< By script.
        analysis::Names edited;
        DiskWatch disk;
    };

    struct OpenDocument {
        std::string text;
        std::int64_t version = 0;
        Project* project = nullptr;
        std::string script;
    };

    [[nodiscard]] Path key_for(const Path& path) const;
    Project& project_for(const Path& path);
    [[nodiscard]] std::optional<Path> root_in_folder(const Path& path) const;
    void attach(const std::string& uri, OpenDocument& document);
    static void hand_over(const OpenDocument& document);
    [[nodiscard]] bool have_projects_moved() const;
    void start_over();
    void report(const Project& project, const std::string& script, std::map<std::string, Report>& reports) const;

    std::map<Path, Path> folders_;      ///< From the real path to the editor's spelling.
    std::map<Path, Project> projects_;  ///< By project file, or else by root.
    std::map<std::string, OpenDocument> documents_;
    std::map<Path, std::filesystem::file_time_type> settings_;  ///< Project files, host descriptions, lost roots.
    std::map<std::string, std::vector<Problem>> reported_;
    std::set<std::string> doubtful_;  ///< URIs whose problems are to be withdrawn, unless they are found again.
    bool is_stale_ = true;
};

}  // namespace bide::tools::lsp
