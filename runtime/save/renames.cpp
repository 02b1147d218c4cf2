#include <algorithm>
#include <tuple>

#include "base/names.hpp"
#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// The renames that a state has seen, and the aliases of its scripts, written and read.
namespace bide::runtime {

namespace {

void write_rename(Packer& table, const vm::Rename& rename) {
    table.code(rename.from.sort);
    if (rename.from.lineage != nullptr) table.text(rename.from.lineage->name->view());
    if (rename.from.owner != nullptr) table.text(rename.from.owner->view());
    table.text(rename.from.text->view());
    table.text(rename.to->view());
}

}  // namespace

void Writer::renames(Packer& table) {
    std::ranges::sort(seen_renames_, {}, [](const auto& each) {
        const vm::Name& from = each.first.from;
        return std::tuple{from.sort, from.lineage != nullptr ? from.lineage->name->view() : "",
                          from.owner != nullptr ? from.owner->view() : "", from.text->view(), each.first.to->view()};
    });
    table.count(seen_renames_.size());
    for (const auto& [rename, count] : seen_renames_) {
        write_rename(table, rename);
        table.count(count);
    }
    for (const vm::Script* script : scripts_) {
        table.count(script->aliases.renames().size());
        for (const vm::Rename& rename : script->aliases.renames()) write_rename(table, rename);
    }
}

vm::Rename Reader::rename() {
    const auto name = [this] {
        const std::string_view text = input_.text();
        require(base::is_name(written_name_of_global(text)), "a rename has what is no name");
        return runtime_.strings.pin(text);
    };
    vm::Name from{input_.code(vm::Name::Sort::member), nullptr, nullptr, nullptr};
    if (from.sort != vm::Name::Sort::global) from.lineage = &runtime_.lineage(script_name());
    if (from.sort == vm::Name::Sort::member) from.owner = name();
    from.text = name();
    return {from, name()};
}

// One that a parcel shares with the world has kept up with every rename.
bool Reader::takes_aliases(const vm::Script& script) const {
    return script.is_superseded && (parcel_ == nullptr || script.aliases.renames().empty());
}

// It comes before any store is made, so that each has the slots that the aliases lead to.
void Reader::renames() {
    const auto length = [this] { return has(FormatChange::renames) ? input_.length() : 0; };
    for (uint32_t left = length(); left > 0; --left) {
        const vm::Rename seen = rename();
        scheduler_->runs.renames.counts.emplace(seen, input_.count());
    }
    for (const SavedScript& saved : scripts_) {
        vm::Vector<vm::Rename> applied{&runtime_.memory};
        for (uint32_t left = length(); left > 0; --left) applied.push_back(rename());
        if (takes_aliases(*saved.script)) aliasing_.prepare(*saved.script, applied);
    }
    aliasing_.carry_out();
}

}  // namespace bide::runtime
