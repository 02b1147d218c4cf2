#include "runtime/api/core.hpp"

#include <exception>
#include <stdexcept>

#include "base/utf8.hpp"
#include "bide/trace.hpp"
#include "runtime/api/loading_data.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/observe/tracer.hpp"
#include "runtime/save/save.hpp"
#include "runtime/verify/verifiers.hpp"

namespace bide::detail {

static_assert(first_boxed_bits == vm::Value::first_special && nil_bits == vm::Value::nil().bits() &&
              false_bits == vm::Value::boolean(false).bits() && true_bits == vm::Value::boolean(true).bits());

namespace {

/// Enough that natives which take and give handles seldom reach the C++ heap.
constexpr std::size_t most_spare_roots = 64;

void check_utf8(std::string_view text) {
    const std::size_t valid = base::valid_prefix(text);
    if (valid != text.size()) fail(vm::ErrorKind::argument, "the host's text is not UTF-8 at byte {}", valid);
}

}  // namespace

Error current_error() noexcept {
    try {
        try {
            throw;
        } catch (Failure& failure) {
            return std::move(failure.error);
        } catch (Misuse& misuse) {
            return {"usage", std::move(misuse.message)};
        } catch (vm::ScriptError& error) {
            return {std::string(name_of(error.kind)), std::move(error.message)};
        } catch (runtime::ScriptFailure& failure) {
            return std::move(failure.error);
        } catch (runtime::SaveFailure& failure) {
            return {"save", std::move(failure.message)};
        } catch (const std::bad_alloc&) {
            return {"memory", "out of memory"};
        } catch (const std::length_error&) {
            return {"memory", "out of memory"};
        } catch (const std::exception& error) {
            return {"native", "a C++ exception was thrown: " + printable(error.what())};
        } catch (...) {
            return {"native", "a C++ exception was thrown"};
        }
    } catch (...) {
        // Both strings are short enough to need no allocation.
        return {"memory", "out of memory"};
    }
}

Core* Access::core(const Vm& vm) noexcept { return vm.core_; }

void retain(Root* root) noexcept { ++root->references; }

void release(Root* root) noexcept {
    if (--root->references > 0) return;
    if (root->core != nullptr) {
        root->core->drop_root(root);
    } else {
        delete root;
    }
}

vm::Value peek(const Value& handle) {
    if (handle.stale())
        throw Misuse{"the handle is stale: its VM has loaded a save or been destroyed since it was made"};
    return vm::Value::from_bits(Access::bits(handle));
}

Core::Core(Vm& owner, Options options) noexcept : owner_(owner), options_(std::move(options)) {
    status_ = guard<Status>([this] {
        if ((options_.allocator.allocate == nullptr) != (options_.allocator.deallocate == nullptr)) {
            throw Misuse{"an allocator needs both allocate and deallocate"};
        }
        if (base::language_tag(options_.source_language).empty())
            throw Misuse{"source_language must be a language tag, such as en or pt-BR"};
        if (options_.trace != nullptr && options_.trace->timeline_)
            tracer_ = std::make_unique<runtime::Tracer>(options_.trace->timeline_);
        std::unique_ptr<runtime::Runtime> first = make_runtime();
        swap_runtime(first);
        return Status();
    });
}

std::unique_ptr<runtime::Runtime> Core::make_runtime() {
    auto made = std::make_unique<runtime::Runtime>(options_, static_cast<Host&>(*this), tracer_.get());
    made->messages.source_rules = base::PluralRules::of(base::language_tag(options_.source_language));
    if constexpr (vm::is_checked) runtime::turn_on_verifiers(*made);
    runtime::define_all_built_ins(*made);
    fibers.define_built_ins(*made);
    return made;
}

void Core::swap_runtime(std::unique_ptr<runtime::Runtime>& other) noexcept {
    runtime_.swap(other);
    runtime_->is_aside = false;
    runtime_->messages.translator = languages.get();
    if (languages != nullptr) languages->attach(runtime_->scripts);
    if (tracer_) tracer_->attach(*runtime_);
    if (debugger != nullptr) debugger->follow(runtime_.get());
}

Core::~Core() {
    if (debugger != nullptr) debugger->follow(nullptr);
    for (const auto& loading : loadings) loading->discard();
    make_handles_stale();
    fibers.drop_all();
    make_handles_stale();
    while (spare_roots_ != nullptr) delete std::exchange(spare_roots_, spare_roots_->next);
}

Error Core::recover() noexcept {
    bool is_misuse = false;
    try {
        throw;
    } catch (const Misuse&) {
        is_misuse = true;
    } catch (...) {
        is_misuse = false;
    }
    Error error = current_error();
    // A callback that itself breaks a rule must not be told of it for ever.
    if (is_misuse && !std::exchange(is_reporting_misuse_, true)) {
        report(error);
        is_reporting_misuse_ = false;
    }
    // The collector does not run in a host's call, so garbage may be all that stands in the way of the next one.
    if (error.kind == "memory" && is_made() && is_at_rest()) runtime_->heap.collect();
    return error;
}

// Options::translate has the loader's rules.
bool Core::is_in_loader() const noexcept {
    return runtime_->scripts.is_compiling() || (languages != nullptr && languages->is_asking());
}

bool Core::is_at_rest() noexcept {
    return callbacks_ == 0 && !scheduler().is_busy() && !is_in_loader() && fibers.running() == nullptr;
}

void Core::require_rest(std::string_view call) {
    if (is_at_rest()) return;
    throw Misuse{
        fmt::format("{} cannot be called inside a native, a handler or a callback; call it after the tick", call)};
}

void Core::require_no_loader(std::string_view call) {
    if (is_in_loader()) throw Misuse{fmt::format("{} cannot be called inside the loader", call)};
    // Scripts and the compiler need more stack than a fiber has.
    if (fibers.running() != nullptr) {
        throw Misuse{fmt::format("{} cannot be called on a fiber native's stack; use Fiber::call", call)};
    }
}

void Core::require_no_replay(std::string_view call) const {
    if (fibers.is_replayable()) throw Misuse{fmt::format("a fiber native must {} inside Fiber::once", call)};
}

void Core::reserve_root() {
    if (spare_roots_ != nullptr) return;
    spare_roots_ = new Root;
    spare_roots_->next = nullptr;
    ++spare_count_;
}

Root* Core::make_root(vm::Value value) {
    // The handles of the last call share one root, whose count tells when its process can be used again.
    if (Root* root = Access::root(last_call_); root != nullptr && root->core == this && root->value == value) {
        retain(root);
        return root;
    }
    reserve_root();
    Root* root = std::exchange(spare_roots_, spare_roots_->next);
    --spare_count_;
    *root = {this, value, 1, &roots_, roots_.next};
    roots_.next->previous = root;
    roots_.next = root;
    // Handles are marked when a cycle begins, so one that is made later marks its own value.
    runtime_->heap.keep_alive(value);
    return root;
}

void Core::drop_root(Root* root) noexcept {
    root->previous->next = root->next;
    root->next->previous = root->previous;
    if (spare_count_ == most_spare_roots) {
        delete root;
        return;
    }
    root->next = std::exchange(spare_roots_, root);
    ++spare_count_;
}

void Core::make_handles_stale() noexcept {
    for (Root* root = roots_.next; root != &roots_; root = root->next) root->core = nullptr;
    roots_.next = roots_.previous = &roots_;
}

void Core::for_each_handle(const std::function<void(vm::Value)>& visit) {
    if (scheduler().last_call.process == nullptr) last_call_ = {};
    for (const Root* root = roots_.next; root != &roots_; root = root->next) visit(root->value);
}

vm::Value Core::unwrap(const Value& handle) {
    const vm::Value value = peek(handle);
    const Root* root = Access::root(handle);
    if (root != nullptr && root->core != this) throw Misuse{"the handle belongs to another VM"};
    scheduler().last_call.reveal(value);
    return value;
}

Value Core::convert(const Input& input) {
    if (input.form_ == Input::Form::bits) return Access::make(input.bits_);
    if (input.form_ == Input::Form::handle) return *static_cast<const Value*>(input.source_);
    Result<Value> value = input.convert_(owner_, input.source_);
    if (!value) throw Failure{value.error()};
    return std::move(*value);
}

// The root holds nothing. It tells which VM the ticket is from, and goes stale with the other handles.
Ticket Core::make_ticket(std::uint64_t id) {
    return Access::ticket(Access::make(nil_bits, make_root(vm::Value::nil())), id);
}

vm::String* Core::make_string(std::string_view text) {
    check_utf8(text);
    return runtime_->strings.make(text);
}

vm::String* Core::intern(std::string_view text) {
    check_utf8(text);
    return runtime_->strings.intern(text);
}

void Core::print(std::string_view line) {
    if (options_.on_print) call_back("on_print", [&] { options_.on_print(line); });
}

void Core::report(const Error& error) noexcept {
    if (options_.on_error) call_back("on_error", [&] { options_.on_error(error); });
}

void Core::report_translations() {
    if (languages == nullptr) return;
    for (const std::string& complaint : languages->take_complaints()) report({"translation", printable(complaint)});
}

void Core::ended(runtime::ScriptProcess& process) noexcept {
    fibers.process_ended(process);
    if (options_.on_end) call_back("on_end", [&] { options_.on_end(wrap<Process>(vm::Value::of(&process))); });
}

// Loading::read calls this on its own thread, so it changes nothing here.
Result<Source> Core::load_script(std::string_view name) {
    auto source = guard<Result<Source>>([&]() -> Result<Source> {
        const runtime::BundleContents* bundle = runtime::BundleContents::of(options_.bundle);
        if (std::optional<Source> bundled = bundle != nullptr ? bundle->load(name) : std::nullopt)
            return *std::move(bundled);
        if (!options_.loader)
            return Error{"script", bundle != nullptr ? "it is not in the bundle" : "this VM has no loader"};
        return options_.loader(name);
    });
    if (source) return source;
    if (source.error().kind == "memory") throw std::bad_alloc();
    const std::string_view sort = name.starts_with("locale/") && name.ends_with(".po") ? "catalogue" : "script";
    return Error{"script", printable(fmt::format("cannot load the {} \"{}\": {}", sort, name, source.error().message))};
}

}  // namespace bide::detail
