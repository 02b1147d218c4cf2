#include "vm/showing.hpp"

#include "base/utf8.hpp"
#include "base/wording.hpp"

namespace bide::vm {

namespace {

class TextShower {
public:
    TextShower(Machine& machine, TextBuffer& output, size_t limit, bool counts_steps)
        : machine_{machine}, output_{output}, limit_{limit}, counts_steps_{counts_steps} {}

    // Tells whether all of it fitted. TextValue::deepest bounds the recursion.
    bool show(const TextValue& text) {
        const Messages& messages = machine_.messages;
        const Message& message = messages.newest(*text.message);
        const auto translation =
            messages.translator != nullptr ? messages.translator->translate(message) : std::nullopt;
        const std::string_view wording = translation ? std::string_view{translation->wording} : message.wording->view();
        if (counts_steps_) machine_.meter.charge(1 + wording.size() / Meter::items_in_a_step);
        work_ += work_for_a_text + wording.size();
        base::WordingParts parts{&machine_.memory};
        base::parse_wording(wording, parts);
        for (uint32_t next = 0; next < parts.size() && fits();) {
            const base::WordingPart& part = parts[next++];
            const Value value = part.is_placeholder() ? text.values()[text.message->position_of(part.text)] : Value{};
            switch (part.kind) {
                case PartKind::words: add(part.text); break;
                case PartKind::escape: base::append_code_point(output_, part.next); break;
                case PartKind::value: add_value(value); break;
                case PartKind::plural:
                    next = 1 + plural_arm(parts, next, value, translation ? translation->rules : messages.source_rules);
                    break;
                case PartKind::select: next = 1 + select_arm(parts, next, value); break;
                case PartKind::arm:
                case PartKind::end_of_arm: next = part.next; break;
            }
        }
        return fits();
    }

private:
    using PartKind = base::WordingPart::Kind;

    // A Text that repeats another, which repeats a third and so on, could take for ever and give no words at all.
    static constexpr size_t most_work = size_t{64} << 20;
    static constexpr size_t work_for_a_text = 512;

    bool fits() const { return output_.size() <= limit_ && work_ <= most_work; }

    void add(std::string_view words) {
        constexpr size_t longest_character = 4;
        if (words.size() > limit_)
            words = words.substr(0, base::valid_prefix(words.substr(0, limit_ + longest_character)));
        output_.append(words.data(), words.data() + words.size());
    }

    void add_value(Value value) {
        if (value.is<TextValue>()) {
            show(*value.as<TextValue>());
        } else if (value.is<String>() && !counts_steps_) {
            add(value.as<String>()->view());
        } else {
            append_text(machine_, output_, value);
        }
    }

    // The first arm from `first` on whose key `is_wanted`, or else `otherwise`.
    template <class IsWanted>
    static uint32_t find_arm(const base::WordingParts& parts, uint32_t first, uint32_t otherwise, IsWanted is_wanted) {
        for (uint32_t arm = first; arm != parts[first - 1].next; arm = parts[arm].next) {
            if (is_wanted(parts[arm].text)) return arm;
        }
        return otherwise;
    }

    static uint32_t arm_named(const base::WordingParts& parts, uint32_t first, std::string_view wanted) {
        const uint32_t other = find_arm(parts, first, first, [](std::string_view key) { return key == "other"; });
        return find_arm(parts, first, other, [wanted](std::string_view key) { return key == wanted; });
    }

    // Any other value reads as NaN, which is `other`.
    static uint32_t plural_arm(const base::WordingParts& parts, uint32_t first, Value value, base::PluralRules rules) {
        const double number = value.as_number();
        return find_arm(parts, first, arm_named(parts, first, rules.category_of(number)),
                        [number](std::string_view key) { return base::exact_number_of(key) == number; });
    }

    // A Text goes by its source, so that the language has no say.
    uint32_t select_arm(const base::WordingParts& parts, uint32_t first, Value value) {
        if (value.is<TextValue>()) value = Value::of(machine_.messages.newest(*value.as<TextValue>()->message).wording);
        return value.is<String>() ? arm_named(parts, first, value.as<String>()->view())
                                  : arm_named(parts, first, describe(machine_, value));
    }

    Machine& machine_;
    TextBuffer& output_;
    size_t limit_;
    bool counts_steps_;
    size_t work_ = 0;
};

}  // namespace

void append_shown(Machine& machine, TextBuffer& output, const TextValue& text) {
    if (!TextShower{machine, output, max_items, true}.show(text)) Strings::too_long();
}

void append_glimpse(Machine& machine, TextBuffer& output, const TextValue& text, size_t limit) {
    TextShower{machine, output, limit, false}.show(text);
}

}  // namespace bide::vm
