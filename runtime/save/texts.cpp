#include <algorithm>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"
#include "vm/hash.hpp"

// Writing and reading Texts, and what else a save holds of dialogue.
namespace bide::runtime {

using vm::Value;

namespace {

// The script's own message of that id, or else of that wording.
const vm::Message* listed_message(const vm::Script& script, const vm::Message& message) {
    const auto& listed = message.id != nullptr ? script.messages_by_id : script.messages_by_wording;
    const auto found = listed.find(message.id != nullptr ? message.id : message.wording);
    return found != listed.end() ? found->second : nullptr;
}

uint64_t hash_of_message(const vm::Message& message) {
    return vm::combine(vm::hash_text(message.id != nullptr ? message.id->view() : ""),
                       vm::hash_text(message.wording->view()));
}

}  // namespace

void Writer::introduce_text(const vm::TextValue& text) {
    const auto [number, is_new] = messages_.add(text.message);
    output_.marker(Marker::text, number);
    if (is_new) message(*text.message);
    for (const Value part : text.values()) value(part);
}

void Writer::message(const vm::Message& own) {
    const auto texts = [this](const vm::Vector<vm::String*>& all) {
        output_.count(all.size());
        for (vm::String* each : all) output_.text(each->view());
    };
    const vm::Message& newest = runtime_.messages.newest(own);
    vm::Script* home = current_of(*newest.script);
    if (home != nullptr && home->is_bundled && listed_message(*home, newest) == &newest) {
        output_.count(script(*home));
        output_.count(hash_of_message(newest));
    } else {
        output_.text(newest.script->name->view());
        output_.text(newest.id != nullptr ? newest.id->view() : "");
        output_.text(newest.wording->view());
        texts(newest.tags);
    }
    texts(own.names);
}

Value Reader::text(uint64_t message_number) {
    require(message_number <= messages_.size(), "a message's number is out of range");
    if (message_number == messages_.size()) messages_.push_back(&message());
    const vm::Message& own = *messages_[static_cast<size_t>(message_number)];
    require(++open_texts_ <= vm::TextValue::deepest, "Texts nest too deep");
    vm::Vector<Value> values{&runtime_.memory};
    for (uint32_t left = input_.promise(own.names.size()); left > 0; --left)
        require(vm::Messages::is_part(values.emplace_back(value())), "a Text holds a value that could change");
    --open_texts_;
    return runtime_.messages.restore_text(own, values);
}

const vm::Message& Reader::message() {
    const auto texts = [this] {
        vm::Vector<std::string_view> all{&runtime_.memory};
        for (uint32_t left = input_.length(); left > 0; --left) all.push_back(input_.text());
        return all;
    };
    if (input_.peek().type == Unpacker::Type::count) {
        const vm::Message& found = bundled_message();
        vm::Vector<std::string_view> tags{&runtime_.memory};
        for (vm::String* tag : found.tags) tags.push_back(tag->view());
        return runtime_.messages.find(*found.script, found.id != nullptr ? found.id->view() : "", found.wording->view(),
                                      tags, texts());
    }
    vm::Lineage& home = runtime_.lineage(script_name());
    // Its script has the newest wording, and may have no code in the save. If it is gone, the saved words will do.
    if (!for_inspection_ && scripts_of_messages_.insert(&home).second)
        (void)runtime_.scripts.try_get(home.name->view());
    const std::string_view id = input_.text();
    const std::string_view wording = input_.text();
    const auto tags = texts();
    return runtime_.messages.find(home, id, wording, tags, texts());
}

const vm::Message& Reader::bundled_message() {
    const vm::Script& home = *script_numbered(input_.count()).script;
    const auto [index, is_new] = messages_by_hash_.try_emplace(&home);
    if (is_new) {
        for (const auto* listed : {&home.messages_by_id, &home.messages_by_wording}) {
            for (const auto& [key, each] : *listed) {
                if (each != nullptr) index->second.emplace(hash_of_message(*each), each);
            }
        }
    }
    const auto found = index->second.find(input_.count());
    require(found != index->second.end(), "a Text is not in its script");
    return *found->second;
}

void Writer::dialogue_functions(Packer& table, const vm::Script& script) {
    if (script.dialogue == base::DialogueFunctions{}) return table.nil();
    table.text(script.dialogue.line);
    table.text(script.dialogue.choose);
}

base::DialogueFunctions Reader::dialogue_functions() {
    if (!has(FormatChange::dialogue) || input_.skip_nil()) return {};
    return {runtime_.strings.pin(input_.text())->view(), runtime_.strings.pin(input_.text())->view()};
}

void Writer::count_seen() {
    for (const auto& [key, count] : scheduler_.seen.all()) {
        if (noticed_ == nullptr || (noticed_->every_seen_count && !key->view().starts_with('#'))) {
            seen_.push({key, count});
        } else if (const auto found = noticed_->seen_counts.find(key->view()); found != noticed_->seen_counts.end()) {
            seen_.push({key, std::min(count, found->second)});
        }
    }
    output_.count(seen_.size());
}

bool Writer::next_seen() {
    return next_of(seen_, [this](const SeenCount& each) {
        output_.text(each.key->view());
        output_.count(each.count);
    });
}

void Reader::seen() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::String* key = runtime_.strings.intern(input_.text());
        const uint64_t count = input_.count();
        require(count < largest_counter && !scheduler_->seen.all().contains(key), "a counter is out of range");
        scheduler_->seen.add(key, count);
    }
}

}  // namespace bide::runtime
