#include "compiler/generate/generate.hpp"
#include "compiler/generate/generator.hpp"

namespace bide::compiler {

using vm::Op;
using vm::Value;
using Role = vm::Live::Role;

namespace {

// A top-level statement that declares a variable, or gives a global its default.
bool may_be_a_repair(const Node& node) {
    if (node.kind != NodeKind::assignment) return node.kind == NodeKind::variable;
    const Node& target = Assignment{node}.target();
    if (target.kind == NodeKind::global) return node.operation == TokenKind::coalesce;
    return target.kind == NodeKind::name && target.symbol->declaration == &target;
}

bool does_work(const Node& statement) {
    return statement.kind != NodeKind::block && statement.kind != NodeKind::omitted && !statement.traits().is_hoisted;
}

bool can_reach_end(const Node& block) { return block.children().empty() || !block.children().back().traits().returns; }

}  // namespace

void generate(Unit& unit) {
    try {
        Generator{unit}.file(*unit.tree.file->scope);
    } catch (const Emitter::TooLarge& fault) {
        unit.tree.diagnostics.error(code::function_too_large, {fault.offset, fault.offset},
                                    "this function is too large, or holds too many values at once",
                                    "split it into smaller functions");
    }
}

// A function is written after the one that encloses it, so each is one run of code.
void Generator::file(FunctionScope& scope) {
    // The library's own scripts have names that begin with `<`.
    if (unit_.machine.tally != nullptr && !unit_.request.name.starts_with('<'))
        tally_ = &unit_.machine.tally->file_of(unit_.script);
    waiting_.push_back(&scope);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < waiting_.size(); ++index) function(*waiting_[index]);
    for (const auto& structure : unit_.script.structures) constructor(*structure);
    code_.finish();
}

void Generator::function(FunctionScope& scope) {
    scope_ = &scope;
    Node& node = *scope.node;
    code_.begin_function(*scope.function);
    tally(vm::Tally::Kind::call, scope.function->offset);
    const Emitter::Scope frame{code_};
    if (scope.function->role == vm::Function::Role::file) {
        imports(node);
        block(node);
    } else {
        parameters(node);
        // The variables of its block are still in scope at the return, for a debugger that stops there.
        Node& body = FunctionSyntax{node}.body();
        code_.locate(body.at);
        body.kind == NodeKind::block ? statements(body, can_reach_end(body)) : statement(body);
    }
    code_.emit(Op::ReturnK);
    code_.add_constant(Value::nil());
}

void Generator::parameters(Node& function) {
    const Register count = scope_->function->parameters;
    for (Register place = 0; place < count; ++place) code_.take_register();
    Nodes waiting = FunctionSyntax{function}.parameters();
    for (Register place = 0; place < count; ++place) {
        const Node& parameter = waiting.take();
        if (Node* initialiser = Declaration{parameter}.initialiser()) {
            const Emitter::Scope scope{code_};
            Label passed;
            code_.jump(Op::JumpIfPassed, place, passed);
            // If this one was left out, so were all after it.
            for (Register later = place + 1; later < count && parameter.has_call; ++later) {
                code_.hold(Role::constant, later, {}, Value::absent());
            }
            into(*initialiser, place);
            code_.place(passed);
        }
        declare(*parameter.symbol, place);
    }
}

// The register holds the variable's first value.
void Generator::declare(Symbol& symbol, Register place, bool is_cursor) {
    symbol.place = place;
    symbol.has_place = true;
    if (symbol.is_captured) code_.emit(Op::NewBox, place, place);
    code_.hold(Role::variable, place, {symbol.block.begin, 0}, Value::of(symbol.name),
               symbol.is_captured ? vm::Live::Holds::box : vm::Live::Holds::anything);
    code_.add_local(symbol.name, place, symbol.is_captured, is_cursor);
}

void Generator::tally(vm::Tally::Kind kind, uint32_t offset) {
    if (tally_ == nullptr) return;
    code_.emit(Op::Tally);
    code_.add_pointer(&vm::Tally::counter(*tally_, *scope_->function, kind, offset));
}

