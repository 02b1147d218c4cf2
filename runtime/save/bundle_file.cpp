#include "runtime/save/bundle_file.hpp"

#include "compiler/syntax/source_text.hpp"
#include "runtime/language/po.hpp"
#include "runtime/save/file.hpp"

namespace bide::runtime {

namespace {

constexpr FileKind bundle_file{"bide-pack", "bundle", 1, 12};

void read_bundled_scripts(Unpacker& input, BundleContents& contents) {
    const auto source = [&input] {
        const std::string_view text = input.text();
        require(text.size() <= compiler::largest_source, "a script is too large");
        return text;
    };
    constexpr std::string_view clash = "two of its sources have one hash";
    std::string_view previous;
    for (uint32_t left = input.length(); left > 0; --left) {
        const std::string_view name = input.text();
        require(check_name(name).ok(), "a script's name is not valid");
        require(std::exchange(previous, name) < name, "its scripts are out of order");
        if (!input.skip_nil()) require(contents.add_current(name, source()), clash);
        for (uint32_t earlier = input.length(); earlier > 0; --earlier)
            require(contents.add_earlier(name, source()), clash);
    }
}

void read_bundled_catalogues(Unpacker& input, BundleContents& contents) {
    std::string_view previous;
    for (uint32_t left = input.length(); left > 0; --left) {
        const std::string_view name = input.text();
        require(name.starts_with("locale/") && name.ends_with(".po") && check_name(name).ok(),
                "a catalogue's name is not valid");
        require(std::exchange(previous, name) < name, "its catalogues are out of order");
        const std::string_view text = input.text();
        require(text.size() <= largest_catalogue, "a catalogue is too large");
        contents.catalogues.emplace(name, text);
    }
}

BundleContents read_bundle(std::span<const uint8_t> file, size_t size_limit) {
    OpenFile opened{bundle_file, file};
    if (const uint64_t language = opened.header.count(); language > vm::language_version) {
        refuse_save("the bundle is from a newer Bide: it is in version {} of the language, and this one knows up to {}",
                    language, vm::language_version);
    }
    const Bytes body = opened.unpack_body(size_limit);
    Unpacker input{body};
    BundleContents contents;
    read_bundled_scripts(input, contents);
    read_bundled_catalogues(input, contents);
    require(input.rest().empty(), "something follows its end");
    return contents;
}

}  // namespace

Bytes pack_bundle(const BundleContents& contents, size_t size_limit) {
    Packer output;
    output.count(contents.scripts().size());
    for (const auto& [name, versions] : contents.scripts()) {
        output.text(name);
        versions.current != nullptr ? output.text(*versions.current) : output.nil();
        output.count(versions.earlier.size());
        for (const auto& [hash, source] : versions.earlier) output.text(*source);
    }
    output.count(contents.catalogues.size());
    for (const auto& [name, text] : contents.catalogues) {
        output.text(name);
        output.text(text);
    }
    if (output.size() > size_limit)
        refuse_save("the bundle would unpack to {} bytes, which is past the limit of {}", output.size(), size_limit);
    Packer header = begin_file(bundle_file, bundle_file.newest_version);
    header.count(vm::language_version);
    return finish_file(bundle_file, header, output.finish());
}

BundleContents unpack_bundle(std::span<const uint8_t> file, size_t size_limit) {
    try {
        return read_bundle(file, size_limit);
    } catch (const SaveFailure& failure) {
        // The checks that it shares with saves speak of one.
        if (!failure.message.starts_with(malformed_save)) throw;
        refuse_save("the bundle is malformed: {}", failure.message.substr(malformed_save.size()));
    }
}

}  // namespace bide::runtime
