#include "runtime/tooling/census.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "runtime/api/core.hpp"
#include "runtime/observe/describe.hpp"

namespace bide::tooling {
namespace {

class CensusTaker {
public:
    using Strand = runtime::ScriptProcess;
    using State = Strand::State;

    CensusTaker(detail::Core& core, std::size_t most_lines)
        : core_(core), runtime_(core.runtime()), most_lines_(most_lines) {}

    Census take(std::size_t most_crowds) {
        for (Strand* process = core_.scheduler().processes.oldest; process != nullptr; process = process->newer) {
            ++census_.processes;
            const bool is_paused = runtime::is_paused(core_.scheduler(), *process);
            std::size_t parent = no_parent;
            runtime::for_each_strand(*process, [&](Strand& strand) {
                const std::size_t position = count(strand, parent, is_paused);
                if (!strand.is_branch) parent = position;
                note_line(strand);
            });
        }
        std::ranges::sort(counts_, {}, &Count::order);
        counts_.resize(std::min(counts_.size(), most_crowds));
        for (const Count& each : counts_) census_.crowds.push_back(describe(each));
        return std::move(census_);
    }

private:
    static constexpr std::size_t no_parent = SIZE_MAX;

    /// The innermost place in the user's own code.
    struct Place {
        vm::String* script = nullptr;
        std::uint32_t line = 0;
        const vm::Function* function = nullptr;
        bool is_old = false;
    };

    struct Count {
        Strand* oldest = nullptr;
        Place place;
        std::size_t strands = 0;
        std::pair<std::size_t, std::size_t> order;  ///< The position of its process's count, and its own.
    };

    /// The script and line, what made the lock and its kind, the parent's position, and whether it is paused or old.
    using Key = std::tuple<const void*, std::uint32_t, const void*, int, std::size_t, bool, bool>;

    /// Or null.
    const vm::Script* helper_of(const Strand& strand) {
        if (strand.state == State::listening || strand.stack == nullptr) return nullptr;
        const vm::Script& script = runtime_.script_at(strand.pc);
        return script.is_internal ? &script : nullptr;
    }

    Place place_of(const Strand& strand) {
        if (strand.state == State::listening) {
            if (!strand.value.is<vm::Closure>()) return {};
            const vm::Function& function = *strand.value.as<vm::Closure>()->function;
            const vm::Script& script = *function.script;
            if (script.is_internal) return {};
            return {script.lineage->name, script.line_of(function.offset), &function, script.is_superseded};
        }
        vm::Frame frame{strand.pc, strand.base};
        for (std::uint32_t depth = strand.stack != nullptr ? strand.depth : 0; depth > 0; --depth) {
            if (const auto known = places_.find(frame.pc); known != places_.end()) return known->second;
            if (const vm::Script& script = runtime_.script_at(frame.pc); !script.is_internal) {
                return places_[frame.pc] = {script.lineage->name, script.line_of(script.offset_at(frame.pc)),
                                            &script.function_at(frame.pc), script.is_superseded};
            }
            if (depth > 1) frame = frame.caller();
        }
        const runtime::ScriptLine spawn = runtime::script_line_of(runtime_, strand);
        return {spawn.script, spawn.line};
    }

    std::size_t count(Strand& strand, std::size_t parent, bool is_paused) {
        const Place place = place_of(strand);
        const void* maker = strand.in_host_native ? static_cast<const void*>(runtime::native_call_of(strand).native)
                                                  : helper_of(strand);
        const int kind = strand.state == State::locked ? -1 - static_cast<int>(strand.channel->key.kind)
                                                       : static_cast<int>(strand.state);
        const Key key{place.script, place.line, maker, kind, parent, is_paused, place.is_old};
        const auto [found, is_new] = positions_.try_emplace(key, counts_.size());
        if (is_new) counts_.push_back({&strand, place, 0, {std::min(parent, found->second), found->second}});
        ++counts_[found->second].strands;
        return found->second;
    }

    std::vector<Value> arguments_of(const Strand& strand) {
        std::vector<Value> arguments;
        for (const vm::Value argument : runtime::native_call_of(strand).arguments)
            arguments.push_back(core_.wrap(argument));
        return arguments;
    }

    void note_line(const Strand& strand) {
        if (!strand.in_host_native || census_.lines.size() == most_lines_) return;
        const vm::Native& native = *runtime::native_call_of(strand).native;
        const bool is_under_way = strand.state != State::ready;
        if (is_under_way && native.owner == nullptr && native.name->view() == runtime_.dialogue.line)
            census_.lines.push_back(arguments_of(strand));
    }

    Value subject_of(const runtime::ChannelKey& key) {
        using Kind = runtime::ChannelKey::Kind;
        if (key.kind == Kind::process || key.kind == Kind::inbox) return core_.wrap(vm::Value::of(key.awaited()));
        return key.kind == Kind::event && key.object != nullptr ? core_.wrap(vm::Value::of(key.object)) : Value();
    }

    Crowd describe(const Count& counted) {
        Strand& strand = *counted.oldest;
        const Place& place = counted.place;
        Crowd crowd{.count = counted.strands,
                    .number = strand.root().number,
                    .line = place.line,
                    .is_branch = strand.is_branch != 0,
                    .is_paused = runtime::is_paused(core_.scheduler(), strand.root()),
                    .is_on_old_source = place.is_old,
                    .is_listener = strand.state == State::listening,
                    .lock = runtime::lock_of(runtime_, strand)};
        if (place.script != nullptr) crowd.script = place.script->view();
        if (place.function != nullptr) crowd.function = runtime::name_in_traces(*place.function);
        if (const vm::Script* helper = helper_of(strand))
            crowd.built_in = runtime::name_in_traces(helper->function_at(strand.pc));
        if (!crowd.lock) return crowd;
        if (strand.in_host_native) crowd.arguments = arguments_of(strand);
        if (strand.state == State::locked || crowd.is_listener) crowd.subject = subject_of(strand.channel->key);
        if (strand.is_paused_in_sleep()) crowd.left = strand.sleep_left;
        if (const std::optional<runtime::Sleep> sleep = core_.scheduler().locks.sleep_of(strand))
            crowd.left = sleep->left;
        return crowd;
    }

    detail::Core& core_;
    runtime::Runtime& runtime_;
    std::size_t most_lines_;
    Census census_;
    std::map<const vm::Word*, Place> places_;
    std::map<Key, std::size_t> positions_;
    std::vector<Count> counts_;
};

}  // namespace

Result<Census> take_census(Vm& vm, std::size_t most_crowds, std::size_t most_lines) {
    return detail::Core::enter<Result<Census>>(
        detail::Access::core(vm), [&](detail::Core& core) { return CensusTaker(core, most_lines).take(most_crowds); });
}

}  // namespace bide::tooling
