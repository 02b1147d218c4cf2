#include "play/recording.hpp"

#include <bide/files.hpp>
#include <charconv>
#include <utility>

#include "scene/text.hpp"

namespace sample {

namespace {

constexpr int longest_stretch = 1'000'000;
constexpr int farthest_mouse = 1'000'000;

Input continuation_of(const Input& input) {
    return {.held = input.held, .mouse_x = input.mouse_x, .mouse_y = input.mouse_y};
}

/// Reads one line at a time. After a mistake, the rest of that line is read to no effect.
class StepReader {
public:
    std::vector<Recording::Stretch> stretches;
    std::string mistake;

    void read(std::string_view line) {
        rest_ = line.substr(0, line.find('#'));
        rest_ = rest_.substr(0, rest_.find_last_not_of(blanks) + 1);
        const std::string_view step = word();
        if (step.empty()) return;
        if (step == "at") {
            move_mouse();
        } else if (step == "tap") {
            if (rest_.empty()) refuse("`tap` needs a key");
            tap(keys());
        } else if (step == "click") {
            move_mouse();
            tap(with_mouse(keys()));
        } else if (step == "drag") {
            drag();
        } else if (step == "with") {
            if (!add_to_next_frame(word())) refuse("`with` needs type, wheel, repeat or quit");
        } else if (add_to_next_frame(step)) {
            hold({});
        } else if (step.front() == '-' || (step.front() >= '0' && step.front() <= '9')) {
            const int frames = number(step, 1, longest_stretch);
            hold(keys(), static_cast<std::uint32_t>(frames));
        } else {
            refuse("there is no step '" + std::string(step) + "'; to press a key, write `tap KEY` or `FRAMES KEY`");
        }
        if (!rest_.empty()) refuse("'" + std::string(rest_) + "' is left over");
    }

private:
    using Keys = std::vector<std::string>;
    static constexpr std::string_view blanks = " \t";

    void refuse(std::string why) {
        if (mistake.empty()) mistake = std::move(why);
    }

    void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size())); }

    std::string_view word(std::string_view separators = blanks) {
        skip_blanks();
        const std::string_view found = rest_.substr(0, rest_.find_first_of(separators));
        rest_.remove_prefix(std::min(found.size() + 1, rest_.size()));
        skip_blanks();
        return found;
    }

    int number(std::string_view text, int least, int most) {
        int value = 0;
        const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (problem != std::errc() || stop != text.data() + text.size() || value < least || value > most) {
            refuse("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
                   ", but got '" + std::string(text) + "'");
        }
        return value;
    }

    Keys keys() {
        Keys names;
        while (!rest_.empty()) {
            std::string name(word(" \t+"));
            if (!is_key_name(name)) refuse("there is no key '" + name + "'");
            if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
        }
        return names;
    }

    std::string text() {
        std::string bytes;
        if (rest_.empty()) refuse("`type` needs some text");
        while (!rest_.empty()) {
            unsigned char byte = 0;
            const bool is_escape = rest_.size() >= 4 && rest_.starts_with("\\x") &&
                                   std::from_chars(&rest_[2], &rest_[2] + 2, byte, 16).ptr == &rest_[2] + 2;
            bytes += is_escape ? static_cast<char>(byte) : rest_.front();
            rest_.remove_prefix(is_escape ? 4 : 1);
        }
        return bytes;
    }

    bool add_to_next_frame(std::string_view step) {
        if (step == "type") {
            next_.typed += text();
        } else if (step == "wheel") {
            next_.wheel = number(word(), -farthest_mouse, farthest_mouse);
        } else if (step == "repeat") {
            next_.pressed = keys();
        } else if (step == "quit") {
            next_.wants_to_quit = true;
        } else {
            return false;
        }
        return true;
    }

    void move_mouse() {
        next_.mouse_x = number(word(), -farthest_mouse, farthest_mouse);
        next_.mouse_y = number(word(), -farthest_mouse, farthest_mouse);
    }

    static Keys with_mouse(Keys names) {
        names.emplace_back("mouse");
        return names;
    }

    void hold(Keys names, std::uint32_t frames = 1) {
        for (const std::string& name : names) {
            const bool was_held = !stretches.empty() && stretches.back().first.is_held(name);
            if (!was_held && !next_.was_pressed(name)) next_.pressed.push_back(name);
        }
        next_.held = std::move(names);
        stretches.push_back({next_, frames});
        next_ = continuation_of(next_);
    }

    void tap(Keys names) {
        hold(std::move(names));
        hold({});
    }

    void drag() {
        move_mouse();
        const Input start = next_;
        move_mouse();
        const Input end = continuation_of(std::exchange(next_, start));
        const Keys names = keys();
        hold(with_mouse(names));
        next_ = end;
        hold(with_mouse(names));
        tap(names);
    }

    std::string_view rest_;
    Input next_;
};