void Generator::statement(Node& node) {
    if (!does_work(node)) return uncounted_statement(node);
    code_.begin_statement(node.span.begin);
    tally(vm::Tally::Kind::statement, node.span.begin);
    uncounted_statement(node);
    code_.drop_empty_statement();
}

void Generator::uncounted_statement(Node& node) {
    code_.locate(node.at);
    switch (node.kind) {
        case NodeKind::expression_statement: {
            const Emitter::Scope scope{code_};
            return into(ExpressionStatement{node}.expression(), code_.take_register());
        }
        case NodeKind::assignment: return assignment(node);
        case NodeKind::variable: return variable(node);
        case NodeKind::block: return block(node);
        case NodeKind::if_chain: return if_chain(node);
        case NodeKind::match: return match(node);
        case NodeKind::choose: return choose(node);
        case NodeKind::once:
        case NodeKind::sequence:
        case NodeKind::cycle:
        case NodeKind::shuffle: return variation(node);
        case NodeKind::goto_call: return goto_call(node);
        case NodeKind::loop: return loop(node);
        case NodeKind::range_loop: return range_loop(node);
        case NodeKind::each_loop: return each_loop(node);
        case NodeKind::break_loop:
        case NodeKind::continue_loop: {
            const Emitter::Scope scope{code_};
            run_defers(loop_->cleanup);
            return code_.jump(Op::Jump, 0, node.kind == NodeKind::break_loop ? loop_->exit : loop_->next_round);
        }
        case NodeKind::return_value: return return_value(node);
        case NodeKind::throw_value: {
            const Emitter::Scope scope{code_};
            const Register value = anywhere(Throw{node}.value());
            code_.locate(node.at);
            return code_.emit(Op::Throw, value);
        }
        case NodeKind::try_catch: return try_catch(node);
        case NodeKind::defer: return defer(node);
        case NodeKind::together:
        case NodeKind::race: return branches(node);
        case NodeKind::structure:
            for (const Node& member : StructSyntax{node}.members()) {
                if (member.kind == NodeKind::declared_function)
                    waiting_.push_back(DeclaredFunction{member}.function().scope);
            }
            return;
        // These have no code where they stand.
        case NodeKind::constant:
        case NodeKind::declared_function:
        case NodeKind::import:
        case NodeKind::rename:
        case NodeKind::omitted:
        // These never stand as statements. There is no default, so that no statement is forgotten.
        case NodeKind::option:
        case NodeKind::menu:
        case NodeKind::branch:
        case NodeKind::field_declaration:
        case NodeKind::named_argument:
        case NodeKind::literal:
        case NodeKind::name:
        case NodeKind::global:
        case NodeKind::interpolation:
        case NodeKind::text:
        case NodeKind::list:
        case NodeKind::map:
        case NodeKind::function:
        case NodeKind::parameter:
        case NodeKind::negation:
        case NodeKind::logical_not:
        case NodeKind::arithmetic:
        case NodeKind::comparison:
        case NodeKind::logical_and:
        case NodeKind::logical_or:
        case NodeKind::coalesce:
        case NodeKind::membership:
        case NodeKind::optional_chain:
        case NodeKind::nil_guard:
        case NodeKind::patterns:
        case NodeKind::pattern:
        case NodeKind::conditional:
        case NodeKind::call:
        case NodeKind::index:
        case NodeKind::field:
        case NodeKind::spawn_call:
        case NodeKind::spawn_block: return;
    }
}

// Lets a patch run the statement alone.
void Generator::end_statement(uint32_t start, const Node& node) {
    unit_.script.statement_starts.push_back({start, node.span.begin});
    const Node* target = node.kind == NodeKind::assignment ? &Assignment{node}.target() : nullptr;
    if (target != nullptr && target->kind == NodeKind::global && node.operation == TokenKind::coalesce)
        unit_.script.defaults.push_back({unit_.machine.global_slot(target->text()), node.span.begin});
    code_.emit(Op::EndStatement);
}

