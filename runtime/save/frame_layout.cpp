#include "runtime/save/frame_layout.hpp"

#include <algorithm>
#include <tuple>

namespace bide::runtime {

using Role = vm::Live::Role;

FrameLayout::FrameLayout(std::pmr::memory_resource& memory, vm::Script& owner, const vm::ResumePoint& place)
    : script{&owner},
      point{&place},
      pc{&owner.code[place.pc]},
      function{&owner.function_at(pc)},
      described{&memory},
      remade{&memory} {
    for (uint32_t index = place.live; index != vm::no_index; index = owner.lives[index].parent) {
        const vm::Live& live = owner.lives[index];
        (live.role == Role::constant || live.role == Role::pattern ? remade : described).push_back(live);
    }
    std::ranges::sort(described, {}, [](const vm::Live& live) {
        const std::string_view name = live.role == Role::variable ? live.value.as<vm::String>()->view() : "";
        return std::tuple{live.begin, live.role, live.end, name};
    });
}

}  // namespace bide::runtime
