#include "runtime/to_cpp/guesser.hpp"

#include "vm/vecs.hpp"

namespace bide::to_cpp {

namespace {

// Guesses that are cut short cost only speed.
constexpr int most_rounds = 40;
constexpr int deepest_constant = 5;
// Constants may share their parts many times over, so a container of more values than this is looked through once.
constexpr size_t most_values_read_again = 256;

const vm::Function* method_in(const Site& site, const vm::String* name) {
    const vm::Structure::Member* member = site.structure != nullptr ? site.structure->find(name) : nullptr;
    return member != nullptr ? member->method : nullptr;
}

}  // namespace

std::vector<Guesses> Guesser::follow_all(std::span<const Graph> graphs) {
    std::vector<Guesses> all;
    for (const Graph& graph : graphs) all.emplace_back(graph.variable_count);
    for (const bool is_settling : {false, true}) {
        is_settling_ = is_settling;
        has_learnt_ = true;
        for (int round = 0; round < most_rounds && std::exchange(has_learnt_, false); ++round) {
            for (size_t index = 0; index < graphs.size(); ++index) follow_once(graphs[index], all[index]);
        }
    }
    return all;
}

Guesses Guesser::follow(const Graph& graph) { return std::move(follow_all({&graph, 1}).front()); }

void Guesser::follow_once(const Graph& graph, Guesses& guesses) {
    const std::vector<Guess>& parameters = signature_of(graph.function()).parameters;
    // A constructor runs only where its struct is used as a value, and would otherwise spoil the guess of each field.
    const bool is_constructor = graph.function().structure != nullptr && !graph.function().is_method();
    if (is_constructor && !parameters.empty() && parameters.front().kinds == 0) return;
    for (size_t place = 0; place < parameters.size(); ++place) {
        if (const int variable = graph.nodes.front().variables[place]; variable != none)
            learn(guesses[variable],
                  is_settling_ && parameters[place].kinds == 0 ? Guess{Guess::unknown} : parameters[place]);
    }
    for (const Node& node : graph.nodes) {
        for (const Operand& input : node.inputs) {
            if (is_settling_ && !input.is_constant() && guesses[input.variable].kinds == 0)
                learn(guesses[input.variable], {Guess::unknown});
        }
        follow_node(graph, node, guesses);
    }
}

void Guesser::follow_node(const Graph& graph, const Node& node, Guesses& guesses) {
    const auto give = [&](size_t output, const Guess& guess) { learn(guesses[node.outputs[output].variable], guess); };
    if (node.inlined != none) {
        const std::vector<Guess> arguments = arguments_for(guesses, node, *graph.frames[node.inlined].function);
        for (size_t index = 0; index < node.outputs.size(); ++index) give(index, arguments[index]);
        return;
    }
    if (node.calls_a_script()) return give(0, follow_call(guesses, node));
    std::vector<Guess> inputs;
    inputs.reserve(node.inputs.size());
    for (const Operand& input : node.inputs) inputs.push_back(guess_of(guesses, input));
    switch (node.op) {
        case Op::Move: return give(0, inputs[0]);
        case Op::Add:
        case Op::Subtract:
        case Op::Multiply:
        case Op::Divide:
        case Op::Modulo:
        case Op::Negate: return give(0, {kinds_of_arithmetic(node, inputs.front().kinds, inputs.back().kinds)});
        case Op::RangeNext:
            return give(0, {inputs[0].may_be(Guess::fraction | Guess::unknown) ? Guess::fraction : Guess::whole});
        case Op::Jump:
        case Op::EachEnter:
            for (size_t index = 0; index < node.outputs.size(); ++index) give(index, {Guess::other});
            return;
        case Op::EachNext:
        case Op::EachNextPair: {
            give(0, {Guess::other});
            give(1, {Guess::other});
            const Guess& subject = inputs[0];
            const bool is_pair = node.op == Op::EachNextPair;
            if (subject.may_be(Guess::map)) give(2, keys_of(subject));
            if (is_pair && subject.may_be(Guess::list | Guess::string)) give(2, {Guess::whole});
            if (is_pair || !subject.is_only(Guess::map | Guess::nil)) give(is_pair ? 3 : 2, items_of(subject));
            return;
        }
        case Op::Return: return learn(signature_of(graph.function()).result, inputs[0]);
        case Op::CallNative: return give(0, follow_native(node, inputs));
        default: break;
    }
    Guess result = follow_variables(graph.function_of(node), node, inputs);
    result.add(follow_containers(node, inputs));
    if (!node.outputs.empty()) give(0, result);
}

Guess Guesser::follow_variables(const vm::Function& function, const Node& node, std::span<const Guess> inputs) {
    const vm::Word* word = node.word;
    const auto variable = [&]() -> Guess& {
        return variables_[{uses_a_global(node.op) ? nullptr : function.script->lineage, word->wide.wide}];
    };
    const auto capture = [&](size_t index) { return signature_of(function).captures[index]; };
    switch (node.op) {
        case Op::GetGlobal:
        case Op::GetStore: return variable();
        case Op::SetGlobal:
        case Op::SetStore: learn(variable(), inputs[0]); break;
        case Op::NewBox: {
            const Guess box = site_of({word, nullptr, nullptr}, {Guess::other});
            add_item(box, {}, inputs[0]);
            return box;
        }
        case Op::RenewBox: return inputs[0];
        case Op::GetBox: return items_of(inputs[0]);
        case Op::SetBox: add_item(inputs[0], {}, inputs[1]); break;
        case Op::GetCapture: return items_of(capture(word->narrow.b));
        case Op::SetCapture: add_item(capture(word->narrow.b), {}, inputs[0]); break;
        case Op::NewClosure: {
            const vm::Function& made = *word[1].as<vm::Function>();
            auto input = inputs.begin();
            auto known = signature_of(made).captures.begin();
            for (const vm::Capture& each : made.captures)
                learn(*known++, each.from_register ? *input++ : capture(each.index));
            return closure_of(made);
        }
        case Op::Instantiate: return guess_of({}, {.constant = word[1].constant()});
        case Op::GetSelf:
        case Op::GetArguments: return {Guess::unknown};
        default: break;
    }
    return {};
}

Guess Guesser::follow_containers(const Node& node, std::span<const Guess> inputs) {
    const vm::Word* word = node.word;
    switch (node.op) {
        case Op::NewList: {
            Guess items;
            for (const Guess& input : inputs) items.add(input);
            return list_made_by(node, items);
        }
        case Op::ExtendList:
            for (const Guess& item : inputs.subspan(1)) add_item(inputs[0], {}, item);
            break;
        case Op::NewMap: return site_of({word, nullptr, nullptr}, {.kind = Guess::map, .changes_shape = true});
        case Op::ExtendMap:
            for (size_t key = 1; key < inputs.size(); key += 2) add_item(inputs[0], inputs[key], inputs[key + 1]);
            break;
        case Op::NewRecord: {
            const vm::Shape* shape = word[1].as<vm::Shape>();
            const Guess record = site_of({shape, nullptr, nullptr}, {.kind = Guess::map, .shape = shape});
            for (size_t slot = 0; slot < inputs.size(); ++slot) add_field(record, shape->keys[slot], inputs[slot]);
            return record;
        }
        case Op::NewInstance: {
            const vm::Structure* structure = word[1].as<vm::Structure>();
            const Guess made =
                site_of({structure, nullptr, nullptr}, {.kind = Guess::instance, .structure = structure});
            for (const vm::Structure::Member& field : structure->fields) {
                const bool is_given = field.slot < inputs.size();
                if (is_given) add_field(made, field.name, inputs[field.slot].without(Guess::absent));
                if (!is_given || inputs[field.slot].may_be(Guess::absent))
                    add_field(made, field.name, guess_of({}, {.constant = field.fallback}));
            }
            return made;
        }
        case Op::Interpolate: return {Guess::string};
        case Op::NewText:
        case Op::TextPart: return {Guess::other};
        case Op::GetField: return field_of(inputs[0], *node.field_name());
        case Op::SetField: add_field(inputs[0], node.field_name(), inputs[1]); break;
        case Op::GetCallee: {
            Guess callee = field_of(inputs[0], *node.field_name()).without(Guess::nil);
            for (const int number : inputs[0].sites) {
                if (method_in(sites_[number], node.field_name()) != nullptr) callee.add({Guess::instance, {number}});
            }
            return callee;
        }
        case Op::GetIndex: {
            Guess item = items_of(inputs[0]);
            if (inputs[0].may_be(Guess::map)) item.add({Guess::nil});
            return item;
        }
        case Op::SetIndex: add_item(inputs[0], inputs[1], inputs[2]); break;
        default: break;
    }
    return {};
}

std::vector<const vm::Function*> Guesser::callees_of(const Guesses& guesses, const Node& call) {
    if (!calls_a_value(call.op)) return {call.word[1].as<vm::Function>()};
    std::vector<const vm::Function*> callees;
    for (const int number : guess_of(guesses, call.inputs[0]).sites) {
        const vm::Function* method = call.op == Op::CallMethod ? method_in(sites_[number], call.field_name()) : nullptr;
        if (method != nullptr) callees.push_back(method);
        if (sites_[number].function != nullptr) callees.push_back(sites_[number].function);
    }
    return callees;
}

std::vector<Guess> Guesser::arguments_for(const Guesses& guesses, const Node& call, const vm::Function& callee) {
    std::vector<Guess> arguments;
    if (callee.is_method()) {
        const vm::Structure* structure = callee.structure;
        arguments.push_back(site_of({structure, nullptr, nullptr}, {.kind = Guess::instance, .structure = structure}));
    }
    for (const Operand& argument : call.arguments()) arguments.push_back(guess_of(guesses, argument));
    arguments.resize(callee.parameters, {Guess::absent});
    return arguments;
}

Guess Guesser::follow_call(const Guesses& guesses, const Node& node) {
    Guess result;
    for (const vm::Function* callee : callees_of(guesses, node))
        result.add(call(*callee, arguments_for(guesses, node, *callee)));
    if (calls_a_value(node.op) && guess_of(guesses, node.inputs[0]).may_be(Guess::unknown | Guess::other))
        result.add({Guess::unknown});
    return result;
}

Guess Guesser::call(const vm::Function& function, std::span<const Guess> arguments) {
    Signature& signature = signature_of(function);
    for (size_t place = 0; place < function.parameters; ++place)
        learn(signature.parameters[place], place < arguments.size() ? arguments[place] : Guess{Guess::absent});
    return signature.result;
}

Guesser::Signature& Guesser::signature_of(const vm::Function& function) {
    Signature& signature = signatures_[&function];
    signature.parameters.resize(function.parameters);
    signature.captures.resize(function.captures.size());
    return signature;
}

Guess Guesser::site_of(const SiteKey& key, const Site& fresh) {
    const auto [found, is_new] = site_numbers_.try_emplace(key, static_cast<int>(sites_.size()));
    if (is_new) sites_.push_back(fresh);
    return {fresh.kind, {found->second}};
}

Guess Guesser::closure_of(const vm::Function& function) {
    return site_of({&function, nullptr, nullptr}, {.kind = Guess::closure, .function = &function});
}

Guess Guesser::list_made_by(const Node& node, const Guess& items) {
    const Guess list = site_of({node.word, nullptr, nullptr}, {Guess::list});
    add_item(list, {}, items);
    return list;
}

// A parameter has its default before it is read.
Guess Guesser::guess_of(const Guesses& guesses, const Operand& operand) {
    if (!operand.is_constant()) {
        const Guess& guess = guesses[operand.variable];
        return guess.kinds == Guess::absent ? guess : guess.without(Guess::absent);
    }
    if (!operand.constant.is_cell()) return guess_of_constant(operand.constant, nullptr, nullptr, 0);
    const auto [known, is_new] = constants_.try_emplace(operand.constant.as_cell());
    if (is_new) known->second = guess_of_constant(operand.constant, operand.constant.as_cell(), nullptr, 0);
    return known->second;
}

Guess Guesser::guess_of_constant(vm::Value value, const void* holder, const void* step, int depth) {
    const size_t read_before = values_read_++;
    if (value.is_address() || depth > deepest_constant) return {Guess::unknown};
    if (value.is_number()) {
        if (value == vm::Value::number(-0.0)) return {Guess::minus_zero};
        const double number = value.as_number();
        return {number == std::floor(number) && std::abs(number) < 0x1p51 ? Guess::whole : Guess::fraction};
    }
    if (!value.is_cell()) return {value.is_bool() ? Guess::boolean : value.is_nil() ? Guess::nil : Guess::absent};
    if (value.is<vm::String>()) return {Guess::string};
    if (value.is<vm::Vec>()) return {value.as<vm::Vec>()->size == 2 ? Guess::vec2 : Guess::vec3};
    if (value.is<vm::Closure>()) return closure_of(*value.as<vm::Closure>()->function);
    if (const auto known = large_constants_.find(value.as_cell()); known != large_constants_.end())
        return known->second;
    Guess guess = guess_of_container(value, holder, step, depth);
    if (values_read_ - read_before > most_values_read_again) large_constants_.emplace(value.as_cell(), guess);
    return guess;
}

// All the containers of one shape at one place in a constant share a site.
Guess Guesser::guess_of_container(vm::Value value, const void* holder, const void* step, int depth) {
    if (value.is<vm::List>()) {
        const Guess list = site_of({holder, step, this}, {.kind = Guess::list, .is_frozen = true});
        for (const vm::Value item : value.as<vm::List>()->span())
            add_item(list, {}, guess_of_constant(item, &sites_[list.sites[0]], nullptr, depth + 1));
        return list;
    }
    if (!value.is<vm::Map>()) return {Guess::other};
    const vm::Map& map = *value.as<vm::Map>();
    const vm::Shape* shape = map.is_record() ? &machine_.maps.shape_of(map) : nullptr;
    const Guess made =
        site_of({holder, step, shape},
                {.kind = Guess::map, .shape = shape, .is_frozen = true, .changes_shape = shape == nullptr});
    machine_.maps.for_each(map, [&](vm::Value key, vm::Value item) {
        // The rows of a table by name are mostly alike.
        const void* place = shape != nullptr && item.is<vm::List>() ? key.as_cell() : nullptr;
        const Guess guess = guess_of_constant(item, &sites_[made.sites[0]], place, depth + 1);
        if (shape != nullptr) return add_field(made, key.as<vm::String>(), guess);
        add_item(made, guess_of_constant(key, &sites_[made.sites[0]], this, depth + 1), guess);
    });
    return made;
}

Guess Guesser::items_of(const Guess& container) const {
    Guess items{container.kinds & (Guess::unknown | Guess::string)};
    for (const int number : container.sites) {
        items.add(sites_[number].items);
        items.add(sites_[number].any_field);
    }
    return items;
}

Guess Guesser::keys_of(const Guess& container) const {
    Guess keys{container.kinds & Guess::unknown};
    for (const int number : container.sites) {
        keys.add(sites_[number].keys);
        if (!sites_[number].fields.empty()) keys.add({Guess::string});
    }
    return keys;
}

Guess Guesser::field_of(const Guess& container, vm::String& name) {
    Guess field{container.kinds & Guess::unknown};
    if (container.may_be(Guess::vec)) field.add({Guess::fraction});
    for (const int number : container.sites) {
        const Site& site = sites_[number];
        if (!container.may_be(site.kind & (Guess::map | Guess::instance))) continue;
        if (const auto found = site.fields.find(name.view()); found != site.fields.end()) field.add(found->second);
        if (site.keys.may_be(Guess::string | Guess::unknown)) field.add(site.items);
        field.add(stray_fields_[&name]);
        if (site.kind == Guess::map && (site.shape == nullptr || site.shape->find(&name) == site.shape->fields))
            field.add({Guess::nil});
    }
    return field;
}

void Guesser::add_item(const Guess& container, const Guess& key, const Guess& item) {
    for (const int number : container.sites) {
        Site& site = sites_[number];
        learn(site.items, item);
        if (site.kind != Guess::list) learn(site.keys, key);
        site.changes_shape |= site.kind == Guess::map;
    }
}

void Guesser::add_field(const Guess& container, vm::String* name, const Guess& value) {
    if (container.may_be(Guess::unknown)) learn(stray_fields_[name], value.without(Guess::unknown));
    for (const int number : container.sites) {
        Site& site = sites_[number];
        if (site.kind != Guess::map && site.kind != Guess::instance) continue;
        learn(site.fields[name->view()], value);
        learn(site.any_field, value);
        site.changes_shape |= site.shape != nullptr && site.shape->find(name) == site.shape->fields;
    }
}

}  // namespace bide::to_cpp
