// `wrong-argument`: a call that a native, a method or a built-in would refuse.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "runtime/tooling/resolved_syntax.hpp"
#include "runtime/tooling/text.hpp"
#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

std::string argument_title(const Node& call, std::size_t index, const Review& review) {
    const Node& callee = Call{call}.callee();
    return fmt::format("argument {} of `{}`", index + 1, member_name(callee).value_or(review.spelling(callee)));
}

/// A method gets its first parameter from the instance.
std::size_t without_receiver(const vm::Function& function, std::size_t count) {
    return function.is_method() ? count - 1 : count;
}

void check_count(const Node& call, std::size_t fewest, std::size_t most, const Review& review) {
    const std::uint32_t given = Call{call}.arguments().size();
    if (given >= fewest && given <= most) return;
    review.warn(warning::wrong_argument, call.span,
                vm::wrong_count_message(review.spelling(Call{call}.callee()), static_cast<std::uint32_t>(fewest),
                                        static_cast<std::uint32_t>(most), given),
                given < fewest ? "add what is missing" : "leave out the rest");
}

void check_described_call(const Node& call, const NativeDescription& native, const Review& review) {
    const auto& parameters = native.parameters;
    const auto required = std::ranges::count(parameters, false, &ParameterDescription::optional);
    check_count(call, static_cast<std::size_t>(required), native.variadic ? vm::Native::any_number : parameters.size(),
                review);
    Nodes arguments = Call{call}.arguments();
    for (std::size_t index = 0; !arguments.empty() && index < parameters.size(); ++index) {
        const Node& argument = arguments.take();
        review.check_fit(warning::wrong_argument, argument_title(call, index, review), argument,
                         parameters[index].type);
    }
}

void check_overloaded_call(const Node& call, const NativeDescription& native, const Review& review) {
    std::vector<Finding> objections;
    const Review trial{review.script, review.meanings, review.project, review.types, objections};
    for (const NativeDescription* form : native.forms()) {
        objections.clear();
        check_described_call(call, *form, trial);
        if (objections.empty()) return;
    }
    std::vector<std::string> signatures;
    for (const NativeDescription* form : native.forms()) {
        std::vector<std::string> types;
        types.reserve(form->parameters.size() + 1);
        for (const ParameterDescription& each : form->parameters)
            types.push_back(each.type.type ? KnownType::of(each.type).text() : "any value");
        if (form->variadic) types.emplace_back("...");
        signatures.push_back(fmt::format("({})", fmt::join(types, ", ")));
    }
    review.warn(warning::wrong_argument, call.span,
                fmt::format("no overload of `{}` takes these arguments", native.name),
                fmt::format("give {}", fmt::join(signatures, " or ")));
}

/// Gives how many arguments come before the event's name, if that is known.
std::optional<std::size_t> check_event_form(const Node& call, const tooling::BuiltInDescription& row,
                                            const Review& review) {
    const Node& first = Call{call}.arguments().front();
    const auto& global_form = row.forms.back();
    const auto fewest =
        static_cast<std::size_t>(std::ranges::count(global_form, "", &tooling::BuiltInParameter::default_text));
    const std::size_t most = global_form.size();
    const bool is_global = review.is_never(first, kinds::object);
    if (!is_global && !review.is_never(first, kinds::string)) {
        if (Call{call}.arguments().size() > most) return 1;
        return Call{call}.arguments().size() == fewest ? std::optional<std::size_t>(0) : std::nullopt;
    }
    if (is_global && review.is_never(first, kinds::string)) {
        review.warn(warning::wrong_argument, first.span,
                    fmt::format("{} must be an Object or an event's name, but this is {}",
                                argument_title(call, 0, review), review.types.of(first).text()),
                    row.name == "lock" && review.types.of(first).is(kinds::process)
                        ? "to wait for a Process, use `await`"
                        : "name the event with a String");
        return std::nullopt;
    }
    const std::size_t skipped = is_global ? 0 : 1;
    check_count(call, fewest + skipped, most + skipped, review);
    return skipped;
}

void check_callback(const Node& call, std::string_view name, const Review& review) {
    const Node& callback = Call{call}.arguments().back();
    const vm::Function* function = review.types.function(callback);
    if (function == nullptr) return;
    const std::size_t required = without_receiver(*function, function->required);
    if (name == "on" && required > 1) {
        review.warn(warning::wrong_argument, callback.span, "a handler is given one payload, but this needs more",
                    "take one parameter, and raise a List or a Map");
    } else if (name == "sort" && Call{call}.arguments().size() == 2 &&
               (required > 2 || without_receiver(*function, function->parameters) < 2)) {
        review.warn(warning::wrong_argument, callback.span, "`sort` calls this with two items",
                    "write `fn (a, b) { return a < b; }`");
    }
}

