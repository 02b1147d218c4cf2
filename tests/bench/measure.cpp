#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

double to_seconds(timeval time) { return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6; }

// A child's peak includes what it inherits, so this process must itself stay small.
Run run_child(const std::string& name, const std::function<void()>& body) {
    std::array<int, 2> ends{};
    (void)std::fflush(stdout);
    const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
    if (child < 0) throw std::runtime_error("cannot start " + name);
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        try {
            body();
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}\n", error.what());
            _exit(1);
        }
        _exit(std::fflush(stdout) == 0 ? 0 : 1);
    }
    close(ends[1]);
    Run result;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
        result.output.append(buffer.data(), static_cast<std::size_t>(size));
    }
    close(ends[0]);
    int status = 0;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child || status != 0) throw std::runtime_error(name + " failed");
    result.seconds = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime);
    result.peak_bytes = static_cast<double>(usage.ru_maxrss) * 1024;
    return result;
}

}  // namespace

std::vector<double> Run::numbers() const {
    std::istringstream words(output);
    return {std::istream_iterator<double>(words), {}};
}

Run run(const std::vector<std::string>& command) {
    return run_child(fmt::format("{}", fmt::join(command, " ")), [words = command]() mutable {
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        execvp(words[0].c_str(), arguments.data());
        throw std::runtime_error("cannot run " + words[0]);
    });
}

Run run_apart(const std::function<std::vector<double>()>& body) {
    return run_child("a measurement", [&] { fmt::print("{}\n", fmt::join(body(), " ")); });
}

double seconds_of(const std::function<void()>& body) {
    const double start = cpu_seconds();
    body();
    return cpu_seconds() - start;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

void Pairs::add(double our, double their) {
    ours.push_back(our);
    theirs.push_back(their);
}

double Pairs::ratio() const {
    std::vector<double> ratios(ours.size());
    std::ranges::transform(ours, theirs, ratios.begin(), std::divides{});
    return median(ratios);
}

Options options_for(const std::string& root) {
    Options options;
    options.loader = directory(root);
    options.step_budget = 0;
    options.on_error = [](const Error& error) {
        fmt::print(stderr, "{}", to_text(error));
        _exit(1);
    };
    return options;
}

void require(const Status& status) {
    if (!status) throw std::runtime_error(to_text(status.error()));
}

void write_text(const std::string& path, const std::string& text) {
    if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

void write_repeated(const std::string& path, std::string_view head, std::string_view piece, int lines,
                    std::string_view tail) {
    std::ofstream file(path);
    file << head;
    const auto copies = lines / std::ranges::count(piece, '\n');
    for (int number = 0; number < copies; ++number) {
        for (const char letter : piece) letter == '@' ? file << number : file << letter;
    }
    if (!(file << tail << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace bide::bench
