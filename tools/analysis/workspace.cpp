#include "tools/analysis/workspace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bide/files.hpp>

#include "runtime/tooling/files.hpp"
#include "runtime/tooling/playing.hpp"
#include "runtime/tooling/text.hpp"
#include "tools/analysis/compilation.hpp"
#include "tools/analysis/ledger.hpp"
#include "tools/analysis/review.hpp"
#include "tools/stage/stage.hpp"
#include "tools/stage/stand_ins.hpp"

namespace bide::tools::analysis {

namespace fs = std::filesystem;

/// The strings and constants of old versions are dropped with the whole VM, once they outweigh the rest by this much.
constexpr std::size_t tolerated_garbage = 4 << 20;

struct TrackedScript : Document {
    /// With the signature of the version that it saw, once it has.
    std::map<TrackedScript*, std::optional<std::uint64_t>> imports;
    std::set<TrackedScript*> importers;
    std::unique_ptr<Compilation> compilation;
    std::uint32_t depth = 0;  ///< Its key among the stale.
    std::uint64_t last_search = 0;
};

/// The VM, and all that is lost with it.
struct Generation {
    Generation(std::unique_ptr<runner::Player> made, const HostIndex& index, const HostDescription& host)
        : player(std::move(made)), workshop{tooling::Environment(player->vm()), index}, ledger(host) {}

    std::unique_ptr<runner::Player> player;
    Workshop workshop;
    Ledger ledger;
    tooling::Provided provided = workshop.environment.provided();
    std::optional<std::size_t> first_heap_size;
};

namespace {

Result<HostDescription> describe_stage() {
    Vm vm;
    const TestSetup setup;
    const Stage stage(vm, setup, {});
    const Result<std::string> json = vm.describe();
    if (!json) return json.error();
    return parse_host_description(*json);
}

/// A script from outside the root is named by its whole path, which no script of the root can be.
bool is_outside(std::string_view name) { return paths::from(name).has_root_directory(); }

bool is_proper_name(std::string_view name) {
    const fs::path path = paths::from(name);
    return !name.empty() && !name.starts_with("..") && !path.has_root_path() && name.find('\0') == std::string::npos &&
           path.lexically_normal().generic_string() == name;
}

/// Only the folders are resolved, since the file may be a link to somewhere else.
fs::path whole_path(const fs::path& file) {
    std::error_code problem;
    const fs::path absolute = paths::absolute(file, problem);
    const fs::path folder = paths::real(absolute.parent_path(), problem);
    return problem ? paths::normal(absolute) : folder / absolute.filename();
}

}  // namespace

struct Workspace::State {
    State(Setting where, HostDescription description, runner::Venue place)
        : setting(std::move(where)),
          whole_root(whole_path(setting.root / "any").parent_path()),
          host(std::move(description)),
          index(host),
          venue(std::move(place)) {}

    Status renew();
    void take_in(const std::string& name);
    void remove(TrackedScript& entry);
    void make_stale(TrackedScript& entry);
    void forget_imports(TrackedScript& entry);
    void compile(TrackedScript& entry);
    Compilation::Found import(TrackedScript& importer, std::string_view name);
    bool find_trail(TrackedScript& from, const TrackedScript& to, std::vector<std::string_view>& trail) const;
    [[nodiscard]] std::optional<std::string> locate(const TrackedScript& user, std::string_view name) const;
    [[nodiscard]] bool exists(const std::string& name) const;
    [[nodiscard]] fs::path path_of(const std::string& name) const { return setting.root / paths::from(name + ".bide"); }
    [[nodiscard]] Result<Source> read(const TrackedScript& entry) const;
    [[nodiscard]] std::string nearest_script(std::string_view name) const;

    Setting setting;
    fs::path whole_root;
    HostDescription host;
    HostIndex index;
    runner::Venue venue;
    std::unique_ptr<Generation> generation;
    std::map<std::string, TrackedScript, std::less<>> entries;
    std::map<std::string, std::string> texts;
    Names pending;

    // During an update.
    std::set<std::pair<std::uint32_t, std::string>> stale;  ///< Imports come before their importers.
    Names changed;
    std::size_t nesting = 0;
    std::uint64_t searches = 0;

