// Streaming.
#include <unordered_set>

#include "runtime/api/core.hpp"
#include "runtime/api/overloads.hpp"
#include "runtime/save/parcel.hpp"

namespace bide {

using detail::Core;

namespace {

/// The code that parcels share with saves speaks of a save.
template <class R, class Body>
R enter_for_parcel(Core* core, const char* action, Body body) noexcept {
    return Core::enter<R>(core, [&](Core& entered) {
        entered.require_rest(action);
        entered.runtime().heap.finish_save();
        try {
            return body(entered);
        } catch (runtime::SaveFailure& failure) {
            constexpr std::string_view subject = "the save";
            if (failure.message.starts_with(subject)) failure.message.replace(0, subject.size(), "the parcel");
            throw;
        }
    });
}

std::vector<runtime::ObjectSlot*> owners_to_stow(Core& core, std::span<const ObjectRef> given) {
    std::vector<runtime::ObjectSlot*> owners;
    std::unordered_set<const runtime::ObjectSlot*> listed;
    for (std::size_t index = 0; index < given.size(); ++index) {
        runtime::ObjectSlot& owner = core.make_object(given[index]);
        if (owner.is_gone()) vm::fail(vm::ErrorKind::gone, "cannot stow the owner at {}: it is null or gone", index);
        if (owner.is_stowed())
            vm::fail(vm::ErrorKind::stowed, "cannot stow the owner at {}: it is stowed already", index);
        if (listed.insert(&owner).second) owners.push_back(&owner);
    }
    return owners;
}

bool has_cancel_handler(const runtime::ScriptProcess& strand) {
    return runtime::native_call_of(strand).native->origin == vm::Native::Origin::host &&
           detail::locked_overload(strand).on_cancel.invoke != nullptr;
}

}  // namespace

Result<std::vector<std::uint8_t>> Vm::stow(std::span<const ObjectRef> owners) {
    return enter_for_parcel<Result<runtime::Bytes>>(core_, "stow", [&](Core& core) {
        const std::vector<runtime::ObjectSlot*> slots = owners_to_stow(core, owners);
        // A fiber that returns may run the host's code, so its process is not looked for after that.
        std::vector<const runtime::ScriptProcess*> processes;
        for (const runtime::ObjectSlot* owner : slots)
            owner->owned.for_each([&](const runtime::Link& link) { processes.push_back(link.process); });
        runtime::Bytes parcel = runtime::stow(core.runtime(), slots, has_cancel_handler);
        for (const runtime::ScriptProcess* process : processes) core.fibers.drop_all_of(*process);
        core.runtime().heap.verify();
        return parcel;
    });
}

Result<std::vector<std::uint8_t>> Vm::stow(std::initializer_list<ObjectRef> owners) {
    return stow(std::span{owners.begin(), owners.size()});
}

Result<LoadReport> Vm::restore(std::span<const std::uint8_t> parcel, const ObjectStore& store,
                               const LoadOptions& options) {
    return enter_for_parcel<Result<LoadReport>>(core_, "restore", [&](Core& core) {
        LoadReport report = runtime::restore(core.runtime(), parcel, core.rebindings_of(store), options);
        core.runtime().heap.verify();
        return report;
    });
}

Status Vm::abandon(std::span<const std::uint8_t> parcel) {
    return enter_for_parcel<Status>(core_, "abandon", [&](Core& core) {
        runtime::abandon(core.runtime(), parcel);
        return Status();
    });
}

}  // namespace bide
