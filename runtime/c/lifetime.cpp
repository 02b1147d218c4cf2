// Making a VM from a C host's options, and freeing it.
#include <chrono>

#include "bide/files.hpp"
#include "runtime/c/inputs.hpp"

namespace bide::c {
namespace {

/// A question to the loader or to `translate`, on whichever thread is asking.
struct Request : ResourceOf<Resource::Kind::request> {
    Result<Source> answer = Error{"script", "no such file"};
};

template <class Ask>
Result<Source> ask_host(bide_vm* vm, Ask ask) {
    const auto request = std::make_shared<Request>();
    const bide_handle handle = vm->handles.add(request);
    const auto asked = detail::guard<Status>([&] {
        ask(handle);
        return Status();
    });
    vm->handles.release_resource(handle);
    must(asked);
    return std::move(request->answer);
}

template <class Make>
bide_status reply(bide_vm* vm, bide_handle handle, Make make) noexcept {
    const std::shared_ptr<Request> request = vm != nullptr ? vm->handles.find<Request>(handle) : nullptr;
    if (request == nullptr) return BIDE_ERROR_USAGE;
    request->answer = detail::guard<Result<Source>>(make);
    return request->answer.error().kind == "script" ? BIDE_OK : status_of(request->answer);
}

void tell_error(bide_vm* vm, const bide_options& options, const Error& error) {
    ErrorView told;
    told.set(error);
    const ErrorView* unused = nullptr;
    const Scoped telling(vm != nullptr ? vm->told_error : unused, &told);
    options.on_error(vm, options.user, &told.view());
}

void set_sources(bide_vm* vm, Options& options) {
    const bide_options& given = vm->options;
    if (given.loader != nullptr && given.directory != nullptr) throw Misuse{"set a loader or a directory, not both"};
    if (given.directory != nullptr) options.loader = directory(given.directory);
    if (given.loader != nullptr) {
        options.loader = [vm](std::string_view name) {
            return ask_host(vm, [&](bide_handle request) {
                vm->options.loader(vm, vm->options.user, request, std::string(name).c_str());
            });
        };
    }
    if (given.bundle != nullptr || given.bundle_size != 0)
        options.bundle = vm->bundle = must(Bundle::open(bytes_from(given.bundle, given.bundle_size)));
    if (given.source_language != nullptr) options.source_language = given.source_language;
    if (given.translate == nullptr) return;
    options.translate = [vm](const TranslationRequest& text) -> std::optional<std::string> {
        Result<Source> wording = ask_host(vm, [&](bide_handle request) {
            vm->options.translate(vm, vm->options.user, request, std::string(text.language).c_str(),
                                  std::string(text.id).c_str(), std::string(text.script).c_str(),
                                  std::string(text.wording).c_str(), text.wording.size());
        });
        if (wording.error().kind == "memory") throw std::bad_alloc();
        if (!wording) return std::nullopt;
        return std::move(wording->bytes);
    };
}

void set_listeners(bide_vm* vm, Options& options) {
    const bide_options& given = vm->options;
    if (given.on_print != nullptr) {
        options.on_print = [vm](std::string_view line) {
            const Loans loans(vm->handles);
            std::string& text = vm->handles.text_of(vm->handles.lend()) = line;
            vm->options.on_print(vm, vm->options.user, text.c_str(), text.size());
        };
    }
    if (given.on_error != nullptr) options.on_error = [vm](const Error& error) { tell_error(vm, vm->options, error); };
    if (given.on_end != nullptr) {
        options.on_end = [vm](const Process& process) {
            const Loans loans(vm->handles);
            vm->options.on_end(vm, vm->options.user, vm->handles.fill(vm->handles.lend(), process));
        };
    }
    if (given.on_trace == nullptr) return;
    options.trace = &vm->trace.emplace([vm](std::string_view piece) {
        vm->options.on_trace(vm->options.user, std::string(piece).c_str(), piece.size());
    });
}

Options options_of(bide_vm* vm) {
    const bide_options& given = vm->options;
    Options options;
    set_sources(vm, options);
    set_listeners(vm, options);
    options.allocator = {given.allocate, given.deallocate, given.user};
    options.seed = given.seed;
    options.compiled = given.compiled;
    if (given.memory_cap != BIDE_UNLIMITED) options.memory_cap = limit_from<std::size_t>(given.memory_cap);
    if (given.tick_budget != BIDE_UNLIMITED) options.tick_budget = given.tick_budget;
    if (given.step_budget != 0) options.step_budget = given.step_budget != BIDE_UNLIMITED ? given.step_budget : 0;
    if (given.call_depth != 0)
        options.call_depth = static_cast<std::uint32_t>(limit_from<std::int32_t>(given.call_depth));
    if (given.save_size != 0) options.save_size = limit_from<std::size_t>(given.save_size);
    options.list_every_option = (given.flags & BIDE_LIST_EVERY_OPTION) != 0;
    options.optimise = (given.flags & BIDE_NO_OPTIMISE) == 0;
    options.collector_stress = (given.flags & BIDE_COLLECTOR_STRESS) != 0;
    return options;
}

std::unique_ptr<bide_vm> make_vm(const bide_options* options) {
    const bide_options given = checked_part(options, BIDE_LIST_EVERY_OPTION | BIDE_NO_OPTIMISE | BIDE_COLLECTOR_STRESS);
    // The clock sets apart VMs that follow one another at one address. Only handles depend on it.
    const auto moment = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    auto vm = std::make_unique<bide_vm>(moment);
    vm->options = given;
    must(vm->game.emplace(options_of(vm.get())).status());
    vm->core = detail::Access::core(*vm->game);
    return vm;
}

}  // namespace
}  // namespace bide::c

