#include "compiler/patch/alignment.hpp"

#include <algorithm>

namespace bide::compiler {

namespace {

struct Pair {
    uint32_t old_position;
    uint32_t new_position;
};

// From `begin` up to `end` on both sides.
struct Gap {
    Pair begin;
    Pair end;

    uint32_t old_size() const { return end.old_position - begin.old_position; }
    uint32_t new_size() const { return end.new_position - begin.new_position; }
};

class Aligner {
public:
    Aligner(vm::Memory& memory, std::span<const Fingerprint> old_items, std::span<const Fingerprint> new_items)
        : memory_{memory}, old_{old_items}, new_{new_items}, matches_{old_items.size(), vm::no_index, &memory} {}

    vm::Vector<uint32_t> run() {
        const Gap whole{{0, 0}, {static_cast<uint32_t>(old_.size()), static_cast<uint32_t>(new_.size())}};
        if (match_in_order(whole, &Fingerprint::exact)) return std::move(matches_);
        // Each match may settle others near it, one at a time. Past this much work, what is left counts as ambiguous.
        int64_t work = 16 * static_cast<int64_t>(old_.size() + new_.size()) + 100'000;
        for (vm::Vector<Gap> gaps{1, whole, &memory_}; !gaps.empty() && work > 0;) {
            Gap gap = gaps.back();
            gaps.pop_back();
            if (gap.old_size() == 0 || gap.new_size() == 0) continue;
            work -= gap.old_size() + gap.new_size();
            // A repeated statement has a clear place only if none of its copies was added or removed.
            vm::Vector<Pair> anchors = pairs_in(gap, &Fingerprint::exact, 1);
            if (anchors.empty()) anchors = pairs_in(gap, &Fingerprint::exact, UINT32_MAX);
            if (anchors.empty()) match_alike(gap);
            for (const Pair anchor : anchors) {
                matches_[anchor.old_position] = anchor.new_position;
                gaps.push_back({gap.begin, anchor});
                gap.begin = {anchor.old_position + 1, anchor.new_position + 1};
            }
            if (!anchors.empty()) gaps.push_back(gap);
        }
        return std::move(matches_);
    }

private:
    using Key = uint64_t Fingerprint::*;

    bool match_in_order(Gap gap, Key key) {
        const auto old_part = old_.subspan(gap.begin.old_position, gap.old_size());
        if (!std::ranges::equal(old_part, new_.subspan(gap.begin.new_position, gap.new_size()), {}, key, key))
            return false;
        for (uint32_t index = 0; index < gap.old_size(); ++index)
            matches_[gap.begin.old_position + index] = gap.begin.new_position + index;
        return true;
    }

    void match_alike(Gap gap) {
        if (match_in_order(gap, &Fingerprint::likeness)) return;
        for (const Pair pair : pairs_in(gap, &Fingerprint::likeness, 1))
            matches_[pair.old_position] = pair.new_position;
    }

    // Pairs off the items whose key is on both sides equally often, and at most `most` times.
    vm::Vector<Pair> pairs_in(Gap gap, Key key, uint32_t most) {
        using Item = std::pair<uint64_t, uint32_t>;
        const auto sorted = [&](std::span<const Fingerprint> items, uint32_t begin, uint32_t end) {
            vm::Vector<Item> keyed{&memory_};
            for (uint32_t position = begin; position < end; ++position)
                keyed.emplace_back(items[position].*key, position);
            std::ranges::sort(keyed);
            return keyed;
        };
        const auto olds = sorted(old_, gap.begin.old_position, gap.end.old_position);
        const auto news = sorted(new_, gap.begin.new_position, gap.end.new_position);
        vm::Vector<Pair> pairs{&memory_};
        auto others = news.begin();
        for (auto first = olds.begin(); first != olds.end();) {
            const uint64_t wanted = first->first;
            const auto is_past = [wanted](const Item& item) { return item.first > wanted; };
            const auto last = std::find_if(first, olds.end(), is_past);
            others = std::find_if(others, news.end(), [wanted](const Item& item) { return item.first >= wanted; });
            const auto count = std::find_if(others, news.end(), is_past) - others;
            if (count == last - first && static_cast<uint32_t>(count) <= most) {
                for (; first != last; ++first, ++others) pairs.push_back({first->second, others->second});
            }
            first = last;
        }
        std::ranges::sort(pairs, {}, &Pair::old_position);
        return longest_in_order(pairs);
    }

    // Those left out have crossed others, which the check for crossing then sees.
    vm::Vector<Pair> longest_in_order(const vm::Vector<Pair>& pairs) {
        vm::Vector<uint32_t> ends{&memory_};  // The last pair of the best run of each length.
        vm::Vector<uint32_t> before{&memory_};
        for (uint32_t index = 0; index < pairs.size(); ++index) {
            const auto place = std::ranges::lower_bound(ends, pairs[index].new_position, {},
                                                        [&](uint32_t end) { return pairs[end].new_position; });
            before.push_back(place == ends.begin() ? vm::no_index : place[-1]);
            if (place == ends.end()) {
                ends.push_back(index);
            } else {
                *place = index;
            }
        }
        vm::Vector<Pair> run{ends.size(), &memory_};
        uint32_t index = ends.empty() ? vm::no_index : ends.back();
        for (size_t length = run.size(); length > 0; --length, index = before[index]) run[length - 1] = pairs[index];
        return run;
    }

    vm::Memory& memory_;
    std::span<const Fingerprint> old_;
    std::span<const Fingerprint> new_;
    vm::Vector<uint32_t> matches_;
};

}  // namespace

vm::Vector<uint32_t> align(vm::Memory& memory, std::span<const Fingerprint> old_items,
                           std::span<const Fingerprint> new_items) {
    return Aligner{memory, old_items, new_items}.run();
}

}  // namespace bide::compiler
