#include "tests/properties/performance.hpp"

#include <array>

#include "runtime/api/save_data.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/properties/program.hpp"
#include "tools/stage/stage.hpp"

namespace bide::properties {
namespace {

struct Bell {};

Result<double> run_errand(Fiber& fiber, int legs) {
    double total = 0;
    for (int leg = 1; leg <= legs; ++leg) {
        if (const auto waited = fiber.call("wait_ticks", leg); !waited) return waited.error();
        const Result<Value> drawn = fiber.call("random", 0, 9);
        if (!drawn) return drawn.error();
        total += *drawn->as<double>();
    }
    return total;
}

// The stage, and what it lacks: tickets, a fiber native, a method that locks, and pausing by owner.
class Theatre final : public TestWorld {
public:
    Theatre(Vm& vm, const TestSetup& setup, double step) : vm_(vm), stage_(vm, setup, nullptr) {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        vm.type<Bell>("Bell").method("Ring", [](Call& call, Bell&, std::uint64_t ticks) { call.wait_ticks(ticks); });
        vm.type<Guest>("Guest");
        vm.function("Bell", []() -> Bell& { return bell; });
        vm.function("Step", [step] { return step; });
        vm.function("Fetch", [](Call& call, int, const Value&) { static_cast<void>(call.ticket()); })
            .on_resume([](Call& call, int delay) { return *call.payload().text() + " after " + std::to_string(delay); })
            .on_cancel([&setup](int delay, const Value& parcel) {
                setup.print("cancelled " + std::to_string(delay) + " " + *parcel.text());
            });
        vm.function("Keep", [&vm](const Value& value) { return vm.keep(value); });
        vm.function("Redeem", [&vm](std::uint64_t number) {
            const Result<Value> value = vm.kept(number);
            return value && vm.release(number) ? *value : Value();
        });
        vm.fiber("Errand", {.version = 1}, run_errand);
        vm.function("Freeze", [&vm](tools::Sprite& sprite) { return vm.pause_owned(sprite); });
        vm.function("Thaw", [&vm](tools::Sprite& sprite) { return vm.resume_owned(sprite); });
    }

    // Running the queue first shows what a load restored before a tick can overwrite it.
    Status update() override {
        const Status ran = vm_.ticks() % 2 == 0 ? vm_.run_ready() : Status();
        return ran ? stage_.update() : ran;
    }
    [[nodiscard]] bool is_busy() const override { return true; }
    Result<std::vector<std::uint8_t>> save() override { return stage_.save(); }
    Status load(std::span<const std::uint8_t> bytes, ObjectStore& store) override {
        store.add(reinterpret_cast<std::uintptr_t>(&bell), bell);
        for (Guest& guest : guests) store.add(reinterpret_cast<std::uintptr_t>(&guest), guest);
        return stage_.load(bytes, store);
    }

private:
    static inline Bell bell;

