#include "compiler/patch/match.hpp"

#include <algorithm>

namespace bide::compiler {

using Point = vm::ResumePoint::Role;

namespace {

// The items of one side of an alignment.
struct Items {
    explicit Items(vm::Memory& memory) : nodes{&memory}, prints{&memory} {}

    void add(const Node& node, Fingerprint print) {
        nodes.push_back(&node);
        prints.push_back(print);
    }

    vm::Vector<const Node*> nodes;
    vm::Vector<Fingerprint> prints;
};

// Tells whether every item on both sides has a match.
template <class Visit>
bool for_each_match(vm::Memory& memory, const Items& olds, const Items& news, Visit visit) {
    const auto matches = align(memory, olds.prints, news.prints);
    for (size_t index = 0; index < matches.size(); ++index) {
        if (matches[index] != vm::no_index) visit(*olds.nodes[index], *news.nodes[matches[index]]);
    }
    return olds.nodes.size() == news.nodes.size() && std::ranges::count(matches, vm::no_index) == 0;
}

Items statements_of(vm::Memory& memory, Outline& outline, const Node& body) {
    Items items{memory};
    if (body.kind != NodeKind::block) {
        items.add(body, outline.fingerprint(body));
        return items;
    }
    for (const Node& child : body) {
        if (!child.traits().is_hoisted) items.add(child, outline.fingerprint(child));
    }
    return items;
}

// The conditions, which are all alike, and then the `else` body, which is like no other.
Items arms_of(vm::Memory& memory, Outline& outline, const Node& chain) {
    Items items{memory};
    for (const IfChain::Arm arm : IfChain{chain}.arms())
        items.add(arm.condition, {outline.fingerprint(arm.condition).exact, 0});
    if (const Node* body = IfChain{chain}.else_body()) items.add(*body, {1, 1});
    return items;
}

}  // namespace

Match::Match(vm::Memory& memory, Outline& old_version, Outline& new_version)
    : before{old_version},
      after{new_version},
      sites{&memory},
      functions{&memory},
      pairs{&memory},
      blocks{&memory},
      statements{&memory},
      memory_{memory},
      arena_{&memory},
      arounds_{&memory},
      unchanged_{&arena_} {
    functions.emplace(&before.script.functions.front(), &after.script.functions.front());
    body(*before.file, *after.file, arounds_.emplace_back(Around{before.file->span.end, after.file->span.end}));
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
        blocks[matched.offset] = old_node.scope->function->offset;
}

void Match::body(const Node& old_node, const Node& new_node, const Around& around) {
    if (old_node.kind == NodeKind::block && new_node.kind == NodeKind::block) {
        if (&new_node != after.file) blocks[new_node.span.begin] = old_node.span.begin;
        named_functions(old_node, new_node);
    }
    for_each_match(
        memory_, statements_of(memory_, before, old_node), statements_of(memory_, after, new_node),
        [&](const Node& old_statement, const Node& new_statement) { statement(old_statement, new_statement, around); });
}

void Match::named_functions(const Node& old_block, const Node& new_block) {
    vm::HashMap<const vm::String*, const Node*> declared{&memory_};
    for (const Node& node : new_block) {
        if (node.kind == NodeKind::declared_function)
            declared.emplace(string_of(node), &DeclaredFunction{node}.function());
    }
    for (const Node& node : old_block) {
        const auto found = node.kind == NodeKind::declared_function ? declared.find(string_of(node)) : declared.end();
        if (found != declared.end()) function(DeclaredFunction{node}.function(), *found->second);
    }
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
        case NodeKind::if_chain: return if_chain(holder);
        case NodeKind::loop:
        case NodeKind::range_loop:
        case NodeKind::each_loop: return loop(holder);
        case NodeKind::together:
        case NodeKind::race: return branches(holder);
        case NodeKind::try_catch:
            blocks[TryCatch{new_node}.variable().span.begin] = TryCatch{old_node}.variable().span.begin;
            body(TryCatch{old_node}.body(), TryCatch{new_node}.body(), around);
            return body(TryCatch{old_node}.handler(), TryCatch{new_node}.handler(), around);
        default: return expression(old_node, new_node, holder);
    }
}

void Match::expression(const Node& old_root, const Node& new_root, const Site& holder) {
    if (before.fingerprint(old_root).likeness != after.fingerprint(new_root).likeness) return;
    auto visit = [&](const Node& old_node, const Node& new_node) {
        if (old_node.kind != new_node.kind) return;
        if (old_node.kind == NodeKind::function || old_node.kind == NodeKind::spawn_block) function(old_node, new_node);
        if (old_node.kind != NodeKind::call) return;
        sites.emplace(key_of(Point::call, old_node.at),
                      Site{&old_node, &new_node, holder.old_statement, holder.new_statement, &old_root, &new_root,
                           holder.around});
    };
    in_parallel(old_root, new_root, visit);
}

void Match::if_chain(const Site& holder) {
    for_each_match(memory_, arms_of(memory_, before, *holder.old_node), arms_of(memory_, after, *holder.new_node),
                   [&](const Node& old_part, const Node& new_part) {
                       if (old_part.is_last()) return body(old_part, new_part, *holder.around);
                       expression(old_part, new_part, holder);
                       body(*old_part.next_sibling(), *new_part.next_sibling(), *holder.around);
                   });
}

void Match::loop(const Site& holder) {
    const Node& old_loop = *holder.old_node;
    const Node& new_loop = *holder.new_node;
    Site inside = holder;
    inside.around =
        &arounds_.emplace_back(Around{holder.around->old_end, holder.around->new_end, holder.around, &new_loop});
    blocks[new_loop.span.begin] = old_loop.span.begin;
    sites.emplace(key_of(Point::loop_head, old_loop.at), inside);
    Nodes new_header = AnyLoop{new_loop}.header();
    for (const Node& part : AnyLoop{old_loop}.header()) expression(part, new_header.take(), inside);
    body(AnyLoop{old_loop}.body(), AnyLoop{new_loop}.body(), *inside.around);
}

void Match::branches(const Site& holder) {
    Items olds{memory_};
    Items news{memory_};
    const auto collect = [](Items& items, Outline& outline, const Node& block) {
        for (const Node& branch : block) {
            if (branch.kind != NodeKind::branch) continue;
            // Adding braces to a branch, or a second statement, must not lose it, so all are alike.
            items.add(branch, {outline.fingerprint(branch).exact, 0});
        }
    };
    if (const Branching old_parts{*holder.old_node}; old_parts.has_for()) {
        Nodes new_parts = holder.new_node->children();
        if (holder.old_node->children().size() != new_parts.size()) return;
        for (const Node& subject : old_parts.subjects()) expression(subject, new_parts.take(), holder);
    }
    collect(olds, before, *holder.old_node);
    collect(news, after, *holder.new_node);
    if (!for_each_match(memory_, olds, news, [](const Node& /*old_branch*/, const Node& /*new_branch*/) {})) return;
    for (size_t index = 0; index < olds.nodes.size(); ++index) function(*olds.nodes[index], *news.nodes[index]);
    sites.emplace(key_of(holder.old_node->kind == NodeKind::race ? Point::race : Point::together, holder.old_node->at),
                  holder);
}

}  // namespace bide::compiler
