#include "runtime/save/identity.hpp"

#include <algorithm>
#include <cmath>

#include "base/maths.hpp"
#include "runtime/save/writer.hpp"
#include "vm/hash.hpp"

// Where the Writer of an identity parts from that of a save.
namespace bide::runtime {

uint64_t identity_of(const Runtime& runtime, const Noticed& noticed) { return Writer{runtime, &noticed}.identity(); }

uint64_t Writer::identity() {
    begin();
    while (number_next_process()) {
    }
    output_.count(noticed_->clock ? scheduler_.locks.clock.ticks : 0);
    output_.count(strands_.size());
    write_whole(living_sections());
    // Ranks count only by their order.
    std::vector<uint64_t> sorted = ranks_;
    std::ranges::sort(sorted);
    for (const uint64_t each : ranks_) output_.integer(std::ranges::lower_bound(sorted, each) - sorted.begin());
    for (const vm::Script* each : scripts_) output_.text(each->name());
    long_strings_.finish(output_, output_);
    const Bytes bytes = output_.finish();
    return vm::hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// A starter matters only while it lives.
void Writer::starter_identity(const ScriptProcess& process) {
    living_numbers_.push_back(process.number);
    const auto found = std::ranges::lower_bound(living_numbers_, uint64_t{process.starter});
    output_.integer(*found == process.starter ? found - living_numbers_.begin() : -1);
}

// Ticks and milliseconds are whole numbers of this unit, so the rounding of the clock's sum does not show.
void Writer::time_left(double seconds) {
    constexpr double units_in_a_second = 6e6;
    output_.real(base::round(seconds * units_in_a_second) + 0.0);
}

// `every` counts its beats from a reading of the clock. All that matters of that is when the next one falls.
void Writer::beat_identity(const ScriptProcess& strand, const FrameLayout& layout, const vm::Value* base) {
    const auto variable = [&](std::string_view name) {
        const auto found = std::ranges::find_if(layout.described, [name](const vm::Live& live) {
            return live.role == vm::Live::Role::variable && live.value.as<vm::String>()->view() == name;
        });
        return found != layout.described.end() ? base[found->place] : vm::Value::number(0);
    };
    value(variable("f"));
    value(variable("period"));
    const double origin = variable("origin").as_number() + strand.home()->arguments.as_number();
    time_left(origin + variable("count").as_number() * variable("period").as_number() -
              first_reading_of(strand).seconds);
}

}  // namespace bide::runtime
