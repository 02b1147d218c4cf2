#include "runtime/save/spread_save.hpp"

#include "runtime/save/writer.hpp"

namespace bide::runtime {

SpreadSave::SpreadSave(Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data)
    : heap_{runtime.heap}, image_{begin_image(runtime, label, host_data)}, writer_{std::make_unique<Writer>(runtime)} {
    // A process of the save must not be used again for another call.
    runtime.scheduler().last_call.forget();
    writer_->begin_in_slices();
    heap_.begin_save(*this);
}

SpreadSave::~SpreadSave() {
    if (!is_over()) stop();
}

void SpreadSave::stop() noexcept {
    heap_.end_save();
    writer_.reset();
}

// A save that fails must not harm the script that happened to be running.
template <class Work>
void SpreadSave::attempt(const Work& work) noexcept {
    try {
        work();
    } catch (...) {
        failure_ = std::current_exception();
        stop();
    }
}

void SpreadSave::advance(int64_t work) noexcept {
    attempt([&] {
        if (writer_->advance(work)) return;
        writer_->finish(image_);
        stop();
    });
}

SaveImage SpreadSave::take() {
    if (failure_) std::rethrow_exception(failure_);
    return std::move(image_);
}

void SpreadSave::keep(vm::Cell& cell) noexcept {
    attempt([&] {
        if (cell.kind == vm::Kind::process) return writer_->keep_process(static_cast<ScriptProcess&>(cell));
        writer_->past().keep(cell);
    });
}

void SpreadSave::keep_part(vm::Cell& cell, std::span<const vm::Value> part) noexcept {
    attempt([&] { writer_->past().keep_part(cell, part); });
}

void SpreadSave::keep_run(const Run& run) noexcept {
    attempt([&] { writer_->keep_run(run); });
}

void SpreadSave::keep_belongings(const ObjectSlot* owner) noexcept {
    attempt([&] { writer_->keep_belongings(owner); });
}

}  // namespace bide::runtime
