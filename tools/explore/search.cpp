#include "tools/explore/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "tools/explore/atlas.hpp"
#include "tools/explore/frontier.hpp"
#include "tools/explore/state_graph.hpp"

namespace bide::tools::explore {
namespace {

constexpr std::uint32_t no_state = StateGraph::none;
/// A way out may take a lucky roll, so a loop gets this many before it is said to have none.
constexpr std::uint32_t rolls_for_a_trapped_state = 1000;
constexpr double seconds_between_reports = 0.1;

double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Landmark::Kind landmark_kind_of(const Error& error) {
    if (error.kind == "assert") return Landmark::Kind::failed_assert;
    return error.kind == "deadlock" ? Landmark::Kind::deadlock : Landmark::Kind::error;
}

/// Makes the answers of a leg those of the next one from the same state, as an odometer would. False after the last.
bool advance_answers(std::vector<std::uint32_t>& answers, const Leg& leg) {
    answers = leg.answers;
    while (!answers.empty() && ++answers.back() == leg.option_counts[answers.size() - 1]) answers.pop_back();
    return !answers.empty();
}

/// The search of one seed. A state is the moment before a menu is answered.
class Search {
public:
    /// `states` and `seconds` are what is left for this seed and those after it.
    Search(const Story& story, const SearchOptions& options, Atlas& atlas, Reading& reading, std::uint64_t seed,
           double states, double seconds)
        : options_(options),
          atlas_(atlas),
          reading_(reading),
          seed_(seed),
          states_left_(states),
          seconds_left_(seconds),
          walker_(story, seed, reading, [this] { return is_out_of_time(); }) {}

    /// False if it must begin again, as a script has come in that tells merged states apart.
    bool run();
    [[nodiscard]] bool has_rolled_dice() const { return has_rolled_dice_; }

private:
    /// A node of the graph: the start, a state, or an outcome.
    struct Node {
        std::uint32_t landmark = 0;
        /// States that differ only in their dice are a list, and the first says how many of them are played.
        std::uint32_t next_roll = no_state;
        std::uint32_t most_rolls = rolls_for_a_state;
        bool is_spare = false;  ///< It is one more than that, kept in case they are trapped.
        std::uint64_t dice = 0;
        Save save{};
        std::size_t bytes = 0;
    };

    /// Until dice are rolled, no other seed needs a share.
    [[nodiscard]] double shares() const {
        return has_rolled_dice_ ? static_cast<double>(options_.bounds.seeds - seed_) : 1;
    }
    bool is_out_of_time();
    std::optional<Bound> bound_reached();
    void expand(const Frontier::Lead& lead);
    void record(const Frontier::Lead& from, const Leg& leg);
    void reach_menu(const Frontier::Lead& from, const Leg& leg, bool is_new_line);
    void reach_outcome(std::uint32_t from, const Leg& leg, std::size_t answers, std::uint32_t landmark, bool is_exit,
                       const Error& error = {});
    void reach_ending(std::uint32_t from, const Leg& leg, const std::string& last_line);
    void link(std::uint32_t from, std::uint32_t landmark, const Leg& leg);
    std::uint32_t add_node(Node node, bool is_exit);
    bool roll_again_in_traps();
    void report_traps();
    void report_outcomes();
    void offer_path(std::uint32_t landmark, std::uint32_t node, const Error& error);

    const SearchOptions& options_;
    Atlas& atlas_;
    Reading& reading_;
    std::uint64_t seed_;
    double states_left_;
    double seconds_left_;
    double began_ = steady_seconds();
    double seconds_ = 0;
    double next_report_ = 0;
    Walker walker_;

