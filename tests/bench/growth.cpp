// The sections on large inputs: how fast they compile, and how time and memory grow with them.
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <functional>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

std::string workload_text(const Bench& bench, const std::string& name) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(bench.sources + "/workloads/" + name);
    require(bytes);
    return {bytes->begin(), bytes->end()};
}

struct Crate {
    double weight = 0;
};

// A game whose world is a row of crates.
class Game {
public:
    Game(const Bench& bench, int size) : vm_(options_for(bench.scratch)) {
        crates_.reserve(static_cast<std::size_t>(size));
        vm_.type<Crate>("Crate").property("weight", &Crate::weight);
        vm_.function("MakeCrate", [this] { return &crates_.emplace_back(); });
    }

    void compile() { require(vm_.compile("main")); }

    void run(int size) {
        require(vm_.start("main", {}, size));
        for (int tick = 0; tick < 10; ++tick) require(vm_.tick(frame_seconds));
    }

    std::vector<std::uint8_t> save() {
        const std::array<std::uint64_t, 2> row{reinterpret_cast<std::uintptr_t>(crates_.data()), crates_.size()};
        auto bytes = vm_.save({.host_data = {reinterpret_cast<const std::uint8_t*>(row.data()), sizeof row}});
        require(bytes);
        return *std::move(bytes);
    }

    void load(const std::vector<std::uint8_t>& bytes) {
        const Result<Save> opened = Save::open(bytes);
        require(opened);
        std::array<std::uint64_t, 2> row{};
        std::memcpy(row.data(), opened->host_data().data(), sizeof row);
        const auto [first, count] = row;
        ObjectStore store;
        for (std::size_t index = 0; index < count; ++index) {
            store.add(first + index * sizeof(Crate), crates_.emplace_back());
        }
        const Result<LoadReport> report = vm_.load(*opened, store);
        require(report);
        if (!report->unmatched_objects.empty()) throw std::runtime_error("the load lost a crate");
    }

private:
    std::vector<Crate> crates_;
    Vm vm_;
};

enum class Operation : std::uint8_t { compile, run, save, load };
constexpr std::array operation_names{"compile", "run", "save", "load"};

// What there is a lot of. Each script is still locked after the run, so that the save holds all that it made.
struct Subject {
    std::string name;
    std::string head;
    std::string piece{};  // Repeated, if the source itself grows.
    std::string tail{};
};

struct Cost {
    double seconds;
    double bytes;
};

// `load` reads what `save` wrote.
Cost measure(const Bench& bench, Operation operation, int size) {
    const std::string file = bench.scratch + "/main.save";
    const Run run = run_apart([&]() -> std::vector<double> {
        Game game(bench, size);
        std::vector<std::uint8_t> bytes;
        if (operation == Operation::load) {
            bytes = *read_file(file);
            return {seconds_of([&] { game.load(bytes); })};
        }
        const double compiling = seconds_of([&] { game.compile(); });
        if (operation == Operation::compile) return {compiling};
        const double running = seconds_of([&] { game.run(size); });
        if (operation == Operation::run) return {running};
        const double saving = seconds_of([&] { bytes = game.save(); });
        require(write_file(file, bytes));
        return {saving};
    });
    return {run.numbers().at(0), run.peak_bytes};
}

void scale(Bench& bench, const Subject& subject) {
    // The first size stands for start-up.
    constexpr std::array sizes{25, 10'000, 100'000};
    // These runs are short, so they are noisy and cheap to repeat.
    constexpr int repeats = 3;
    struct Samples {
        std::vector<double> seconds;
        std::vector<double> bytes;
    };
    std::array<std::array<Samples, sizes.size()>, operation_names.size()> samples;
    const std::size_t first = subject.piece.empty() ? 1 : 0;
    for (int round = 0; round < bench.rounds * repeats; ++round) {
        for (std::size_t size = 0; size < sizes.size(); ++size) {
            const std::string path = bench.scratch + "/main.bide";
            if (subject.piece.empty()) {
                write_text(path, subject.head);
            } else {
                write_repeated(path, subject.head, subject.piece, sizes[size], subject.tail);
            }
            for (std::size_t operation = first; operation < samples.size(); ++operation) {
                const Cost cost = measure(bench, static_cast<Operation>(operation), sizes[size]);
                samples[operation][size].seconds.push_back(cost.seconds);
                samples[operation][size].bytes.push_back(cost.bytes);
            }
        }
    }
    for (std::size_t operation = first; operation < samples.size(); ++operation) {
        const auto report = [&](const char* what, auto member, const char* unit, double in_unit, double target) {
            const auto& [start_up, small, large] = samples[operation];
            const double from = (median(small.*member) - median(start_up.*member)) * in_unit;
            const double to = (median(large.*member) - median(start_up.*member)) * in_unit;
            if (from <= 0) throw std::runtime_error(subject.name + ": 10,000 cost no more than start-up");
            bench.report({fmt::format("{} to {} 100,000 {} / 10,000", what, operation_names[operation], subject.name),
                          fmt::format("{0:.2f} {2} / {1:.2f} {2}", to, from, unit), to / from, target});
        };
        report("time", &Samples::seconds, "ms", 1e3, 13);
        report("memory", &Samples::bytes, "MB", 1e-6, 11);
    }
}

