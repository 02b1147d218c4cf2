#include "tools/analysis/built_in_types.hpp"

#include <unordered_map>

namespace bide::tools::analysis {

const BuiltInType* built_in_type(const Node& callee) {
    using namespace kinds;
    using enum BuiltInType::Work;
    constexpr BuiltInType arithmetic{only_gives, number, {number, number, number}};
    static const std::unordered_map<std::string_view, BuiltInType> all{
        {"print", {other, nil}},
        {"assert", {other, nil}},
        {"str", {only_gives, string}},
        {"type", {only_gives, string}},
        {"num", {only_gives, number | nil, {number | string}}},
        {"len", {only_gives, number, {list | map | string}}},
        {"copy", {only_gives, any}},
        {"push", {changes_first, nil, {list}}},
        {"reverse", {changes_first, nil, {list}}},
        {"pop", {changes_first, any, {list}}},
        {"insert", {changes_first, nil, {list, number}}},
        {"remove_at", {changes_first, any, {list, number}}},
        {"filled", {only_gives, list, {number}}},
        {"sort", {changes_first, nil, {list, function | nil}}},
        {"keys", {only_gives, list, {map}}},
        {"values", {only_gives, list, {map}}},
        {"has", {only_gives, boolean, {list | map | string}}},
        {"remove", {changes_first, any, {map}}},
        {"slice", {only_gives, list | string, {list | string, number, number}}},
        {"index_of", {only_gives, number, {list | string}}},
        {"split", {only_gives, list, {string, string}}},
        {"join", {only_gives, string, {list, string}}},
        {"replace", {only_gives, string, {string, string, string}}},
        {"trim", {only_gives, string, {string}}},
        {"ascii_upper", {only_gives, string, {string}}},
        {"ascii_lower", {only_gives, string, {string}}},
        {"starts_with", {only_gives, boolean, {string, string}}},
        {"ends_with", {only_gives, boolean, {string, string}}},
        {"fixed", {only_gives, string, {number, number}}},
        {"random", {other, number, {number, number}}},
        {"spawn_for", {other, process, {object | nil, function}}},
        {"start", {other, process, {string, object | nil}}},
        {"await", {other, any, {process}}},
        {"take", {other, any, {process}}},
        {"cancel", {other, nil, {process | nil}}},
        {"skip", {other, nil, {process | nil}}},
        {"pause", {other, nil, {process | nil}}},
        {"resume", {other, nil, {process | nil}}},
        {"alive", {only_gives, boolean, {process | object | nil}}},
        {"current", {only_gives, process}},
        {"lock", {other, any, {string}}},
        {"raise", {other, nil, {string}}},
        {"on", {other, process, {string, function}}},
        {"inbox", {other, process, {string}}},
        {"wait", {other, nil, {number}}},
        {"wait_ticks", {other, nil, {number}}},
        {"skipping", {only_gives, boolean}},
        {"abs", arithmetic},
        {"floor", arithmetic},
        {"ceil", arithmetic},
        {"round", arithmetic},
        {"min", arithmetic},
        {"max", arithmetic},
        {"clamp", arithmetic},
        {"lerp", arithmetic},
        {"sqrt", arithmetic},
        {"pow", arithmetic},
        {"exp", arithmetic},
        {"log", arithmetic},
        {"sin", arithmetic},
        {"cos", arithmetic},
        {"tan", arithmetic},
        {"atan2", arithmetic},
        {"ticks", arithmetic},
        {"time", arithmetic},
    };
    const auto found = all.find(built_in_of(callee));
    return found != all.end() ? &found->second : nullptr;
}

}  // namespace bide::tools::analysis
