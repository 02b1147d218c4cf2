// All that a C host holds by handle.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bide/dynamic.hpp"
#include "runtime/c/handle_table.hpp"

namespace bide::c {

/// What a handle stands for, if that is no value, ticket or class.
struct Resource {
    enum class Kind : std::uint8_t { bytes, save, loading, history, report, request };

    explicit Resource(Kind own) noexcept : kind(own) {}
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource() = default;

    /// What bide_work does.
    virtual Status work() { return {}; }

    /// Whether any thread may work on it and free it.
    [[nodiscard]] bool is_job() const noexcept { return kind <= Kind::loading; }

    const Kind kind;
};

template <Resource::Kind Own>
struct ResourceOf : Resource {
    static constexpr Kind own_kind = Own;

    ResourceOf() noexcept : Resource(Own) {}
};

/// Members throw Misuse for a bad handle. They give copies, as a callback may release any handle.
class Handles {
public:
    explicit Handles(std::uint64_t salt) noexcept : values_(salt), resources_(salt), classes_(salt) {}

    // Values and tickets.

    [[nodiscard]] Value value(bide_handle handle) const;
    [[nodiscard]] Ticket ticket(bide_handle handle) const;
    /// Where text that is read from a handle is kept. It must be one that `value` takes, and no immediate one.
    [[nodiscard]] std::string& text_of(bide_handle handle) const noexcept { return values_.find(handle)->text; }

    /// A handle that holds nil, until `fill` gives the one to use in its place.
    bide_handle reserve() { return values_.add(); }
    bide_handle fill(bide_handle reserved, Value value) noexcept;
    bide_handle fill(bide_handle reserved, const Ticket& ticket) noexcept;

    /// A reserved handle that `take_back` releases.
    bide_handle lend();
    [[nodiscard]] std::size_t lent() const noexcept { return lent_.size(); }
    /// Releases all but the first `count` that were lent.
    void take_back(std::size_t count) noexcept;

    // Resources. These are for any thread.

    bide_handle add(std::shared_ptr<Resource> resource);
    /// Null unless it is one that `suits`.
    [[nodiscard]] std::shared_ptr<Resource> find_if(bide_handle handle, bool (*suits)(const Resource&)) const noexcept;
    template <class R>
    [[nodiscard]] std::shared_ptr<R> find(bide_handle handle) const noexcept {
        return std::static_pointer_cast<R>(
            find_if(handle, [](const Resource& each) { return each.kind == R::own_kind; }));
    }
    /// As `find`, but it throws, and so is for the VM's thread.
    template <class R>
    [[nodiscard]] std::shared_ptr<R> get(bide_handle handle) const {
        std::shared_ptr<R> found = find<R>(handle);
        if (found == nullptr) refuse(handle, name_of(R::own_kind));
        return found;
    }
    bool release_resource(bide_handle handle) noexcept;
    void release_later(bide_handle handle);

    // Classes.

    /// `define` is called once nothing else can fail.
    bide_handle add_class(const std::function<DynamicClass()>& define);
    [[nodiscard]] DynamicClass type(bide_handle handle) const;
    [[nodiscard]] bide_handle handle_of(const detail::BoundClass& bound) const { return class_handles_.at(&bound); }

    // Any kind.

    bide_handle copy(bide_handle handle);
    /// False for a bad handle.
    bool release(bide_handle handle) noexcept;
    void release_waiting() noexcept;
    void release_all() noexcept;
    [[nodiscard]] std::size_t held() const noexcept;
    [[noreturn]] void refuse(bide_handle handle, std::string_view expected) const;

private:
    struct Held {
        Value value;               ///< Or a ticket's anchor.
        std::uint64_t ticket = 0;  ///< Its id.
        bool is_ticket = false;
        std::string text;
    };

    static std::string_view name_of(Resource::Kind kind) noexcept;

    HandleTable<Held, HandleTag::value> values_;
    std::vector<bide_handle> lent_;

    mutable std::mutex mutex_;  ///< For the next two.
    HandleTable<std::shared_ptr<Resource>, HandleTag::resource> resources_;
    std::vector<bide_handle> waiting_;
    std::atomic<bool> has_waiting_ = false;

    HandleTable<DynamicClass, HandleTag::type> classes_;
    std::map<const detail::BoundClass*, bide_handle> class_handles_;
};

}  // namespace bide::c
