// The client's breakpoints, and which of them a moment sets off.
#pragma once

#include <bide/debug.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "debug/target.hpp"

namespace bide::debug {

struct HitCondition {
    enum class Test : std::uint8_t { any, equal, at_least, more, at_most, less, multiple };

    /// Reads `3`, `>=3`, `%3` and their kin.
    static std::optional<HitCondition> parse(std::string_view text);
    [[nodiscard]] bool holds(std::uint64_t hits) const;
    bool operator==(const HitCondition&) const = default;

    Test test = Test::any;
    std::uint64_t count = 0;
};

struct Breakpoint {
    Moment::Kind kind = Moment::Kind::statement;
    std::string_view reason{};  ///< Of its stops.
    std::string name{};         ///< Of the script, the global or the event.
    std::string path{};         ///< As the client spells it.
    std::uint32_t wanted_line = 0;
    std::string condition{};
    std::optional<HitCondition> hit_condition = HitCondition();  ///< Empty if it could not be read.
    std::string log_message{};

    int id = 0;
    std::uint32_t line = 0;
    std::string problem{};  ///< Why it is not verified.
    std::uint64_t hits = 0;
};

struct Verdict {
    std::vector<int> stops{};
    std::string_view reason{};
    std::string logged{};
    std::string problems{};
};

/// For each breakpoint that has a hit condition.
using HitCounts = std::map<int, std::uint64_t>;

class Breakpoints {
public:
    explicit Breakpoints(Target& target) : target_(target) {}

    /// Replaces those of one file or one request. One that is as it was keeps its id and its hits.
    const std::vector<Breakpoint>& replace(const std::string& group, std::vector<Breakpoint> wanted);
    /// Places them all anew, and gives those that have changed.
    std::vector<Breakpoint> refresh();
    /// Tells the Debugger of them, or with `false` that there are none.
    void watch(bool is_on);

    /// It is quick, for the many statements that have none.
    [[nodiscard]] bool may_concern(const Moment& moment) const {
        return by_line_.contains(moment.kind == Moment::Kind::statement ? moment.line : 0);
    }
    /// Counts the hits. A replay logs nothing.
    Verdict judge(const Moment& moment, bool is_replay);

    [[nodiscard]] HitCounts hit_counts() const;
    /// One that is not listed has had no hit.
    void restore(const HitCounts& counts);

    [[nodiscard]] Result<std::vector<std::uint32_t>> lines_of(const std::string& path);
    /// How the client has named a script's file, or empty.
    [[nodiscard]] std::string spelling_of(const std::string& script) const;

private:
    void place(std::vector<Breakpoint>& group);
    void index();
    std::string fill_in(std::string_view message, const ThreadId& thread);

    Target& target_;
    std::map<std::string, std::vector<Breakpoint>> groups_;
    std::multimap<std::uint32_t, Breakpoint*> by_line_;  ///< The verified ones. Those of no line are at 0.
    std::vector<std::string> watched_scripts_;
    int last_id_ = 0;
};

/// Evaluates it so that nothing changes, unless it makes a call that needs more. A target is then told of the change.
Result<Variable> evaluate_gently(Debugger& debugger, const ThreadId& thread, std::size_t frame,
                                 const std::string& expression, Target* target);

/// One line, or one for each mistake.
std::string message_of(const Error& error);

std::string_view trimmed(std::string_view text);

}  // namespace bide::debug
