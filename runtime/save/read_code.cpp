#include <algorithm>

#include "base/utf8.hpp"
#include "compiler/recorded_surroundings.hpp"
#include "runtime/save/reader.hpp"
#include "runtime/scripts/supersede.hpp"
#include "vm/constants.hpp"
#include "vm/text.hpp"

// Scripts, and what a save says of places in them. No bytecode is read: each source is compiled again.
namespace bide::runtime {

using vm::Value;
using Role = vm::Live::Role;

namespace {

std::string_view renamed(const std::vector<Alias>& aliases, std::string_view name) {
    const auto found = std::ranges::find(aliases, name, &Alias::saved_name);
    if (found != aliases.end() && !base::is_valid_utf8(found->name)) refuse_save("the alias for {} is not UTF-8", name);
    return found != aliases.end() ? found->name : name;
}

}  // namespace

std::string_view Reader::script_name() { return renamed(options_.renamed_scripts, input_.text()); }

// Null if the game no longer has it, or it no longer compiles.
vm::Script* Reader::present_script(std::string_view name) {
    if (for_inspection_ || ScriptCache::is_internal(name) || std::ranges::count(report_.missing_scripts, name) > 0)
        return nullptr;
    if (mod_removal().takes(name)) return nullptr;
    try {
        return &runtime_.scripts.get(name);
    } catch (ScriptFailure& failure) {
        report_.missing_scripts.emplace_back(name);
        report_.script_errors.push_back(std::move(failure.error));
        return nullptr;
    }
}

vm::Native& Reader::host_native(std::string_view saved_name) {
    const std::string_view name = renamed(options_.renamed_natives, saved_name);
    vm::Native& native = runtime_.native_or_missing(name);
    if (native.origin == vm::Native::Origin::missing) missing_natives_.emplace(name);
    return native;
}

Value Reader::meaning_of(vm::String* free_name) {
    using enum Unpacker::Type;
    if (input_.skip_nil()) return runtime_.find_built_in(free_name);
    if (input_.peek().type != boolean || !has(FormatChange::host_constants))
        return Value::of(&host_native(input_.text()));
    require(input_.boolean() && free_name->view().find('.') != std::string_view::npos, "a constant is in no namespace");
    if (input_.peek().type == text) return Value::of(runtime_.strings.intern(input_.text()));
    return input_.peek().type == real ? Value::foreign_number(input_.real()) : Value::boolean(input_.boolean());
}

// A fingerprint would not do, as a save may be forged.
bool Reader::is_unedited(const vm::Script& script, const vm::Script& present) const {
    const auto is_same_import = [this](const vm::Import& saved, const vm::Import& now) {
        return unedited_.contains(saved.script) && saved.script->lineage == now.script->lineage;
    };
    return script.source == present.source && std::ranges::equal(script.imports, present.imports, is_same_import) &&
           std::ranges::equal(script.free_names, present.free_names, {}, &vm::FreeName::meaning,
                              &vm::FreeName::meaning);
}

uint32_t Reader::language_version(std::string_view script_name) {
    const uint64_t version = input_.count();
    if (version > runtime_.scripts.language_version) {
        refuse_save(
            "the save is from a newer Bide: its script {} is in version {} of the language, and this one knows up to "
            "{}",
            vm::quote(script_name), version, runtime_.scripts.language_version);
    }
    require(version >= vm::first_language_version, "a script is in no version of the language");
    return static_cast<uint32_t>(version);
}

void Reader::script() {
    const std::string_view name = script_name();
    const uint32_t language = language_version(name);
    vm::Script* const present = present_script(name);
    const SavedSource saved_text = saved_source(name, present);
    const std::string_view source = *saved_text.text;
    const uint64_t saved_fingerprint = input_.count();
    compiler::RecordedSurroundings surroundings{runtime_.memory};
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::String* written = runtime_.strings.intern(input_.text());
        surroundings.imports.push_back({written, script_numbered(input_.count()).script});
        check_import(name, written->view(), *surroundings.imports.back().script);
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::String* free = runtime_.strings.intern(input_.text());
        const Value meaning = meaning_of(free);
        surroundings.meanings[free] = meaning;
    }
    const base::DialogueFunctions dialogue = dialogue_functions();

