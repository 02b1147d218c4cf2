#include "sound/sounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace sample {

namespace {

enum class Wave : std::uint8_t { sine, square, saw, noise };

/// A sound is the sum of the notes that have its name.
struct Note {
    std::string_view sound;
    Wave wave;
    double start;  ///< In seconds.
    double length;
    double first_pitch;  ///< In hertz. For noise, the middle of its band.
    double last_pitch;
    double loudness;
    double rise = 0.004;  ///< The seconds that it takes to swell. It dies away over its whole length.
};

using enum Wave;
constexpr auto notes = std::to_array<Note>({
    {"step", noise, 0, 0.06, 700, 300, 0.12},
    {"step", sine, 0, 0.06, 140, 90, 0.12},
    {"swing", noise, 0, 0.18, 700, 3200, 0.6, 0.07},
    {"shoot", saw, 0, 0.16, 900, 260, 0.2},
    {"shoot", noise, 0, 0.08, 3500, 2000, 0.12},
    {"hit", noise, 0, 0.1, 1800, 500, 0.35},
    {"hit", square, 0, 0.12, 200, 80, 0.25},
    {"hurt", saw, 0, 0.28, 420, 140, 0.3},
    {"hurt", noise, 0, 0.12, 1200, 600, 0.2},
    {"fall", square, 0, 0.6, 300, 60, 0.25},
    {"fall", noise, 0.3, 0.1, 1500, 900, 0.2},
    {"fall", noise, 0.42, 0.2, 900, 300, 0.2},
    // Two notes that are a little apart beat against each other.
    {"ghost", sine, 0, 0.8, 330, 880, 0.25, 0.2},
    {"ghost", sine, 0, 0.8, 337, 893, 0.2, 0.2},
    {"possess", sine, 0, 0.5, 880, 220, 0.22, 0.1},
    {"possess", sine, 0, 0.5, 893, 227, 0.18, 0.1},
    {"possess", square, 0.35, 0.25, 110, 110, 0.2},
    {"lever", noise, 0, 0.04, 2500, 2500, 0.3},
    {"lever", noise, 0.1, 0.06, 1200, 900, 0.3},
    {"lever", square, 0.1, 0.12, 160, 120, 0.2},
    {"gate", saw, 0, 0.8, 55, 70, 0.25, 0.1},
    {"gate", noise, 0, 0.8, 400, 700, 0.3, 0.1},
    {"gate", square, 0.65, 0.25, 100, 60, 0.25},
    {"door", saw, 0, 0.4, 170, 290, 0.2, 0.12},
    {"door", noise, 0.32, 0.15, 400, 200, 0.25},
    {"door", sine, 0.32, 0.18, 110, 70, 0.3},
    {"chest", saw, 0, 0.2, 140, 230, 0.18, 0.06},
    {"chest", square, 0.18, 0.2, 587.3, 587.3, 0.15},
    {"chest", square, 0.28, 0.2, 740, 740, 0.15},
    {"chest", square, 0.38, 0.45, 880, 880, 0.15},
    {"heart", sine, 0, 0.2, 659.3, 659.3, 0.25},
    {"heart", sine, 0.09, 0.2, 880, 880, 0.25},
    {"heart", sine, 0.18, 0.4, 1318.5, 1318.5, 0.25},
    {"rune", sine, 0, 0.9, 587.3, 587.3, 0.25, 0.03},
    {"rune", sine, 0.05, 0.8, 880, 880, 0.15, 0.03},
    {"rune", sine, 0.1, 0.6, 1763, 1763, 0.08, 0.03},
    // A church bell's partials: the hum, prime, minor third, fifth and nominal, and two above. The high ones die first.
    {"bell", sine, 0, 3.5, 146.8, 146.8, 0.12},
    {"bell", sine, 0, 3, 293.7, 293.7, 0.14},
    {"bell", sine, 0, 2.4, 349.2, 349.2, 0.11},
    {"bell", sine, 0, 1.5, 440, 440, 0.05},
    {"bell", sine, 0, 2, 587.3, 587.3, 0.16},
    {"bell", sine, 0, 1, 881, 881, 0.07},
    {"bell", sine, 0, 0.6, 1219, 1219, 0.05},
    {"bell", noise, 0, 0.04, 3000, 2000, 0.1},
    {"letter", square, 0, 0.03, 440, 440, 0.08},
    {"move", square, 0, 0.06, 587.3, 587.3, 0.12},
    {"pick", square, 0, 0.08, 587.3, 587.3, 0.14},
    {"pick", square, 0.06, 0.14, 880, 880, 0.14},
    {"save", sine, 0, 0.25, 440, 440, 0.22},
    {"save", sine, 0.12, 0.4, 587.3, 587.3, 0.25},
});

constexpr double whole_turn = 2 * std::numbers::pi;

std::size_t samples_in(double seconds) { return static_cast<std::size_t>(std::lround(seconds * samples_in_a_second)); }

class Oscillator {
public:
    double next(Wave wave, double pitch) {
        const double step = whole_turn * pitch / samples_in_a_second;
        if (wave == noise) return next_noise(step);
        angle_ += step;
        // A wave with true corners would be harsh, and would alias.
        const int last_harmonic = wave == sine ? 1 : 9;
        double sum = 0;
        for (int harmonic = 1; harmonic <= last_harmonic; harmonic += wave == square ? 2 : 1)
            sum += std::sin(angle_ * harmonic) / harmonic;
        return sum;
    }

private:
    // White noise through a band-pass filter, at a strength that does not depend on the band.
    double next_noise(double step) {
        const double white = 2.0 * static_cast<double>(random_()) / std::minstd_rand::max() - 1;
        low_ += step * band_;
        band_ += step * (white - low_ - band_);
        return band_ / std::sqrt(step);
    }

    double angle_ = 0;
    double low_ = 0;
    double band_ = 0;
    std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): a sound is the same in every run.
};

void add_note(const Note& note, std::vector<float>& samples) {
    const std::size_t first = samples_in(note.start);
    const std::size_t count = samples_in(note.length);
    samples.resize(std::max(samples.size(), first + count));
    Oscillator oscillator;
    for (std::size_t index = 0; index < count; ++index) {
        const double part = static_cast<double>(index) / static_cast<double>(count);
        const double pitch = note.first_pitch * std::pow(note.last_pitch / note.first_pitch, part);
        const double envelope = std::min(1.0, part * note.length / note.rise) * (1 - part) * (1 - part);
        samples[first + index] += static_cast<float>(note.loudness * envelope * oscillator.next(note.wave, pitch));
    }
}

}  // namespace

std::vector<std::string_view> sound_names() {
    std::vector<std::string_view> names;
    for (const Note& note : notes) {
        if (std::ranges::find(names, note.sound) == names.end()) names.push_back(note.sound);
    }
    return names;
}

bool is_sound(std::string_view name) { return std::ranges::find(notes, name, &Note::sound) != notes.end(); }

std::vector<float> synthesise(std::string_view name) {
    std::vector<float> samples;
    for (const Note& note : notes) {
        if (note.sound == name) add_note(note, samples);
    }
    return samples;
}

}  // namespace sample