void Generator::block(Node& node) {
    const Emitter::Scope scope{code_};
    statements(node, false);
}

void Generator::statements(Node& block, bool stops_at_end) {
    const uint32_t outer_cleanup = code_.cleanup();
    hoist(block);
    for (Node& child : block) {
        const uint32_t start = code_.pc();
        statement(child);
        if (&block == scope_->node && may_be_a_repair(child)) end_statement(start, child);
    }
    if (stops_at_end) code_.begin_statement(block.span.end - 1);
    run_defers(outer_cleanup);
    code_.set_cleanup(outer_cleanup);
}

// A block's functions exist from its start, and so must the variables that they may capture.
void Generator::hoist(Node& block) {
    bool has_closures = false;
    for (Node& node : block) {
        if (node.kind != NodeKind::declared_function) continue;
        has_closures = node.symbol->kind == Symbol::Kind::local;
        if (has_closures) break;
        waiting_.push_back(DeclaredFunction{node}.function().scope);
    }
    if (!has_closures) return;
    for (Node& node : block) {
        if (node.kind == NodeKind::declared_function || (node.kind == NodeKind::variable && node.symbol->is_captured)) {
            const Register place = code_.take_register();
            if (node.symbol->is_captured) load(Value::nil(), place);
            declare(*node.symbol, place);
        }
    }
    for (Node& node : block) {
        if (node.kind != NodeKind::declared_function) continue;
        const Emitter::Scope scope{code_};
        const auto place = static_cast<Register>(node.symbol->place);
        const Register value = node.symbol->is_captured ? code_.take_register() : place;
        closure(*DeclaredFunction{node}.function().scope, value);
        if (value != place) code_.emit(Op::SetBox, value, place);
    }
}

void Generator::variable(Node& node) {
    Symbol& symbol = *node.symbol;
    Node* initialiser = Declaration{node}.initialiser();
    if (symbol.kind == Symbol::Kind::local && !symbol.has_place) {
        const Register place = code_.take_register();
        const bool may_see_itself = symbol.is_captured && Declaration{node}.holds_function();
        if (initialiser == nullptr || may_see_itself) {
            load(Value::nil(), place);
        } else {
            into(*initialiser, place);
        }
        declare(symbol, place);
        if (!may_see_itself) return;
    }
    const Emitter::Scope scope{code_};
    write_target(node, {}, initialiser != nullptr ? anywhere(*initialiser) : in_register({0, Value::nil()}));
}

void Generator::assignment(Node& node) {
    const Emitter::Scope scope{code_};
    Node& target = Assignment{node}.target();
    if (const auto place = own_register(target)) return assign_register(node, *place);
    if (target.kind == NodeKind::field || target.kind == NodeKind::index) return assign_member(node);
    assign_target(node, {});
}

void Generator::assign_target(Node& node, Target parts) {
    Node& target = Assignment{node}.target();
    Node& value = Assignment{node}.value();
    if (node.operation == TokenKind::assign) {
        const Source source = right_operand(value);
        if (!source.constant || target.kind != NodeKind::index) return write_target(target, parts, in_register(source));
        code_.locate(target.at);
        code_.emit(Op::SetIndexK, 0, parts.container, parts.key);
        return code_.add_constant(*source.constant);
    }
    const Register current = code_.take_register();
    read_target(target, parts, current);
    Label keep;
    if (node.operation == TokenKind::coalesce) {
        code_.jump(Op::JumpUnlessNil, current, keep);
        into(value, current);
    } else {
        code_.hold(Role::operand, current, target.span);
        operate(node.operation, node.at, current, {current}, right_operand(value));
    }
    write_target(target, parts, current);
    code_.place(keep);
}

void Generator::assign_register(Node& node, Register place) {
    Node& value = Assignment{node}.value();
    assigned_ = place;
    if (node.operation == TokenKind::assign || node.operation == TokenKind::coalesce) {
        Label keep;
        if (node.operation == TokenKind::coalesce) code_.jump(Op::JumpUnlessNil, place, keep);
        into(value, place);
        code_.place(keep);
    } else {
        hold(Assignment{node}.target(), place);
        operate(node.operation, node.at, place, {place}, right_operand(value));
    }
    assigned_ = no_register;
}

