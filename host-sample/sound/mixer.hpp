// Adds up the sounds that are playing. It knows nothing of devices or threads.
#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace sample {

class Mixer {
public:
    static constexpr std::size_t block_size = 512;
    /// Of each sound, so that a crowd's steps cannot push out the bell.
    static constexpr std::size_t most_voices = 4;
    /// No sample goes past it.
    static constexpr float ceiling = 0.9F;
    using Block = std::array<float, block_size>;

    Mixer();

    /// The volume is kept within 0 to 1, and a name that is no sound's is ignored. A sound that is asked for twice
    /// between two blocks plays once, at the greater volume. Past `most_voices`, its oldest voice fades out.
    void play(std::string_view name, double volume);

    /// It is one block late, so that it can turn the volume down before a peak.
    Block next_block();

private:
    struct Voice {
        float volume = 0;
        std::size_t position = 0;
    };
    struct Sound {
        std::string_view name;
        std::vector<float> samples;
        std::vector<Voice> voices;  ///< The oldest is first.
    };

    Block add_voices();

    std::vector<Sound> sounds_;
    Block ahead_{};
    float gain_ = 1;
};

}  // namespace sample
