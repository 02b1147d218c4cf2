// An editor that edits a document and asks the language server about any place in it.
#include <fmt/format.h>

#include <algorithm>

#include "tests/fuzz/client.hpp"
#include "tools/lsp/protocol.hpp"
#include "tools/lsp/server.hpp"
#include "tools/lsp/uris.hpp"

namespace bide::fuzz {
namespace {

using tools::lsp::field;

constexpr const char* rich_capabilities = R"({
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
    "textDocument": {
        "rename": {"prepareSupport": true},
        "codeAction": {"codeActionLiteralSupport": {}},
        "hover": {"contentFormat": ["markdown"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}}
    }
})";

/// The line and the character.
using EditorPosition = std::pair<std::size_t, std::size_t>;

struct CursorPlace {
    EditorPosition position;
    std::size_t offset;
};

/// In order. They are counted here, and not by the server's own code.
std::vector<CursorPlace> cursor_places(std::string_view text) {
    std::vector<CursorPlace> places;
    EditorPosition position;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<std::uint8_t>(text[at]);
        if ((byte & 0xC0U) == 0x80 || (byte == '\n' && at > 0 && text[at - 1] == '\r')) continue;
        places.push_back({position, at});
        position.second += byte >= 0xF0 ? 2 : 1;
        if (byte == '\n' || byte == '\r') position = {position.first + 1, 0};
    }
    places.push_back({position, text.size()});
    return places;
}

class Editor final : public Client {
public:
    explicit Editor(std::string_view input) : Client(input) {
        request("initialize", {{"rootUri", "file:///"},
                               {"capabilities", Json::parse(input.size() % 2 == 0 ? rich_capabilities : "{}")}});
        notify("initialized", Json::object());
        open("main.bide", as_utf8(scripts_["main"]));
    }

    void hear(const Json& message) override {
        const Json& error = field(message, "error");
        expect(field(error, "code") != static_cast<int>(tools::lsp::FaultCode::internal_error),
               "no request meets an internal error", error.dump());
        if (message.contains("method")) {
            if (field(message, "params.uri") != uri_ || field(message, "params.version") != version_) return;
            for (const Json& problem : field(message, "params.diagnostics")) check_range(problem);
            return;
        }
        is_answer_due_ = false;
        const Json& result = field(message, "result");
        if (!is_orderly_ || result.is_null()) return;
        if (method_.ends_with("ormatting")) {
            const std::string before = text_;
            take_edits(result);
            expect(without_any_blanks(before) == without_any_blanks(text_), "formatting changes only blanks", text_);
        } else if (method_ == "textDocument/rename") {
            take_edits(result.at("changes").value(uri_, Json::array()));
        } else if (method_ == "textDocument/codeAction" && !result.empty()) {
            take_edits(result.back().at("edit").at("changes").at(uri_));
        } else if (result.is_array()) {
            for (const Json& item : result) {
                if (item.value("uri", uri_) == uri_) check_range(item.contains("textEdit") ? item["textEdit"] : item);
            }
        } else {
            check_range(result);
        }
    }

    void check_silence() const {
        expect(!is_answer_due_, "each request is answered", method_);
        expect(!is_orderly_ || console().empty(), "a good message brings no complaint", console());
    }

private:
    void note_sent(const Json& message) override {
        check_silence();
        is_answer_due_ = message.contains("id") && message.contains("method");
    }