Generator::Target Generator::prepare_target(Node& target) {
    Target parts;
    if (target.kind != NodeKind::index && target.kind != NodeKind::field) return parts;
    parts.container = anywhere(MemberAccess{target}.container());
    hold(MemberAccess{target}.container(), parts.container);
    if (target.kind == NodeKind::index) {
        parts.key = anywhere(Indexing{target}.key());
        hold(Indexing{target}.key(), parts.key);
    }
    return parts;
}

void Generator::read_target(Node& target, Target parts, Register destination) {
    code_.locate(target.at);
    if (target.kind == NodeKind::index) return code_.emit(Op::GetIndex, destination, parts.container, parts.key);
    if (target.kind != NodeKind::field) return into(target, destination);
    code_.emit(Op::GetField, destination, parts.container);
    code_.add_field(string_of(target));
}

void Generator::write_target(Node& target, Target parts, Register value) {
    code_.locate(target.at);
    if (target.kind == NodeKind::index) return code_.emit(Op::SetIndex, value, parts.container, parts.key);
    if (target.kind == NodeKind::field) {
        code_.emit(Op::SetField, value, parts.container);
        return code_.add_field(string_of(target));
    }
    if (target.kind == NodeKind::global) {
        return code_.emit_wide(Op::SetGlobal, value, static_cast<int32_t>(unit_.machine.global_slot(target.text())));
    }
    const Symbol& symbol = *target.symbol;
    if (symbol.kind != Symbol::Kind::local)
        return code_.emit_wide(Op::SetStore, value, static_cast<int32_t>(symbol.place));
    if (symbol.owner == scope_) return code_.emit(Op::SetBox, value, symbol.place);
    code_.emit(Op::SetCapture, value, scope_->capture_positions.at(&symbol));
}

void Generator::if_chain(Node& node) {
    Label done;
    const IfChain chain{node};
    bool is_first = true;
    for (const auto [condition, body] : chain.arms()) {
        Label otherwise;
        if (!std::exchange(is_first, false)) {
            code_.begin_statement(condition.span.begin);
            tally(vm::Tally::Kind::statement, condition.span.begin);
        }
        branch(condition, false, otherwise);
        statement(body);
        if (!body.is_last()) code_.jump(Op::Jump, 0, done);
        code_.place(otherwise);
    }
    if (Node* body = chain.else_body()) statement(*body);
    code_.place(done);
}

// Gives the jumps of its `break` statements.
Label Generator::loop_body(Node& node) {
    if (AnyLoop{node}.body().kind == NodeKind::omitted) {
        offer();
        return {};
    }
    Loop loop{loop_, code_.cleanup()};
    loop_ = &loop;
    tally(vm::Tally::Kind::round, node.span.begin);
    statement(AnyLoop{node}.body());
    loop_ = loop.outer;
    code_.place(loop.next_round);
    code_.begin_statement(node.span.begin, node.kind == NodeKind::each_loop ? vm::Statement::Role::each_round
                                                                            : vm::Statement::Role::round);
    return loop.exit;
}

void Generator::loop(Node& node) {
    const Emitter::Scope scope{code_};
    Node& initialiser = PlainLoop{node}.initialiser();
    Node& condition = PlainLoop{node}.condition();
    Node& step = PlainLoop{node}.step();
    uncounted_statement(initialiser);
    code_.locate(node.at);
    code_.emit(Op::LoopEnter);
    const uint32_t head = code_.pc();
    code_.resume_point(vm::ResumePoint::Role::loop_head, node.at);
    Label finished;
    if (condition.kind != NodeKind::omitted) branch(condition, false, finished);
    const uint32_t body = code_.pc();
    Label broken = loop_body(node);
    code_.locate(node.at);
    if (initialiser.kind == NodeKind::variable && initialiser.symbol->is_captured) {
        code_.emit(Op::RenewBox, initialiser.symbol->place);
    }
    count_quickly(condition, step, body);
    uncounted_statement(step);
    code_.locate(node.at);
    if (!repeat_while(condition, body)) code_.jump_back(Op::Loop, 0, head);
    code_.place(finished);
    code_.place(broken);
}

