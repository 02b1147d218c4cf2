#include "tools/dap/launcher.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <limits>
#include <system_error>
#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/dap/attach.hpp"
#include "tools/dap/run.hpp"
#include "tools/lsp/transport.hpp"

namespace bide::tools::dap {
namespace {

/// With the links of its folders followed, and with those of the file too if `is_whole`.
paths::Path resolved(const paths::Path& file, bool is_whole) {
    std::error_code ignored;
    const paths::Path whole = paths::absolute(file);
    return is_whole ? paths::real(whole, ignored) : paths::real(whole.parent_path(), ignored) / whole.filename();
}

bool is_same_file(const paths::Path& one, const paths::Path& other) {
    std::error_code ignored;
    return std::filesystem::equivalent(one, other, ignored);
}

/// A save in a VM that has no natives and never runs.
struct OpenedSave {
    // The host that made the save may have allowed any depth.
    explicit OpenedSave(const Bundle& bundle)
        : vm({.call_depth = std::numeric_limits<std::int32_t>::max(), .bundle = bundle}) {}

    Vm vm;
    std::optional<Debugger> debugger;
};

class Launcher final : public debug::Target {
public:
    explicit Launcher(const RunRules& rules)
        : rules_(rules), session_(*this, [this](std::string_view body) {
              relay_.note_sent();
              lsp::Transport::write(body);
          }) {}

    void serve() {
        while (!has_client_gone_) {
            if (relay_.is_connected()) return relay_.run(transport_);
            if (is_due_ && session_.is_ready()) {
                begin();
            } else {
                wait();
            }
        }
    }

    Result<Kind> open(std::string_view request, std::string_view json) override {
        if (request == "attach") {
            const Status connected = relay_.connect(json);
            return connected ? Result<Kind>(Kind::game) : connected.error();
        }
        const Result<LaunchArguments> arguments = read_launch_arguments(json, rules_.flags);
        if (!arguments) return arguments.error();
        if (!arguments->folder.empty()) {
            std::error_code problem;
            std::filesystem::current_path(first_folder_ / paths::from(arguments->folder), problem);
            if (problem)
                return Error{"file", fmt::format("cannot work in {}: {}", arguments->folder, problem.message())};
        }
        if (!arguments->inspect.empty()) return open_save(arguments->inspect, arguments->bundle);
        if (is_save(arguments->program)) return open_save(arguments->program, arguments->bundle);
        Result<Plan> plan = rules_.plan(arguments->words);
        if (!plan) return plan.error();
        auto run = std::make_shared<Run>(*std::move(plan), rules_, session_, *this);
        if (const Status prepared = run->prepare(); !prepared) return prepared.error();
        replace(std::move(run), nullptr);
        return Kind::launched;
    }

    Debugger* debugger() override {
        if (run_) return run_->debugger();
        return save_ && save_->debugger ? &*save_->debugger : nullptr;
    }

    std::string script_at(const std::string& path) override {
        const paths::Path file = paths::from(path);
        if (!run_ || file.extension() != ".bide") return {};
        const Plan& plan = run_->plan();
        if (is_same_file(file, paths::from(plan.file))) return plan.place.name;
        for (const auto& [script, known] : *debugger()->scripts()) {
            if (is_same_file(file, paths::from(known))) return script;
        }
        for (const paths::Path& root : {paths::from(plan.play.venue.root), plan.place.own_folder}) {
            if (root.empty()) continue;
            // A link may lead into the root, or out of it.
            for (const paths::Path& way :
                 {resolved(file, false).lexically_relative(resolved(root, true)),
                  resolved(file, true).lexically_relative(resolved(root, true)),
                  paths::normal(paths::absolute(file)).lexically_relative(paths::normal(paths::absolute(root)))}) {
                if (!way.empty() && *way.begin() != "..") return paths::text(paths::Path(way).replace_extension());
            }
        }
        return {};
    }

    bool is_edited(const std::string& script) override { return run_ && run_->is_edited(script); }

