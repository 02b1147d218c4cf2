// The section on how the cost of each feature grows with its size.
#include <bide/bide.h>
#include <fmt/format.h>

#include <algorithm>
#include <bide/debug.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

/// Seconds, by what was done.
using Times = std::map<std::string, double>;
/// It is given an empty folder.
using Measure = std::function<Times(const std::string& root, int size)>;

void report_growth(Bench& bench, const std::string& what, int size, const Measure& measure) {
    if (!bench.only.empty() && bench.only != what) return;
    const std::string root = bench.scratch + "/feature";
    const auto times_at = [&](int count) {
        std::filesystem::remove_all(root);
        std::filesystem::create_directories(root + "/locale");
        return measure(root, count);
    };
    std::map<std::string, Pairs> all;
    for (int round = 0; round < bench.rounds; ++round) {
        const Times small = times_at(size);
        const Times large = times_at(size * 10);
        for (const auto& [work, start_up] : times_at(2))
            all[work].add(large.at(work) - start_up, small.at(work) - start_up);
    }
    for (const auto& [work, pairs] : all) {
        const double large = median(pairs.ours);
        const double small = median(pairs.theirs);
        if (small <= 0) throw std::runtime_error(fmt::format("{}, {}: it costs no more than start-up", what, work));
        bench.report({fmt::format("{} {} / {}: {}", size * 10, what, size, work),
                      fmt::format("{:.1f} ms / {:.1f} ms", large * 1e3, small * 1e3), pairs.ratio(), 15});
    }
}

std::string replaced(const std::string& text, char mark, const std::string& words) {
    std::string result;
    for (const char letter : text) letter == mark ? result += words : result += letter;
    return result;
}

/// The top of features.txt explains the marks.
std::string expanded(std::string_view pattern, int size, bool is_new = false) {
    std::string text;
    for (std::size_t start = 0; (start = pattern.find("<<")) != std::string_view::npos;) {
        const std::size_t end = pattern.find(">>", start);
        const std::string piece(pattern.substr(start + 2, end - start - 2));
        text.append(pattern.substr(0, start)).append("\n");
        for (int number = 0; number < size; ++number) text += replaced(piece, '`', std::to_string(number)) + "\n";
        pattern.remove_prefix(end + 2);
    }
    text += pattern;
    for (std::size_t at = 0; (at = text.find('N', at)) != std::string::npos; ++at) {
        if (std::islower(text[at + 1]) == 0) text.replace(at, 1, std::to_string(size));
    }
    return replaced(replaced(text, '~', is_new ? "new" : "old"), '^', is_new ? "" : "//");
}

double time_command(const Bench& bench, std::vector<std::string> words) {
    words.insert(words.begin(), bench.bide);
    return run(words).seconds;
}

Times time_script(const Bench& bench, const std::string& root, const std::string& pattern, int size, int copies) {
    const std::string main = root + "/main.bide";
    const std::string save = root + "/main.save";
    const auto write = [&](bool is_new) {
        for (int copy = 0; copy < copies; ++copy)
            write_text(fmt::format("{}/part{}.bide", root, copy), expanded(pattern, size, is_new) + "\nwait(1e9);\n");
    };
    write_text(main, expanded("<<start(\"part`\");>>", copies));
    write(false);
    Times times{{"run and save", time_command(bench, {"run", main, "--ticks", "3", "--save", save})}};
    write(true);
    times["load under a patch"] = time_command(bench, {"run", main, "--ticks", "0", "--load", save});
    if (pattern.find("<<") == std::string::npos) return times;
    times["`check`"] = time_command(bench, {"check", root});
    times["`native`"] = time_command(bench, {"native", root, "--all", "-o", root + "/main.cpp"});
    times["`fmt`"] = time_command(bench, {"fmt", root});
    return times;
}