    void act(const Step& step) override {
        static const std::map<char, const char*> methods{
            {'a', "codeAction"}, {'c', "completion"},      {'d', "definition"},   {'f', "formatting"},
            {'h', "hover"},      {'g', "rangeFormatting"}, {'n', "rename"},       {'o', "documentSymbol"},
            {'r', "references"}, {'p', "prepareRename"},   {'s', "signatureHelp"}};
        // With no number, a step is where the last edit ended, as while typing.
        const std::size_t first = (step.number == 0 ? cursor_ : step.number) % places_.size();
        const std::size_t last = std::min(first + step.small_number, places_.size() - 1);
        const auto position = [&](std::size_t index) -> Json {
            return {{"line", places_[index].position.first}, {"character", places_[index].position.second}};
        };
        const Json range{{"start", position(first)}, {"end", position(last)}};
        if (const auto method = methods.find(step.action); method != methods.end()) {
            request(std::string("textDocument/") + method->second, {{"textDocument", {{"uri", uri_}}},
                                                                    {"position", position(first)},
                                                                    {"range", range},
                                                                    {"newName", step.text},
                                                                    {"context", {{"triggerCharacter", step.text}}}});
        } else if (step.action == 'e') {
            text_.replace(places_[first].offset, places_[last].offset - places_[first].offset, step.text);
            change({{"range", range}, {"text", step.text}});
            cursor_ = first + cursor_places(step.text).size() - 1;
        } else if (step.action == 'w' && name_.ends_with(".bide")) {
            scratch_.write(name_, text_);
            notify("textDocument/didSave", {{"textDocument", {{"uri", uri_}}}});
        } else if (step.action == 'x' || step.action == 'X') {
            if (step.action == 'X') notify("textDocument/didClose", {{"textDocument", {{"uri", uri_}}}});
            const auto script = std::next(scripts_.begin(), static_cast<std::ptrdiff_t>(step.number % scripts_.size()));
            open(step.small_number % 4 == 3 ? "untitled:1" : script->first + ".bide", as_utf8(script->second));
        }
    }

    void notify(const std::string& method, const Json& params) {
        send({{"jsonrpc", "2.0"}, {"method", method}, {"params", params}});
    }

    void request(const std::string& method, const Json& params) {
        method_ = method;
        send({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}});
    }

    void open(const std::string& name, std::string text) {
        name_ = name;
        uri_ = name.ends_with(".bide") ? tools::lsp::uri_of_path(scratch_.folder / name) : name;
        text_ = std::move(text);
        places_ = cursor_places(text_);
        notify("textDocument/didOpen", {{"textDocument", {{"uri", uri_}, {"version", ++version_}, {"text", text_}}}});
    }

    void change(const Json& edit) {
        places_ = cursor_places(text_);
        notify("textDocument/didChange",
               {{"textDocument", {{"uri", uri_}, {"version", ++version_}}}, {"contentChanges", Json::array({edit})}});
    }

    [[nodiscard]] std::size_t offset_of(const Json& position) const {
        const EditorPosition wanted{position.at("line"), position.at("character")};
        const auto place = std::ranges::lower_bound(places_, wanted, {}, &CursorPlace::position);
        if (place == places_.end() || place->position != wanted)
            expect(false, "a range is in its document",
                   fmt::format("{} after {} in\n{}", position.dump(), method_, text_));
        return place->offset;
    }

    void check_range(const Json& owner) const {
        if (!is_orderly_ || !owner.contains("range")) return;
        expect(offset_of(field(owner, "range.start")) <= offset_of(field(owner, "range.end")), "a range goes forwards");
    }

    void take_edits(const Json& edits) {
        std::multimap<std::size_t, const Json*> by_offset;
        for (const Json& edit : edits) by_offset.emplace(offset_of(field(edit, "range.start")), &edit);
        std::string edited;
        std::size_t copied = 0;
        for (const auto& [begin, edit] : by_offset) {
            check_range(*edit);
            expect(copied <= begin, "edits do not overlap", text_);
            edited += text_.substr(copied, begin - copied) + edit->at("newText").get<std::string>();
            copied = offset_of(field(*edit, "range.end"));
        }
        text_ = edited + text_.substr(copied);
        change({{"text", text_}});
    }

    std::string name_;
    std::string uri_;
    std::string text_;
    std::vector<CursorPlace> places_;
    std::size_t cursor_ = 0;
    int version_ = 0;
    std::string method_;  ///< Of the last request.
    bool is_answer_due_ = false;
};

}  // namespace

void fuzz_lsp(std::string_view input) {
    fuzz_framing(input);
    Editor editor(input);
    tools::lsp::serve(0);
    editor.check_silence();
}

}  // namespace bide::fuzz
