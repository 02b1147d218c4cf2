#include <algorithm>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// Writing and reading Texts, and what else a save holds of dialogue.
namespace bide::runtime {

using vm::Value;

void Writer::introduce_text(const vm::TextValue& text) {
    const auto [number, is_new] = messages_.add(text.message);
    output_.marker(Marker::text, number);
    if (is_new) {
        const vm::Message& newest = runtime_.messages.newest(*text.message);
        output_.text(newest.script->name->view());
        output_.text(newest.id != nullptr ? newest.id->view() : "");
        output_.text(newest.wording->view());
        for (const auto* texts : {&newest.tags, &text.message->names}) {
            output_.count(texts->size());
            for (vm::String* each : *texts) output_.text(each->view());
        }
    }
    for (const Value part : text.values()) value(part);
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
    vm::Lineage& home = runtime_.lineage(script_name());
    // Its script has the newest wording, and may have no code in the save. If it is gone, the saved words will do.
    if (!for_inspection_ && scripts_of_messages_.insert(&home).second)
        (void)runtime_.scripts.try_get(home.name->view());
    const std::string_view id = input_.text();
    const std::string_view wording = input_.text();
    const auto tags = texts();
    return runtime_.messages.find(home, id, wording, tags, texts());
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

void Writer::seen() {
    std::vector<std::pair<std::string_view, uint64_t>> counts;
    for (const auto& [key, count] : scheduler_.seen.all()) {
        if (noticed_ == nullptr || (noticed_->every_seen_count && !key->view().starts_with('#'))) {
            counts.emplace_back(key->view(), count);
        } else if (const auto found = noticed_->seen_counts.find(key->view()); found != noticed_->seen_counts.end()) {
            counts.emplace_back(key->view(), std::min(count, found->second));
        }
    }
    std::ranges::sort(counts);
    output_.count(counts.size());
    for (const auto& [key, count] : counts) {
        output_.text(key);
        output_.count(count);
    }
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
