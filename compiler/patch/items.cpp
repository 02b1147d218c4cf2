#include "compiler/patch/items.hpp"

#include <algorithm>

#include "compiler/patch/similarity.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

using vm::no_index;
using vm::Value;

namespace {

// How far to either side a reworded item is looked for, among those with no match. It keeps the work linear.
constexpr size_t reach_of_rewording = 8;

class ItemMatcher {
public:
    ItemMatcher(vm::Memory& memory, std::span<const Item> olds, std::span<const Item> news)
        : memory_{memory},
          olds_{olds},
          news_{news},
          matches_{olds.size(), no_index, &memory},
          taken_(news.size(), false, &memory) {}

    vm::Vector<uint32_t> run() {
        for (uint32_t index = 0; index < std::min(olds_.size(), news_.size()); ++index) {
            if (olds_[index].hash == news_[index].hash) pair(index, index);
        }
        pair_by([](const Item& item) { return item.hash; }, false);
        pair_by([](const Item& item) { return item.label.empty() ? 0 : vm::hash_text(item.label); }, true);
        pair_reworded();
        pair_by_position();
        return std::move(matches_);
    }

private:
    void pair(uint32_t old_index, uint32_t new_index) {
        matches_[old_index] = new_index;
        taken_[new_index] = true;
    }

    vm::Vector<uint32_t> left_over(bool of_olds) const {
        vm::Vector<uint32_t> indexes{&memory_};
        for (uint32_t index = 0; index < (of_olds ? olds_ : news_).size(); ++index) {
            if (of_olds ? matches_[index] == no_index : !taken_[index]) indexes.push_back(index);
        }
        return indexes;
    }

    // A key of zero is none. Equal items are as good as each other, so only a label must be the only one.
    template <class Key>
    void pair_by(Key key, bool must_be_unique) {
        std::pmr::multimap<uint64_t, uint32_t> candidates{&memory_};
        vm::HashMap<uint64_t, uint32_t> counts{&memory_};
        for (const uint32_t index : left_over(false)) {
            candidates.emplace(key(news_[index]), index);
            ++counts[key(news_[index])];
        }
        const auto olds = left_over(true);
        for (const uint32_t index : olds) ++counts[key(olds_[index])];
        for (const uint32_t index : olds) {
            const uint64_t wanted = key(olds_[index]);
            const auto found = candidates.lower_bound(wanted);
            if (wanted == 0 || found == candidates.end() || found->first != wanted) continue;
            if (must_be_unique && counts[wanted] != 2) continue;
            pair(index, found->second);
            candidates.erase(found);
        }
    }

    // The place in `others` of the one that is most like `label` and has no equal in that, or their number.
    static size_t most_like(std::string_view label, size_t place, std::span<const uint32_t> others,
                            std::span<const Item> items) {
        size_t best = others.size();
        double highest = 0;
        const size_t end = std::min(others.size(), place + reach_of_rewording + 1);
        for (size_t other = place - std::min(place, reach_of_rewording); other < end; ++other) {
            const double score = similarity(label, items[others[other]].label);
            if (score >= highest) best = score > highest ? other : others.size();
            highest = std::max(highest, score);
        }
        return !label.empty() && highest >= least_similarity ? best : others.size();
    }

    void pair_reworded() {
        const auto olds = left_over(true);
        const auto news = left_over(false);
        for (size_t place = 0; place < olds.size(); ++place) {
            const size_t best = most_like(olds_[olds[place]].label, place, news, news_);
            if (best < news.size() && most_like(news_[news[best]].label, best, olds, olds_) == place)
                pair(olds[place], news[best]);
        }
    }

    void pair_by_position() {
        const auto olds = left_over(true);
        for (uint32_t index = 0; index < matches_.size(); ++index) {
            if (matches_[index] != no_index && matches_[index] != index) return;
        }
        // With another length, the last that is left over may have been pushed along or taken out.
        if (olds.empty() || (olds_.size() != news_.size() && olds.back() + 1 == olds_.size())) return;
        for (const uint32_t index : olds) {
            if (index < news_.size() && olds_[index].label == news_[index].label) pair(index, index);
        }
    }

    vm::Memory& memory_;
    std::span<const Item> olds_;
    std::span<const Item> news_;
    vm::Vector<uint32_t> matches_;
    vm::Vector<bool> taken_;
};

}  // namespace

vm::Vector<uint32_t> match_items(vm::Memory& memory, std::span<const Item> olds, std::span<const Item> news) {
    return ItemMatcher{memory, olds, news}.run();
}

bool is_relaid(std::span<const uint32_t> matches) {
    uint32_t position = 0;
    return std::ranges::any_of(matches, [&position](uint32_t match) { return match != position++; });
}

uint64_t ConstantItems::hash_of(Value value) {
    if (value.is<vm::String>()) return vm::hash_text(value.as<vm::String>()->view());
    if (value.is<vm::Closure>()) {
        vm::String* name = value.as<vm::Closure>()->function->name;
        return name != nullptr ? ~vm::hash_text(name->view()) : 1;
    }
    if (!value.is<vm::List>() && !value.is<vm::Map>()) return vm::combine(1, value.bits());
    if (const auto known = hashes_.find(value.as_cell()); known != hashes_.end()) return known->second;
    uint64_t hash = value.is<vm::List>() ? 2 : 3;
    if (value.is<vm::List>()) {
        for (const Value item : value.as<vm::List>()->span()) hash = vm::combine(hash, hash_of(item));
    } else {
        machine_.maps.for_each(*value.as<vm::Map>(),
                               [&](Value key, Value item) { hash += vm::combine(hash_of(key), hash_of(item)); });
    }
    return hashes_[value.as_cell()] = hash;
}

// A Map is named by its `id`, `key` or `name`; otherwise it is, as a List is, by its first String.
std::string_view ConstantItems::label_of(Value value) {
    if (value.is<vm::String>()) return value.as<vm::String>()->view();
    vm::String* label = nullptr;
    const auto offer = [&label](Value item) {
        if (label == nullptr && item.is<vm::String>()) label = item.as<vm::String>();
    };
    if (value.is<vm::List>()) std::ranges::for_each(value.as<vm::List>()->span(), offer);
    if (value.is<vm::Map>()) {
        for (const std::string_view key : {"id", "key", "name"})
            offer(machine_.maps.get(*value.as<vm::Map>(), Value::of(machine_.strings.pin(key))));
        machine_.maps.for_each(*value.as<vm::Map>(), [&](Value /*key*/, Value item) { offer(item); });
    }
    return label != nullptr ? label->view() : std::string_view{};
}

Item ConstantItems::item_of(Value value) { return {hash_of(value), label_of(value)}; }

vm::Vector<uint32_t> ConstantItems::match(const vm::List& olds, const vm::List& news) {
    const auto items_of = [this](const vm::List& list) {
        vm::Vector<Item> items{&machine_.memory};
        for (const Value item : list.span()) items.push_back(item_of(item));
        return items;
    };
    return match_items(machine_.memory, items_of(olds), items_of(news));
}

}  // namespace bide::compiler
