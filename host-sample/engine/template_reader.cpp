#include "engine/template_reader.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/natives.hpp"
#include "scene/fields.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

class TemplateReader {
public:
    explicit TemplateReader(const std::string& scripts_folder)
        : content_{.scripts_folder = scripts_folder,
                   .on_error = [this](const bide::Error& error) { script_error_ = error; }} {}

    bide::Result<Templates> read_all() {
        const std::filesystem::path folder = content_.scripts_folder + "/templates";
        std::error_code problem;
        for (std::filesystem::directory_iterator entry(folder, problem); !problem && entry != end(entry);
             entry.increment(problem)) {
            const std::filesystem::path& path = entry->path();
            if (path.extension() == ".bide" && !path.filename().string().starts_with('.'))
                names_.insert(path.stem().string());
        }
        if (problem) return bide::Error{"file", "cannot read " + folder.string() + ": " + problem.message()};
        for (const std::string& name : names_) {
            if (const bide::Status status = read(name); !status) return status.error();
        }
        return std::move(templates_);
    }

private:
    static std::string script_of(const std::string& name) { return std::string(Content::template_prefix) + name; }

    /// Values carry no place, so it names the first line that has `word` as a key.
    [[nodiscard]] bide::Error refuse(const std::string& name, const std::string& word, const std::string& why) const {
        const std::string path = content_.scripts_folder + "/" + script_of(name) + ".bide";
        const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path);
        if (!bytes) return bytes.error();
        const std::string raw(bytes->begin(), bytes->end());
        const bide::Result<std::string> lines = decode_lines(raw, path);
        const std::string text = lines ? *lines : raw;
        const std::size_t start = std::min(text.find("fn components"), text.size());
        const std::size_t place = text.find(word + ":", start);
        const std::string_view before(text.data(), place != std::string::npos ? place : start);
        const auto line = start == text.size() ? 1 : std::ranges::count(before, '\n') + 1;
        return {"template", path + ":" + std::to_string(line) + ": " + why};
    }

    bide::Result<bide::Value> components_of(const std::string& name) {
        const bide::Result<bide::Value> function = session_.vm.find_function(script_of(name), "components");
        if (!function && function.error().kind == "argument")
            return refuse(name, "", "a template needs `fn components()`");
        const bide::Result<bide::Process> process = function ? session_.vm.call(*function) : function.error();
        if (!script_error_.kind.empty()) return script_error_;
        if (!process && !function) return process.error();
        bide::Result<bide::Value> given = process->result();
        if (given->type() != bide::Type::map)
            return refuse(name, "", "`components` must take nothing and return a Map");
        return given;
    }

    bide::Status read(const std::string& name) {
        if (templates_.contains(name)) return {};
        const bide::Result<bide::Value> given = components_of(name);
        if (!given) return given.error();
        Template made;
        if (const bide::Status inherited = inherit(name, *given, made); !inherited) return inherited.error();
        if (std::ranges::any_of(std::array{"added", "behave", "removed"}, [&](const char* hook) {
                return session_.vm.find_function(script_of(name), hook).ok();
            })) {
            find_component("script")->add(made.components);
            made.components.script->name = script_of(name);
        }
        for (const bide::Value& key : *given->keys()) {
            const std::string component = *key.text();
            if (component == "base") continue;
            if (const bide::Status applied = apply(name, component, *given->get(key), made.components); !applied)
                return applied.error();
        }
        templates_.emplace(name, std::move(made));
        return {};
    }

    bide::Status inherit(const std::string& name, const bide::Value& given, Template& made) {
        const bide::Value base = *given.get("base");
        if (base.type() == bide::Type::null) return {};
        made.base = *base.text();
        if (!names_.contains(made.base))
            return refuse(name, "base", "there is no template \"" + made.base + "\" to inherit from");
        chain_.push_back(name);
        if (auto link = std::ranges::find(chain_, made.base); link != chain_.end()) {
            std::string cycle;
            for (; link != chain_.end(); ++link) cycle += *link + " -> ";
            return refuse(name, "base", "these templates inherit from each other: " + cycle + made.base);
        }
        if (const bide::Status status = read(made.base); !status) return status.error();
        chain_.pop_back();
        made.components = templates_.at(made.base).components;
        return {};
    }

    bide::Status apply(const std::string& name, const std::string& component, const bide::Value& values,
                       Components& target) const {
        const ComponentKind* kind = find_component(component);
        if (kind == nullptr) return refuse(name, component, "there is no component `" + component + "`");
        if (values.type() == bide::Type::null && kind->remove != nullptr) {
            kind->remove(target);
            return {};
        }
        if (values.type() != bide::Type::map) return refuse(name, component, "`" + component + "` must be a Map");
        kind->add(target);
        for (const bide::Value& key : *values.keys()) {
            const std::string field = *key.text();
            if (const bide::Status set = set_field(*kind, field, *values.get(key), target); !set) {
                std::string why = component;
                why.append(".").append(field).append(": ").append(set.error().message);
                return refuse(name, field, why);
            }
        }
        return {};
    }

    static bide::Status set_field(const ComponentKind& kind, const std::string& name, const bide::Value& value,
                                  Components& target) {
        if (kind.name == "script" && name == "arguments") {
            const auto arguments = value.as<std::map<std::string, Scalar>>();
            for (const auto& [key, argument] : *arguments) target.script->arguments[key] = argument;
            return arguments ? bide::Status() : arguments.error();
        }
        const Field* field = find_field(kind, name);
        if (field == nullptr) return bide::Error{"template", "there is no such field"};
        const bide::Result<Scalar> scalar = value.as<Scalar>();
        return scalar ? field->set(target, *scalar) : scalar.error();
    }

    bide::Error script_error_;
    Content content_;
    Session session_{content_};  ///< Its natives let a template's hooks compile.
    std::set<std::string> names_;
    std::vector<std::string> chain_;  ///< Those that are waiting for their bases.
    Templates templates_;
};

}  // namespace

bide::Result<Templates> read_templates(const std::string& scripts_folder) {
    return TemplateReader(scripts_folder).read_all();
}

}  // namespace sample
