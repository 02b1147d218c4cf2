#include "runtime/c/state.hpp"

namespace bide::c {
namespace {

/// From BIDE_ERROR_USAGE on.
constexpr std::string_view error_kinds[] = {"usage",  "memory",  "type", "index",  "argument", "stack",
                                            "gone",   "stowed",  "lock", "assert", "script",   "native",
                                            "budget", "compile", "save", "bundle", "file",     "translation"};
static_assert(std::size(error_kinds) == BIDE_ERROR_TRANSLATION - BIDE_ERROR_USAGE + 1);

bide_status status_of_kind(std::string_view kind) noexcept {
    const std::string_view* found = std::ranges::find(error_kinds, kind);
    if (found == std::end(error_kinds)) return BIDE_ERROR_OTHER;
    return BIDE_ERROR_USAGE + static_cast<bide_status>(found - error_kinds);
}

}  // namespace

bide_status status_of(const Status& status) noexcept { return status ? BIDE_OK : status_of_kind(status.error().kind); }

bide_status ErrorView::set(const Error& error) noexcept {
    const bool is_none = error.kind.empty() && error.message.empty();
    try {
        error_ = Error(error);
        text_ = is_none ? "" : to_text(error_);
    } catch (...) {
        // These are short enough to need no allocation.
        error_ = {"memory", "no memory"};
        text_ = "no memory\n";
    }
    view_ = {.size = sizeof view_,
             .status = is_none ? BIDE_OK : status_of_kind(error_.kind),
             .process = error_.process,
             .kind = error_.kind.c_str(),
             .message = error_.message.c_str(),
             .message_size = error_.message.size(),
             .text = text_.c_str(),
             .text_size = text_.size()};
    return view_.status;
}

void UserData::free() const noexcept {
    (void)detail::guard<Status>([this] {
        if (free_user != nullptr) free_user(user);
        return Status();
    });
}

bide_status enter_erased(bide_vm* vm, const char* function, void (*run)(const void* body), const void* body) noexcept {
    if (vm == nullptr) return BIDE_ERROR_USAGE;
    if (vm->core == nullptr) {
        return vm->last_error.set(
            detail::guard<Error>([&] { return Error{"usage", fmt::format("{}: the VM is closed", function)}; }));
    }
    const Scoped no_call(vm->call, nullptr);
    const Scoped deeper(vm->depth, vm->depth + 1);
    const auto status = Core::enter<Status>(vm->core, [&](Core& /*core*/) {
        try {
            run(body);
        } catch (Misuse& misuse) {
            misuse.message = fmt::format("{}: {}", function, misuse.message);
            throw;
        }
        return Status();
    });
    return status ? BIDE_OK : vm->last_error.set(status.error());
}

NamedObject::NamedObject(const bide_vm* vm, bide_handle type, std::uint64_t pointer) {
    if (has_tag(type, HandleTag::type)) {
        by_pointer_.emplace(vm->handles.type(type).object(pointer));
        return;
    }
    if (!has_tag(type, HandleTag::value)) vm->handles.refuse(type, "a class or an Object");
    Value value = vm->handles.value(type);
    must(detail::expect(value, Type::object));
    handle_ = detail::Access::narrow<Object>(std::move(value));
}

}  // namespace bide::c

using namespace bide::c;

const bide_error* bide_last_error(const bide_vm* vm) {
    static constexpr std::string_view message = "the VM is null";
    static constexpr std::string_view text = "usage error: the VM is null\n";
    static constexpr bide_error no_vm{sizeof(bide_error), BIDE_ERROR_USAGE, 0,           "usage",
                                      message.data(),     message.size(),   text.data(), text.size()};
    return vm != nullptr ? &vm->last_error.view() : &no_vm;
}

bide_status bide_release(bide_vm* vm, bide_handle handle) {
    if (vm != nullptr && vm->core == nullptr) return BIDE_OK;
    return enter(vm, __func__, [&] {
        if (!vm->handles.release(handle)) vm->handles.refuse(handle, "a handle");
    });
}

bide_status bide_release_later(bide_vm* vm, bide_handle handle) {
    if (vm == nullptr || handle == 0) return BIDE_ERROR_USAGE;
    return status_of(bide::detail::guard<bide::Status>([&] {
        vm->handles.release_later(handle);
        return bide::Status();
    }));
}

bide_status bide_copy(bide_vm* vm, bide_handle handle, bide_handle* copy) {
    return produce_handle(vm, __func__, copy, [&] { return vm->handles.copy(handle); });
}

bide_status bide_share(bide_vm* vm, bide_vm* from, bide_handle handle, bide_handle* shared) {
    return produce_handle(vm, __func__, shared, [&] {
        if (from == nullptr) throw Misuse{"the other VM is null"};
        auto resource = from->handles.find_if(handle, [](const Resource& each) {
            using enum Resource::Kind;
            return each.kind == bytes || each.kind == save || each.kind == history;
        });
        if (resource == nullptr) from->handles.refuse(handle, "bytes, a save or a history");
        return vm->handles.add(std::move(resource));
    });
}

bide_status bide_handles_held(bide_vm* vm, size_t* count) {
    return produce(vm, __func__, count, [&] { return vm->handles.held(); });
}
