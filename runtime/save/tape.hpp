#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

namespace bide::runtime {

// Calls that are to be made later, in order. Each is a lambda that takes a `Target&` and captures only plain data.
// They lie end to end, as a std::function for each would take several times the memory.
template <class Target>
class Tape {
public:
    template <class Call>
    void add(const Call& call) {
        static_assert(std::is_trivially_copyable_v<Call>);
        struct Entry {
            Player player;
            Call call;
        };
        const Entry entry{[](const std::byte* bytes, Target& target) {
                              std::array<std::byte, sizeof(Entry)> copy;
                              std::memcpy(copy.data(), bytes, sizeof copy);
                              std::bit_cast<Entry>(copy).call(target);
                              return sizeof copy;
                          },
                          call};
        const auto* first = reinterpret_cast<const std::byte*>(&entry);
        bytes_.insert(bytes_.end(), first, first + sizeof entry);
    }

    bool is_over() const { return played_ == bytes_.size(); }

    void play_next(Target& target) {
        Player player = nullptr;
        std::memcpy(static_cast<void*>(&player), &bytes_[played_], sizeof player);
        played_ += player(&bytes_[played_], target);
    }

    // It keeps its memory.
    void clear() {
        bytes_.clear();
        played_ = 0;
    }

private:
    // Makes the call whose entry is there, and gives the entry's size.
    using Player = size_t (*)(const std::byte* entry, Target& target);

    std::vector<std::byte> bytes_;
    size_t played_ = 0;
};

}  // namespace bide::runtime