    /// Those with an import that failed. They are tried again when a script comes or goes, or imports change.
    std::set<TrackedScript*> thwarted;
};

Status Workspace::State::renew() {
    auto player = std::make_unique<runner::Player>(runner::PlayOptions{.venue = venue});
    if (Status made = player->make_world(); !made) return made;
    for (auto& [name, entry] : entries) {
        entry.compilation.reset();
        pending.insert(name);
    }
    generation = std::make_unique<Generation>(std::move(player), index, host);
    return {};
}

bool Workspace::State::exists(const std::string& name) const {
    std::error_code problem;
    const fs::file_status status = fs::symlink_status(path_of(name), problem);
    return texts.contains(name) || (fs::exists(status) && !fs::is_directory(status));
}

Result<Source> Workspace::State::read(const TrackedScript& entry) const {
    if (const auto text = texts.find(entry.name); text != texts.end()) return Source{text->second, {}};
    if (!is_outside(entry.name)) return directory(setting.root.string())(entry.name);
    return directory(entry.path.parent_path().string())(entry.path.stem().string());
}

/// With no root of its own, a script may be meant to run from its own folder, or a library from one above.
std::optional<std::string> Workspace::State::locate(const TrackedScript& user, std::string_view name) const {
    if (!is_proper_name(name)) return std::nullopt;
    const bool is_guest = is_outside(user.name);
    if ((is_guest || !setting.is_root_guessed) && entries.contains(name)) return std::string(name);
    if (is_guest || setting.is_root_guessed) {
        for (fs::path folder = paths::from(user.name); folder.has_relative_path();) {
            folder = folder.parent_path();
            std::string near = (folder / paths::from(name)).generic_string();
            if (near != user.name && (entries.contains(near) || (is_guest && exists(near)))) return near;
        }
    }
    // The search of the root leaves out hidden folders and links to folders.
    if (entries.contains(name) || directory(setting.root.string())(name)) return std::string(name);
    return std::nullopt;
}

std::string Workspace::State::nearest_script(std::string_view name) const {
    std::string spelling(name.ends_with(".bide") ? name.substr(0, name.size() - 5) : name);
    std::ranges::replace(spelling, '\\', '/');
    spelling = paths::from(spelling).lexically_normal().relative_path().generic_string();
    if (entries.contains(spelling)) return fmt::format("did you mean `{}`?", spelling);
    compiler::NearestName nearest(spelling);
    for (const auto& [other, entry] : entries) nearest.offer(other);
    return nearest.hint();
}

void Workspace::State::make_stale(TrackedScript& entry) { stale.emplace(entry.depth, entry.name); }

void Workspace::State::forget_imports(TrackedScript& entry) {
    for (const auto& [import, signature] : entry.imports) {
        import->importers.erase(&entry);
        if (import->compilation && !import->compilation->facts.warnings_if_imported.empty())
            changed.insert(import->name);
    }
    entry.imports.clear();
}

void Workspace::State::take_in(const std::string& name) {
    const auto [place, is_new] = entries.try_emplace(name);
    TrackedScript& entry = place->second;
    if (is_new) {
        entry.name = name;
        entry.path = path_of(name);
    }
    forget_imports(entry);
    make_stale(entry);
}

void Workspace::State::remove(TrackedScript& entry) {
    forget_imports(entry);
    for (TrackedScript* importer : entry.importers) {
        importer->imports.erase(&entry);
        make_stale(*importer);
    }
    if (entry.compilation) generation->ledger.replace(entry.name, &entry.compilation->facts, nullptr, changed);
    stale.erase({entry.depth, entry.name});
    thwarted.erase(&entry);
    changed.insert(entry.name);
    entries.erase(entries.find(entry.name));
}

/// The trail is from the end backwards. Imports that would close a circle are never recorded.
bool Workspace::State::find_trail(TrackedScript& from, const TrackedScript& to,
                                  std::vector<std::string_view>& trail) const {
    std::vector<std::pair<TrackedScript*, std::size_t>> reached{{&from, 0}};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        if (reached[next].first == &to) {
            for (std::size_t step = next; step != 0; step = reached[step].second)
                trail.emplace_back(reached[step].first->name);
            trail.emplace_back(from.name);
            return true;
        }
        if (to.importers.empty()) break;
        for (const auto& [import, signature] : reached[next].first->imports) {
            if (std::exchange(import->last_search, searches) != searches) reached.emplace_back(import, next);
        }
    }
    return false;
}

