#include "bide/debug.hpp"

#include <algorithm>

#include "runtime/api/core.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/debug/evaluation.hpp"
#include "runtime/debug/variables.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide {

using runtime::ScriptProcess;
using runtime::UserFrame;

namespace detail {

class DebuggerData final : public Follower {
public:
    DebuggerData(Core& of, Debugger::Handler handler)
        : core{of}, stops{[this, told = std::move(handler)](const Moment& moment) {
              if (told) core.call_back("the debugger", [&] { told(moment); });
          }} {
        core.debugger = this;
        stops.follow(&core.runtime());
    }
    DebuggerData(const DebuggerData&) = delete;
    DebuggerData& operator=(const DebuggerData&) = delete;
    ~DebuggerData() {
        if (stops.has_runtime()) core.debugger = nullptr;
        stops.follow(nullptr);
    }

    void follow(runtime::Runtime* runtime) noexcept override { stops.follow(runtime); }

    static bool is_attached(const std::unique_ptr<DebuggerData>& data) { return data && data->stops.has_runtime(); }

    /// Runs the body of a public call.
    template <class R, class Body>
    static R enter(const std::unique_ptr<DebuggerData>& data, Body body) noexcept {
        if (!is_attached(data)) return guard<R>([]() -> R { throw Misuse{"the debugger is attached to no VM"}; });
        return Core::enter<R>(&data->core, [&](Core& /*core*/) -> R {
            const runtime::Stops::Visit visit{data->stops};
            return body(*data);
        });
    }

    ScriptProcess& strand(const ThreadId& thread) { return stops.threads.get(core.runtime(), thread); }
    UserFrame frame(const ThreadId& thread, std::size_t position) {
        return user_frame_at(core.runtime(), strand(thread), position);
    }

    Variable show(std::string_view name, vm::Value value) {
        constexpr std::size_t longest_text = 120;
        return {.name = std::string{name},
                .value = core.wrap(value),
                .text = describe(core.runtime(), value, longest_text),
                .type = std::string{type_or_class_of(core.runtime(), value)},
                .items = count_items(core.runtime(), value)};
    }

    Variable show(vm::Value container, const runtime::Item& item) {
        if (!item.value.is_absent()) return show(item.name, item.value);
        try {
            return show(item.name, get_index(core.runtime(), container, item.key));
        } catch (const vm::ScriptError& error) {
            return {.name = item.name, .text = printable(error.message)};
        }
    }

    std::vector<Variable> globals() {
        const runtime::Runtime& machine = core.runtime();
        std::vector<Variable> shown;
        for (std::size_t slot = 0; slot < machine.globals.size(); ++slot) {
            if (!machine.globals[slot].is_nil())
                shown.push_back(show(fmt::format("${}", machine.global_names[slot]->view()), machine.globals[slot]));
        }
        std::ranges::sort(shown, {}, &Variable::name);
        return shown;
    }

    /// The Core is gone once `stops` has no runtime.
    Core& core;
    runtime::Stops stops;
};

}  // namespace detail

using Data = detail::DebuggerData;

Debugger::Debugger() noexcept = default;
Debugger::Debugger(std::unique_ptr<Data> data) noexcept : data_(std::move(data)) {}
Debugger::Debugger(Debugger&& other) noexcept = default;
Debugger& Debugger::operator=(Debugger&& other) noexcept = default;
Debugger::~Debugger() = default;

Result<Debugger> Debugger::attach(Vm& vm, Handler handler) {
    return detail::Core::enter<Result<Debugger>>(detail::Access::core(vm), [&](detail::Core& core) {
        core.require_rest("Debugger::attach");
        if (core.debugger != nullptr) throw detail::Misuse{"the VM has a debugger already"};
        return Debugger{std::make_unique<Data>(core, std::move(handler))};
    });
}

Status Debugger::watch_lines(std::string_view script, std::vector<std::uint32_t> lines) {
    return Data::enter<Status>(data_, [&](Data& data) {
        data.stops.watch_lines(script, std::move(lines));
        return Status();
    });
}