// Writes the old or the new version of a game of that size into an empty folder.
using WriteVersion = std::function<void(const std::string& root, bool is_new, int size)>;

void scale_compat(Bench& bench, const std::string& what, int size, const WriteVersion& write) {
    const std::string old_root = bench.scratch + "/old";
    const std::string new_root = bench.scratch + "/new";
    const auto seconds_at = [&](int count) {
        for (const std::string& root : {old_root, new_root}) {
            std::filesystem::remove_all(root);
            std::filesystem::create_directory(root);
            write(root, root == new_root, count);
        }
        return run({bench.bide, "compat", old_root, new_root}).seconds;
    };
    Pairs pairs;
    for (int round = 0; round < bench.rounds; ++round) {
        const double start_up = seconds_at(1);
        pairs.add(seconds_at(size * 10) - start_up, seconds_at(size) - start_up);
    }
    if (median(pairs.theirs) <= 0) throw std::runtime_error(what + " cost no more than start-up");
    bench.report({fmt::format("time of `bide compat` for {} {} / {}", size * 10, what, size),
                  fmt::format("{:.2f} ms / {:.2f} ms", median(pairs.ours) * 1e3, median(pairs.theirs) * 1e3),
                  pairs.ratio(), 13});
}

void write_locks(const std::string& root, bool is_new, int size) {
    write_repeated(root + "/main.bide", "", is_new ? "wait(@); var seen@ = @;\n" : "wait(@);\n", size, "");
}

void write_locals(const std::string& root, bool is_new, int size) {
    write_repeated(root + "/main.bide", "fn scene() {\n", "var pause@ = @; wait(pause@);\n", size,
                   fmt::format("print({});\n}}\nscene();\n", is_new));
}

void write_sharers(const std::string& root, bool is_new, int size) {
    write_repeated(root + "/library.bide", "", "fn rest@(time) { wait(time); return time + @; }\n", size, "");
    for (int number = 0; number < size; ++number) {
        write_text(fmt::format("{}/scene{}.bide", root, number),
                   fmt::format("import \"library\" as library;\nlibrary.rest{}(1);\nprint({});\n", number, is_new));
    }
}

}  // namespace

void compiling(Bench& bench) {
    constexpr int lines = 100'000;
    write_repeated(bench.scratch + "/quests.bide", "", workload_text(bench, "quest.bide.in"), lines, "");
    write_repeated(bench.scratch + "/quests.lua", "", workload_text(bench, "quest.lua.in"), lines, "");
    write_text(bench.scratch + "/empty.bide", "");
    write_text(bench.scratch + "/empty.lua", "");
    const auto bide = [&](const std::string& name) {
        return run_apart([&] {
                   require(Vm(options_for(bench.scratch)).compile(name));
                   return std::vector<double>{};
               })
            .seconds;
    };
    const auto luac = [&](const std::string& name) {
        return run({"luac5.4", "-p", fmt::format("{}/{}.lua", bench.scratch, name)}).seconds;
    };
    Pairs speeds;
    for (int round = 0; round < bench.rounds; ++round) {
        speeds.add(lines / (bide("quests") - bide("empty")), lines / (luac("quests") - luac("empty")));
    }
    bench.report(
        {"lines compiled in a second / `luac`",
         fmt::format("{:.2f} million / {:.2f} million", median(speeds.ours) / 1e6, median(speeds.theirs) / 1e6),
         speeds.ratio(), std::nullopt, 0.4});
}

void scaling(Bench& bench) {
    const std::string stay = "lock(\"Never\");\n";
    scale(bench, {"processes", workload_text(bench, "processes.bide")});
    scale(bench, {"objects", workload_text(bench, "objects.bide")});
    scale(bench, {"items", "$bag = [\n", "    {name: \"item @\", price: @, tags: [\"loot\", @]},\n",
                  "];\n$by_name = {};\nfor (item in $bag) $by_name[item.name] = item;\n" + stay});
    scale(bench, {"lines", "$offers = {};\n", workload_text(bench, "quest.bide.in"),
                  workload_text(bench, "quest_tail.bide.in") + stay});
    scale_compat(bench, "locks with a new variable after each", 1'000, write_locks);
    scale_compat(bench, "locals in a function", 300, write_locals);
    scale_compat(bench, "edited scripts that share a library", 100, write_sharers);
}

}  // namespace bide::bench
