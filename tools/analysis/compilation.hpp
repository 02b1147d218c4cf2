// One reading of one script by the compiler, kept whole whatever errors it has.
#pragma once

#include <bide/options.hpp>

#include "runtime/tooling/resolving.hpp"
#include "tools/analysis/silencing.hpp"
#include "tools/analysis/warnings.hpp"

namespace bide::tools::analysis {

/// What all compilations share. No script runs in the VM, so its collector never does, and its strings stay put.
struct Workshop {
    tooling::Environment environment;
    const HostIndex& host;
    vm::Machine& machine = environment.machine();
    std::vector<vm::List*> spare_roots{};
};

/// It outlives its Compilation while an importer's tree points into it.
struct Version : Exports {
    explicit Version(Workshop& home);
    Version(const Version&) = delete;
    Version& operator=(const Version&) = delete;
    ~Version();

    Workshop& workshop;
    std::vector<std::shared_ptr<const Version>> imported;
    /// Of all that can change an importer's findings.
    std::uint64_t signature = 0;
    bool is_readable = true;
    bool is_sound = true;  ///< Neither it nor its imports have errors.
};

class Compilation final : private compiler::Surroundings {
public:
    struct Found {
        std::shared_ptr<Version> version;
        std::string problem{};  ///< Why there is none.
        std::string hint{};
        compiler::Code code{};
    };
    using Importer = std::function<Found(std::string_view name)>;

    Compilation(Workshop& workshop, const std::string& name, const Result<Source>& source, Importer importer);

    /// For its tokens and comments.
    [[nodiscard]] const compiler::Tree& syntax() const { return decoded_part_ ? *decoded_part_ : unit_->tree; }

    std::shared_ptr<Version> version;
    Node* tree = nullptr;
    std::optional<Meanings> meanings;
    std::vector<Finding> errors;
    Facts facts;
    Silencing silencing;

private:
    void compile();
    void take_errors(const std::vector<compiler::Diagnostic>& found);
    void export_doubtful_names(std::span<const compiler::Token> all);
    void sign();

    vm::Value find(vm::String* name) override { return workshop_.environment.meaning_of(name); }
    bool is_namespace(vm::String* name) override { return workshop_.environment.is_namespace(name); }
    void offer_names(compiler::NearestName& nearest) override { workshop_.environment.offer_names(nearest); }
    Import import(std::string_view name) override;

    Workshop& workshop_;
    Importer importer_;
    compiler::Request request_;
    std::optional<compiler::Unit> unit_;
    /// Of a file that cannot be decoded to its end, which compiles as an empty one.
    std::unique_ptr<const compiler::Tree> decoded_part_;
};

}  // namespace bide::tools::analysis