Status Debugger::watch_every_statement(bool is_on) {
    return Data::enter<Status>(data_, [&](Data& data) {
        data.stops.watch_every_statement(is_on);
        return Status();
    });
}

Status Debugger::watch_globals(std::vector<std::string> names) {
    return Data::enter<Status>(data_, [&](Data& data) {
        data.stops.watch_globals(std::move(names));
        return Status();
    });
}

Status Debugger::watch_events(std::vector<std::string> names) {
    return Data::enter<Status>(data_, [&](Data& data) {
        data.stops.watch_events(std::move(names));
        return Status();
    });
}

Result<std::vector<std::uint32_t>> Debugger::statement_lines(std::string_view script) {
    return Data::enter<Result<std::vector<std::uint32_t>>>(data_, [&](Data& data) {
        data.core.require_no_loader("Debugger::statement_lines");
        const vm::Script& compiled = data.core.runtime().scripts.get(script);
        std::vector<std::uint32_t> lines;
        for (const vm::Statement& statement : compiled.statements) lines.push_back(compiled.line_of(statement.offset));
        std::ranges::sort(lines);
        lines.erase(std::ranges::unique(lines).begin(), lines.end());
        return lines;
    });
}

Result<std::vector<std::pair<std::string, std::string>>> Debugger::scripts() {
    using Scripts = std::vector<std::pair<std::string, std::string>>;
    return Data::enter<Result<Scripts>>(data_, [](Data& data) {
        Scripts found;
        for (const auto& script : data.core.runtime().scripts_in_use()) {
            const vm::Script* current = script->lineage->current;
            if (!script->is_internal && (current == nullptr || current == script.get()))
                found.emplace_back(script->name(), script->path);
        }
        std::ranges::sort(found);
        found.erase(std::ranges::unique(found, {}, &Scripts::value_type::first).begin(), found.end());
        return found;
    });
}

ThreadId Debugger::running() const {
    const ScriptProcess* strand = Data::is_attached(data_) ? data_->core.scheduler().running() : nullptr;
    return strand != nullptr ? thread_id_of(*strand) : ThreadId{};
}

std::size_t Debugger::running_depth() const noexcept {
    std::size_t depth = 0;
    const ScriptProcess* strand = Data::is_attached(data_) ? data_->core.scheduler().running() : nullptr;
    for (; strand != nullptr; strand = strand->is_branch ? strand->fork->parent : nullptr) depth += strand->depth;
    return depth;
}

bool Debugger::is_alive(const ThreadId& thread) const noexcept {
    return *detail::guard<Result<bool>>([&] {
        return Data::is_attached(data_) && data_->stops.threads.find(data_->core.runtime(), thread) != nullptr;
    });
}

Result<std::vector<ThreadInfo>> Debugger::threads(std::size_t first, std::size_t count) {
    return Data::enter<Result<std::vector<ThreadInfo>>>(data_, [&](Data& data) {
        std::vector<ThreadInfo> page;
        std::size_t position = 0;
        ScriptProcess* root = data.core.scheduler().processes.oldest;
        for (; root != nullptr && page.size() < count; root = root->newer) {
            for_each_strand(*root, [&](ScriptProcess& strand) {
                if (position++ >= first && page.size() < count)
                    page.push_back(describe_thread(data.core.runtime(), strand));
            });
        }
        return page;
    });
}

Result<std::size_t> Debugger::thread_count() {
    return Data::enter<Result<std::size_t>>(data_, [](Data& data) {
        std::size_t count = 0;
        for (ScriptProcess* root = data.core.scheduler().processes.oldest; root != nullptr; root = root->newer)
            for_each_strand(*root, [&](const ScriptProcess& /*strand*/) { ++count; });
        return count;
    });
}

Result<ThreadInfo> Debugger::thread(const ThreadId& thread) {
    return Data::enter<Result<ThreadInfo>>(
        data_, [&](Data& data) { return describe_thread(data.core.runtime(), data.strand(thread)); });
}

