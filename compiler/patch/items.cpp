#include "compiler/patch/items.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include "compiler/patch/similarity.hpp"
#include "vm/hash.hpp"
#include "vm/vecs.hpp"

namespace bide::compiler {

using vm::no_index;
using vm::Value;

namespace {

// How far to either side a reworded item is looked for, among those with no match. It keeps the work linear.
constexpr size_t reach_of_rewording = 8;

// So many of an item's own items say what it is. It keeps the work linear where many lists share a large one.
constexpr uint32_t most_items_described = 32;
// Deeper than any constant. A copy in a save may go on for ever.
constexpr uint32_t deepest_hashed = 300;

// "potion" may have become "healing potion" or "potoin", but "red potion" is no "blue potion", nor "wave 1" "wave 2".
bool is_renamed(const Item& old_item, const Item& new_item, double score) {
    constexpr double nearly_equal = 0.8;
    constexpr double respelled = 0.5;
    std::string_view first = old_item.label;
    std::string_view second = new_item.label;
    const auto digits = std::views::filter([](char letter) { return letter >= '0' && letter <= '9'; });
    if (!std::ranges::equal(first | digits, second | digits)) return false;
    if (score >= nearly_equal) return true;
    if (score < respelled || old_item.rest != new_item.rest) return false;
    const auto first_word = [](std::string_view text) { return text.substr(0, text.find(' ')); };
    const auto last_word = [](std::string_view text) { return text.substr(text.rfind(' ') + 1); };
    while (!first.empty() && !second.empty() && first_word(first) == first_word(second)) {
        const size_t length = first_word(first).size() + 1;
        for (std::string_view* text : {&first, &second}) text->remove_prefix(std::min(length, text->size()));
    }
    while (!first.empty() && !second.empty() && last_word(first) == last_word(second)) {
        const size_t length = last_word(first).size() + 1;
        for (std::string_view* text : {&first, &second}) text->remove_suffix(std::min(length, text->size()));
    }
    return first.empty() || second.empty() || similarity(first, second) >= respelled;
}

uint64_t key_of_label(const Item& item) {
    return item.label.empty() ? 0 : vm::combine(item.kind, vm::hash_text(item.label));
}

class ItemMatcher {
public:
    ItemMatcher(vm::Memory& memory, std::span<const Item> olds, std::span<const Item> news)
        : memory_{memory},
          olds_{olds},
          news_{news},
          matches_{olds.size(), no_index, &memory},
          taken_(news.size(), false, &memory) {}

    // All that holds even if some of the old items are unknown.
    void pair_certain() {
        pair_equal();
        pair_by([](const Item& item) { return item.is_named ? key_of_label(item) : 0; }, true);
        pair_by_marks();
    }

    void pair_all() {
        pair_certain();
        pair_by(key_of_label, true);
        pair_reworded();
        if (keeps_ids()) pair_by([](const Item& item) { return item.id; }, true);
        pair_by_position();
    }

    void pair_within_gaps() {
        match_within_gaps(matches_, news_.size(), [this](uint32_t old_index, uint32_t new_index) {
            return is_alike(olds_[old_index], news_[new_index]);
        });
    }

    vm::Vector<uint32_t> take() { return std::move(matches_); }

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

    static bool is_alike(const Item& old_item, const Item& new_item) {
        return old_item.label == new_item.label && old_item.kind == new_item.kind && old_item.id == new_item.id;
    }

    // Equal items keep their order. If their number has changed, those that are still in place go first.
    void pair_equal() {
        vm::HashMap<uint64_t, int64_t> gains{&memory_};
        for (const Item& item : olds_) --gains[item.hash];
        for (const Item& item : news_) ++gains[item.hash];
        for (uint32_t index = 0; index < std::min(olds_.size(), news_.size()); ++index) {
            if (olds_[index].hash == news_[index].hash && gains[olds_[index].hash] != 0) pair(index, index);
        }
        pair_by([](const Item& item) { return item.hash; }, false);
    }