// Does the step and the test of `for (...; i < n; i += s)` in one instruction, while they are Numbers and it goes on.
void Generator::count_quickly(Node& condition, Node& step, uint32_t target) {
    if (!unit_.request.optimise || condition.kind != NodeKind::comparison || !OperatorRun{condition}.is_binary() ||
        step.kind != NodeKind::assignment || step.operation != TokenKind::plus) {
        return;
    }
    Node& bound = OperatorRun{condition}.right();
    Node& stride = Assignment{step}.value();
    const auto counter = own_register(OperatorRun{condition}.left());
    const auto is_simple = [&](Node& node) {
        return own_register(node) ? own_register(node) != counter : known_value(unit_, node).has_value();
    };
    if (!counter || counter != own_register(Assignment{step}.target()) || !is_simple(bound) || !is_simple(stride) ||
        (bound.joiner != TokenKind::less && bound.joiner != TokenKind::at_most)) {
        return;
    }
    const Source operands[] = {right_operand(stride), right_operand(bound)};
    const int variant =
        (bound.joiner == TokenKind::at_most ? 4 : 0) + (operands[0].constant ? 2 : 0) + (operands[1].constant ? 1 : 0);
    code_.jump_back(vm::offset_op(Op::CountBelow, variant), *counter, target);
    for (const Source& operand : operands) add_operand(operand);
}

// Tests a simple condition again at the foot of the loop, which saves an instruction in each round.
bool Generator::repeat_while(Node& condition, uint32_t target) {
    if (!unit_.request.optimise || condition.kind != NodeKind::comparison || !OperatorRun{condition}.is_binary())
        return false;
    Node* left = &OperatorRun{condition}.left();
    Node* right = &OperatorRun{condition}.right();
    const TokenKind operation = right->joiner;
    if (operation == TokenKind::equal || operation == TokenKind::not_equal) return false;
    if (operation == TokenKind::more || operation == TokenKind::at_least) std::swap(left, right);
    const bool is_strict = operation == TokenKind::less || operation == TokenKind::more;
    const auto first = own_register(*left);
    const auto second = own_register(*right);
    const auto bound = known_value(unit_, *right);
    if (!first || !(second || (bound && is_strict))) return false;
    code_.jump_back(!second ? Op::LoopIfLessK : is_strict ? Op::LoopIfLess : Op::LoopIfAtMost, *first, target);
    add_operand(right_operand(*right));
    return true;
}

void Generator::range_loop(Node& node) {
    const Emitter::Scope scope{code_};
    const Register cursor = code_.take_register();
    into(RangeLoop{node}.from(), cursor);
    const Register bound = code_.take_register();
    {
        const Emitter::Scope operands{code_};
        hold(RangeLoop{node}.from(), cursor);
        into(RangeLoop{node}.to(), bound);
    }
    code_.hold(Role::range_cursor, cursor, {node.at, 0});
    code_.hold(Role::range_bound, bound, {node.at, 0});
    Label finished;
    code_.locate(node.at);
    code_.jump(Op::RangeEnter, cursor, finished);
    const uint32_t head = code_.pc();
    code_.resume_point(vm::ResumePoint::Role::loop_head, node.at);
    Symbol& symbol = *RangeLoop{node}.variable().symbol;
    const bool shares_cursor = unit_.request.optimise && !symbol.is_assigned && !symbol.is_captured;
    const Register place = shares_cursor ? cursor : code_.take_register();
    move(place, cursor);
    declare(symbol, place, shares_cursor);
    Label broken = loop_body(node);
    code_.locate(node.at);
    code_.jump_back(Op::RangeNext, cursor, head);
    code_.place(finished);
    code_.place(broken);
}