Result<std::vector<FrameInfo>> Debugger::frames(const ThreadId& thread, std::size_t first, std::size_t count) {
    return Data::enter<Result<std::vector<FrameInfo>>>(data_, [&](Data& data) {
        std::vector<FrameInfo> page;
        std::size_t position = 0;
        for_each_user_frame(data.core.runtime(), data.strand(thread), [&](const UserFrame& frame) {
            if (position++ >= first && page.size() < count)
                page.push_back(describe_frame(frame, data.stops.offset_of(frame)));
            return page.size() < count;
        });
        return page;
    });
}

Result<std::size_t> Debugger::frame_count(const ThreadId& thread) {
    return Data::enter<Result<std::size_t>>(data_, [&](Data& data) {
        std::size_t count = 0;
        for_each_user_frame(data.core.runtime(), data.strand(thread), [&](const UserFrame& /*frame*/) {
            ++count;
            return true;
        });
        return count;
    });
}

Result<std::string> Debugger::source(const ThreadId& thread, std::size_t frame) {
    return Data::enter<Result<std::string>>(
        data_, [&](Data& data) { return std::string{data.frame(thread, frame).script->source}; });
}

Result<std::vector<Variable>> Debugger::variables(const ThreadId& thread, std::size_t frame, Scope scope) {
    return Data::enter<Result<std::vector<Variable>>>(data_, [&](Data& data) {
        if (scope == Scope::globals) return data.globals();
        const UserFrame found = data.frame(thread, frame);
        std::vector<Variable> shown;
        for (const runtime::FrameVariable& each :
             scope == Scope::locals ? locals_of(found) : top_level_variables_of(found))
            shown.push_back(data.show(each.name->view(), *each.slot));
        if (scope == Scope::locals) return shown;
        shown.push_back(data.show("self", self_of(found)));
        shown.push_back(data.show("args", found.frame.environment().store->arguments));
        return shown;
    });
}

Result<std::vector<Variable>> Debugger::items(const Value& container, std::size_t first, std::size_t count) {
    return Data::enter<Result<std::vector<Variable>>>(data_, [&](Data& data) {
        const vm::Value holder = data.core.unwrap(container);
        const std::vector<runtime::Item> page = items_of(data.core.runtime(), holder, first, count);
        // A getter may run scripts.
        for (const runtime::Item& item : page) data.stops.keep(item.value);
        std::vector<Variable> shown;
        shown.reserve(page.size());
        for (const runtime::Item& item : page) shown.push_back(data.show(holder, item));
        return shown;
    });
}

Result<Variable> Debugger::evaluate(const ThreadId& thread, std::size_t frame, std::string_view expression,
                                    bool only_reads) {
    return Data::enter<Result<Variable>>(data_, [&](Data& data) {
        data.core.require_no_loader("Debugger::evaluate");
        return data.show(expression, evaluate_in_frame(data.stops, thread, frame, expression, only_reads));
    });
}

Result<Variable> Debugger::set_item(const Value& container, std::size_t position, const Value& value) {
    return Data::enter<Result<Variable>>(data_, [&](Data& data) {
        runtime::Runtime& machine = data.core.runtime();
        const vm::Value holder = data.core.unwrap(container);
        std::vector<runtime::Item> page = items_of(machine, holder, position, 1);
        if (page.empty()) fail(vm::ErrorKind::argument, "there is no item {}", position);
        runtime::Item& item = page.front();
        if (item.key.is_absent())
            fail(vm::ErrorKind::type, "cannot set `{}` of {} by itself", item.name, a_type_name(holder));
        const vm::Value given = data.core.unwrap(value);
        set_index(machine, holder, item.key, given);
        if (!item.value.is_absent()) item.value = given;
        return data.show(holder, item);
    });
}

void Debugger::abandon() noexcept {
    if (Data::is_attached(data_)) data_->stops.abandon();
}

}  // namespace bide
