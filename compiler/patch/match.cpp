// Matching walks both versions from the top down. Functions pair off by name. For two bodies that match, alignment
// (alignment.cpp) pairs off their statements: it takes the surest pairs first, and then works through the *gaps* that
// those leave (gap.cpp), by ever weaker evidence. It compares hashes (fingerprint.hpp), and what blocks hold
// (content.hpp). The arms of an `if` and the branches of a block pair off in any order (alternatives.cpp). Each pair of
// statements is then entered here, which matches the bodies inside it and records a Site wherever a frame can stop.
//
// A Site only says where a frame would go on. Whether it may is for crossing.cpp, flow/ and patch.cpp to say.
#include "compiler/patch/match.hpp"

#include "compiler/patch/choices.hpp"

namespace bide::compiler {

using Point = vm::ResumePoint::Role;

Match::Match(vm::Memory& memory, Outline& old_version, Outline& new_version, std::span<const Pair> followed)
    : before{old_version},
      after{new_version},
      sites{&memory},
      functions{&memory},
      pairs{&memory},
      statements{&memory},
      menus{&memory},
      memory_{memory},
      arena_{&memory},
      arounds_{&memory},
      unchanged_{&arena_},
      blocks_{&memory},
      rewrapped_{&arena_} {
    for (const Pair& pair : followed) {
        if (pair.new_outline == &after) function(*pair.old_node, *pair.new_node);
    }
    if (!is_whole()) return;
    functions.emplace(&before.script.functions.front(), &after.script.functions.front());
    body(*before.file, *after.file, arounds_.emplace_back(Around{before.file->span.end, after.file->span.end}));
}

uint32_t Match::old_block_of(const vm::Live& variable) const {
    if (const auto own = rewrapped_.find({variable.begin, variable.value.as<vm::String>()}); own != rewrapped_.end())
        return own->second;
    const auto found = blocks_.find(variable.begin);
    return found != blocks_.end() ? found->second : vm::no_index;
}

void Match::function(const Node& old_node, const Node& new_node) {
    vm::Function& matched = *new_node.scope->function;
    functions.emplace(old_node.scope->function, &matched);
    pairs.push_back({&old_node, &new_node, &after});
    const Around& around = arounds_.emplace_back(Around{old_node.span.end, new_node.span.end});
    Nodes olds = FunctionSyntax{old_node}.parameters();
    const Nodes news = FunctionSyntax{new_node}.parameters();
    // A call in a default runs while later parameters have no values, so only an unchanged list can be trusted.
    for (const Node& new_part : news.first(olds.size() == news.size() ? news.size() : 0)) {
        const Node& old_part = olds.take();
        expression(old_part, new_part, {.old_statement = &old_part, .new_statement = &new_part, .around = &around});
    }
    const Node& old_body = FunctionSyntax{old_node}.body();
    const Node& new_body = FunctionSyntax{new_node}.body();
    body(old_body, new_body, around);
    // A branch that is one statement starts where that does, and declares nothing itself, unless it has a `for`.
    if ((old_body.kind == NodeKind::block && new_body.kind == NodeKind::block) || !news.empty())
        blocks_[matched.offset] = old_node.scope->function->offset;
}

void Match::body(const Node& old_node, const Node& new_node, const Around& around) {
    if (old_node.kind == NodeKind::block && new_node.kind == NodeKind::block) {
        if (&new_node != after.file) blocks_[new_node.span.begin] = old_node.span.begin;
        named_functions(old_node, new_node);
    }
    for (const auto [old_statement, new_statement] : align_statements(versions(), old_node, new_node)) {
        statement(*old_statement, *new_statement, around);
        const Symbol* old_local = local_declared_by(*old_statement);
        const Symbol* new_local = local_declared_by(*new_statement);
        if (old_local == nullptr || new_local == nullptr) continue;
        const auto block = blocks_.find(new_local->block.begin);
        if (block == blocks_.end() || block->second != old_local->block.begin)
            rewrapped_.emplace(std::pair{new_local->block.begin, new_local->name}, old_local->block.begin);
    }
}

// A method's name has its struct's in it.
void Match::named_functions(const Node& old_block, const Node& new_block) {
    vm::HashMap<const vm::String*, const Node*> declared{&memory_};
    for_each_declared_function(new_block, [&](const Node& node) { declared.emplace(node.symbol->name, &node); });
    for_each_declared_function(old_block, [&](const Node& node) {
        const auto found = declared.find(node.symbol->name);
        if (found == declared.end() || found->second->kind != node.kind) return;
        if (node.kind == NodeKind::structure) {
            functions.emplace(node.symbol->function, found->second->symbol->function);
        } else {
            function(DeclaredFunction{node}.function(), DeclaredFunction{*found->second}.function());
        }
    });
}

void Match::statement(const Node& old_node, const Node& new_node, const Around& around) {
    pairs.push_back({&old_node, &new_node, &after});
    statements[new_node.span.begin] = old_node.span.begin;
    if (before.fingerprint(old_node).exact == after.fingerprint(new_node).exact)
        unchanged_.insert({&old_node, &new_node});
    const Site holder{&old_node, &new_node, &old_node, &new_node, &old_node, &new_node, &around};
    switch (old_node.kind) {
        case NodeKind::block: return body(old_node, new_node, around);
        case NodeKind::defer: return body(Defer{old_node}.body(), Defer{new_node}.body(), around);
        case NodeKind::match:
        case NodeKind::if_chain: return if_chain(holder);
        case NodeKind::loop:
        case NodeKind::range_loop:
        case NodeKind::each_loop: return loop(holder);
        case NodeKind::choose: return choose(holder);
        case NodeKind::option: return option(holder);
        case NodeKind::once:
        case NodeKind::sequence:
        case NodeKind::cycle:
        case NodeKind::shuffle:
            for (const auto [old_body, new_body] : align_variations(versions(), old_node, new_node))
                body(*old_body, *new_body, around);
            return;
        case NodeKind::together:
        case NodeKind::race: return branches(holder);
        case NodeKind::try_catch:
            blocks_[TryCatch{new_node}.variable().span.begin] = TryCatch{old_node}.variable().span.begin;
            body(TryCatch{old_node}.body(), TryCatch{new_node}.body(), around);
            return body(TryCatch{old_node}.handler(), TryCatch{new_node}.handler(), around);
        default: return expression(old_node, new_node, holder);
    }
}

void Match::expression(const Node& old_root, const Node& new_root, const Site& holder) {
    const auto add_site = [&](const Node& old_call, const Node& new_call) {
        sites.emplace(key_of(Point::call, old_call.at),
                      Site{&old_call, &new_call, holder.old_statement, holder.new_statement, &old_root, &new_root,
                           holder.around});
    };
    if (before.fingerprint(old_root).form != after.fingerprint(new_root).form) {
        // A call that has been made is done with its arguments, and nothing here waits for its result.
        const Node* old_call = bare_call(old_root);
        const Node* new_call = bare_call(new_root);
        if (old_call != nullptr && new_call != nullptr) add_site(*old_call, *new_call);
        return;
    }
    vm::Vector<std::pair<const Node*, const Node*>> changed{&memory_};
    auto visit = [&](const Node& old_node, const Node& new_node) {
        if (old_node.kind != new_node.kind) return;
        if (old_node.kind == NodeKind::call) add_site(old_node, new_node);
        if (old_node.kind != NodeKind::function && old_node.kind != NodeKind::spawn_block) return;
        if (before.fingerprint(old_node).exact == after.fingerprint(new_node).exact)
            return function(old_node, new_node);
        changed.emplace_back(&old_node, &new_node);
    };
    in_parallel(old_root, new_root, visit);
    // A function that only went to another place in the expression was not edited into the one that took its own.
    std::pmr::unordered_set<uint64_t> olds{&memory_};
    std::pmr::unordered_set<uint64_t> news{&memory_};
    for (const auto& [old_node, new_node] : changed) {
        olds.insert(before.fingerprint(*old_node).exact);
        news.insert(after.fingerprint(*new_node).exact);
    }
    for (const auto& [old_node, new_node] : changed) {
        if (!news.contains(before.fingerprint(*old_node).exact) && !olds.contains(after.fingerprint(*new_node).exact))
            function(*old_node, *new_node);
    }
}

void Match::if_chain(const Site& holder) {
    if (const Node* subject = IfChain{*holder.old_node}.subject())
        expression(*subject, *IfChain{*holder.new_node}.subject(), holder);
    for (const auto [old_condition, new_condition] : align_conditions(versions(), *holder.old_node, *holder.new_node))
        expression(*old_condition, *new_condition, holder);
    for (const auto [old_body, new_body] : align_arms(versions(), *holder.old_node, *holder.new_node))
        body(*old_body, *new_body, *holder.around);
}

void Match::loop(const Site& holder) {
    const Node& old_loop = *holder.old_node;
    const Node& new_loop = *holder.new_node;
    Site inside = holder;
    inside.around =
        &arounds_.emplace_back(Around{holder.around->old_end, holder.around->new_end, holder.around, &new_loop});
    blocks_[new_loop.span.begin] = old_loop.span.begin;
    sites.emplace(key_of(Point::loop_head, old_loop.at), inside);
    Nodes new_header = AnyLoop{new_loop}.header();
    for (const Node& part : AnyLoop{old_loop}.header()) expression(part, new_header.take(), inside);
    body(AnyLoop{old_loop}.body(), AnyLoop{new_loop}.body(), *inside.around);
}

void Match::choose(const Site& holder) {
    const Choose old_parts{*holder.old_node};
    const Choose new_parts{*holder.new_node};
    expression(old_parts.call(), new_parts.call(), holder);
    const Nodes olds = old_parts.options();
    vm::Vector<const Node*> news{&memory_};
    for (const Node& each : new_parts.options()) news.push_back(&each);
    Menu menu{holder.old_node->at, align_options(versions(), *holder.old_node, *holder.new_node),
              olds.size() == news.size()};
    uint32_t old_position = 0;
    for (const Node& old_option : olds) {
        uint32_t& position = menu.positions[old_position];
        if (position != vm::no_index) statement(old_option, *news[position], *holder.around);
        if (position != vm::no_index && !takes_same_items(old_option, *news[position])) position = vm::no_index;
        menu.keeps_order &= position == old_position++;
    }
    menus.emplace(holder.new_node->at, std::move(menu));
    if (old_parts.else_body() != nullptr && new_parts.else_body() != nullptr)
        body(*old_parts.else_body(), *new_parts.else_body(), *holder.around);
}

void Match::option(const Site& holder) {
    const Option old_parts{*holder.old_node};
    const Option new_parts{*holder.new_node};
    const Node* old_rounds = old_parts.rounds();
    const Node* new_rounds = new_parts.rounds();
    if (old_rounds != nullptr && new_rounds != nullptr && old_rounds->kind == new_rounds->kind)
        statement(*old_rounds, *new_rounds, *holder.around);
    blocks_[holder.new_node->span.begin] = holder.old_node->span.begin;
    expression(old_parts.text(), new_parts.text(), holder);
    if (old_parts.condition() != nullptr && new_parts.condition() != nullptr)
        expression(*old_parts.condition(), *new_parts.condition(), holder);
    Site head = holder;
    head.old_node = &old_parts.body();
    head.new_node = &new_parts.body();
    if (takes_same_items(*holder.old_node, *holder.new_node))
        sites.emplace(key_of(Point::loop_head, head.old_node->at), head);
    body(old_parts.body(), new_parts.body(), *holder.around);
}

void Match::branches(const Site& holder) {
    if (const Branching old_parts{*holder.old_node}; old_parts.has_for()) {
        Nodes new_parts = holder.new_node->children();
        if (holder.old_node->children().size() != new_parts.size()) return;
        for (const Node& subject : old_parts.subjects()) expression(subject, new_parts.take(), holder);
    }
    const auto aligned = align_branches(versions(), *holder.old_node, *holder.new_node);
    // A `together` only waits for the branches that it started. In a race, each decides how far the others get.
    const bool is_race = holder.old_node->kind == NodeKind::race;
    const auto are_all_matched = [&](const Node* block) {
        return Branching{*block}.branches().size() == aligned.size();
    };
    if (aligned.empty() || (is_race && !(are_all_matched(holder.old_node) && are_all_matched(holder.new_node)))) return;
    for (const auto [old_branch, new_branch] : aligned) function(*old_branch, *new_branch);
    sites.emplace(key_of(is_race ? Point::race : Point::together, holder.old_node->at), holder);
}

}  // namespace bide::compiler