    std::string path_of(const std::string& script, const std::string& path) override {
        if (!run_) return {};
        const Plan& plan = run_->plan();
        paths::Path file = paths::absolute(paths::from(script == plan.place.name ? plan.file : path));
        std::error_code ignored;
        if (file.extension() != ".bide" || !std::filesystem::is_regular_file(file, ignored)) return {};
        // Past a link, `..` is not the folder that it seems.
        file = is_same_file(paths::normal(file), file) ? paths::normal(file) : resolved(file, false);
        const std::u8string text = file.make_preferred().u8string();
        return {text.begin(), text.end()};
    }

    Result<std::vector<std::uint32_t>> preview_lines(const std::string& path) override {
        const Result<Plan> plan = rules_.plan({"--", path});
        if (!plan) return plan.error();
        runner::Player player(plan->play);
        if (const Status made = player.make_world(); !made) return made.error();
        Result<Debugger> scratch = Debugger::attach(player.vm(), [](const Moment& /*moment*/) {});
        return scratch ? scratch->statement_lines(plan->place.name) : scratch.error();
    }

    bool wait() override {
        const std::optional<debug::Frame> frame = transport_.read();
        if (frame) {
            if (!run_ && !save_) relay_.note_request(*frame);
            session_.receive(*frame);
        } else {
            end(true);
        }
        return frame.has_value();
    }

    void poll() override {
        if (!has_client_gone_ && transport_.has_input()) wait();
    }

    void go_on() override { run_->go_on(); }
    void go_back(debug::StatementTest test) override { run_->go_back(std::move(test)); }
    void remember(debug::Change change) override {
        if (run_) run_->remember(std::move(change));
    }

    void end(bool is_disconnect) override {
        if (run_) run_->end();
        if (!std::exchange(has_finished_, true) && (!is_disconnect || debugger() != nullptr)) session_.finish(0);
        is_due_ = false;
        has_client_gone_ |= is_disconnect;
    }

private:
    static bool is_save(const std::string& path) {
        std::error_code ignored;
        return !path.ends_with(".bide") && std::filesystem::is_regular_file(paths::from(path), ignored);
    }

    Result<Kind> open_save(const std::string& path, const std::string& bundle_path) {
        const Result<Bundle> bundle = bundle_path.empty() ? Bundle() : rules_.open_bundle(bundle_path);
        if (!bundle) return bundle.error();
        const Result<std::vector<std::uint8_t>> bytes = read_file(path);
        if (!bytes) return bytes.error();
        auto save = std::make_shared<OpenedSave>(*bundle);
        const Status loaded = runner::load_to_inspect(save->vm, *bytes);
        Result<Debugger> attached =
            loaded ? Debugger::attach(save->vm, [](const Moment& /*moment*/) {}) : loaded.error();
        if (!attached)
            return Error{"save", fmt::format("cannot open {} as a save: {}", path, attached.error().message)};
        save->debugger = *std::move(attached);
        replace(nullptr, std::move(save));
        return Kind::save;
    }

    void replace(std::shared_ptr<Run> run, std::shared_ptr<OpenedSave> save) {
        if (run_) run_->end();
        run_ = std::move(run);
        save_ = std::move(save);
        is_due_ = true;
        has_finished_ = false;
    }

    void begin() {
        is_due_ = false;
        // A restart replaces them from inside a stop.
        const std::shared_ptr<Run> run = run_;
        const std::shared_ptr<OpenedSave> save = save_;
        if (!run) return session_.rest();
        const int code = run->play();
        if (run == run_ && !std::exchange(has_finished_, true)) session_.finish(code);
    }

    const RunRules& rules_;
    const paths::Path first_folder_ = paths::absolute(".");
    lsp::Transport transport_;
    Relay relay_;
    debug::Session session_;
    std::shared_ptr<Run> run_;
    std::shared_ptr<OpenedSave> save_;
    bool is_due_ = false;  ///< It has been opened, and waits for `configurationDone`.
    bool has_finished_ = false;
    bool has_client_gone_ = false;
};

}  // namespace

void serve(const RunRules& rules) { Launcher(rules).serve(); }

}  // namespace bide::tools::dap
