#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>

#include "sound/mixer.hpp"
#include "sound/sounds.hpp"

namespace sample {
namespace {

using Samples = std::vector<float>;

float peak_of(std::span<const float> samples) {
    float peak = 0;
    for (const float value : samples) peak = std::max(peak, std::abs(value));
    return peak;
}

float largest_jump(const Samples& samples) {
    Samples jumps(samples.size());
    std::adjacent_difference(samples.begin(), samples.end(), jumps.begin());
    return peak_of(jumps);
}

/// The amplitude of one pitch, in the twentieth of a second from `start`.
double strength_at(const Samples& samples, double start, double pitch) {
    constexpr std::size_t count = samples_in_a_second / 20;
    const auto first = static_cast<std::size_t>(start * samples_in_a_second);
    std::complex<double> sum;
    for (std::size_t index = 0; index < count; ++index) {
        const double angle = 2 * std::numbers::pi * pitch * static_cast<double>(index) / samples_in_a_second;
        sum += double{samples.at(first + index)} * std::polar(1.0, angle);
    }
    return 2 * std::abs(sum) / count;
}

int strongest_pitch(const Samples& samples, double start) {
    std::pair<double, int> strongest;
    for (int pitch = 50; pitch < 1500; pitch += 5)
        strongest = std::max(strongest, {strength_at(samples, start, pitch), pitch});
    return strongest.second;
}

void listen(Mixer& mixer, int blocks, Samples& heard) {
    for (int count = 0; count < blocks; ++count) {
        const Mixer::Block block = mixer.next_block();
        heard.insert(heard.end(), block.begin(), block.end());
    }
}

TEST(Sounds, AreKnownByName) {
    const std::vector<std::string_view> names{"step",    "swing",  "shoot", "hit",  "hurt",  "fall",  "ghost",
                                              "possess", "lever",  "gate",  "door", "chest", "heart", "rune",
                                              "bell",    "letter", "move",  "pick", "save"};
    EXPECT_EQ(sound_names(), names);
    EXPECT_TRUE(std::ranges::all_of(names, is_sound));
    EXPECT_FALSE(is_sound("trumpet"));
    EXPECT_EQ(synthesise("trumpet"), Samples{});
}

TEST(Sounds, AreAudibleAndCentredAndBeginAndEndInSilence) {
    for (const std::string_view name : sound_names()) {
        SCOPED_TRACE(name);
        const Samples samples = synthesise(name);
        EXPECT_GT(peak_of(samples), 0.05);
        EXPECT_LT(peak_of(samples), 0.7);
        EXPECT_NEAR(std::reduce(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size()), 0, 0.002);
        EXPECT_LT(peak_of(std::span(samples).first(4)), peak_of(samples) / 50);
        EXPECT_LT(peak_of(std::span(samples).last(48)), 0.001);
    }
}

TEST(Sounds, HaveTheirLengthsAndPitches) {
    EXPECT_EQ(synthesise("letter").size(), 1440U);
    EXPECT_EQ(synthesise("bell").size(), 168'000U);
    EXPECT_NEAR(strongest_pitch(synthesise("save"), 0.02), 440, 5);
    EXPECT_NEAR(strongest_pitch(synthesise("save"), 0.26), 587, 5);
    EXPECT_NEAR(strongest_pitch(synthesise("fall"), 0), 282, 10);
    EXPECT_NEAR(strongest_pitch(synthesise("fall"), 0.25), 144, 10);
}

TEST(Sounds, TheBellsHumOutlastsItsHighPartials) {
    const Samples bell = synthesise("bell");
    EXPECT_NEAR(strongest_pitch(bell, 0.05), 587, 5);
    EXPECT_GT(strength_at(bell, 0.05, 349), 10 * strength_at(bell, 0.05, 740));
    EXPECT_NEAR(strongest_pitch(bell, 2.5), 147, 5);
}

TEST(Mixer, AddsSoundsAtTheirVolumesAndThenFallsSilent) {
    Mixer mixer;
    mixer.play("save", 0.25);
    mixer.play("save", 0.5);
    mixer.play("save", 0.125);
    mixer.play("step", 7);
    mixer.play("bell", -1);
    mixer.play("hit", std::numeric_limits<double>::quiet_NaN());
    mixer.play("trumpet", 1);
    Samples heard;
    listen(mixer, 60, heard);
    Samples expected(heard.size());
    for (const auto& [name, volume] : {std::pair{"step", 1.0F}, {"save", 0.5F}}) {
        std::size_t index = Mixer::block_size;
        for (const float value : synthesise(name)) expected.at(index++) += value * volume;
    }
    EXPECT_EQ(heard, expected);
}

TEST(Mixer, TurnsADinDownWithoutFlatteningItAndThenRecovers) {
    Mixer mixer;
    Samples heard;
    for (int round = 0; round < 20; ++round) {
        for (const std::string_view name : sound_names()) mixer.play(name, 1);
        listen(mixer, 2, heard);
    }
    listen(mixer, 400, heard);
    EXPECT_NEAR(peak_of(heard), Mixer::ceiling - 0.02, 0.0201);
    EXPECT_LT(std::ranges::count_if(heard, [](float value) { return std::abs(value) > Mixer::ceiling - 0.001; }), 30);
    heard.clear();
    mixer.play("save", 1);
    listen(mixer, 60, heard);
    EXPECT_EQ(peak_of(heard), peak_of(synthesise("save")));
}

TEST(Mixer, FadesOutTheOldestVoiceOfASoundThatHasTooMany) {
    Mixer mixer;
    Samples heard;
    mixer.play("rune", 1);
    for (std::size_t count = 0; count < Mixer::most_voices; ++count) {
        listen(mixer, 1, heard);
        mixer.play("rune", 1e-6);
    }
    listen(mixer, 2, heard);
    EXPECT_GT(peak_of(std::span(heard).last(Mixer::block_size)), 0.1);
    listen(mixer, 1, heard);
    EXPECT_LT(peak_of(std::span(heard).last(Mixer::block_size)), 1e-5);
    EXPECT_LT(peak_of(std::span(heard).last(Mixer::block_size + 20)), 0.02);
    EXPECT_LE(largest_jump(heard), largest_jump(synthesise("rune")));
}

}  // namespace
}  // namespace sample