    const auto is_same = [&](const vm::Script* other) {
        return other != nullptr && other->name() == name && other->language_version == language &&
               other->source == source && other->dialogue == dialogue && surroundings.fits(*other);
    };
    vm::Script* script = present;
    if (!is_same(script)) {
        const auto known = runtime_.scripts_in_use();
        const auto found = std::ranges::find_if(known, is_same, &vm::Owned<vm::Script>::get);
        script = found != known.end() ? found->get() : nullptr;
    }
    try {
        const std::string path = fmt::format("{}.bide", name);
        compiler::Request request{name, path, source, runtime_.intrinsics, runtime_.options.optimise, true};
        request.language_version = language;
        request.dialogue = dialogue;
        if (script == nullptr) script = &runtime_.scripts.add(request, surroundings);
    } catch (const ScriptFailure& failure) {
        malformed(failure.error.message);
    }
    // Later snapshots then share the text with the one that is being loaded.
    if (script->source == source && !script->is_bundled) script->shared_source = saved_text.text;
    const uint64_t then_current = updated_fingerprint(saved_fingerprint, *script, saved_text.written, present);
    scripts_used_.push_back(script);
    if (present != nullptr && is_unedited(*script, *present)) unedited_.insert(script);
    if (script != script->lineage->current) supersede(*script);
    if (present != nullptr && script != present && present->fingerprint != then_current) {
        edited_.push_back(script);
        if (std::ranges::count(report_.changed_scripts, name) == 0) report_.changed_scripts.emplace_back(name);
    } else if (present != nullptr && present->language_version != language &&
               present->fingerprint == script->fingerprint) {
        // Nobody has edited it, but its processes move to the newer language as they would onto a patch.
        edited_.push_back(script);
    }
    const bool was_current = script->fingerprint == then_current;

    SavedScript& saved =
        scripts_.emplace_back(SavedScript{script, was_current, vm::Vector<uint32_t>{&runtime_.memory}});
    if (saved_text.is_only_named) {
        require(input_.count() == script->variables.size(), "a variable is not in its script");
        for (const vm::StoreVariable& variable : script->variables) saved.variable_slots.push_back(variable.slot);
        return;
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        const auto slot = script->lineage->slots.find(runtime_.strings.intern(input_.text()));
        require(slot != script->lineage->slots.end(), "a variable is not in its script");
        saved.variable_slots.push_back(slot->second);
    }
}

Reader::SavedScript& Reader::script_numbered(uint64_t number) {
    require(number < scripts_.size(), "a script's number is out of range");
    return scripts_[static_cast<size_t>(number)];
}

// Made when first needed.
const compiler::ScriptIndex& Reader::index_of(vm::Script& script) {
    return indexes_.try_emplace(&script, runtime_.memory, script).first->second;
}

uint32_t Reader::function(uint64_t number) {
    require(number <= functions_.size(), "a function's number is out of range");
    if (number < functions_.size()) return static_cast<uint32_t>(number);
    const compiler::ScriptIndex& index = index_of(*script_numbered(input_.count()).script);
    vm::Function* found = index.function(input_.below(UINT32_MAX));
    if (found == nullptr || !found->runs_in_closure()) malformed("a closure's function is not in its script");
    vm::Function& function = *found;
    require(input_.length() == function.captures.size(), "a closure captures the wrong variables");
    vm::HashMap<const vm::String*, uint32_t> unseen{&runtime_.memory};
    for (uint32_t position = 0; position < function.captures.size(); ++position)
        unseen.emplace(function.captures[position].name, position);
    SavedFunction& saved = functions_.emplace_back(SavedFunction{&function, vm::Vector<uint32_t>{&runtime_.memory}});
    while (saved.capture_positions.size() < function.captures.size()) {
        const auto capture = unseen.extract(runtime_.strings.intern(input_.text()));
        require(!capture.empty(), "a closure captures the wrong variables");
        saved.capture_positions.push_back(capture.mapped());
    }
    return static_cast<uint32_t>(number);
}

