#include "app/speaker.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <cstring>

#include "sound/sounds.hpp"

namespace sample {

Speaker::Speaker() {
    SDL_AudioSpec format{};
    format.freq = samples_in_a_second;
    format.format = AUDIO_F32SYS;
    format.channels = 1;
    format.samples = Mixer::block_size;
    format.userdata = this;
    // As no change of format is allowed, SDL converts for the device, and always asks for one block.
    format.callback = [](void* speaker, Uint8* bytes, int /*size*/) {
        const Mixer::Block block = static_cast<Speaker*>(speaker)->mixer_->next_block();
        std::memcpy(bytes, block.data(), sizeof block);
    };
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) device_ = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
    if (device_ == 0) return;
    mixer_.emplace();
    SDL_PauseAudioDevice(device_, 0);
}

Speaker::~Speaker() {
    if (mixer_) SDL_CloseAudioDevice(device_);
}

void Speaker::play(std::string_view sound, double volume) {
    if (!mixer_) return;
    SDL_LockAudioDevice(device_);
    mixer_->play(sound, volume);
    SDL_UnlockAudioDevice(device_);
}

}  // namespace sample
