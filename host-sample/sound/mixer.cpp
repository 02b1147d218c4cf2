#include "sound/mixer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sound/sounds.hpp"

namespace sample {

namespace {

/// What the gain wins back in each block, once a loud moment is over.
constexpr float gain_recovery = 0.02F;

float part_of_block(std::size_t index) { return static_cast<float>(index) / Mixer::block_size; }

float safe_gain(const Mixer::Block& block) {
    float peak = Mixer::ceiling;
    for (const float value : block) peak = std::max(peak, std::abs(value));
    return Mixer::ceiling / peak;
}

}  // namespace

Mixer::Mixer() {
    for (const std::string_view name : sound_names()) sounds_.push_back({name, synthesise(name), {}});
}

void Mixer::play(std::string_view name, double volume) {
    const auto sound = std::ranges::find(sounds_, name, &Sound::name);
    if (sound == sounds_.end() || std::isnan(volume) || volume <= 0) return;
    if (sound->voices.empty() || sound->voices.back().position > 0) sound->voices.emplace_back();
    Voice& voice = sound->voices.back();
    voice.volume = std::max(voice.volume, static_cast<float>(std::min(volume, 1.0)));
}

Mixer::Block Mixer::add_voices() {
    Block sum{};
    for (Sound& sound : sounds_) {
        const std::size_t length = sound.samples.size();
        bool fades = sound.voices.size() > most_voices;
        for (Voice& voice : sound.voices) {
            for (std::size_t index = 0; index < block_size && voice.position < length; ++index)
                sum[index] += sound.samples[voice.position++] * voice.volume * (fades ? 1 - part_of_block(index) : 1);
            if (std::exchange(fades, false)) voice.position = length;
        }
        std::erase_if(sound.voices, [&](const Voice& voice) { return voice.position == length; });
    }
    return sum;
}

Mixer::Block Mixer::next_block() {
    Block block = std::exchange(ahead_, add_voices());
    const float last_gain = std::min({gain_ + gain_recovery, safe_gain(block), safe_gain(ahead_)});
    for (std::size_t index = 0; index < block_size; ++index)
        block[index] *= std::lerp(gain_, last_gain, part_of_block(index));
    gain_ = last_gain;
    return block;
}

}  // namespace sample
