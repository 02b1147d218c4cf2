#include <algorithm>
#include <charconv>

#include "base/letter_case.hpp"
#include "base/utf8.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "vm/text.hpp"
#include "vm/vast_numbers.hpp"

namespace bide::runtime {

using vm::String;
using vm::Value;

size_t find_text(vm::Meter& meter, std::string_view text, std::string_view needle, size_t start) {
    if (needle.empty()) return start;
    size_t work = 0;
    while (text.size() - start >= needle.size()) {
        const size_t candidate = text[start] == needle[0] ? start : std::min(text.find(needle[0], start), text.size());
        work += candidate - start + needle.size();
        meter.charge_items(work);
        work %= vm::Meter::items_in_a_step;
        if (text.size() - candidate < needle.size()) break;
        if (text[candidate + needle.size() - 1] == needle.back() && text.substr(candidate, needle.size()) == needle)
            return candidate;
        start = candidate + 1;
    }
    return std::string_view::npos;
}

namespace {

// Gives each stretch of `text` between occurrences of `separator`, and whether it is the last.
template <class Visit>
void for_each_piece(vm::Meter& meter, std::string_view text, std::string_view separator, Visit visit) {
    for (size_t start = 0, pieces = 1;; ++pieces) {
        const size_t end = find_text(meter, text, separator, start);
        // Finding a piece and making something of it is dearer than going through an item.
        if (pieces % 4 == 0) meter.charge(1);
        visit(text.substr(start, end - start), end == std::string_view::npos);
        if (end == std::string_view::npos) return;
        start = end + separator.size();
    }
}

void append(vm::TextBuffer& output, std::string_view text) {
    if (output.size() + text.size() > vm::max_items) vm::Strings::too_long();
    output.append(text.data(), text.data() + text.size());
}

Value split(Invocation call) {
    Runtime& runtime = call.runtime;
    const std::string_view text = call.string(0).view();
    const std::string_view separator = call.string(1).view();
    vm::List* pieces = make_list(runtime.heap, 4);
    if (separator.empty()) {
        runtime.meter.charge_items(uint64_t{text.size()} * sizeof(Value));
        for (size_t offset = 0; offset < text.size(); offset += base::sequence_size(text[offset])) {
            push(runtime.heap, *pieces, Value::of(runtime.strings.character(&text[offset])));
        }
    } else {
        for_each_piece(runtime.meter, text, separator, [&](std::string_view piece, bool /*is_last*/) {
            push(runtime.heap, *pieces, call.make_string(piece));
        });
    }
    return Value::of(pieces);
}

Value join(Invocation call) {
    const std::span items = call.list(0).span();
    const std::string_view separator = call.string(1).view();
    call.runtime.meter.charge_items(uint64_t{items.size()} * (separator.size() + sizeof(Value)));
    vm::TextBuffer output{&call.runtime.memory};
    for (const Value& item : items) {
        if (&item != items.data()) append(output, separator);
        if (item.is<vm::TextValue>()) fail(vm::ErrorKind::type, "join: an item is a Text; {}", vm::text_hint);
        append_text(call.runtime, output, item);
    }
    return call.make_string(vm::view_of(output));
}

Value replace(Invocation call) {
    const std::string_view text = call.string(0).view();
    const std::string_view old_text = call.string(1).view();
    const std::string_view new_text = call.string(2).view();
    if (old_text.empty()) call.refuse("the text to replace is empty");
    vm::TextBuffer output{&call.runtime.memory};
    for_each_piece(call.runtime.meter, text, old_text, [&](std::string_view piece, bool is_last) {
        append(output, piece);
        if (is_last) return;
        call.runtime.meter.charge_items(new_text.size());
        append(output, new_text);
    });
    return call.make_string(vm::view_of(output));
}

// Unicode's White_Space property.
bool is_space(std::string_view text) {
    const char32_t point = base::first_code_point(text);
    if (point < 0x80) return point == ' ' || (point >= 0x09 && point <= 0x0D);
    return (point >= 0x2000 && point <= 0x200A) ||
           std::u32string_view{U"\x85\xA0\x1680\x2028\x2029\x202F\x205F\x3000"}.find(point) !=
               std::u32string_view::npos;
}

Value trim(Invocation call) {
    std::string_view text = call.string(0).view();
    call.runtime.meter.charge_items(text.size());
    while (!text.empty() && is_space(text)) text.remove_prefix(base::sequence_size(text[0]));
    while (!text.empty()) {
        size_t last = text.size() - 1;
        while (base::is_continuation(text[last])) --last;
        if (!is_space(text.substr(last))) break;
        text = text.substr(0, last);
    }
    return call.make_string(text);
}

template <char First>
Value change_case(Invocation call) {
    String& original = call.string(0);
    call.runtime.meter.charge_items(original.size);
    String* changed = call.runtime.strings.make_blank(original.size, original.length);
    std::ranges::transform(original.view(), changed->data(), [](char letter) {
        return letter >= First && letter < First + 26 ? static_cast<char>(letter ^ 0x20) : letter;
    });
    return Value::of(changed);
}

template <base::LetterCase Wanted>
Value in_case(Invocation call) {
    String& original = call.string(0);
    if (original.is_ascii()) return change_case < Wanted == base::LetterCase::upper ? 'a' : 'A' > (call);
    // Each character is searched for in a table.
    call.runtime.meter.charge_items(uint64_t{original.size} * 8);
    vm::Text changed{&call.runtime.memory};
    base::append_in_case(changed, original.view(), Wanted);
    if (changed.size() > vm::max_items) vm::Strings::too_long();
    return call.make_string(changed);
}

// The first `length` characters of `unit` written over and over, between two texts.
Value with_repeats(Runtime& runtime, std::string_view before, String& unit, double length, std::string_view after) {
    if (length > vm::max_items) vm::Strings::too_long();
    const auto count = static_cast<uint64_t>(length);
    const uint64_t size = count / unit.length * unit.size + runtime.strings.offset_of(&unit, count % unit.length);
    const uint64_t total = before.size() + size + after.size();
    if (total > vm::max_items) vm::Strings::too_long();
    runtime.meter.charge_items(total);
    String* made =
        runtime.strings.make_blank(total, base::count_code_points(before) + count + base::count_code_points(after));
    char* const start = std::ranges::copy(before, made->data()).out;
    // Each copy doubles what is there, so a short unit costs no more than a long one.
    for (uint64_t done = unit.view().copy(start, size); done < size; done *= 2)
        std::copy_n(start, std::min(done, size - done), start + done);
    std::ranges::copy(after, start + size);
    return Value::of(made);
}

template <bool AtStart>
Value padded(Invocation call) {
    if (call[0].is<vm::TextValue>()) call.wrong_type(0, "a String");
    const double width = call.number(1);
    String& fill = call.count > 2 ? call.string(2) : *call.runtime.strings.character(" ");
    if (width != std::floor(width)) call.refuse("the width must be whole");
    if (fill.size == 0) call.refuse("the fill is empty");
    String* text = interpolate(call.runtime, {call.arguments, 1});
    if (width <= text->length) return Value::of(text);
    return AtStart ? with_repeats(call.runtime, "", fill, width - text->length, text->view())
                   : with_repeats(call.runtime, text->view(), fill, width - text->length, "");
}

Value repeated(Invocation call) {
    String& unit = call.string(0);
    const double count = call.number(1);
    if (count < 0 || count != std::floor(count)) call.refuse("the count must be whole and not negative");
    return unit.size == 0 ? call[0] : with_repeats(call.runtime, "", unit, count * unit.length, "");
}

template <bool AtStart>
Value has_affix(Invocation call) {
    const std::string_view text = call.string(0).view();
    const std::string_view affix = call.string(1).view();
    call.runtime.meter.charge_items(std::min(text.size(), affix.size()));
    return Value::boolean(AtStart ? text.starts_with(affix) : text.ends_with(affix));
}

Value fixed(Invocation call) {
    constexpr int most_digits = 20;
    const double number = call.number(0);
    const double wanted = call.number(1);
    if (wanted < 0 || wanted > most_digits || wanted != std::floor(wanted))
        call.refuse("the digits must be a whole number from 0 to 20");
    if (!std::isfinite(number)) return Value::of(interpolate(call.runtime, {call.arguments, 1}));
    const int digits = static_cast<int>(wanted);
    // to_chars rounds an exact half to even, so one is written whole and rounded here. Only odd multiples of
    // 2^-(digits + 1) are exact halves.
    const bool is_half = std::abs(number) < 0x1p52 && vm::modulo(std::ldexp(std::abs(number), digits + 1), 2) == 1;
    char text[400];
    text[1] = '0';
    char* begin = text + 2;
    char* end = nullptr;
    if (std::abs(number) < 0x1p53) {
        const int written = digits + (is_half ? 1 : 0);
        end = std::to_chars(begin, std::end(text), std::abs(number), std::chars_format::fixed, written).ptr;
    } else {
        end = vm::write_vast(begin, std::abs(number));
        if (digits > 0) *end++ = '.';
        end = std::fill_n(end, digits, '0');
    }
    if (is_half) {
        end -= digits == 0 ? 2 : 1;
        char* digit = end - 1;
        for (; *digit == '9' || *digit == '.'; --digit) {
            if (*digit == '9') *digit = '0';
        }
        ++*digit;
        begin = std::min(begin, digit);
    }
    // A result of zero has no sign, as -0 has none in `str`.
    if (number < 0 && std::any_of(begin, end, [](char digit) { return digit > '0'; })) *--begin = '-';
    return Value::of(call.runtime.strings.make({begin, end}, static_cast<size_t>(end - begin)));
}

}  // namespace

void define_string_built_ins(Runtime& runtime) { define_built_ins(runtime, {BIDE_STRING_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
