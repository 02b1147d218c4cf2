#pragma once

#include "vm/code.hpp"

namespace bide::compiler::flow {

// What may happen after what, inside each function.
class Steps {
public:
    using Step = uint32_t;
    enum class Way : uint8_t { ahead, back };

    explicit Steps(vm::Memory& memory) : steps_{&memory}, links_{&memory}, waiting_{&memory} {}

    Step add() {
        steps_.emplace_back();
        return static_cast<Step>(steps_.size() - 1);
    }
    void link(Step from, Step to) {
        add_link(from, Way::ahead, to);
        add_link(to, Way::back, from);
    }
    size_t size() const { return steps_.size(); }

    // Visits, once each, the steps that follow or lead to `starts`. It goes on past those for which `visit` holds.
    template <class Visit>
    void walk(std::span<const Step> starts, Way way, const Visit& visit) {
        ++walks_;
        for (waiting_.assign(starts.begin(), starts.end()); !waiting_.empty();) {
            uint32_t index = steps_[waiting_.back()].first[static_cast<size_t>(way)];
            waiting_.pop_back();
            for (; index != vm::no_index; index = links_[index].next) {
                const Step step = links_[index].to;
                if (std::exchange(steps_[step].last_walk, walks_) != walks_ && visit(step)) waiting_.push_back(step);
            }
        }
    }

private:
    struct State {
        uint32_t first[2] = {vm::no_index, vm::no_index};
        uint32_t last_walk = 0;
    };
    struct Link {
        Step to;
        uint32_t next;
    };

    void add_link(Step from, Way way, Step to) {
        uint32_t& first = steps_[from].first[static_cast<size_t>(way)];
        links_.push_back({to, first});
        first = static_cast<uint32_t>(links_.size() - 1);
    }

    vm::Vector<State> steps_;
    vm::Vector<Link> links_;
    vm::Vector<Step> waiting_;
    uint32_t walks_ = 0;
};

}  // namespace bide::compiler::flow