void check_built_in_call(const Node& call, const BuiltInType& built_in, const Review& review) {
    const std::string_view name = built_in_of(Call{call}.callee());
    const Nodes arguments = Call{call}.arguments();
    if (arguments.empty()) return;
    if (name == "random" && arguments.size() == 1) check_count(call, 2, 2, review);
    check_callback(call, name, review);
    const std::optional<std::size_t> skipped =
        built_in.row.takes_event() ? check_event_form(call, built_in.row, review) : 0;
    if (!skipped) return;
    auto parameters = built_in.parameters;
    if ((name == "has" || name == "index_of") && review.types.of(arguments.front()).is(kinds::string))
        parameters[1] = kinds::string;
    Nodes rest = arguments.without_first(static_cast<std::uint32_t>(*skipped));
    for (std::size_t index = 0; !rest.empty(); ++index) {
        const Node& argument = rest.take();
        const KnownType wanted{parameters.at(std::min(index, parameters.size() - 1))};
        if (wanted.kinds == 0 || !review.is_never(argument, wanted.kinds)) continue;
        const KnownType given = review.types.of(argument);
        review.warn(warning::wrong_argument, argument.span,
                    fmt::format("{} must be {}, but this is {}", argument_title(call, index + *skipped, review),
                                wanted.text(), given.text()),
                    name == "remove" && given.is(kinds::list) ? "for a List, use `remove_at` with a position"
                                                              : review.conversion_hint(argument, wanted));
    }
}

bool is_in_range(double number, const TypeDescription::Range& range) {
    return std::floor(number) == number && number >= static_cast<double>(range.lowest) &&
           number <= static_cast<double>(range.highest);
}

}  // namespace

void Review::check_fit(std::string_view name, const std::string& taker, const Node& value,
                       const TypeDescription& wanted) const {
    if (!wanted.type) return;
    const KnownType allowed = KnownType::of(wanted);
    const KnownType given = types.of(value);
    const vm::Value constant = constant_of(value);
    const std::optional<std::string_view> text = text_of(value);
    const bool shows_texts = wanted.type == Type::string && wanted.values.empty();
    if (is_never(value, allowed.kinds | (shows_texts ? kinds::text : 0)) ||
        (given.is(kinds::object) && !project.host.are_related(given.class_name, allowed.class_name))) {
        warn(name, value.span, fmt::format("{} must be {}, but this is {}", taker, allowed.text(), given.text()),
             conversion_hint(value, allowed));
    } else if (text && allowed.values != nullptr && std::ranges::count(wanted.values, *text) == 0) {
        warn_among(name, value.span, fmt::format("{} cannot be {}", taker, tooling::quote(*text)), *text,
                   {wanted.values.begin(), wanted.values.end()});
    } else if (constant.is_number() && wanted.whole && !is_in_range(constant.as_number(), *wanted.whole)) {
        warn(name, value.span, fmt::format("{} cannot be {}", taker, constant.as_number()),
             fmt::format("give a whole Number from {} to {}", wanted.whole->lowest, wanted.whole->highest));
    } else if (value.kind == NodeKind::list || value.kind == NodeKind::map) {
        bool is_key = false;
        for (const Node& part : value) {
            is_key = value.kind == NodeKind::map && !is_key;
            if (const auto& inner = is_key ? wanted.key : wanted.item)
                check_fit(name, fmt::format("{} of {}", is_key ? "a key" : "an item", taker), part, *inner);
        }
    }
}

void check_arguments(const Site& site, const Review& review) {
    const Node& call = site.node;
    if (call.kind != NodeKind::call) return;
    if (const BuiltInType* built_in = built_in_type(Call{call}.callee())) {
        check_built_in_call(call, *built_in, review);
    } else if (const NativeDescription* native = review.types.native(Call{call}.callee())) {
        (native->overloads.empty() ? check_described_call : check_overloaded_call)(call, *native, review);
    } else if (const vm::Function* function = review.types.function(Call{call}.callee())) {
        check_count(call, without_receiver(*function, function->required),
                    without_receiver(*function, function->parameters), review);
    }
}

}  // namespace bide::tools::analysis
