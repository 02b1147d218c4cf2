#include "runtime/to_cpp/guesser.hpp"
#include "runtime/to_cpp/natives.hpp"

// What the operators and the built-ins give.
namespace bide::to_cpp {

namespace {

// A product with so large a constant is likely meant to lose its low bits, as in a generator of random numbers.
constexpr double least_scrambling_factor = 0x1p23;

uint32_t kinds_of_numbers(const Node& node, uint32_t left, uint32_t right) {
    if (((left | right) & Guess::fraction) != 0 || node.op == Op::Divide) return Guess::fraction;
    if (node.op == Op::Negate) return Guess::whole | Guess::minus_zero;
    if (node.op == Op::Modulo) return Guess::whole;
    if (node.op != Op::Multiply) return Guess::whole | (left & right & Guess::minus_zero);
    uint32_t kinds = Guess::whole | ((left | right) & Guess::minus_zero);
    for (const Operand& input : node.inputs) {
        if (input.is_constant() && input.constant.as_number() <= 0) kinds |= Guess::minus_zero;
        if (input.is_constant() && std::abs(input.constant.as_number()) >= least_scrambling_factor)
            kinds |= Guess::fraction;
    }
    return kinds;
}

uint32_t kinds_named(std::string_view types) {
    constexpr std::pair<std::string_view, uint32_t> kinds_by_name[] = {
        {"Nil", Guess::nil},       {"Bool", Guess::boolean},  {"Number", Guess::fraction},
        {"String", Guess::string}, {"Process", Guess::other}, {"Group", Guess::other},
    };
    uint32_t kinds = 0;
    while (!types.empty()) {
        const auto* found = std::ranges::find(kinds_by_name, runtime::take_until(types, " | "),
                                              &std::pair<std::string_view, uint32_t>::first);
        kinds |= found != std::end(kinds_by_name) ? found->second : uint32_t{Guess::unknown};
    }
    return kinds;
}

// Nothing where the table of built-ins says as much.
std::optional<uint32_t> kinds_of_maths(std::string_view name, std::span<const Guess> inputs) {
    uint32_t all = 0;
    for (const Guess& input : inputs) all |= input.kinds;
    const uint32_t numbers = (all & Guess::number) | ((all & Guess::unknown) != 0 ? uint32_t{Guess::fraction} : 0);
    if (is_one_of(name, {"len", "index_of", "floor", "ticks", "seen"}) || name.starts_with("bit_")) return Guess::whole;
    if (name == "random" && !inputs.empty()) return Guess::whole;
    if (is_one_of(name, {"ceil", "round", "sign"})) return Guess::whole | Guess::minus_zero;
    if (is_one_of(name, {"min", "max", "clamp"})) return numbers;
    if (name == "abs") return numbers & ~Guess::minus_zero;
    if (name == "vec") return inputs.size() == 2 ? Guess::vec2 : Guess::vec3;
    if (name == "rotated") return Guess::vec2;
    const uint32_t first = inputs.empty() ? 0 : inputs[0].kinds;
    if (name == "normalized") return first & (Guess::vec | Guess::unknown);
    if (name == "cross")
        return (first & (Guess::vec3 | Guess::unknown)) | ((first & Guess::vec2) != 0 ? uint32_t{Guess::fraction} : 0);
    if (name != "lerp") return std::nullopt;
    return (first & (Guess::vec | Guess::unknown)) | ((first & Guess::number) != 0 ? uint32_t{Guess::fraction} : 0);
}

}  // namespace

uint32_t kinds_of_arithmetic(const Node& node, uint32_t left, uint32_t right) {
    constexpr uint32_t scalar = Guess::number | Guess::unknown;
    const auto meet = [&](uint32_t first, uint32_t second) { return (left & first) != 0 && (right & second) != 0; };
    uint32_t kinds = meet(Guess::number, Guess::number) ? kinds_of_numbers(node, left, right) : 0;
    const uint32_t vague = meet(Guess::unknown, scalar) || meet(scalar, Guess::unknown) ? ~0U : 0;
    switch (node.op) {
        case Op::Add:
        case Op::Subtract: {
            const uint32_t alike = node.op == Op::Add ? Guess::vec | Guess::string : uint32_t{Guess::vec};
            kinds |= left & right & (alike | Guess::unknown);
            if ((left & Guess::unknown) != 0) kinds |= right & alike;
            if ((right & Guess::unknown) != 0) kinds |= left & alike;
            if (meet(Guess::unknown, Guess::number) || meet(Guess::number, Guess::unknown)) kinds |= Guess::fraction;
            return kinds;
        }
        case Op::Multiply:
            if ((left & scalar) != 0) kinds |= right & Guess::vec;
            if ((right & scalar) != 0) kinds |= left & Guess::vec;
            return kinds | (vague & Guess::unknown);
        case Op::Divide:
            if ((right & scalar) != 0) kinds |= left & (Guess::vec | Guess::unknown);
            return kinds | (meet(Guess::number, Guess::unknown) ? uint32_t{Guess::fraction} : 0);
        case Op::Modulo: return kinds | (vague & Guess::fraction);
        default: return kinds | (left & (Guess::vec | Guess::unknown));
    }
}

Guess Guesser::follow_native(const Node& node, std::span<const Guess> inputs) {
    const vm::Native& native = node.native();
    const std::string_view name = built_in_name(node);
    if (is_handed_over(node)) return call(*scripts_.helper_of(native).function, inputs);
    if (name == "spawn" || name == "spawn_for") {
        const std::span<const Guess> spawned = inputs.subspan(name == "spawn" ? 0 : 1);
        for (const int number : spawned[0].sites) {
            if (const vm::Function* function = sites_[number].function) call(*function, spawned.subspan(1));
        }
        return {Guess::other};
    }
    if (name == "push" || name == "insert") add_item(inputs[0], {}, inputs.back());
    if (name == "remove") add_item(inputs[0], {}, {Guess::nil});
    if (is_one_of(name, {"pop", "remove_at", "pick", "remove"})) return items_of(inputs[0]);
    if (name == "copy" || name == "slice") return inputs[0];
    if (name == "filled") return list_made_by(node, inputs[1]);
    if (name == "keys") return list_made_by(node, keys_of(inputs[0]));
    if (name == "values") return list_made_by(node, items_of(inputs[0]));
    if (name == "split") return list_made_by(node, {Guess::string});
    if (name == "sum") return {items_of(inputs[0]).kinds | Guess::whole};
    if (name == "in") return {Guess::boolean};
    if (const auto kinds = kinds_of_maths(name, inputs)) return {*kinds};
    const BuiltInRow* row = row_of(name);
    return {row != nullptr ? kinds_named(row->result) : uint32_t{Guess::unknown}};
}

}  // namespace bide::to_cpp
