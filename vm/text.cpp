#include "vm/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "base/names.hpp"
#include "base/utf8.hpp"
#include "vm/showing.hpp"

namespace bide::vm {

namespace {

char* write_whole(char* output, int64_t whole) {
    return std::to_chars(output, output + longest_number_text, whole).ptr;
}

char* write_view(char* output, std::string_view text) { return std::ranges::copy(text, output).out; }

// For a short text, this is quicker than a call. Both sides must have room up to a whole number of words.
void copy_in_words(char* output, const char* text, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        std::memcpy(output + offset, text + offset, sizeof(uint64_t));
        BIDE_HIDE(offset);
    }
}

template <class Output>
void append_quoted(Output& output, std::string_view text) {
    const auto add = [&output](std::string_view part) { output.append(part.data(), part.data() + part.size()); };
    add("\"");
    while (!text.empty()) {
        const char32_t point = base::first_code_point(text);
        const size_t size = base::sequence_size(text[0]);
        switch (point) {
            case '\n': add("\\n"); break;
            case '\t': add("\\t"); break;
            case '\r': add("\\r"); break;
            case '"': add("\\\""); break;
            case '\\': add("\\\\"); break;
            case '{': add("\\{"); break;
            case '}': add("\\}"); break;
            default:
                if (point < 0x20 || (point >= 0x7F && point < 0xA0)) {
                    add(fmt::format("\\u{{{:X}}}", static_cast<uint32_t>(point)));
                } else {
                    add(text.substr(0, size));
                }
        }
        text.remove_prefix(size);
    }
    add("\"");
}

// Writes containers with a list of its own, as data may nest deeper than the C++ stack allows.
class Writer {
public:
    Writer(Machine& machine, TextBuffer& output, size_t limit, bool counts_steps)
        : machine_{machine},
          output_{output},
          limit_{limit},
          counts_steps_{counts_steps},
          levels_{&machine.memory},
          open_{&machine.memory} {}

    // Tells whether all of it fitted.
    bool write(Value value) {
        begin(value);
        while (!levels_.empty() && output_.size() <= limit_) {
            if (counts_steps_) machine_.meter.charge(1);
            const Level level = levels_.back();
            if (level.container.is<List>()) {
                continue_list(*level.container.as<List>(), level);
            } else if (level.container.is<Instance>()) {
                continue_instance(*level.container.as<Instance>(), level);
            } else {
                continue_map(*level.container.as<Map>(), level);
            }
        }
        return output_.size() <= limit_;
    }

private:
    struct Level {
        Value container;
        uint32_t position = 0;
        bool has_items = false;
        bool after_bracketed_key = false;
    };

    void add(std::string_view text) { output_.append(text.data(), text.data() + text.size()); }

    // Just enough to pass the limit. The rest is never looked at, as nothing may be counting steps.
    std::string_view shortened(std::string_view text) const {
        if (text.size() <= limit_) return text;
        size_t end = limit_ + 1;
        while (end < text.size() && base::is_continuation(text[end])) ++end;
        return text.substr(0, end);
    }

    void add_string(std::string_view text, bool quoted) {
        if (counts_steps_) machine_.meter.charge_items(text.size());
        text = shortened(text);
        if (quoted) {
            append_quoted(output_, text);
        } else {
            add(text);
        }
    }

    void add_function(String* name) {
        add(name != nullptr ? "<fn " : "<fn");
        if (name != nullptr) add(name->view());
        add(">");
    }

    void add_number(double number) {
        char digits[longest_number_text];
        output_.append(digits, write_number(digits, number));
    }

    void add_vec(const Vec& vec) {
        for (uint32_t position = 0; position < vec.size; ++position) {
            add(position == 0 ? "vec(" : ", ");
            add_number(vec.parts[position]);
        }
        add(")");
    }

    void add_text(const TextValue& text) {
        TextBuffer shown{&machine_.memory};
        if (counts_steps_) {
            append_shown(machine_, shown, text);
        } else {
            append_glimpse(machine_, shown, text, limit_);
        }
        add_string(view_of(shown), true);
    }

