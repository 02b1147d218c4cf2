#include "runtime/save/writer.hpp"

#include <algorithm>

// The course of a save, and its small sections.
namespace bide::runtime {

using vm::Value;

SaveImage begin_image(const Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data) {
    if (host_data.size() > std::min<uint64_t>(runtime.options.save_size, UINT32_MAX))
        refuse_save("the save would be larger than the limit of {} bytes", runtime.options.save_size);
    const Clock& clock = runtime.scheduler().locks.clock;
    return {.header = {save_format_version, std::string{label}, clock.ticks, clock.seconds},
            .host_data = {host_data.begin(), host_data.end()}};
}

SaveImage take_snapshot(const Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data) {
    SaveImage image = begin_image(runtime, label, host_data);
    Writer{runtime}.write(image);
    append_pieces(image.state, std::exchange(image.more_state, {}));
    return image;
}

std::span<const Writer::Section> Writer::opening_sections() {
    static constexpr Section all[] = {
        {.step = [](Writer& writer) { return writer.number_next_process(); }},
        {.whole = [](Writer& writer) { writer.counters(); }},
    };
    return all;
}

// The sections that an identity has too.
std::span<const Writer::Section> Writer::living_sections() {
    static constexpr Section all[] = {
        {.whole =
             [](Writer& writer) {
                 writer.output_.count(writer.lists_objects() ? writer.unwritten_objects_.size() : 0);
             }},
        {.step = [](Writer& writer) { return writer.next_object(); }},
        {.whole = [](Writer& writer) { writer.stowed_objects(); }},
        {.whole = [](Writer& writer) { writer.modules(); }},
        {.whole = [](Writer& writer) { writer.globals(); }},
        {.whole = [](Writer& writer) { writer.output_.count(writer.scheduler_.objects.data.size()); }},
        {.step = [](Writer& writer) { return writer.next_belonging(&Belongings::data, &Writer::data_of); }},
        {.whole = [](Writer& writer) { writer.count_seen(); }},
        {.step = [](Writer& writer) { return writer.next_seen(); }},
        {.whole = [](Writer& writer) { writer.output_.count(writer.scheduler_.variations.all.size()); }},
        {.step = [](Writer& writer) { return writer.next_belonging(&Belongings::variations, &Writer::variations_of); }},
        {.whole = [](Writer& writer) { writer.groups(); }},
        {.step = [](Writer& writer) { return writer.next_process(); }},
        {.step = [](Writer& writer) { return writer.channel_numbers_.release_some(); }},
        {.whole = [](Writer& writer) { writer.directed_groups(); }},
        {.whole = [](Writer& writer) { writer.ready_queue(); }},
        {.whole = [](Writer& writer) { writer.size_of(writer.channels_); }},
        {.step = [](Writer& writer) { return writer.next_waiter(); }},
        {.whole = [](Writer& writer) { writer.size_of(writer.sleepers_); }},
        {.step = [](Writer& writer) { return writer.next_sleeper(); }},
        {.whole = [](Writer& writer) { writer.skips(); }},
        {.whole = [](Writer& writer) { writer.size_of(writer.pauses_); }},
        {.step = [](Writer& writer) { return writer.next_pause(); }},
        {.whole = [](Writer& writer) { writer.size_of(writer.held_wakes_); }},
        {.step = [](Writer& writer) { return writer.next_held_wake(); }},
        {.whole = [](Writer& writer) { writer.size_of(writer.held_sleeps_); }},
        {.step = [](Writer& writer) { return writer.next_held_sleep(); }},
        {.whole = [](Writer& writer) { writer.kept(); }},
    };
    return all;
}

std::span<const Writer::Section> Writer::closing_sections() {
    static constexpr Section all[] = {
        {.whole = [](Writer& writer) { writer.sandboxed_processes(); }},
        {.whole = [](Writer& writer) { writer.repairs(); }},
        {.whole = [](Writer& writer) { writer.output_.count(writer.scheduler_.runs.all().size()); }},
        {.step = [](Writer& writer) { return writer.next_run(); }},
        {.whole = [](Writer& writer) { writer.parcels(); }},
        // Freeing these at once would take much of a frame.
        {.step = [](Writer& writer) { return writer.cells_.release_some() || writer.strands_.release_some(); }},
    };
    return all;
}

void Writer::begin() {
    unnumbered_ = scheduler_.processes.oldest;
    note_objects();
    if (noticed_ == nullptr) note_scripts();
}

void Writer::write_whole(std::span<const Section> sections) {
    for (const Section& section : sections) {
        if (section.whole != nullptr) section.whole(*this);
        while (section.step != nullptr && section.step(*this)) {
        }
    }
}

void Writer::write(SaveImage& image) {
    begin();
    for (const auto sections : {opening_sections(), living_sections(), closing_sections()}) write_whole(sections);
    finish(image);
}

void Writer::begin_in_slices() {
    past_.begin_keeping();
    begin();
    for (const auto sections : {opening_sections(), living_sections(), closing_sections()}) {
        for (const Section& section : sections) {
            if (section.whole != nullptr) {
                to_come_.emplace_back(record([&] { section.whole(*this); }), nullptr);
            } else {
                to_come_.push_back({{}, section.step});
            }
        }
    }
    scratch_ = {};
}

bool Writer::advance(int64_t work) {
    // Bytes stand for values well enough, and cost nothing to count.
    constexpr int64_t bytes_in_a_value = 2;
    constexpr int64_t work_of_a_step = 2;
    for (work_ = work; work_ > 0;) {
        const size_t before = output_.size();
        is_flushing_ = is_flushing_ && !unwritten_.empty();
        if (is_flushing_) {
            next_contents();
        } else if (!playing_.is_over()) {
            playing_.play_next(*this);
        } else if (to_come_.empty()) {
            return false;
        } else if (auto& [tape, step] = to_come_.front(); step == nullptr || !step(*this)) {
            playing_ = std::move(tape);
            to_come_.pop_front();
        }
        work_ -= work_of_a_step + static_cast<int64_t>(output_.size() - before) / bytes_in_a_value;
    }
    return true;
}

void Writer::finish(SaveImage& image) {
    script_table(image);
    check_size(image, image.host_data.size(), runtime_.options.save_size);
}

void Writer::counters() {
    output_.real(clock_.lost);
    output_.real(clock_.last_step);
    output_.count(scheduler_.random_state);
    output_.count(scheduler_.processes.last_number);
    output_.count(scheduler_.locks.last_rank);
    output_.count(scheduler_.objects.last_serial);
    size_of(processes_);
}

void Writer::modules() {
    std::vector<const vm::Lineage*> found;
    for (const auto& lineage : runtime_.lineages()) {
        if (lineage->module != nullptr) found.push_back(lineage.get());
    }
    std::ranges::sort(found, {}, [](const vm::Lineage* lineage) { return lineage->name->view(); });
    output_.count(found.size());
    for (const vm::Lineage* lineage : found) {
        value(Value::of(lineage->module));
        output_.boolean(lineage->module_has_run);
    }
    flush();
}

void Writer::globals() {
    std::vector<uint32_t> slots;
    for (uint32_t slot = 0; slot < runtime_.globals.size(); ++slot) {
        if (!runtime_.globals[slot].is_nil()) slots.push_back(slot);
    }
    std::ranges::sort(slots, {}, [this](uint32_t slot) { return runtime_.global_names[slot]->view(); });
    output_.count(slots.size());
    for (const uint32_t slot : slots) {
        output_.text(runtime_.global_names[slot]->view());
        value(runtime_.globals[slot]);
    }
    flush();
}

void Writer::repairs() {
    output_.count(scheduler_.repairs.size());
    for (const Repair& repair : scheduler_.repairs) {
        script_number(*repair.script);
        output_.count(repair.offset);
        value(Value::of(repair.store));
    }
    flush();
}

}  // namespace bide::runtime
