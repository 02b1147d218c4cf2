#include "runtime/c/bytes.hpp"

#include "bide/files.hpp"
#include "runtime/c/inputs.hpp"

using namespace bide;
using namespace bide::c;

Status Bytes::work() {
    const std::lock_guard lock(mutex_);
    if (snapshot_) data_ = must(snapshot_->pack());
    snapshot_.reset();
    if (is_terminated_) return {};
    data_.reserve(data_.size() + 1);
    data_.push_back(0);
    is_terminated_ = true;
    return {};
}

std::span<const std::uint8_t> Bytes::read() {
    must(work());
    return {data_.data(), data_.size() - 1};
}

bide_status bide_read_bytes(bide_vm* vm, bide_handle bytes, const void** data, size_t* size) {
    put(size, 0);
    return produce(vm, __func__, data, [&] {
        const std::span all = vm->handles.get<Bytes>(bytes)->read();
        put(size, all.size());
        return all.data();
    });
}

bide_status bide_read_file(bide_vm* vm, const char* path, bide_handle* bytes) {
    return produce_resource<Bytes>(
        vm, __func__, bytes, [&](Bytes& made) { made.set(must(read_file(std::string(required(path, "the path"))))); });
}

bide_status bide_write_file(bide_vm* vm, const char* path, const void* data, size_t size) {
    return enter(vm, __func__,
                 [&] { must(write_file(std::string(required(path, "the path")), bytes_from(data, size))); });
}

bide_status bide_work(bide_vm* vm, bide_handle handle) {
    if (vm == nullptr) return BIDE_ERROR_USAGE;
    ++vm->workers;
    const auto outcome = detail::guard<Status>([&]() -> Status {
        const auto job = vm->handles.find_if(handle, [](const Resource& each) { return each.is_job(); });
        return job != nullptr ? job->work() : Error{"usage"};
    });
    --vm->workers;
    return status_of(outcome);
}