using namespace bide;
using namespace bide::c;

uint32_t bide_abi_version(void) { return BIDE_ABI_VERSION; }

bide_status bide_vm_new(const bide_options* options, bide_vm** vm) {
    put(vm, nullptr);
    const auto made = detail::guard<Status>([&] {
        if (vm == nullptr) throw Misuse{"bide_vm_new: the place for the VM is null"};
        *vm = make_vm(options).release();
        return Status();
    });
    if (made) return BIDE_OK;
    const bide_options given = known_part(options);
    (void)detail::guard<Status>([&] {
        if (given.on_error != nullptr) tell_error(nullptr, given, made.error());
        return Status();
    });
    UserData{given.user, given.free_user}.free();
    return status_of(made);
}

bide_status bide_vm_close(bide_vm* vm) {
    if (vm == nullptr || vm->depth != 0 || vm->workers != 0) {
        const auto refuse = [] { throw Misuse{"a VM cannot be closed inside a callback, or during bide_work"}; };
        return enter(vm, __func__, refuse);
    }
    if (vm->core == nullptr) return BIDE_OK;
    const Scoped closing(vm->depth, 1);
    vm->core = nullptr;
    vm->game.reset();
    vm->trace.reset();
    vm->bundle = {};
    vm->handles.release_all();
    for (; !vm->user_data.empty(); vm->user_data.pop_back()) vm->user_data.back().free();
    UserData{vm->options.user, vm->options.free_user}.free();
    return BIDE_OK;
}

bide_status bide_vm_free(bide_vm** vm) {
    const bide_status status = bide_vm_close(vm != nullptr ? *vm : nullptr);
    if (status == BIDE_OK) delete std::exchange(*vm, nullptr);
    return status;
}

bide_status bide_vm_user(bide_vm* vm, void** user) {
    return produce(vm, __func__, user, [&] { return vm->options.user; });
}

bide_status bide_answer(bide_vm* vm, bide_handle request, const char* text, size_t size, const char* path) {
    return reply(vm, request, [&] { return Source{std::string(text_from(text, size)), std::string(or_empty(path))}; });
}

bide_status bide_refuse(bide_vm* vm, bide_handle request, const char* reason) {
    return reply(vm, request, [&] { return Error{"script", std::string(required(reason, "the reason"))}; });
}
