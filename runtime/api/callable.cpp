// Keeps a copy of a host's function, so that the host need not compile that for each.
#include "bide/detail/callable.hpp"

#include <cstddef>
#include <cstring>
#include <memory>

namespace bide::detail {

Callable take(Erased erased) {
    const Recipe& recipe = *erased.recipe;
    // The plain `new` is the one that a game replaces, so this aligns by hand.
    std::size_t size = recipe.size + recipe.alignment - 1;
    auto room = std::make_unique<std::byte[]>(size);
    void* place = room.get();
    std::align(recipe.alignment, recipe.size, place, size);
    const Lifetime* lifetime = recipe.lifetime;
    if (lifetime != nullptr) {
        lifetime->move(erased.function, place);
    } else {
        std::memcpy(place, erased.function, recipe.size);
    }
    auto destroy = [lifetime, block = room.release()](void* function) {
        if (lifetime != nullptr) lifetime->destroy(function);
        delete[] block;
    };
    return {.invoke = recipe.invoke,
            .state = std::shared_ptr<void>(place, destroy),
            .parameters = recipe.parameters,
            .required = recipe.required,
            .variadic = recipe.variadic,
            .takes_call = recipe.takes_call,
            .shapes = recipe.shapes,
            .result = recipe.result};
}

}  // namespace bide::detail
