// The game's sounds, which are made from the table in sounds.cpp.
#pragma once

#include <string_view>
#include <vector>

namespace sample {

constexpr int samples_in_a_second = 48'000;

std::vector<std::string_view> sound_names();
bool is_sound(std::string_view name);

/// One channel, from -1 to 1, that begins and ends in silence. Empty if there is no such sound.
std::vector<float> synthesise(std::string_view name);

}  // namespace sample