Times time_lines(const Bench& bench, const std::string& root, int size) {
    const std::string main = root + "/main.bide";
    write_text(main,
               expanded("var n = 2; <<// A note.\nprint(@\"Line ` has {n, plural, one {a word} other {# words}}.\");>>",
                        size));
    write_text(root + "/locale/fr.po", expanded("<<msgctxt \"main\"\nmsgid \"Line ` has {n, plural, one {a word} other "
                                                "{# words}}.\"\nmsgstr \"{n} mots, `\"\n>>",
                                                size));
    return {
        {"`lines tag`", time_command(bench, {"lines", "tag", root})},
        {"`lines export`", time_command(bench, {"lines", "export", root, "--language", "fr", "-o", root + "/fr.csv"})},
        {"`lines import`", time_command(bench, {"lines", "import", root + "/fr.csv", "-o", root + "/locale/fr.po"})},
        {"`lines check`", time_command(bench, {"lines", "check", root})},
        {"run in French", time_command(bench, {"run", main, "--language", "fr"})},
        {"`check`", time_command(bench, {"check", root})},
        {"`fmt`", time_command(bench, {"fmt", root})}};
}

Times time_bundle(const Bench& bench, const std::string& root, int size) {
    const std::string bundle = root + "/game.pack";
    const std::string save = root + "/main.save";
    write_text(root + "/main.bide", expanded("<<start(\"part`\");>>", size));
    Times times;
    for (const bool is_new : {false, true}) {
        for (int part = 0; part < size; ++part)
            write_text(fmt::format("{}/part{}.bide", root, part), fmt::format("wait(9); print({}, {});", part, is_new));
        if (is_new) break;
        times["`pack`"] = time_command(bench, {"pack", root, "-o", bundle});
        times["run and save"] =
            time_command(bench, {"run", "main", "--bundle", bundle, "--ticks", "1", "--save", save});
    }
    times["`pack --earlier`"] = time_command(bench, {"pack", root, "--earlier", bundle, "-o", bundle});
    times["load under a patch"] =
        time_command(bench, {"run", "main", "--bundle", bundle, "--ticks", "0", "--load", save});
    return times;
}

Times time_states(const Bench& bench, const std::string& root, int size) {
    write_text(
        root + "/main.bide",
        expanded(R"(var at = 1; while (at < N) choose { "Left" { at *= 2; } "Right" { at = at * 2 + 1; } })", size));
    return {{"`explore`", time_command(bench, {"explore", root + "/main.bide"})}};
}

/// The parts are timed in a process of their own, which gives their seconds in this order.
Times time_apart(const std::vector<std::string>& parts, const std::function<std::vector<double>()>& body) {
    const std::vector<double> seconds = run_apart(body).numbers();
    Times times;
    for (std::size_t part = 0; part < parts.size(); ++part) times[parts[part]] = seconds.at(part);
    return times;
}

void save_and_load(Vm& vm, const ObjectStore& store = {}) { require(vm.load(*Save::open(*vm.save()), store)); }

Times time_parcels(const std::string& root, int parcels, int owners_in_each) {
    write_text(root + "/npc.bide", "data(self).bag = [[1], {}];\non(self, \"Hit\", fn () {});\nwait(9);\n");
    return time_apart({"stow", "save and load", "restore"}, [&]() -> std::vector<double> {
        std::vector<Npc> npcs(static_cast<std::size_t>(parcels * owners_in_each));
        Vm vm(options_for(root));
        vm.type<Npc>("Npc");
        std::vector<std::vector<ObjectRef>> owners(static_cast<std::size_t>(parcels));
        std::vector<ObjectStore> stores(owners.size());
        for (std::size_t index = 0; index < npcs.size(); ++index) {
            require(vm.start("npc", npcs[index]));
            owners[index % owners.size()].emplace_back(npcs[index]);
            stores[index % owners.size()].add(*vm.pointer(npcs[index]), npcs[index]);
        }
        std::vector<std::vector<std::uint8_t>> stowed;
        return {seconds_of([&] {
                    for (const auto& some : owners) stowed.push_back(*vm.stow(some));
                }),
                seconds_of([&] { save_and_load(vm); }), seconds_of([&] {
                    for (std::size_t each = 0; each < stowed.size(); ++each)
                        require(vm.restore(stowed[each], stores[each]));
                })};
    });
}