vm::Structure& Reader::structure(uint64_t number) {
    require(number <= structures_.size(), "a struct's number is out of range");
    if (number < structures_.size()) return *structures_[static_cast<size_t>(number)];
    const vm::Script& script = *script_numbered(input_.count()).script;
    vm::Structure* found = script.find_structure(runtime_.strings.intern(input_.text()));
    if (found == nullptr) malformed("a struct is not in its script");
    constexpr std::string_view misfit = "a struct does not fit its source";
    require(input_.length() == found->fields.size(), misfit);
    for (const vm::Structure::Member& field : found->fields) require(input_.text() == field.name->view(), misfit);
    return *structures_.emplace_back(found);
}

// Most saves stop at a few points, and searching for those costs less than an index.
const vm::ResumePoint* Reader::find_point(vm::Script& script, vm::ResumePoint::Role role, uint32_t offset) {
    constexpr size_t most_searches = 16;
    if (layouts_.size() >= most_searches) return index_of(script).point(role, offset);
    for (const vm::ResumePoint& point : script.points) {
        if (point.offset == offset && point.role == role) return &point;
    }
    return nullptr;
}

const FrameLayout& Reader::description() {
    const uint32_t number = input_.below(layouts_.size() + 1);
    if (number < layouts_.size()) return layouts_[number];
    vm::Script& script = *script_numbered(input_.count()).script;
    const uint64_t function_offset = input_.count();
    const auto role = input_.code(vm::ResumePoint::Role::race);
    const vm::ResumePoint* point = find_point(script, role, input_.below(UINT32_MAX));
    require(point != nullptr, "a frame is at no resume point");
    const FrameLayout& layout = layouts_.emplace_back(runtime_.memory, script, *point);
    count_stack(layout.remade.size());
    require(!script.is_in_defer_body(layout.pc), "a frame is locked inside a defer block");

    constexpr std::string_view misfit = "a frame does not fit its source";
    require(function_offset == layout.function->offset && input_.length() == layout.described.size(), misfit);
    for (const vm::Live& live : layout.described) {
        require(input_.code(Role::defer) == live.role && input_.count() == live.begin, misfit);
        if (live.role == Role::operand) require(input_.count() == live.end, misfit);
        if (live.role == Role::variable) require(input_.text() == live.value.as<vm::String>()->view(), misfit);
    }
    return layout;
}

// The constant that the code has under the saved name and path, or nil. Sets `stray` if that is only a guess.
Value Reader::constant_origin(std::optional<StrayConstants::Stray>& stray) {
    const std::string_view name = script_name();
    vm::Script* script = nullptr;
    if (input_.skip_nil()) {
        // Frames that stay on the saved source compare against its constants, so that version comes first.
        const auto found = std::ranges::find_if(
            scripts_, [&](const SavedScript& saved) { return saved.was_current && saved.script->name() == name; });
        script = found != scripts_.end() ? found->script : present_script(name);
        if (found == scripts_.end() && script != nullptr) {
            stray = {script, stray_constants_.steps.size(), stray_constants_.steps.size(), {}, {}};
            // A guess could not be told from the constants of a version that the save holds.
            if (std::ranges::binary_search(scripts_used_, script)) script = nullptr;
        }
    } else {
        script = script_numbered(input_.count()).script;
    }
    vm::Store* store = input_.skip_nil() ? nullptr : &in_place_of_husk(cell<vm::Store>(Marker::store), script);
    uint32_t part = vm::no_index;
    for (uint32_t left = input_.length(); left > 0; --left) {
        const std::string_view step = input_.text();
        if (stray) {
            stray_constants_.steps.push_back(step);
            ++stray->path_end;
        }
        if (script == nullptr) continue;
        part = index_of(*script).part(part, step);
        if (part == vm::no_index) script = nullptr;
    }
    if (script == nullptr || part == vm::no_index) return Value::nil();
    const vm::ConstantPart& found = script->parts[part];
    if (!found.names_function) return found.value;
    return store != nullptr && store->script->lineage == script->lineage
               ? instantiate(runtime_, found.value, *script, *store)
               : Value::nil();
}

}  // namespace bide::runtime
