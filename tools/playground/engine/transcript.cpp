#include "tools/playground/engine/transcript.hpp"

#include <utility>

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_outputs_shown = 200;
constexpr std::size_t most_transcript_bytes = std::size_t{16} << 20U;

std::size_t bytes_of(const Output& output) { return (2 * sizeof(Output)) + output.text.size() + output.file.size(); }

}  // namespace

void add_output(std::deque<Output>& outputs, Output output) {
    if (outputs.size() == most_outputs_shown) outputs.pop_front();
    outputs.push_back(std::move(output));
}

void Transcript::add(std::uint64_t tick, std::deque<Output> outputs) {
    for (Output& output : outputs) bytes_ += bytes_of(outputs_.emplace(tick, std::move(output))->second);
    while (bytes_ > most_transcript_bytes) erase(0, outputs_.begin()->first);
}

void Transcript::erase(std::uint64_t first_tick, std::uint64_t last_tick) {
    for (auto next = outputs_.lower_bound(first_tick); next != outputs_.end() && next->first <= last_tick;) {
        bytes_ -= bytes_of(next->second);
        next = outputs_.erase(next);
    }
}

Json Transcript::shown_at(std::uint64_t tick) const {
    const auto end = outputs_.upper_bound(tick);
    auto next = end;
    for (std::size_t count = 0; count < most_outputs_shown && next != outputs_.begin(); ++count) --next;
    Json shown = Json::array();
    for (; next != end; ++next) {
        const Output& output = next->second;
        Json& each = shown.emplace_back();
        each["tick"] = next->first;
        each["kind"] = output.kind;
        each["text"] = output.text;
        each["place"] = place_json(output.file, output.line);
    }
    return shown;
}

}  // namespace bide::tools::playground