Times time_mods(const std::string& /*root*/, int size) {
    return time_apart(
        {"confine and start", "an event for all", "an event of one name in each", "save and load", "remove one"},
        [&]() -> std::vector<double> {
            Options options = options_for("");
            options.loader = [](std::string_view /*name*/) {
                return Source{
                    "$rains = 0;\non(\"Rain\", fn () { $rains += 1; });\n"
                    "on(\"Storm\", fn () { raise(\"Wet\"); });\non(\"Wet\", fn () {});"};
            };
            Vm vm(options);
            const auto start = [&] {
                for (int mod = 0; mod < size; ++mod)
                    require(vm.sandbox(fmt::format("mods/m{}", mod), {.processes = 99, .memory = 1 << 20}));
                for (int mod = 0; mod < size; ++mod) require(vm.start(fmt::format("mods/m{}/main", mod)));
            };
            const auto time_event = [&](std::string_view event) {
                return seconds_of([&] {
                    for (int tick = 0; tick < 30; ++tick) require(vm.raise(event)), require(vm.tick(frame_seconds));
                });
            };
            return {seconds_of(start), time_event("Rain"), time_event("Storm"), seconds_of([&] { save_and_load(vm); }),
                    seconds_of([&] { require(vm.remove_mod("mods/m0")); })};
        });
}

Times time_debugger(const std::string& root, int size) {
    write_text(root + "/main.bide", expanded("<<spawn { wait(9); }>>", size));
    return time_apart({"stop at each", "list and look at each"}, [&]() -> std::vector<double> {
        Vm vm(options_for(root));
        int stops = 0;
        Result<Debugger> debugger = Debugger::attach(vm, [&](const Moment& /*moment*/) { ++stops; });
        const auto stop = [&] {
            require(debugger->watch_lines("main", *debugger->statement_lines("main")));
            require(vm.start("main"));
        };
        const auto look = [&] {
            const auto threads = debugger->threads(0, *debugger->thread_count());
            for (const ThreadInfo& thread : *threads) require(debugger->frames(thread.id, 0, 1));
            if (std::ssize(*threads) != size || stops < size) throw std::runtime_error("the debugger missed some");
        };
        return {seconds_of(stop), seconds_of(look)};
    });
}

Times time_handles(const std::string& /*root*/, int size) {
    return time_apart({"make, collect and release"}, [&]() -> std::vector<double> {
        bide_vm* vm = nullptr;
        bide_status status = bide_vm_new(nullptr, &vm);
        std::vector<bide_value> handles(static_cast<std::size_t>(size));
        const double seconds = seconds_of([&] {
            for (bide_value& handle : handles) status |= bide_map(vm, &handle);
            status |= bide_collect(vm);
            for (const bide_value handle : handles) status |= bide_release(vm, handle);
        });
        if (status != BIDE_OK) throw std::runtime_error(bide_last_error(vm)->text);
        return {seconds};
    });
}

}  // namespace

void features(Bench& bench) {
    std::ifstream file(bench.sources + "/workloads/features.txt");
    if (!file) throw std::runtime_error("cannot read features.txt");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#')) continue;
        const auto take = [&line] {
            const std::size_t end = line.find(" :: ");
            return std::exchange(line, line.substr(end + 4)).substr(0, end);
        };
        const std::string what = take();
        const int size = std::stoi(take());
        const int copies = std::stoi(take());
        report_growth(bench, what, size, [&](const std::string& root, int count) {
            return time_script(bench, root, line, count, copies);
        });
    }
    report_growth(bench, "lines", 2000, std::bind_front(time_lines, bench));
    report_growth(bench, "scripts of a bundle", 300, std::bind_front(time_bundle, bench));
    report_growth(bench, "states", 500, std::bind_front(time_states, bench));
    report_growth(bench, "parcels", 200, [](const std::string& root, int size) { return time_parcels(root, size, 1); });
    report_growth(bench, "owners in a parcel", 1000,
                  [](const std::string& root, int size) { return time_parcels(root, 1, size); });
    report_growth(bench, "mods", 100, time_mods);
    report_growth(bench, "breakpoints and threads", 2000, time_debugger);
    report_growth(bench, "handles of the C API", 50'000, time_handles);
}

}  // namespace bide::bench
