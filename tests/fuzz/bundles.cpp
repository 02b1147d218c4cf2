// Any bytes as the body of a bundle, behind its checksum and compression.
#include "compiler/syntax/comments.hpp"
#include "compiler/syntax/source_text.hpp"
#include "runtime/save/bundle_file.hpp"
#include "runtime/save/file.hpp"
#include "tests/fuzz/harness.hpp"

namespace bide::fuzz {

Bytes items_of_bundle(const Scripts& scripts) {
    runtime::Packer body;
    body.count(scripts.size());
    for (const auto& [name, source] : scripts) {
        body.text(name);
        body.text(source);
        body.count(1);
        body.text("print(1);");
    }
    body.count(1);
    body.text("locale/fr.po");
    body.text("msgctxt \"a\"\nmsgid \"a\"\nmsgstr \"b\"\n");
    const Bytes run = body.finish();
    constexpr std::ptrdiff_t size_of_header = 3;
    return {run.begin() + size_of_header, run.end()};
}

void fuzz_bundle(std::string_view input) {
    const runtime::FileKind kind{"bide-pack", "bundle", 1, 1};
    runtime::Packer header = runtime::begin_file(kind, 1);
    header.count(vm::language_version);
    const Result<Bundle> forged =
        Bundle::open(runtime::finish_file(kind, header, stream_of_items(input)), Run::memory_cap);
    expect(forged || forged.error().kind == "bundle", "a bundle is refused as one", forged.error().message);
    if (!forged) return;

    // `bide pack` is played on its scripts. That, and a save after each tick, must change nothing that they do.
    Scripts scripts;
    runtime::BundleContents contents;
    for (const auto& [name, versions] : runtime::BundleContents::of(*forged)->scripts()) {
        if (versions.current == nullptr) continue;
        std::pmr::string source;
        const bool is_readable =
            !compiler::decode_source(name, *versions.current, source) && compiler::blank_comments(source);
        if (is_readable && contents.add_current(name, source)) scripts.emplace(name, *versions.current);
    }
    const Result<Bundle> packed = Bundle::open(runtime::pack_bundle(contents, default_bundle_size));
    expect(packed.ok(), "what is packed can be opened", packed.error().message);
    Run as_forged({}, {}, *forged);
    if (as_forged.player.start("main") && as_forged.player.vm().set_language("fr")) save_and_load(as_forged);

    constexpr int ticks = 6;
    Run loose(std::move(scripts));
    Run shipped({}, {}, *packed);
    if (!loose.player.start("main") || !shipped.player.start("main")) return;
    loose.play(ticks);
    for (int tick = 0; tick < ticks && save_and_load(shipped); ++tick) shipped.play(1);
    // The two loaders word it differently.
    if (loose.transcript.find("there is none") == std::string::npos)
        expect_same(loose, shipped, "a bundle changes nothing");
}

}  // namespace bide::fuzz
