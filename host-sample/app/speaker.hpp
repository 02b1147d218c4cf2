// Sends a Mixer's sound to the audio device.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sound/mixer.hpp"

namespace sample {

class Speaker {
public:
    /// With no audio device, it is silent. It must go before `SDL_Quit`.
    Speaker();
    Speaker(const Speaker&) = delete;
    Speaker& operator=(const Speaker&) = delete;
    ~Speaker();

    void play(std::string_view sound, double volume);

private:
    std::uint32_t device_ = 0;
    std::optional<Mixer> mixer_;  ///< SDL's audio thread uses it too.
};

}  // namespace sample