void Generator::each_loop(Node& node) {
    const Emitter::Scope scope{code_};
    const Register subject = code_.take_register();
    into(EachLoop{node}.subject(), subject);
    code_.hold(Role::each_subject, subject, {node.at, 0});
    code_.hold(Role::each_position, code_.take_register(), {node.at, 0});
    code_.hold(Role::each_state, code_.take_register(), {node.at, 0});
    Label next;
    code_.locate(node.at);
    code_.jump(Op::EachEnter, subject, next);
    const uint32_t head = code_.pc();
    const Node* second = EachLoop{node}.second_variable();
    const bool is_pair = second != nullptr;
    Label broken;
    {
        // The way in passes the loop's last instruction, when the variables hold nothing yet.
        const Emitter::Scope round{code_};
        declare(*EachLoop{node}.variable().symbol, code_.take_register());
        if (is_pair) declare(*second->symbol, code_.take_register());
        code_.resume_point(vm::ResumePoint::Role::loop_head, node.at);
        broken = loop_body(node);
    }
    code_.place(next);
    code_.locate(node.at);
    code_.jump_back(is_pair ? Op::EachNextPair : Op::EachNext, subject, head);
    code_.place(broken);
}

void Generator::run_defers(uint32_t down_to) {
    for (uint32_t index = code_.cleanup(); index != down_to; index = unit_.script.cleanups[index].parent) {
        const vm::Cleanup cleanup = unit_.script.cleanups[index];
        if (cleanup.role != vm::Cleanup::Role::armed_defer) continue;
        code_.jump_back(Op::RunDefer, cleanup.place, cleanup.target);
        // The block has reused their registers.
        code_.forget_locals();
    }
}

void Generator::return_value(Node& node) {
    const Emitter::Scope scope{code_};
    Node* result = Return{node}.value();
    Source value = result != nullptr ? right_operand(*result) : Source{0, Value::nil()};
    if (!value.constant) {
        // Defer blocks reuse the registers above their own, so the value waits in the outermost one's.
        const Register computed = value.place;
        for (uint32_t index = code_.cleanup(); index != vm::no_index; index = unit_.script.cleanups[index].parent) {
            const vm::Cleanup& cleanup = unit_.script.cleanups[index];
            if (cleanup.role == vm::Cleanup::Role::armed_defer) value.place = cleanup.place + 1;
        }
        move(value.place, computed);
    }
    run_defers(vm::no_index);
    code_.emit(value.constant ? Op::ReturnK : Op::Return, value.place);
    if (value.constant) code_.add_constant(*value.constant);
}

void Generator::try_catch(Node& node) {
    const uint32_t outer_cleanup = code_.cleanup();
    const uint32_t index = code_.open_cleanup(vm::Cleanup::Role::try_block, static_cast<Register>(code_.top()), 0);
    block(TryCatch{node}.body());
    code_.set_cleanup(outer_cleanup);
    Label done;
    code_.jump(Op::Jump, 0, done);
    unit_.script.cleanups[index].target = code_.pc();
    const Emitter::Scope scope{code_};
    declare(*TryCatch{node}.variable().symbol, code_.take_register());
    block(TryCatch{node}.handler());
    code_.place(done);
}

// The block is a subroutine of its frame, so it captures nothing and arming it costs one jump.
void Generator::defer(Node& node) {
    const Register state = code_.take_register();
    code_.take_register();
    Label armed;
    code_.jump(Op::Jump, 0, armed);
    const uint32_t outer_cleanup = code_.cleanup();
    const uint32_t target = code_.pc();
    code_.open_cleanup(vm::Cleanup::Role::defer_body, state, 0);
    block(Defer{node}.body());
    code_.set_cleanup(outer_cleanup);
    code_.emit(Op::EndDefer, state);
    code_.place(armed);
    code_.open_cleanup(vm::Cleanup::Role::armed_defer, state, target);
    code_.hold(Role::defer, state, {node.at, 0});
}

}  // namespace bide::compiler
