#include "compiler/patch/alignment.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "compiler/patch/gap.hpp"

namespace bide::compiler {

namespace {

using Entries = vm::Vector<Gap::Entry>;

// As many features as one short statement has.
constexpr int least_sign_of_wrapping = 3;

void add_statements(Entries& entries, Fingerprints& prints, const Node& body, const Node* wrapper) {
    if (body.kind != NodeKind::block) return entries.push_back({&body, prints.of(body), wrapper});
    for (const Node& child : body) {
        if (!child.traits().is_hoisted) entries.push_back({&child, prints.of(child), wrapper});
    }
}

// A frame in its bodies holds nothing of the statement's own, as it would in a loop or a branch.
bool can_wrap(const Node& node) {
    return node.traits().has_arms || node.kind == NodeKind::block || node.kind == NodeKind::try_catch;
}

const Node* closing_jump(const Node& body) {
    const Node* last = body.kind == NodeKind::block && !body.children().empty() ? &body.children().back() : &body;
    const bool is_jump = last->traits().returns || last->kind == NodeKind::break_loop ||
                         last->kind == NodeKind::continue_loop || last->kind == NodeKind::throw_value;
    return is_jump ? last : nullptr;
}

bool have_other_ids(const Node& first, const Node& second) {
    return !id_of_line(first).empty() && !id_of_line(second).empty() && id_of_line(first) != id_of_line(second);
}

// What one side of a gap holds, for telling which statements of the other side are wrapped round some of it.
class Stretch {
public:
    Stretch(vm::Memory& memory, Fingerprints& prints, std::span<const Gap::Entry> entries)
        : depths_{&memory}, kinds_{&memory} {
        for (const Gap::Entry& entry : entries) {
            kinds_.insert(entry.node->kind);
            for_each_feature(prints, *entry.node,
                             [this](uint64_t feature, uint32_t depth) { depths_[feature] |= bit_of(depth); });
        }
    }

    bool has(NodeKind kind) const { return kinds_.contains(kind); }

    // Whether more of what the two share lies deeper in `node` than at the same depth.
    bool is_wrapped_in(Fingerprints& prints, const Node& node) const {
        int deeper = 0;
        int level = 0;
        for_each_feature(prints, node, [&](uint64_t feature, uint32_t depth) {
            const auto found = depths_.find(feature);
            if (found == depths_.end()) return;
            if ((found->second & bit_of(depth)) != 0 && has(node.kind)) {
                ++level;
            } else if ((found->second & (2 * bit_of(depth) - 1)) != 0) {
                ++deeper;
            }
        });
        return deeper >= least_sign_of_wrapping && deeper > level;
    }

private:
    static uint64_t bit_of(uint32_t depth) { return uint64_t{1} << std::min(depth, 62U); }

    vm::HashMap<uint64_t, uint64_t> depths_;
    std::pmr::unordered_set<NodeKind> kinds_;
};

// Takes the surest pairs in a gap, and then does the same in each gap that they leave.
class Aligner {
public:
    explicit Aligner(Versions versions)
        : versions_{versions},
          memory_{versions.memory},
          lists_{&memory_},
          gaps_{&memory_},
          pairs_{&memory_},
          wrappers_{&memory_} {}

    vm::Vector<Aligned> run(const Node& old_body, const Node& new_body) {
        Entries& olds = lists_.emplace_back();
        Entries& news = lists_.emplace_back();
        add_statements(olds, versions_.before, old_body, nullptr);
        add_statements(news, versions_.after, new_body, nullptr);
        // Each match may settle others near it, one at a time. Past this much work, what is left counts as ambiguous.
        int64_t work = 16 * static_cast<int64_t>(olds.size() + news.size()) + 100'000;
        for (gaps_.push_back({olds, news}); !gaps_.empty() && work > 0;) {
            const Gap gap = gaps_.back();
            gaps_.pop_back();
            work -= static_cast<int64_t>(gap.olds.size() + gap.news.size());
            if (!gap.olds.empty() && !gap.news.empty()) fill(gap);
        }
        judge_wrappers();
        vm::Vector<Aligned> aligned{&memory_};
        for (const auto& [old_entry, new_entry] : pairs_) {
            const bool is_exact = old_entry->print.exact == new_entry->print.exact;
            if (!is_exact && have_other_ids(*old_entry->node, *new_entry->node)) continue;
            if (is_trusted(*old_entry, versions_.before, is_exact) && is_trusted(*new_entry, versions_.after, is_exact))
                aligned.push_back({old_entry->node, new_entry->node});
        }
        return aligned;
    }

private:
    enum class Evidence : uint8_t { content, position };

    // A body whose statements were taken out, to be compared with what is outside it in the other version.
    struct Wrapper {
        const Node* statement;
        const Node* outer;          // The body that the statement was taken out of in its turn, or null.
        bool is_confirmed = false;  // It holds a telling match.
        bool is_unsafe = false;
    };