    // An item is the one that has most of its marks, as a list that has gained a first item does.
    void pair_by_marks() {
        vm::HashMap<std::string_view, uint32_t> owners{&memory_};
        for (const uint32_t index : left_over(false)) {
            for (const std::string_view mark : news_[index].marks) owners.emplace(mark, index);
        }
        for (const uint32_t index : left_over(true)) {
            std::pmr::map<uint32_t, size_t> votes{&memory_};
            for (const std::string_view mark : olds_[index].marks) {
                if (const auto owner = owners.find(mark); owner != owners.end()) ++votes[owner->second];
            }
            for (const auto& [other, count] : votes) {
                const bool is_enough = count > 1 || (olds_[index].kind == news_[other].kind && !olds_[index].is_named);
                if (is_enough && count * 2 > olds_[index].marks.size() && !taken_[other]) pair(index, other);
            }
        }
    }

    // Ids that were given out anew say nothing.
    bool keeps_ids() const {
        for (uint32_t index = 0; index < matches_.size(); ++index) {
            if (matches_[index] != no_index && olds_[index].id != news_[matches_[index]].id) return false;
        }
        return true;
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

    // The place in `others` of the one that is most like `item` and has no equal in that, or their number.
    static size_t most_like(const Item& item, size_t place, std::span<const uint32_t> others,
                            std::span<const Item> items) {
        size_t best = others.size();
        double highest = 0;
        const size_t end = std::min(others.size(), place + reach_of_rewording + 1);
        for (size_t other = place - std::min(place, reach_of_rewording); other < end; ++other) {
            if (item.label.empty() || items[others[other]].kind != item.kind) continue;
            const double score = similarity(item.label, items[others[other]].label);
            if (score >= highest) best = score > highest ? other : others.size();
            highest = std::max(highest, score);
        }
        if (best == others.size()) return best;
        const bool is_near =
            item.kind == 0 ? highest >= least_similarity : is_renamed(item, items[others[best]], highest);
        return is_near ? best : others.size();
    }

    void pair_reworded() {
        const auto olds = left_over(true);
        const auto news = left_over(false);
        for (size_t place = 0; place < olds.size(); ++place) {
            const size_t best = most_like(olds_[olds[place]], place, news, news_);
            if (best < news.size() && most_like(news_[news[best]], best, olds, olds_) == place)
                pair(olds[place], news[best]);
        }
    }

    void pair_by_position() {
        const auto olds = left_over(true);
        if (has_moved_any(matches_)) return;
        // With another length, the last that is left over may have been pushed along or taken out.
        if (olds.empty() || (olds_.size() != news_.size() && olds.back() + 1 == olds_.size())) return;
        for (const uint32_t index : olds) {
            if (index < news_.size() && is_alike(olds_[index], news_[index])) pair(index, index);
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
    ItemMatcher matcher{memory, olds, news};
    matcher.pair_all();
    return matcher.take();
}

bool is_relaid(std::span<const uint32_t> matches) {
    uint32_t position = 0;
    return std::ranges::any_of(matches, [&position](uint32_t match) { return match != position++; });
}

bool has_moved_any(std::span<const uint32_t> matches) {
    uint32_t position = 0;
    return std::ranges::any_of(matches,
                               [&position](uint32_t match) { return match != position++ && match != no_index; });
}

void match_within_gaps(vm::Vector<uint32_t>& matches, size_t new_count,
                       const std::function<bool(uint32_t, uint32_t)>& fits) {
    vm::Vector<bool> taken(new_count, false, matches.get_allocator());
    for (const uint32_t match : matches) {
        if (match != no_index) taken[match] = true;
    }
    for (uint32_t begin = 0, end = 0; begin < matches.size(); begin = ++end) {
        while (end < matches.size() && matches[end] == no_index) ++end;
        const uint32_t new_begin = begin > 0 ? matches[begin - 1] + 1 : 0;
        const size_t new_end = end < matches.size() ? matches[end] : taken.size();
        if (new_end != new_begin + (end - begin)) continue;
        const auto first = taken.begin() + new_begin;
        if (std::count(first, first + (end - begin), true) > 0) continue;
        for (uint32_t index = begin, other = new_begin; index < end; ++index, ++other) {
            if (fits(index, other)) matches[index] = other;
        }
    }
}

uint64_t ConstantItems::hash_of(Value value, uint32_t depth) {
    if (value.is<vm::String>()) return vm::hash_text(value.as<vm::String>()->view());
    if (value.is<vm::Closure>()) {
        const vm::Function& function = *value.as<vm::Closure>()->function;
        vm::String* name = function.script->aliases.function(function);
        return name != nullptr ? ~vm::hash_text(name->view()) : 1;
    }
    if (value.is<vm::TextValue>()) {
        const vm::TextValue& text = *value.as<vm::TextValue>();
        // By its newest wording, so that neither adding an id nor rewording under one changes it.
        uint64_t hash = ~vm::hash_text(machine_.messages.newest(*text.message).wording->view());
        for (const Value part : text.values()) hash = vm::combine(hash, part.bits());
        return hash;
    }
    if (value.is<vm::Vec>()) return vm::hash_of_vec(*value.as<vm::Vec>());
    if (!is_table(value)) return vm::combine(1, value.bits());
    uint64_t hash = value.is<vm::List>() ? 2 : 3;
    const auto [known, is_new] = hashes_.try_emplace(value.as_cell(), hash);
    if (!is_new || depth == deepest_hashed) return known->second;
    const auto inner = [&](Value item) { return hash_of(item, depth + 1); };
    if (value.is<vm::List>()) {
        for (const Value item : value.as<vm::List>()->span()) hash = vm::combine(hash, inner(item));
    } else {
        machine_.maps.for_each(*value.as<vm::Map>(),
                               [&](Value key, Value item) { hash += vm::combine(inner(key), inner(item)); });
    }
    return hashes_[value.as_cell()] = hash;
}

Value ConstantItems::field(Value value, std::string_view key) {
    if (!value.is<vm::Map>()) return Value::nil();
    return machine_.maps.get(*value.as<vm::Map>(), Value::of(machine_.strings.pin(key)));
}

// The String or the Text in the field that names a Map, or nil.
Value ConstantItems::name_of(Value value) {
    for (const std::string_view key : {"id", "key", "name", "title", "label"}) {
        if (const Value name = field(value, key); name.is<vm::String>() || name.is<vm::TextValue>()) return name;
    }
    return Value::nil();
}

// What stands for a value in the item that holds it.
std::string_view ConstantItems::text_of(Value value) {
    if (value.is<vm::Map>()) value = name_of(value);
    if (value.is<vm::List>() && value.as<vm::List>()->size > 0) {
        const Value first = value.as<vm::List>()->items[0];
        value = first.is<vm::Map>() ? name_of(first) : first;
    }
    if (value.is<vm::Closure>() && value.as<vm::Closure>()->function->name != nullptr)
        return value.as<vm::Closure>()->function->name->view();
    if (value.is<vm::TextValue>()) return machine_.messages.newest(*value.as<vm::TextValue>()->message).wording->view();
    return value.is<vm::String>() ? value.as<vm::String>()->view() : std::string_view{};
}

namespace {

template <class Visit>
void for_first_items(const vm::Maps& maps, Value table, Visit visit) {
    const bool is_list = table.is<vm::List>();
    const uint32_t count = is_list ? table.as<vm::List>()->size : vm::Maps::end_of(*table.as<vm::Map>());
    for (uint32_t position = 0; position < std::min(count, most_items_described); ++position)
        visit(is_list ? table.as<vm::List>()->items[position] : maps.entry_at(*table.as<vm::Map>(), position).value);
}

}  // namespace

// Each once, with its name first. A text for an id is all that counts.
ConstantItems::Texts ConstantItems::texts_of(Value value) {
    Texts texts{&machine_.memory};
    if (!is_table(value)) return texts;
    const auto add = [&](Value item) {
        const std::string_view text = text_of(item);
        if (!text.empty() && std::ranges::count(texts, text) == 0) texts.push_back(text);
    };
    add(name_of(value));
    if (!field(value, "id").is<vm::String>()) for_first_items(machine_.maps, value, add);
    return texts;
}

// Its label is its first text that no neighbour has, and those before that are its kind. `texts` become its marks.
Item ConstantItems::item_of(Value value, Texts& texts, const std::function<bool(std::string_view)>& is_common) {
    if (!is_table(value)) return {hash_of(value), text_of(value)};
    Item item{.hash = hash_of(value), .label = {}, .kind = value.is<vm::List>() ? 2U : 3U};
    for (const std::string_view text : texts) {
        if (!is_common(text)) {
            item.label = text;
            break;
        }
        item.kind = vm::combine(item.kind, vm::hash_text(text));
    }
    const Value id = field(value, "id").is_nil() ? field(value, "key") : field(value, "id");
    if (!id.is_nil()) item.id = hash_of(id);
    // An id is never reworded.
    if (id.is<vm::String>()) item.kind = vm::combine(item.kind, item.id);
    item.is_named = !name_of(value).is_nil();
    for_first_items(machine_.maps, value, [&](Value inner) {
        if (text_of(inner) != item.label) item.rest += hash_of(inner);
    });
    std::erase_if(texts, is_common);
    item.marks = texts;
    return item;
}

vm::Vector<uint32_t> ConstantItems::match(std::span<const Value> olds, std::span<const Value> news, Extent extent) {
    vm::Memory& memory = machine_.memory;
    const auto hash = [this](Value value) { return hash_of(value); };
    if (std::ranges::equal(olds, news, {}, hash, hash)) {
        vm::Vector<uint32_t> matches(olds.size(), &memory);
        std::iota(matches.begin(), matches.end(), 0);
        return matches;
    }
    vm::Vector<Texts> texts{&memory};
    std::pmr::unordered_set<std::string_view> common{&memory};
    for (const std::span<const Value> values : {olds, news}) {
        std::pmr::unordered_set<std::string_view> seen{&memory};
        for (const Value value : values) {
            for (const std::string_view text : texts.emplace_back(texts_of(value))) {
                if (!seen.insert(text).second) common.insert(text);
            }
        }
    }
    vm::Vector<Item> items{&memory};
    const auto is_common = [&common](std::string_view text) { return common.contains(text); };
    for (const std::span<const Value> values : {olds, news}) {
        for (const Value value : values) items.push_back(item_of(value, texts[items.size()], is_common));
    }
    ItemMatcher matcher{memory, std::span{items}.first(olds.size()), std::span{items}.last(news.size())};
    if (extent == Extent::whole) {
        matcher.pair_all();
        matcher.pair_within_gaps();
    } else {
        matcher.pair_certain();
    }
    return matcher.take();
}

vm::Vector<Value> ConstantItems::match_keys(const vm::Map& olds, const vm::Map& news) {
    const auto is_made_anew = [](Value key) { return is_table(key) || key.is<vm::Closure>(); };
    const auto keys_of = [&](const vm::Map& map, auto is_wanted) {
        vm::Vector<Value> keys{&machine_.memory};
        machine_.maps.for_each(map, [&](Value key, Value /*item*/) {
            if (is_wanted(key)) keys.push_back(key);
        });
        return keys;
    };
    const auto new_keys = keys_of(news, is_made_anew);
    const auto matches = match(keys_of(olds, is_made_anew), new_keys);
    auto keys = keys_of(olds, [](Value /*key*/) { return true; });
    auto next = matches.begin();
    for (Value& key : keys) {
        if (!is_made_anew(key)) continue;
        key = *next != no_index ? new_keys[*next] : Value::nil();
        ++next;
    }
    return keys;
}

}  // namespace bide::compiler