std::string escape_typing(std::string_view typed) {
    constexpr std::string_view digits = "0123456789abcdef";
    const bool is_text = is_utf8(typed);
    std::string text;
    for (const char letter : typed) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte > ' ' && (is_text || byte < 0x80) && letter != '#' && letter != '\\') {
            text += letter;
        } else {
            text += {'\\', 'x', digits[byte / 16U], digits[byte % 16U]};
        }
    }
    return text;
}

}  // namespace

bide::Result<Recording> Recording::parse(std::string_view text, const std::string& path) {
    const bide::Result<std::string> lines = decode_lines(text, path);
    if (!lines) return bide::Error{"recording", lines.error().message};
    text = *lines;
    StepReader reader;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        reader.read(line);
        if (!reader.mistake.empty())
            return bide::Error{"recording", path + ":" + std::to_string(number) + ": " + reader.mistake};
    }
    Recording recording;
    recording.stretches_ = std::move(reader.stretches);
    return recording;
}

bide::Result<Recording> Recording::read(const std::string& path) {
    const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path);
    if (!bytes) return bytes.error();
    return parse(std::string(bytes->begin(), bytes->end()), path);
}

std::optional<Input> Recording::next() {
    if (stretch_ == stretches_.size()) return std::nullopt;
    const Stretch& stretch = stretches_[stretch_];
    Input input = frame_ == 0 ? stretch.first : continuation_of(stretch.first);
    if (++frame_ == stretch.frames) {
        ++stretch_;
        frame_ = 0;
    }
    return input;
}

bool Recording::ever_holds(std::string_view key) const {
    return std::ranges::any_of(stretches_, [&](const Stretch& stretch) { return stretch.first.is_held(key); });
}

void Recording::add(const Input& input) {
    if (!stretches_.empty() && stretches_.back().frames < longest_stretch &&
        input == continuation_of(stretches_.back().first)) {
        ++stretches_.back().frames;
    } else {
        stretches_.push_back({input});
    }
}

std::string Recording::to_text() const {
    std::string text;
    Input before;
    for (const auto& [input, frames] : stretches_) {
        if (input.mouse_x != before.mouse_x || input.mouse_y != before.mouse_y)
            text += "at " + std::to_string(input.mouse_x) + " " + std::to_string(input.mouse_y) + "\n";
        std::string repeated;
        for (const std::string& key : input.pressed) {
            if (before.is_held(key)) repeated += " " + key;
        }
        if (!repeated.empty()) text += "with repeat" + repeated + "\n";
        if (!input.typed.empty()) text += "with type " + escape_typing(input.typed) + "\n";
        if (input.wheel != 0) text += "with wheel " + std::to_string(input.wheel) + "\n";
        if (input.wants_to_quit) text += "with quit\n";
        text += std::to_string(frames);
        for (const std::string& key : input.held) text += " " + key;
        text += "\n";
        before = input;
    }
    return text;
}

}  // namespace sample