Compilation::Found Workspace::State::import(TrackedScript& importer, std::string_view name) {
    const auto refuse = [&](compiler::Code code, std::string problem, std::string hint) {
        thwarted.insert(&importer);
        return Compilation::Found{nullptr, std::move(problem), std::move(hint), code};
    };
    const std::optional<std::string> found = locate(importer, name);
    if (!found)
        return refuse(compiler::code::missing_import, fmt::format("there is no script {}", tooling::quote(name)),
                      nearest_script(name));
    if (!entries.contains(*found)) take_in(*found);
    TrackedScript& entry = entries.at(*found);
    ++searches;
    if (std::vector<std::string_view> trail; find_trail(entry, importer, trail)) {
        std::ranges::reverse(trail);
        return refuse(compiler::code::import_cycle,
                      fmt::format("these files import each other: {} -> {}", fmt::join(trail, " -> "), entry.name),
                      "move what they share to a file that imports neither");
    }
    const std::size_t deepest_import = tooling::Environment::deepest_import();
    const auto too_deep = [&] {
        return refuse(compiler::code::imports_too_deep, fmt::format("imports nest more than {} deep", deepest_import),
                      "");
    };
    if (nesting > deepest_import) return too_deep();
    importer.imports.try_emplace(&entry);
    entry.importers.insert(&importer);
    if (stale.contains({entry.depth, entry.name})) compile(entry);
    const std::shared_ptr<Version>& version = entry.compilation->version;
    importer.imports[&entry] = version->signature;
    if (!entry.compilation->facts.warnings_if_imported.empty()) changed.insert(entry.name);
    return version->import_depth >= deepest_import ? too_deep() : Compilation::Found{version};
}

void Workspace::State::compile(TrackedScript& entry) {
    stale.erase({entry.depth, entry.name});
    thwarted.erase(&entry);
    forget_imports(entry);
    ++nesting;
    auto made = std::make_unique<Compilation>(generation->workshop, entry.name, read(entry),
                                              [this, &entry](std::string_view name) { return import(entry, name); });
    --nesting;
    generation->ledger.replace(entry.name, entry.compilation ? &entry.compilation->facts : nullptr, &made->facts,
                               changed);
    entry.compilation = std::move(made);
    const Version& version = *entry.compilation->version;
    entry.source = version.source;
    entry.tree = entry.compilation->tree;
    entry.script = &version;
    const bool is_stale_again = stale.erase({entry.depth, entry.name}) > 0;
    entry.depth = version.import_depth;
    if (is_stale_again) make_stale(entry);
    changed.insert(entry.name);
    for (TrackedScript* importer : entry.importers) {
        const std::optional<std::uint64_t> seen = importer->imports.at(&entry);
        if (seen && *seen != version.signature) make_stale(*importer);
    }
}

Workspace::Workspace(std::unique_ptr<State> state) : state_(std::move(state)) {}

Workspace::~Workspace() = default;

Result<std::unique_ptr<Workspace>> Workspace::open(const Setting& setting) {
    Result<HostDescription> host = setting.host.empty() ? describe_stage() : read_host_description(setting.host);
    if (!host) return host.error();
    Result<TestWorldFactory> factory = make_stand_ins(*host);
    if (!factory) return Error{"file", fmt::format("{}: {}", setting.host, factory.error().message)};
    runner::Venue venue{"", std::move(*factory), true};
    if (setting.host.empty()) {
        venue.factory = [](Vm& vm, const TestSetup& setup) { return std::make_unique<Stage>(vm, setup, Stage::Ask()); };
        venue.has_stand_ins = false;
    }
    const Result<std::vector<fs::path>> paths = find_scripts(setting.root);
    if (!paths) return paths.error();
    auto state = std::make_unique<State>(setting, std::move(*host), std::move(venue));
    if (const Status made = state->renew(); !made) return made.error();
    for (const fs::path& path : *paths) {
        state->pending.insert(path.lexically_relative(setting.root).replace_extension().generic_string());
    }
    return std::unique_ptr<Workspace>(new Workspace(std::move(state)));
}

const fs::path& Workspace::root() const { return state_->setting.root; }

const HostDescription& Workspace::host() const { return state_->host; }

const HostIndex& Workspace::host_index() const { return state_->index; }

std::optional<std::string> Workspace::name_of(const fs::path& path) const {
    fs::path inside = whole_path(path).lexically_relative(state_->whole_root);
    if (path.extension() != ".bide" || inside.empty() || *inside.begin() == "..") return std::nullopt;
    return inside.replace_extension().generic_string();
}

std::string Workspace::admit(const fs::path& path) {
    std::string name = name_of(path).value_or(paths::text(whole_path(path).replace_extension()));
    if (!state_->entries.contains(name)) reread(name);
    return name;
}

void Workspace::set_text(const std::string& name, std::string text) {
    state_->texts[name] = std::move(text);
    reread(name);
}

void Workspace::drop_text(const std::string& name) {
    state_->texts.erase(name);
    reread(name);
}

void Workspace::reread(const std::string& name) { state_->pending.insert(name); }

