#include "runtime/c/handles.hpp"

#include "runtime/api/definitions.hpp"

namespace bide::c {
namespace {

/// A place keeps the room of short text, so that reading Strings in a native allocates nothing.
constexpr std::size_t most_text_kept = 1024;

bool is_any_resource(const Resource& /*resource*/) { return true; }

}  // namespace

Value Handles::value(bide_handle handle) const {
    if (is_immediate(handle)) return detail::Access::make(bits_of_immediate(handle));
    const Held* held = values_.find(handle);
    if (held == nullptr || held->is_ticket) refuse(handle, "a value");
    (void)detail::peek(held->value);
    return held->value;
}

Ticket Handles::ticket(bide_handle handle) const {
    const Held* held = values_.find(handle);
    if (held == nullptr || !held->is_ticket) refuse(handle, "a ticket");
    (void)detail::peek(held->value);
    return detail::Access::ticket(held->value, held->ticket);
}

bide_handle Handles::fill(bide_handle reserved, Value value) noexcept {
    static_assert(detail::false_bits - detail::nil_bits == BIDE_FALSE - BIDE_NIL &&
                  detail::true_bits - detail::nil_bits == BIDE_TRUE - BIDE_NIL);
    if (detail::Access::root(value) != nullptr) {
        // A host that guesses handles may have released it meanwhile.
        if (Held* held = values_.find(reserved)) held->value = std::move(value);
        return reserved;
    }
    release(reserved);
    const std::uint64_t bits = detail::Access::bits(value);
    return detail::is_number(bits) ? ~bits : BIDE_NIL + (bits - detail::nil_bits);
}

bide_handle Handles::fill(bide_handle reserved, const Ticket& ticket) noexcept {
    if (Held* held = values_.find(reserved)) {
        held->value = detail::Access::anchor(ticket);
        held->ticket = detail::Access::id(ticket);
        held->is_ticket = true;
    }
    return reserved;
}

bide_handle Handles::lend() {
    lent_.push_back(0);
    return lent_.back() = reserve();
}

void Handles::take_back(std::size_t count) noexcept {
    for (; lent_.size() > count; lent_.pop_back()) release(lent_.back());
}

bide_handle Handles::add(std::shared_ptr<Resource> resource) {
    const std::lock_guard lock(mutex_);
    const bide_handle handle = resources_.add();
    *resources_.find(handle) = std::move(resource);
    return handle;
}

std::shared_ptr<Resource> Handles::find_if(bide_handle handle, bool (*suits)(const Resource&)) const noexcept {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Resource>* found = resources_.find(handle);
    return found != nullptr && suits(**found) ? *found : nullptr;
}

bool Handles::release_resource(bide_handle handle) noexcept {
    // It is freed after the lock, as freeing a load may wait for a loader that needs the lock.
    std::shared_ptr<Resource> last;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Resource>* found = resources_.find(handle);
    if (found == nullptr) return false;
    last.swap(*found);
    resources_.remove(handle);
    return true;
}

void Handles::release_later(bide_handle handle) {
    if (is_immediate(handle)) return;
    if (const auto job = find_if(handle, [](const Resource& each) { return each.is_job(); })) {
        release_resource(handle);
        return;
    }
    const std::lock_guard lock(mutex_);
    waiting_.push_back(handle);
    has_waiting_ = true;
}

bide_handle Handles::add_class(const std::function<DynamicClass()>& define) {
    auto entry = decltype(class_handles_){{nullptr, 0}}.extract(nullptr);
    const bide_handle handle = classes_.add();
    try {
        *classes_.find(handle) = define();
    } catch (...) {
        classes_.remove(handle);
        throw;
    }
    entry.key() = detail::DynamicAccess::bound(*classes_.find(handle));
    entry.mapped() = handle;
    class_handles_.insert(std::move(entry));
    return handle;
}

DynamicClass Handles::type(bide_handle handle) const {
    const DynamicClass* found = classes_.find(handle);
    if (found == nullptr) refuse(handle, "a class");
    return *found;
}

bide_handle Handles::copy(bide_handle handle) {
    if (is_immediate(handle) || classes_.find(handle) != nullptr) return handle;
    if (std::shared_ptr<Resource> resource = find_if(handle, is_any_resource)) return add(std::move(resource));
    const Held* held = values_.find(handle);
    if (held == nullptr) refuse(handle, "a handle");
    (void)detail::peek(held->value);
    const bide_handle twin = reserve();
    return held->is_ticket ? fill(twin, ticket(handle)) : fill(twin, held->value);
}

bool Handles::release(bide_handle handle) noexcept {
    if (has_tag(handle, HandleTag::resource)) return release_resource(handle);
    Held* held = values_.find(handle);
    if (held == nullptr) return is_immediate(handle) || classes_.find(handle) != nullptr;
    held->value = {};
    held->is_ticket = false;
    held->text.clear();
    if (held->text.capacity() > most_text_kept) std::string().swap(held->text);
    values_.remove(handle);
    return true;
}

void Handles::release_waiting() noexcept {
    while (has_waiting_) {
        std::unique_lock lock(mutex_);
        const bide_handle handle = waiting_.back();
        waiting_.pop_back();
        has_waiting_ = !waiting_.empty();
        lock.unlock();
        release(handle);
    }
}

void Handles::release_all() noexcept {
    values_ = decltype(values_)(0);
    classes_ = decltype(classes_)(0);
    class_handles_.clear();
    decltype(resources_) all(0);
    const std::lock_guard lock(mutex_);
    std::swap(all, resources_);
}

std::size_t Handles::held() const noexcept {
    const auto is_out = [this](bide_handle handle) { return values_.find(handle) != nullptr; };
    const std::lock_guard lock(mutex_);
    return values_.size() - static_cast<std::size_t>(std::ranges::count_if(lent_, is_out)) + resources_.size();
}

std::string_view Handles::name_of(Resource::Kind kind) noexcept {
    constexpr std::string_view names[] = {"bytes", "a save", "a load", "a history", "a report", "a request"};
    return names[static_cast<std::size_t>(kind)];
}

void Handles::refuse(bide_handle handle, std::string_view expected) const {
    std::string_view got = handle == 0 ? "a null handle" : "a handle that has been released, or is another VM's";
    if (const Held* held = values_.find(handle)) got = held->is_ticket ? "a ticket" : "a value";
    if (const std::shared_ptr<Resource> resource = find_if(handle, is_any_resource)) got = name_of(resource->kind);
    if (classes_.find(handle) != nullptr) got = "a class";
    if (is_immediate(handle)) got = "a value";
    throw detail::Misuse{fmt::format("expected {}, got {}", expected, got)};
}

}  // namespace bide::c