    void begin(Value value) {
        if (value.is_number()) {
            add_number(value.as_number());
        } else if (!value.is_cell()) {
            add(value.is_bool() ? (value == Value::boolean(true) ? "true" : "false") : "nil");
        } else {
            begin_cell(value);
        }
    }

    void begin_cell(Value value) {
        switch (value.as_cell()->kind) {
            case Kind::string: return add_string(value.as<String>()->view(), true);
            case Kind::list: return begin_container(value, "[", "...]");
            case Kind::map: return begin_container(value, "{", "...}");
            case Kind::instance:
                add(machine_.structs.structure_of(*value.as<Instance>()).name->view());
                return begin_container(value, "(", "...)");
            case Kind::bound_method: return add_function(value.as<BoundMethod>()->function->name);
            case Kind::text: return add_text(*value.as<TextValue>());
            case Kind::group: return add(fmt::format("<Group {}>", value.as<Group>()->name->view()));
            case Kind::vec: return add_vec(*value.as<Vec>());
            case Kind::closure: return add_function(value.as<Closure>()->function->name);
            case Kind::native: return add_function(value.as<Native>()->name);
            case Kind::method: return add_function(value.as<Method>()->native->name);
            case Kind::process: return add(fmt::format("<Process {}>", value.as<Strand>()->number));
            case Kind::object: {
                const Object& object = *value.as<Object>();
                return add(object.is_gone() ? "<gone>"
                                            : fmt::format("<{} {}>", object.type->name->view(), object.serial));
            }
            case Kind::free:
            case Kind::box:
            case Kind::store:
            case Kind::fault:
            case Kind::fork: break;
        }
    }

    void begin_container(Value container, std::string_view opening, std::string_view rest_if_inside_itself) {
        add(opening);
        if (!open_.insert(container.as_cell()).second) return add(rest_if_inside_itself);
        levels_.push_back({container});
    }

    void end(std::string_view bracket) {
        add(bracket);
        open_.erase(levels_.back().container.as_cell());
        levels_.pop_back();
    }

    void continue_list(const List& list, Level level) {
        if (level.position == list.size) return end("]");
        if (level.position > 0) add(", ");
        ++levels_.back().position;
        begin(list.items[level.position]);
    }

    void continue_instance(Instance& instance, Level level) {
        const auto& fields = machine_.structs.structure_of(instance).fields;
        if (level.position == fields.size()) return end(")");
        if (level.position > 0) add(", ");
        add(fields[level.position].name->view());
        add(": ");
        ++levels_.back().position;
        begin(instance.fields()[level.position]);
    }

    void continue_map(const Map& map, Level level) {
        // A load drops removed entries, so passing them takes no step.
        level.position = levels_.back().position = Maps::next_present(map, level.position);
        if (level.position == Maps::end_of(map)) return end("}");
        const MapEntry entry = machine_.maps.entry_at(map, level.position);
        if (level.after_bracketed_key) {
            add("]");
        } else {
            if (level.has_items) add(", ");
            if (!entry.key.is<String>()) {
                add("[");
                levels_.back().after_bracketed_key = true;
                return begin(entry.key);
            }
            const std::string_view key = shortened(entry.key.as<String>()->view());
            add_string(key, !base::is_name(key));
        }
        add(": ");
        levels_.back() = {level.container, level.position + 1, true, false};
        begin(entry.value);
    }