Names Workspace::update() {
    State& state = *state_;
    const auto heap_size = [&state] { return state.generation->workshop.machine.heap.used(); };
    // If no new VM can be made, the old one still serves.
    if (const auto first = state.generation->first_heap_size; first && heap_size() > (2 * *first) + tolerated_garbage) {
        (void)state.renew();
    }
    bool have_scripts_changed = false;
    std::vector<std::pair<TrackedScript*, std::vector<const TrackedScript*>>> old_imports;
    const auto imports_of = [](const TrackedScript& entry) {
        std::vector<const TrackedScript*> all;
        all.reserve(entry.imports.size());
        for (const auto& [import, signature] : entry.imports) all.push_back(import);
        return all;
    };
    for (const std::string& name : std::exchange(state.pending, {})) {
        const auto known = state.entries.find(name);
        const bool is_known = known != state.entries.end();
        const bool exists = state.texts.contains(name) || state.exists(name);
        have_scripts_changed |= is_known != exists;
        if (is_known && exists) old_imports.emplace_back(&known->second, imports_of(known->second));
        if (exists) state.take_in(name);
        if (is_known && !exists) state.remove(known->second);
    }
    const auto compile_stale = [&state] {
        while (!state.stale.empty()) state.compile(state.entries.at(state.stale.begin()->second));
    };
    const std::set<TrackedScript*> thwarted = state.thwarted;
    compile_stale();
    const auto has_changed = [&](const auto& old) { return imports_of(*old.first) != old.second; };
    if (have_scripts_changed || std::ranges::any_of(old_imports, has_changed)) {
        for (TrackedScript* entry : thwarted) state.make_stale(*entry);
        compile_stale();
    }
    if (have_scripts_changed) {
        for (const auto& [name, entry] : state.entries) {
            if (!entry.compilation->facts.starts.empty()) state.changed.insert(name);
        }
    }
    if (!state.generation->first_heap_size) state.generation->first_heap_size = heap_size();
    return std::exchange(state.changed, {});
}

const Document* Workspace::find(std::string_view name) const {
    const auto found = state_->entries.find(name);
    return found != state_->entries.end() ? &found->second : nullptr;
}

std::vector<const Document*> Workspace::documents() const {
    std::vector<const Document*> all;
    all.reserve(state_->entries.size());
    for (const auto& [name, entry] : state_->entries) all.push_back(&entry);
    return all;
}

std::vector<const Document*> Workspace::imports(const Document& document) const {
    const auto& entry = static_cast<const TrackedScript&>(document);
    std::vector<const Document*> all;
    all.reserve(entry.imports.size());
    for (const auto& [import, signature] : entry.imports) all.push_back(import);
    std::ranges::sort(all, {}, &Document::name);
    return all;
}

std::vector<Finding> Workspace::findings(const Document& document) const {
    const auto& entry = static_cast<const TrackedScript&>(document);
    const Compilation& compilation = *entry.compilation;
    if (!compilation.errors.empty()) return compilation.errors;
    const Facts& facts = compilation.facts;
    std::vector<Finding> all = facts.warnings;
    if (!entry.importers.empty()) std::ranges::copy(facts.warnings_if_imported, std::back_inserter(all));
    state_->generation->ledger.add_warnings(facts, all);
    review(*document.tree, *document.script, *compilation.meanings,
           {state_->index, state_->generation->ledger, state_->setting.host.empty()}, all);
    for (const auto& [name, span] : facts.starts) {
        if (state_->locate(entry, name)) continue;
        all.push_back({warning::missing_script, span, fmt::format("there is no script {}", tooling::quote(name)),
                       state_->nearest_script(name)});
    }
    std::erase_if(all, [&](const Finding& each) { return compilation.silencing.covers(*document.script, each); });
    std::ranges::sort(all, {},
                      [](const Finding& each) { return std::tuple(each.span.begin, each.name, each.span.end); });
    return all;
}

const compiler::Tree& Workspace::syntax(const Document& document) const {
    return static_cast<const TrackedScript&>(document).compilation->syntax();
}

std::unique_ptr<Types> Workspace::types(const Document& document) const {
    return std::make_unique<Types>(*document.tree, state_->index, &state_->generation->ledger);
}

Locking Workspace::locking(const Document& document, const Node& node) const {
    const Node& callee = node.kind == NodeKind::call                ? Call{node}.callee()
                         : node.kind == NodeKind::declared_function ? DeclaredFunction{node}.function()
                                                                    : node;
    const Meanings& meanings = *static_cast<const TrackedScript&>(document).compilation->meanings;
    const Effect effect = meanings.effect_of_calling(callee);
    if (effect.can_lock()) return Locking::can;
    return effect.lock == Effect::Lock::unknown ? Locking::maybe : Locking::never;
}

const std::map<std::string, vm::Value, std::less<>>& Workspace::provided() const {
    return state_->generation->provided;
}

Names Workspace::globals() const { return state_->generation->ledger.globals(); }

Names Workspace::events() const { return state_->generation->ledger.events(); }

}  // namespace bide::tools::analysis