    Vm& vm_;
    tools::Stage stage_;
};

// The quotas are small enough for some programs to meet. That of memory is not, as a load may move its moment.
void confine_child(Vm& vm, std::uint64_t seed) {
    SandboxOptions options{.natives = {"*"}, .classes = {"*"}, .scripts = {"*"}, .shares_globals = true};
    options.steps = 200 + (seed % 1000);
    options.processes = static_cast<std::uint32_t>(2 + (seed % 7));
    options.memory = std::size_t{64} << 20U;
    must_succeed(vm.sandbox("child", options), "setting a sandbox");
}

std::string big_endian(std::uint64_t number, int bytes) {
    std::string text;
    while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
    return text;
}

void mask_pointer(std::string& bytes, std::uint64_t pointer, std::uint64_t serial) {
    const std::string packed = pointer > UINT32_MAX ? '\xCF' + big_endian(pointer, 8) : '\xCE' + big_endian(pointer, 4);
    for (std::size_t at = 0; (at = bytes.find(packed, at)) != std::string::npos; ++at) {
        bytes.replace(at, packed.size(), "<Object " + std::to_string(serial) + ">");
    }
}

}  // namespace

Performance::Performance(const std::string& program, std::uint64_t seed, TestChecks way, const Staging& staging) {
    constexpr std::array steps{1.0 / 60, 1.0 / 144, 0.1};
    const double step = options_.tick_seconds = steps.at(seed % steps.size());
    options_.ticks = 1;
    Dice dice(seed);
    while (options_.choices.size() < 16) options_.choices.push_back(dice.below(2));
    options_.venue.factory = [step, seed](Vm& vm, const TestSetup& setup) {
        if (seed % 8 == 2 || seed % 8 == 3) confine_child(vm, seed);
        return std::make_unique<Theatre>(vm, setup, step);
    };
    options_.vm.seed = seed;
    options_.vm.compiled = staging.compiled;
    options_.vm.step_budget = staging.step_budget;
    options_.vm.call_depth = staging.call_depth;
    if (seed % 4 == 3) options_.vm.tick_budget = 1 + dice.below(200);
    if (seed % 3 == 2) removal_period = 3 + (seed % 11);
    options_.vm.loader = [&program](std::string_view name) -> Result<Source> {
        const std::optional<std::string> script = find_script(program, name);
        if (!script) return Error{"file", "the program has no such script"};
        return Source{*script};
    };
    options_.vm.on_print = [this](std::string_view line) {
        log_.emplace_back(line);
        const vm::Meter& meter = detail::Access::core(vm())->runtime().meter;
        steps_.push_back(std::to_string(meter.remaining()) + " steps left at " + log_.back());
    };
    options_.vm.on_error = [this](const Error& error) { log_.push_back(to_text(error)); };
    options_.vm.on_end = [this](const Process& process) {
        log_.push_back("end of " + std::to_string(process.number()));
    };
    player_ = make_player(way);
    must_succeed(player_->compile("child"), "compiling");
    if (!staging.only_compiles) {
        must_succeed(player_->start("main"), "compiling");
        return;
    }
    for (const char* name : {"main", "kit", "late"}) {
        if (find_script(program, name)) must_succeed(vm().compile(name), "compiling");
    }
}

std::unique_ptr<runner::Player> Performance::make_player(TestChecks way) {
    options_.checks = way;
    return std::make_unique<runner::Player>(options_);
}

void Performance::play_to(std::uint64_t tick) {
    while (vm().ticks() < tick) {
        must_succeed(player_->play(), "a tick");
        log_.push_back("tick " + std::to_string(vm().ticks()));
        answer_tickets();
        must_succeed(vm().call(*vm().global("between_ticks"), {vm().ticks()}), "a call between ticks");
        if (removal_period != 0 && vm().ticks() % removal_period == 0) remove_child();
    }
}

void Performance::remove_child(bool through_a_load) {
    if (through_a_load) {
        load_in_steps({.removed_mods = {"child"}});
    } else {
        must_succeed(vm().remove_mod("child"), "removing a mod");
    }
    if (saved_state().find(R"(print("child ends")") != std::string::npos)
        throw Violation{"a mod that is removed leaves no source", "a save still holds it\n"};
}

void Performance::answer_tickets() {
    for (const PendingLock& lock : *vm().pending_locks()) {
        if (lock.native != "Fetch" || (lock.paused && !answers_the_paused)) continue;
        const std::uint64_t turn = (vm().ticks() + *lock.arguments.at(0).as<std::uint64_t>()) % 7;
        if (turn >= 4) {
            const std::uint64_t number = *lock.ticket.number();
            must_succeed(vm().find_ticket(number), "finding a ticket");
            log_.push_back("ticket " + std::to_string(number));
        }
        if (turn == 0) must_succeed(vm().fail(lock.ticket, "lost in the post"), "failing a ticket");
        if (turn % 3 == 1) must_succeed(vm().complete(lock.ticket, lock.arguments.at(1)), "completing a ticket");
    }
}

LoadReport Performance::reload(TestChecks way, const bide_compiled* compiled) {
    options_.vm.compiled = compiled;
    const Result<std::vector<std::uint8_t>> bytes = player_->save();
    must_succeed(bytes, "saving");
    std::unique_ptr<runner::Player> next = make_player(way);
    const Result<LoadReport> report = next->load(*bytes);
    must_succeed(report, "loading");
    player_ = std::move(next);
    return *report;
}

void Performance::load_in_steps(const LoadOptions& options) {
    const Result<Save> save = Save::open(*player_->save());
    must_succeed(save, "saving");
    ObjectStore store;
    must_succeed(player_->world().load(save->host_data(), store), "loading the world");
    const Result<Loading> loading = vm().begin_load(*save, store, options);
    must_succeed(loading, "beginning a load");
    must_succeed(loading->read(), "reading a load");
    const runtime::Runtime* before = &detail::Access::core(vm())->runtime();
    must_succeed(vm().finish_load(*loading), "finishing a load");
    if (&detail::Access::core(vm())->runtime() == before)
        throw Violation{"a load that has been read is not read again", "the VM kept its Runtime\n"};
}

std::string Performance::saved_state() {
    detail::Core& core = *detail::Access::core(vm());
    const runtime::SaveImage image = detail::take_image(core, {.host_data = *player_->world().save()});
    std::string bytes(image.state.begin(), image.state.end());
    bytes.append(image.host_data.begin(), image.host_data.end());
    for (const runtime::ObjectSlot* object : core.runtime().scheduler().objects.by_serial()) {
        mask_pointer(bytes, object->pointer, object->serial);
    }
    bytes += big_endian(image.header.ticks, 8) + big_endian(std::bit_cast<std::uint64_t>(image.header.time), 8);
    for (const runtime::SharedSource& source : image.sources) bytes += *source;
    return bytes;
}

}  // namespace bide::properties