    Machine& machine_;
    TextBuffer& output_;
    size_t limit_;
    bool counts_steps_;
    Vector<Level> levels_;
    std::pmr::unordered_set<const Cell*> open_;
};

BIDE_NOINLINE String* interpolate_any(Machine& machine, std::span<const Value> parts) {
    // "{log}..." in a loop appends, as `log + ...` does.
    String* first = parts[0].is<String>() ? parts[0].as<String>() : nullptr;
    TextBuffer rest{&machine.memory};
    size_t length = 0;
    for (const Value part : parts.subspan(first != nullptr ? 1 : 0)) {
        const size_t start = rest.size();
        append_text(machine, rest, part);
        if (part.is<String>()) {
            length += part.as<String>()->length;
        } else {
            length += part.is_number() ? rest.size() - start : base::count_code_points(view_of(rest).substr(start));
        }
    }
    if (first == nullptr) return machine.strings.make(view_of(rest), length);
    return rest.size() == 0 ? first : machine.strings.append(first, view_of(rest), length);
}

BIDE_NOINLINE char* write_other_number(char* output, double number) {
    if (std::isnan(number)) return write_view(output, "nan");
    if (number < 0) *output++ = '-';
    if (std::isinf(number)) return write_view(output, "inf");

    // The shortest digits that read back the same, laid out by JavaScript's rules.
    char scientific[longest_number_text];
    char* end = std::to_chars(scientific, std::end(scientific), std::abs(number), std::chars_format::scientific).ptr;
    char* mark = std::find(scientific, end, 'e');
    int exponent = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
    if (exponent < -6 || exponent > 20) {
        output = write_view(std::copy(scientific, mark, output), exponent < 0 ? "e-" : "e+");
        return std::to_chars(output, output + 3, std::abs(exponent)).ptr;
    }
    const std::string_view digits{scientific, std::remove(scientific, mark, '.')};
    if (exponent < 0) return write_view(std::fill_n(write_view(output, "0."), -exponent - 1, '0'), digits);
    const size_t whole_digits = static_cast<size_t>(exponent) + 1;
    if (digits.size() <= whole_digits)
        return std::fill_n(write_view(output, digits), whole_digits - digits.size(), '0');
    return write_view(write_view(write_view(output, digits.substr(0, whole_digits)), "."), digits.substr(whole_digits));
}

}  // namespace

char* write_number(char* output, double number) {
    if (std::abs(number) < 0x1p53) {
        const auto whole = static_cast<int64_t>(number);
        if (static_cast<double>(whole) == number) return write_whole(output, whole);
    }
    return write_other_number(output, number);
}

void append_text(Machine& machine, TextBuffer& output, Value value) {
    if (value.is<String>()) {
        const std::string_view text = value.as<String>()->view();
        if (output.size() + text.size() > max_items) Strings::too_long();
        machine.meter.charge_items(text.size());
        const size_t size = output.size();
        output.resize(size + text.size());
        text.copy(output.data() + size, text.size());
    } else if (value.is_number()) {
        const size_t size = output.size();
        output.reserve(size + longest_number_text);
        output.resize(static_cast<size_t>(write_number(output.data() + size, value.as_number()) - output.data()));
    } else if (value.is<TextValue>()) {
        append_shown(machine, output, *value.as<TextValue>());
    } else if (!Writer{machine, output, max_items, true}.write(value)) {
        Strings::too_long();
    }
}

std::string describe(Machine& machine, Value value, size_t limit) {
    TextBuffer output{&machine.memory};
    if (Writer{machine, output, limit, false}.write(value)) return std::string{view_of(output)};
    while (base::is_continuation(output[limit])) --limit;
    return std::string{view_of(output).substr(0, limit)} + "...";
}

std::string quote(std::string_view text) {
    std::string output;
    append_quoted(output, text.substr(0, base::valid_prefix(text)));
    return output;
}

// Most join a few Numbers and Strings that are too short to cost a step each, and need no buffer that can grow.
BIDE_FLATTEN String* interpolate(Machine& machine, std::span<const Value> parts) {
    constexpr size_t longest_part = Meter::items_in_a_step;
    char text[LongString::least_size];
    size_t size = 0;
    size_t continuations = 0;
    for (const Value part : parts) {
        if (size + longest_part >= sizeof text) return interpolate_any(machine, parts);
        if (part.is<String>() && part.as<String>()->size < longest_part) {
            String& string = *part.as<String>();
            copy_in_words(text + size, string.data(), string.size);
            size += string.size;
            continuations += string.size - string.length;
        } else if (part.is_number()) {
            size = static_cast<size_t>(write_number(text + size, part.as_number()) - text);
        } else {
            return interpolate_any(machine, parts);
        }
    }
    if (parts[0].is<String>()) {
        if (parts[0].as<String>()->size == size) return parts[0].as<String>();
        machine.meter.charge_items(size);
    }
    String* joined = machine.strings.make_blank(size, size - continuations);
    copy_in_words(joined->data(), text, size);
    return joined;
}

}  // namespace bide::vm