    StateGraph graph_;
    std::vector<Node> nodes_;
    Frontier frontier_;
    std::unordered_map<std::uint64_t, std::uint32_t> by_identity_;
    std::unordered_map<std::uint64_t, std::uint32_t> menus_;  ///< Landmarks, by their site.
    /// The node and the error, by landmark and message. A report gives the message that its own path leads to.
    std::map<std::tuple<std::uint32_t, bool, std::string>, std::pair<std::uint32_t, Error>> outcomes_;
    std::uint64_t states_ = 0;
    std::size_t snapshot_bytes_ = 0;
    std::optional<Bound> bound_;
    bool has_rolled_dice_ = false;
};

bool Search::run() {
    add_node({}, false);
    record({}, walker_.start());
    do {
        while (!frontier_.empty() && !bound_ && !walker_.notices_more()) expand(frontier_.take());
        if (walker_.notices_more()) return false;
    } while (!bound_ && roll_again_in_traps());
    graph_.find_shortest_paths();
    report_outcomes();
    report_traps();
    atlas_.found.states += states_;
    atlas_.found.bound = std::max(atlas_.found.bound, bound_);
    return true;
}

bool Search::is_out_of_time() {
    seconds_ = steady_seconds() - began_;
    if (options_.on_progress && seconds_ >= next_report_) {
        options_.on_progress(atlas_.found.states + states_);
        next_report_ = seconds_ + seconds_between_reports;
    }
    return seconds_ * shares() >= seconds_left_;
}

// Half way to a bound it stops going level by level, so that what is left goes to lines that it has not seen.
std::optional<Bound> Search::bound_reached() {
    if (is_out_of_time()) return Bound::seconds;
    const auto states = static_cast<double>(states_) * shares();
    if (states >= states_left_) return Bound::states;
    if (snapshot_bytes_ > options_.most_snapshot_bytes) return Bound::memory;
    const bool is_half_way = 2 * seconds_ * shares() >= seconds_left_ || 2 * states >= states_left_ ||
                             snapshot_bytes_ > options_.most_snapshot_bytes / 2;
    if (is_half_way && !frontier_.is_steering()) {
        frontier_.steer();
        reading_.has_reached_more();
    }
    return std::nullopt;
}

void Search::expand(const Frontier::Lead& lead) {
    const Save save = std::exchange(nodes_[lead.state].save, {});
    snapshot_bytes_ -= nodes_[lead.state].bytes;
    std::vector<std::uint32_t> answers;
    for (bool has_more = true; has_more;) {
        if (!bound_) bound_ = bound_reached();
        if (bound_) return;
        const Leg& leg = walker_.play(save, answers);
        record(lead, leg);
        has_more = advance_answers(answers, leg);
    }
    graph_.set_exit(lead.state, false);
}

void Search::record(const Frontier::Lead& from, const Leg& leg) {
    has_rolled_dice_ |= walker_.probe().dice() != seed_;
    const bool is_new_line = frontier_.is_steering() && reading_.has_reached_more();
    const std::size_t answers = leg.answers.size();
    for (const auto& [error, answers_before] : leg.errors) {
        reach_outcome(from.state, leg, answers_before, atlas_.finding(landmark_kind_of(error), error),
                      leg.end == Leg::End::failed, error);
    }
    switch (leg.end) {
        case Leg::End::menu: return reach_menu(from, leg, is_new_line);
        case Leg::End::over: return reach_ending(from.state, leg, leg.last_line);
        case Leg::End::failed: return;
        case Leg::End::circling: {
            // A patrol may well outlast the story.
            if (leg.closing_line) return reach_ending(from.state, leg, *leg.closing_line);
            const ProcessInfo main = walker_.describe_main();
            const Error error{
                "loop",
                fmt::format("it goes round for ever with no menu, while the main process waits for {}",
                            main.lock && main.lock->kind != LockKind::ticks && main.lock->kind != LockKind::time
                                ? main.lock->text
                                : "a timer"),
                main.stack};
            return reach_outcome(from.state, leg, answers, atlas_.finding(Landmark::Kind::loop, error), true, error);
        }
        case Leg::End::stopped: bound_ = Bound::seconds; break;
        case Leg::End::too_long: atlas_.found.bound = atlas_.found.bound.value_or(Bound::ticks); break;
    }
    if (leg.closing_line) reach_ending(from.state, leg, *leg.closing_line);
    reach_outcome(from.state, leg, answers, atlas_.cut(), true);
}

void Search::reach_menu(const Frontier::Lead& from, const Leg& leg, bool is_new_line) {
    const auto [menu, is_new_menu] = menus_.try_emplace(leg.menu_site);
    if (is_new_menu) menu->second = atlas_.menu(leg.menu_site, leg.last_line, walker_.probe().menu_stack());
    link(from.state, menu->second, leg);

    const std::uint64_t dice = walker_.probe().dice();
    const auto added = static_cast<std::uint32_t>(nodes_.size());
    const std::uint32_t first = by_identity_.try_emplace(walker_.identity(), added).first->second;
    std::uint32_t rolls = 0;
    if (first != added) {
        std::uint32_t last = first;
        for (std::uint32_t each = first; each != no_state; each = nodes_[each].next_roll, ++rolls) {
            if (nodes_[each].dice == dice) return graph_.add_edge(from.state, each, leg.answers);
            last = each;
        }
        if (nodes_[last].is_spare) return graph_.add_edge(from.state, first, leg.answers, false);
        nodes_[last].next_roll = added;
    }
    const bool is_spare = first != added && rolls >= nodes_[first].most_rolls;
    auto [save, bytes] = walker_.snapshot();
    snapshot_bytes_ += bytes;
    add_node({.landmark = menu->second, .is_spare = is_spare, .dice = dice, .save = std::move(save), .bytes = bytes},
             !is_spare);
    graph_.add_edge(from.state, added, leg.answers);
    if (is_spare) {
        atlas_.found.has_merged_dice = true;
        return graph_.add_edge(added, first, {}, false);
    }
    ++states_;
    const std::uint32_t answer = leg.answers.empty() ? 0 : leg.answers.back();
    const std::uint32_t streak = answer == std::get<1>(from.trail) ? from.streak + 1 : 0;
    frontier_.add({added, {nodes_[from.state].landmark, answer, menu->second}, streak}, is_new_line);
}

void Search::reach_outcome(std::uint32_t from, const Leg& leg, std::size_t answers, std::uint32_t landmark,
                           bool is_exit, const Error& error) {
    const auto [outcome, is_new] = outcomes_.try_emplace({landmark, is_exit, error.message + error.detail});
    if (is_new) outcome->second = {add_node({.landmark = landmark}, is_exit), error};
    graph_.add_edge(from, outcome->second.first, std::span(leg.answers).first(answers));
    link(from, landmark, leg);
}

// One that says nothing is known by the option that led to it.
void Search::reach_ending(std::uint32_t from, const Leg& leg, const std::string& last_line) {
    const std::uint32_t ending =
        atlas_.ending(last_line.empty() && !leg.option.empty() ? "> " + leg.option : last_line);
    reach_outcome(from, leg, leg.answers.size(), ending, true);
}

void Search::link(std::uint32_t from, std::uint32_t landmark, const Leg& leg) {
    if (options_.wants_links) atlas_.found.links.emplace(nodes_[from].landmark, landmark, leg.option);
}

std::uint32_t Search::add_node(Node node, bool is_exit) {
    nodes_.push_back(std::move(node));
    return graph_.add_node(is_exit);
}

bool Search::roll_again_in_traps() {
    if (!atlas_.found.has_merged_dice) return false;
    const std::vector<bool> is_trapped = graph_.find_trapped();
    for (std::uint32_t first = 0; first < nodes_.size(); ++first) {
        if (!is_trapped[first] || nodes_[first].most_rolls == rolls_for_a_trapped_state) continue;
        // The first of a list comes before the rest, which are marked with it.
        for (std::uint32_t each = first; each != no_state; each = nodes_[each].next_roll) {
            nodes_[each].most_rolls = rolls_for_a_trapped_state;
            if (each == first || !std::exchange(nodes_[each].is_spare, false)) continue;
            ++states_;
            graph_.set_exit(each, true);
            frontier_.add({each}, false);
        }
    }
    return !frontier_.empty();
}

void Search::offer_path(std::uint32_t landmark, std::uint32_t node, const Error& error) {
    if (!atlas_.is_shortest(landmark, graph_.distance(node))) return;
    atlas_.found.landmarks[landmark].path = {seed_, graph_.path_to(node)};
    atlas_.found.landmarks[landmark].error = error;
}

void Search::report_outcomes() {
    for (const auto& [key, outcome] : outcomes_) offer_path(std::get<0>(key), outcome.first, outcome.second);
}

// The path ends at the point of no return, and the place is a menu of the loop that lies behind that.
void Search::report_traps() {
    std::vector<bool> is_trapped = graph_.find_trapped();
    for (const auto& [key, outcome] : outcomes_) is_trapped[outcome.first] = false;
    const std::vector<std::uint32_t> successors = graph_.first_successors(is_trapped);
    std::vector<std::uint32_t> loop_menus(nodes_.size(), no_state);
    std::vector<bool> is_passed(nodes_.size());
    for (std::uint32_t entry = 0; entry < nodes_.size(); ++entry) {
        if (!is_trapped[entry] || (entry != 0 && is_trapped[graph_.parent(entry)])) continue;
        std::uint32_t end = entry;
        for (; !is_passed[end]; end = successors[end]) is_passed[end] = true;
        std::uint32_t menu = loop_menus[end];
        if (menu == no_state) {
            menu = nodes_[end].landmark;
            for (std::uint32_t each = successors[end]; each != end; each = successors[each])
                menu = std::min(menu, nodes_[each].landmark);
        }
        for (std::uint32_t each = entry; loop_menus[each] == no_state; each = successors[each]) loop_menus[each] = menu;
        const Error error{"loop", "no choice leads to an ending any more, and this menu comes round for ever",
                          atlas_.found.landmarks[menu].error.trace};
        const std::uint32_t finding = atlas_.finding(Landmark::Kind::loop, error);
        offer_path(finding, entry, error);
        if (options_.wants_links) atlas_.found.links.emplace(menu, finding, "");
    }
}

Exploration search_all_seeds(const Story& story, const SearchOptions& options) {
    const Bounds& bounds = options.bounds;
    const double most_states = bounds.states != 0 ? static_cast<double>(bounds.states) : HUGE_VAL;
    const double deadline = bounds.seconds != 0 ? steady_seconds() + bounds.seconds : HUGE_VAL;
    Atlas atlas;
    Reading reading;
    reading.noticed.stray_objects = !story.play.venue.has_stand_ins;
    Exploration& found = atlas.found;
    while (found.seeds < bounds.seeds) {
        const double states = most_states - static_cast<double>(found.states);
        const double seconds = deadline - steady_seconds();
        if (found.seeds > 0 && (states <= 0 || seconds <= 0)) {
            found.bound = states <= 0 ? Bound::states : Bound::seconds;
            break;
        }
        Search search(story, options, atlas, reading, found.seeds, states, seconds);
        if (!search.run()) continue;
        ++found.seeds;
        if (!search.has_rolled_dice()) break;
    }
    atlas.finish();
    found.unreached = reading.unreached();
    return std::move(found);
}

}  // namespace

Result<Exploration> search(const Story& story, const SearchOptions& options) {
    try {
        return search_all_seeds(story, options);
    } catch (const Error& error) {
        return error;
    }
}

}  // namespace bide::tools::explore