    void judge_wrappers() {
        if (wrappers_.empty()) return;
        std::pmr::unordered_set<const Node*> carried{&memory_};
        vm::HashMap<const Node*, const Node*> first_arms{&memory_};
        // A stretch that is several arms in the other version would give a frame the effects of too many, or too few.
        const auto note_arms = [&](const Gap::Entry& entry, Fingerprints& prints) {
            for (const Node* body = entry.wrapper; body != nullptr; body = wrappers_.at(body).outer) {
                const Node* statement = wrappers_.at(body).statement;
                const Node* first = first_arms.try_emplace(statement, body).first->second;
                if (first != body && prints.of(*statement).changes_state)
                    wrappers_.at(first).is_unsafe = wrappers_.at(body).is_unsafe = true;
            }
        };
        for (const auto& [old_entry, new_entry] : pairs_) {
            if (local_declared_by(*old_entry->node) != nullptr && local_declared_by(*new_entry->node) != nullptr)
                carried.insert({old_entry->node, new_entry->node});
            note_arms(*old_entry, versions_.before);
            note_arms(*new_entry, versions_.after);
        }
        // A variable of the body's own that is not followed to its new block would start afresh.
        for (auto& [body, wrapper] : wrappers_) {
            if (body->kind != NodeKind::block) continue;
            for (const Node& child : *body) {
                const Symbol* local = local_declared_by(child);
                wrapper.is_unsafe |=
                    local != nullptr && local->block.begin >= body->span.begin && !carried.contains(&child);
            }
        }
    }

    // A pause that an arm happens to have is no reason to put a frame there, unless the arm changes nothing.
    bool is_trusted(const Gap::Entry& entry, Fingerprints& prints, bool is_exact) const {
        for (const Node* body = entry.wrapper; body != nullptr; body = wrappers_.at(body).outer) {
            if (wrappers_.at(body).is_unsafe) return false;
        }
        return entry.wrapper == nullptr || wrappers_.at(entry.wrapper).is_confirmed ||
               (is_exact && !prints.of(*entry.wrapper).changes_state);
    }

    void fill(Gap gap) {
        if (gap.is_equal_by(&Fingerprint::exact)) {
            for (size_t index = 0; index < gap.olds.size(); ++index)
                add_pair(gap.olds[index], gap.news[index], Evidence::content);
            return;
        }
        vm::Vector<Candidate> anchors = gap.pairs_by(memory_, &Fingerprint::exact, 1);
        std::erase_if(anchors, [&](const Candidate& each) { return is_stock(gap.olds[each.old_position]); });
        std::ranges::copy(gap.pairs_by_id(memory_), std::back_inserter(anchors));
        if (split(gap, best_chain(memory_, std::move(anchors)), Evidence::content) || open_wrappers(gap)) return;

        const vm::Vector<Candidate> candidates = gap.candidates_by_content(versions_);
        vm::Vector<Candidate> chain = best_chain(memory_, {candidates, &memory_});
        gap.settle_doubts(chain, candidates);
        if (split(gap, chain, Evidence::content)) return;

        for (const Gap::Key key : {&Fingerprint::likeness, &Fingerprint::subject, &Fingerprint::kin}) {
            chain = best_chain(memory_, pairs_in_place(gap, key));
            drop_skips(gap, chain);
            gap.settle_doubts(chain, {});
            if (split(gap, chain, Evidence::position)) return;
        }
    }

    // Of several calls that change state and share only their callee, one may have been deleted and another added.
    vm::Vector<Candidate> pairs_in_place(Gap gap, Gap::Key key) {
        vm::Vector<Candidate> pairs = gap.pairs_by(memory_, key);
        if (key != &Fingerprint::kin) return pairs;
        std::erase_if(pairs, [&](const Candidate& each) {
            return !gap.olds[each.old_position].is_line() || !gap.news[each.new_position].is_line();
        });
        std::ranges::copy(gap.pairs_by(memory_, key, 1), std::back_inserter(pairs));
        return pairs;
    }

    // A line that reads quite differently is not taken for an old one if that would leave new lines unsaid.
    void drop_skips(Gap gap, vm::Vector<Candidate>& chain) {
        const auto spoken_before = [this](std::span<const Gap::Entry> entries) {
            vm::Vector<uint32_t> counts(1, 0, &memory_);
            for (const Gap::Entry& each : entries)
                counts.push_back(counts.back() + (each.is_line() && !words_of(memory_, *each.node).empty() ? 1 : 0));
            return counts;
        };
        const auto olds = spoken_before(gap.olds);
        const auto news = spoken_before(gap.news);
        std::erase_if(chain, [&](const Candidate& link) {
            const bool is_spoken = olds[link.old_position + 1] > olds[link.old_position];
            return is_spoken && news[link.new_position] > olds[link.old_position];
        });
    }

