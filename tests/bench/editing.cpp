// How soon `bide lsp` answers an edit in a large project.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

class LanguageServer {
public:
    explicit LanguageServer(const std::string& command) {
        std::array<int, 2> input{};
        std::array<int, 2> output{};
        child_ = pipe(input.data()) == 0 && pipe(output.data()) == 0 ? fork() : -1;
        if (child_ < 0) throw std::runtime_error("cannot start bide lsp");
        if (child_ == 0) {
            dup2(input[0], STDIN_FILENO);
            dup2(output[1], STDOUT_FILENO);
            close(input[1]);
            execl(command.c_str(), "bide", "lsp", nullptr);
            _exit(1);
        }
        close(input[0]);
        close(output[1]);
        requests_ = input[1];
        answers_ = output[0];
    }
    LanguageServer(const LanguageServer&) = delete;
    LanguageServer& operator=(const LanguageServer&) = delete;
    ~LanguageServer() {
        close(requests_);
        close(answers_);
        waitpid(child_, nullptr, 0);
    }

    void send(std::string_view members) const {
        const std::string body = fmt::format(R"({{"jsonrpc":"2.0",{}}})", members);
        const std::string message = fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
        if (write(requests_, message.data(), message.size()) != std::ssize(message)) {
            throw std::runtime_error("cannot write to bide lsp");
        }
    }

    /// Gives all that comes, up to that text.
    [[nodiscard]] std::string read_until(std::string_view wanted) const {
        std::string text;
        std::array<char, 4096> buffer{};
        while (text.find(wanted) == std::string::npos) {
            const ssize_t size = read(answers_, buffer.data(), buffer.size());
            if (size <= 0) throw std::runtime_error("bide lsp ended early");
            text.append(buffer.data(), static_cast<std::size_t>(size));
        }
        return text;
    }

    [[nodiscard]] double seconds() const {
        clockid_t clock{};
        timespec now{};
        if (clock_getcpuclockid(child_, &clock) != 0 || clock_gettime(clock, &now) != 0) {
            throw std::runtime_error("cannot time bide lsp");
        }
        return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
    }

private:
    pid_t child_ = -1;
    int requests_ = -1;
    int answers_ = -1;
};

constexpr int project_files = 100;
constexpr int edits_in_a_round = 100;

std::string whole_file(const std::string& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

double seconds_for_an_edit(const Bench& bench, const std::string& root, const std::string& script) {
    const std::string path = fmt::format("{}/{}.bide", root, script);
    std::string text;
    for (const char letter : whole_file(path)) {
        if (letter == '"' || letter == '\n') text += '\\';
        text += letter == '\n' ? 'n' : letter;
    }
    const LanguageServer server(bench.bide);
    server.send(R"("id":1,"method":"initialize","params":{"capabilities":{}})");
    server.send(fmt::format(
        R"("method":"textDocument/didOpen","params":{{"textDocument":{{"uri":"file://{}","version":0,"text":"{}"}}}})",
        path, text));
    (void)server.read_until(R"("version":0})");
    double start = 0;
    // The first edit is not timed, so that all the reports on the project have come.
    for (int edit = 0; edit <= edits_in_a_round; ++edit) {
        if (edit == 1) start = server.seconds();
        // The variable `found` of the first quest gets a neighbour that is not used, and loses it again.
        const bool adds = edit % 2 == 0;
        server.send(fmt::format(
            R"("method":"textDocument/didChange","params":{{"textDocument":{{"uri":"file://{}","version":{}}},)"
            R"("contentChanges":[{{"range":{{"start":{{"line":4,"character":0}},"end":{{"line":4,"character":{}}}}},)"
            R"("text":"{}"}}]}})",
            path, edit + 1, adds ? 0 : 10, adds ? "var spare;" : ""));
        const std::string report = server.read_until(fmt::format(R"("version":{}}})", edit + 1));
        if ((report.find("spare") != std::string::npos) != adds) throw std::runtime_error("an edit was misjudged");
    }
    return (server.seconds() - start) / edits_in_a_round;
}

}  // namespace

void editing(Bench& bench) {
    const std::string root = bench.scratch + "/project";
    const std::string quest = whole_file(bench.sources + "/workloads/quest.bide.in");
    std::filesystem::create_directory(root);
    write_text(root + "/bide.json", "{}");
    write_repeated(root + "/common.bide", "$gold = 0; $offers = {};\n", quest, 1000, "");
    for (int file = 1; file < project_files; ++file) {
        write_repeated(fmt::format("{}/quests_{}.bide", root, file), "import \"common\" as common;\n", quest, 1000,
                       "$offers[-1] = common.offer_0;\n");
    }
    for (const std::string script : {"quests_1", "common"}) {
        Pairs times;
        for (int round = 0; round < bench.rounds; ++round) {
            const Run compiled = run_apart([&] {
                std::vector<double> each;
                for (int turn = 0; turn < edits_in_a_round; ++turn) {
                    Vm vm(options_for(root));
                    if (script != "common") require(vm.compile("common"));
                    each.push_back(seconds_of([&] { require(vm.compile(script)); }));
                }
                return std::vector{median(each)};
            });
            times.add(seconds_for_an_edit(bench, root, script), compiled.numbers().front());
        }
        bench.report({fmt::format("diagnosing an edit to {} / compiling it",
                                  script == "common" ? "their shared module" : "one of 100 scripts"),
                      fmt::format("{:.2f} ms / {:.2f} ms", median(times.ours) * 1e3, median(times.theirs) * 1e3),
                      times.ratio(), 3});
    }
}

}  // namespace bide::bench
