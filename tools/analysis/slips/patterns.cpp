// `unreachable-code` and `never-equal` in a `match`: a pattern that can never be the first to fit.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <unordered_set>

#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

/// The ranges met so far, with those that touch joined into one.
template <class Bound>
class CoveredRanges {
public:
    [[nodiscard]] bool has(Bound value) const {
        const auto above = ends_.upper_bound(value);
        return above != ends_.begin() && value < std::prev(above)->second;
    }

    /// Tells whether it has a value that none before it had.
    bool add(Bound from, Bound to) {
        if (!(from < to)) return false;
        auto next = ends_.upper_bound(from);
        if (next != ends_.begin() && from <= std::prev(next)->second) {
            if (to <= (--next)->second) return false;
            from = next->first;
        }
        for (; next != ends_.end() && next->first <= to; next = ends_.erase(next)) to = std::max(to, next->second);
        ends_.emplace(from, to);
        return true;
    }

private:
    std::map<Bound, Bound> ends_;
};

class EarlierPatterns {
public:
    /// Tells whether it fits a value that none before it did. `end` is that of a range, or absent.
    bool add(vm::Value value, vm::Value end) {
        if (value.is_number()) {
            const double number = value.as_number() + 0.0;
            if (end.is_number()) return numbers_.add(number, end.as_number());
            return !std::isnan(number) && !numbers_.has(number) &&
                   values_.insert(vm::Value::number(number).bits()).second;
        }
        if (value.is<vm::String>()) {
            const std::string_view text = value.as<vm::String>()->view();
            if (end.is<vm::String>()) return strings_.add(text, end.as<vm::String>()->view());
            if (strings_.has(text)) return false;
        }
        return value.is_absent() || values_.insert(value.bits()).second;
    }

private:
    std::unordered_set<std::uint64_t> values_;
    CoveredRanges<double> numbers_;
    CoveredRanges<std::string_view> strings_;
};

void check_pattern_type(const Node& pattern, bool is_range, const Node& subject, const Review& review) {
    const vm::Value value = pattern_value(pattern);
    const KnownType type = review.types.of(subject);
    if (!value.is_number() && !value.is_bool() && !value.is<vm::String>()) return;
    const KnownType own{value.is_number() ? kinds::number : value.is_bool() ? kinds::boolean : kinds::string};
    // A gone Object equals 0.
    if (review.is_never(subject, own.kinds | (value.as_number() == 0 && !is_range ? kinds::object : 0))) {
        return review.warn(warning::never_equal, pattern.span,
                           fmt::format("{} never equals {}", type.text(), own.text()),
                           fmt::format("compare `{}` with {}", review.spelling(subject), type.text()));
    }
    if (!is_range && value.is<vm::String>()) review.check_choice(pattern.span, type, value.as<vm::String>()->view());
}

}  // namespace

void check_patterns(const Site& site, const Review& review) {
    if (site.node.kind != NodeKind::match) return;
    const IfChain match{site.node};
    EarlierPatterns earlier;
    for (const IfChain::Arm arm : match.arms()) {
        Patterns{arm.condition}.for_each([&](const Node& pattern, const Node* end) {
            const vm::Value value = pattern_value(pattern);
            const vm::Value last = end != nullptr ? pattern_value(*end) : vm::Value::absent();
            if (earlier.add(value, last)) return check_pattern_type(pattern, end != nullptr, *match.subject(), review);
            const bool fits_nothing = !EarlierPatterns().add(value, last);
            review.warn(warning::unreachable_code, {pattern.span.begin, (end != nullptr ? *end : pattern).span.end},
                        fits_nothing ? "nothing fits this pattern" : "an earlier pattern fits all that this one does",
                        fits_nothing && end != nullptr
                            ? "a range goes from its start up to, but without, its end"
                            : "only the first arm that fits is run; remove this, or put it first");
        });
    }
}

}  // namespace bide::tools::analysis