    bool split(Gap gap, std::span<const Candidate> chain, Evidence evidence) {
        size_t old_start = 0;
        size_t new_start = 0;
        const auto add_gap = [&](size_t old_end, size_t new_end) {
            if (old_end > old_start && new_end > new_start)
                gaps_.push_back(
                    {gap.olds.first(old_end).subspan(old_start), gap.news.first(new_end).subspan(new_start)});
            old_start = old_end + 1;
            new_start = new_end + 1;
        };
        for (const Candidate& link : chain) {
            add_pair(gap.olds[link.old_position], gap.news[link.new_position], evidence);
            add_gap(link.old_position, link.new_position);
        }
        if (!chain.empty()) add_gap(gap.olds.size(), gap.news.size());
        return !chain.empty();
    }

    void add_pair(const Gap::Entry& old_entry, const Gap::Entry& new_entry, Evidence evidence) {
        pairs_.emplace_back(&old_entry, &new_entry);
        for (const Node* wrapper : {old_entry.wrapper, new_entry.wrapper}) {
            if (wrapper != nullptr && evidence == Evidence::content && !is_stock(old_entry))
                wrappers_.at(wrapper).is_confirmed = true;
        }
    }

    // Puts the statements of each wrapper in its place, and has the gap looked at again.
    bool open_wrappers(Gap gap) {
        const Gap opened{with_wrappers_open(gap.olds, versions_.before, gap.news, versions_.after),
                         with_wrappers_open(gap.news, versions_.after, gap.olds, versions_.before)};
        if (opened.olds.data() == gap.olds.data() && opened.news.data() == gap.news.data()) return false;
        gaps_.push_back(opened);
        return true;
    }

    std::span<Gap::Entry> with_wrappers_open(std::span<Gap::Entry> entries, Fingerprints& prints,
                                             std::span<const Gap::Entry> others, Fingerprints& other_prints) {
        if (std::ranges::none_of(entries, [](const Gap::Entry& each) { return can_wrap(*each.node); })) return entries;
        const Stretch stretch{memory_, other_prints, others};
        Entries opened{&memory_};
        bool has_opened = false;
        for (const Gap::Entry& entry : entries) {
            const Node& node = *entry.node;
            if (!can_wrap(node) || !stretch.is_wrapped_in(prints, node)) {
                opened.push_back(entry);
                continue;
            }
            has_opened = true;
            const auto open = [&](const Node& body) {
                wrappers_.emplace(&body, Wrapper{&node, entry.wrapper});
                add_statements(opened, prints, body, &body);
            };
            if (!node.traits().has_arms) {
                open(node.kind == NodeKind::block ? node : TryCatch{node}.body());
                continue;
            }
            for (const Node& body : node) {
                // A frame that was put in an arm with a new way out would miss what follows the `if`.
                const Node* jump = &prints == &versions_.after ? closing_jump(body) : nullptr;
                if (body.traits().is_statement && (jump == nullptr || stretch.has(jump->kind))) open(body);
            }
        }
        return has_opened ? lists_.emplace_back(std::move(opened)) : entries;
    }

    Versions versions_;
    vm::Memory& memory_;
    std::pmr::deque<Entries> lists_;
    vm::Vector<Gap> gaps_;
    vm::Vector<std::pair<const Gap::Entry*, const Gap::Entry*>> pairs_;
    vm::HashMap<const Node*, Wrapper> wrappers_;  // By body.
};

}  // namespace

const Symbol* local_declared_by(const Node& statement) {
    const Node& name = statement.kind == NodeKind::assignment ? Assignment{statement}.target() : statement;
    const bool has_symbol = name.kind == NodeKind::variable || name.kind == NodeKind::name;
    return has_symbol && name.symbol->kind == Symbol::Kind::local && name.symbol->declaration == &name ? name.symbol
                                                                                                       : nullptr;
}

vm::Vector<Aligned> align_statements(Versions versions, const Node& old_body, const Node& new_body) {
    if (old_body.kind != new_body.kind || versions.before.of(old_body).exact != versions.after.of(new_body).exact)
        return Aligner{versions}.run(old_body, new_body);
    // Most bodies have not changed, and need none of that.
    vm::Vector<Aligned> aligned{&versions.memory};
    if (old_body.kind != NodeKind::block) {
        aligned.push_back({&old_body, &new_body});
        return aligned;
    }
    Nodes news = new_body.children();
    for (const Node& old_node : old_body) {
        const Node& new_node = news.take();
        if (!old_node.traits().is_hoisted) aligned.push_back({&old_node, &new_node});
    }
    return aligned;
}

}  // namespace bide::compiler
