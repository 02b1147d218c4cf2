#include "tools/lsp/server.hpp"

#include <fmt/format.h>

#include "tools/console/console.hpp"
#include "tools/lsp/features.hpp"
#include "tools/lsp/formatting.hpp"
#include "tools/lsp/projects.hpp"
#include "tools/lsp/protocol.hpp"
#include "tools/lsp/quick_fixes.hpp"
#include "tools/lsp/transport.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::lsp {
namespace {

void send(Json message) {
    message["jsonrpc"] = "2.0";
    Transport::write(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void send_fault(const Json& id, const Fault& fault) {
    send({{"id", id}, {"error", {{"code", static_cast<int>(fault.code)}, {"message", fault.message}}}});
}

constexpr const char* server_capabilities = R"({
    "positionEncoding": "utf-16",
    "textDocumentSync": {"openClose": true, "change": 2, "save": true},
    "completionProvider": {"triggerCharacters": [".", "$", "\"", "/"]},
    "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
    "hoverProvider": true,
    "definitionProvider": true,
    "referencesProvider": true,
    "renameProvider": true,
    "documentSymbolProvider": true,
    "documentFormattingProvider": true,
    "documentRangeFormattingProvider": true,
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
})";

// The last watcher is for folders that are made or removed.
constexpr const char* watch_request = R"({
    "id": "watch",
    "method": "client/registerCapability",
    "params": {"registrations": [{
        "id": "watch",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": [
            {"globPattern": "**/*.bide"}, {"globPattern": "**/*.json"}, {"globPattern": "**/*", "kind": 5}
        ]}
    }]}
})";

class Server {
public:
    bool run(int editor) {
        transport_.follow(editor);
        while (!has_exited_) {
            // A burst of edits is diagnosed once.
            if (phase_ == Phase::running && !transport_.has_input())
                guarded(nullptr, [this] { publish(usual_look()); });
            const std::optional<Frame> frame = transport_.read();
            if (!frame) break;
            receive(*frame);
        }
        return phase_ == Phase::shut_down;
    }

private:
    enum class Phase : std::uint8_t { starting, running, shut_down };

    /// A fault goes to the request with that id. With none, there is only the log to tell.
    static void guarded(const Json* id, const std::function<void()>& work) {
        Fault fault{};
        try {
            return work();
        } catch (const Fault& thrown) {
            fault = thrown;
        } catch (const Refusal& refusal) {
            fault = {FaultCode::request_failed, refusal.what()};
        } catch (const std::exception& error) {
            fault = {FaultCode::internal_error, error.what()};
        }
        if (id != nullptr) return send_fault(*id, fault);
        complain(fault.message);
    }

    void receive(const Frame& frame) {
        if (!frame.problem.empty()) return send_fault(nullptr, {FaultCode::parse_error, frame.problem});
        const Json message = Json::parse(frame.body, nullptr, false);
        if (message.is_discarded()) return send_fault(nullptr, {FaultCode::parse_error, "the message is not JSON"});
        const bool has_id = message.contains("id");
        // The one request that the server makes needs nothing from its answer.
        if (has_id && !message.contains("method") && (message.contains("result") || message.contains("error"))) return;
        const Json& id = field(message, "id");
        const bool is_id_valid = id.is_string() || id.is_number_integer();
        const Json& method = field(message, "method");
        if (field(message, "jsonrpc") != "2.0" || !method.is_string() || (has_id && !is_id_valid)) {
            return send_fault(is_id_valid ? id : Json{},
                              {FaultCode::invalid_request,
                               R"(a message is an object with "jsonrpc": "2.0", a string for its "method", )"
                               R"(and a string or a whole number for any "id")"});
        }
        const auto& name = method.get_ref<const std::string&>();
        const Json& params = field(message, "params");
        if (!has_id) return guarded(nullptr, [&] { notified(name, params); });
        guarded(&id, [&] { send({{"id", id}, {"result", answer(name, params)}}); });
    }

    void notified(const std::string& method, const Json& params) {
        has_exited_ = method == "exit";
        if (phase_ != Phase::running) return;
        const auto uri = [&] { return string_at(params, "textDocument.uri"); };
        if (method == "initialized") {
            if (client_watches()) send(Json::parse(watch_request));
        } else if (method == "textDocument/didOpen") {
            const std::string opened = uri();
            projects_.open(opened, string_at(params, "textDocument.text"), version_in(params));
        } else if (method == "textDocument/didChange") {
            std::vector<TextChange> changes;
            for (const Json& change : array_at(params, "contentChanges")) {
                changes.push_back({std::nullopt, string_at(change, "text")});
                if (field(change, "range").is_null()) continue;
                changes.back().range = range_in(change);
            }
            if (!projects_.change(uri(), changes, version_in(params)))
                complain(uri() + " was changed, but is not open");
        } else if (method == "textDocument/didClose") {
            projects_.close(uri());
        } else if (method == "textDocument/didSave") {
            projects_.notice(uri());
        } else if (method == "workspace/didChangeWatchedFiles") {
            for (const Json& change : array_at(params, "changes")) projects_.notice(string_at(change, "uri"));
        } else if (method == "workspace/didChangeWorkspaceFolders") {
            for (const Json& each : array_at(params, "event.removed")) projects_.remove_folder(string_at(each, "uri"));
            for (const Json& each : array_at(params, "event.added")) projects_.add_folder(string_at(each, "uri"));
        }
    }

    Json answer(const std::string& method, const Json& params) {
        if (phase_ == Phase::shut_down) throw Fault{FaultCode::invalid_request, "the server has been shut down"};
        if (method == "initialize") return initialize(params);
        if (phase_ == Phase::starting) throw Fault{FaultCode::not_initialized, "`initialize` must come first"};
        guarded(nullptr, [&] { publish(look_before(method)); });
        if (method == "shutdown") {
            phase_ = Phase::shut_down;
            return nullptr;
        }
        if (method == "textDocument/formatting") return format(params, std::nullopt);
        if (method == "textDocument/rangeFormatting") return format(params, range_in(params));
        if (method == "textDocument/codeAction") return code_actions(params);
        using Feature = Json (*)(const Server&, const ScriptView&, const Json&);
        static const std::map<std::string_view, Feature> features{
            {"textDocument/completion", completion},
            {"textDocument/hover", hover},
            {"textDocument/signatureHelp", signature_help},
            {"textDocument/definition", definition},
            {"textDocument/references", references},
            {"textDocument/prepareRename", prepare_rename},
            {"textDocument/rename", rename},
            {"textDocument/documentSymbol", symbols},
        };
        const auto feature = features.find(method);
        if (feature == features.end()) {
            throw Fault{FaultCode::method_not_found, fmt::format("there is no method `{}`", method)};
        }
        const std::string& uri = string_at(params, "textDocument.uri");
        if (feature->second != symbols) position_at(params, "position");
        const std::optional<Projects::Found> found = projects_.find(uri);
        if (!found) return nullptr;
        return feature->second(*this, ScriptView{found->workspace, found->document}, params);
    }

    Json initialize(const Json& params) {
        if (phase_ != Phase::starting) throw Fault{FaultCode::invalid_request, "`initialize` has been sent already"};
        client_ = field(params, "capabilities", &Json::is_object, "an object");
        if (const Json& folders = field(params, "workspaceFolders"); folders.is_array() && !folders.empty()) {
            for (const Json& folder : folders) projects_.add_folder(string_at(folder, "uri"));
        } else if (field(params, "rootUri").is_string()) {
            projects_.add_folder(string_at(params, "rootUri"));
        }
        // An editor outside the server's container names a process that cannot be seen from here.
        if (const Json& editor = field(params, "processId");
            editor.is_number_unsigned() && editor > 0 && editor <= INT32_MAX && os::is_running(editor.get<int>())) {
            transport_.follow(editor.get<int>());
        }
        phase_ = Phase::running;
        Json capabilities = Json::parse(server_capabilities);
        if (client_has("textDocument.rename.prepareSupport"))
            capabilities["renameProvider"] = {{"prepareProvider", true}};
        if (client_takes_actions()) capabilities["codeActionProvider"]["codeActionKinds"].push_back("quickfix");
        return {{"capabilities", capabilities}, {"serverInfo", {{"name", "bide"}, {"version", BIDE_VERSION}}}};
    }

    [[nodiscard]] bool client_has(std::string_view capability) const { return field(client_, capability) == true; }

    [[nodiscard]] bool client_watches() const {
        return client_has("workspace.didChangeWatchedFiles.dynamicRegistration");
    }

    /// Any other client would take an action for a command.
    [[nodiscard]] bool client_takes_actions() const {
        return field(client_, "textDocument.codeAction.codeActionLiteralSupport").is_object();
    }

    [[nodiscard]] Look usual_look() const { return client_watches() ? Look::none : Look::quick; }

    [[nodiscard]] Look look_before(std::string_view method) const {
        // A watcher's news may be late, and an edit made from an old text would corrupt the file.
        if (method == "textDocument/rename") return Look::thorough;
        const bool comes_with_typing = method == "textDocument/completion" || method == "textDocument/signatureHelp" ||
                                       method == "textDocument/codeAction";
        return comes_with_typing || client_watches() ? usual_look() : Look::thorough;
    }

    static Json diagnostic_of(const Problem& problem) {
        return {{"range", json_of(problem.range)},
                {"severity", problem.is_error ? 1 : 2},
                {"source", "bide"},
                {"message", problem.message},
                {"code", problem.code}};
    }

    void publish(Look look) {
        for (const Report& report : projects_.refresh(look)) {
            Json params{{"uri", report.uri}, {"diagnostics", Json::array()}};
            if (report.version) params["version"] = *report.version;
            for (const Problem& problem : report.problems) params["diagnostics"].push_back(diagnostic_of(problem));
            send({{"method", "textDocument/publishDiagnostics"}, {"params", std::move(params)}});
        }
    }

    [[nodiscard]] Json locations(const ScriptView& source, const std::vector<Location>& places) const {
        Json found = Json::array();
        for (const Location& place : places) {
            found.push_back(
                {{"uri", projects_.uri_of(source.workspace, place.script)}, {"range", json_of(place.range)}});
        }
        return found;
    }

    static Range range_in(const Json& params) {
        return {position_at(params, "range.start"), position_at(params, "range.end")};
    }

    [[nodiscard]] Json format(const Json& params, std::optional<Range> range) const {
        const std::string* text = projects_.text_of(string_at(params, "textDocument.uri"));
        if (text == nullptr) return nullptr;
        Json edits = Json::array();
        for (const TextEdit& edit : format_document(*text, range))
            edits.push_back({{"range", json_of(edit.range)}, {"newText", edit.text}});
        return edits;
    }

    [[nodiscard]] Json code_actions(const Json& params) const {
        const std::string& uri = string_at(params, "textDocument.uri");
        const Range range = range_in(params);
        const std::optional<Projects::Found> found = projects_.find(uri);
        const Json& only = field(params, "context.only");
        Json actions = Json::array();
        if (!found || !client_takes_actions() ||
            (only.is_array() && std::find(only.begin(), only.end(), "quickfix") == only.end()))
            return actions;
        for (const QuickFix& fix : find_quick_fixes(*found, range)) {
            Json action{{"title", fix.title}, {"kind", "quickfix"}, {"isPreferred", true}};
            action["diagnostics"].push_back(diagnostic_of(fix.problem));
            action["edit"]["changes"][uri].push_back({{"range", json_of(fix.edit.range)}, {"newText", fix.edit.text}});
            actions.push_back(std::move(action));
        }
        return actions;
    }

    static std::optional<Mention> mention_in(const ScriptView& source, const Json& params) {
        return source.mention_at(position_at(params, "position"));
    }

    static Json completion(const Server& server, const ScriptView& source, const Json& params) {
        const Position position = position_at(params, "position");
        const Completions found = complete(source, position);
        Json items = Json::array();
        // A slash is a trigger for the sake of script names alone.
        const bool is_division = field(params, "context.triggerCharacter") == "/" && found.replaced.start == position;
        if (is_division) return items;
        const Json range = json_of(found.replaced);
        const bool has_new_kinds =
            field(server.client_, "textDocument.completion.completionItemKind.valueSet").is_array();
        for (const auto& [text, description] : found.items) {
            Json& item = items.emplace_back(Json{{"label", text},
                                                 {"kind", completion_kind(description.kind, has_new_kinds)},
                                                 {"textEdit", {{"range", range}, {"newText", text}}}});
            if (!description.heading.empty()) item["detail"] = description.heading;
            if (std::string prose = prose_of(description); !prose.empty()) item["documentation"] = std::move(prose);
        }
        return items;
    }

    static Json hover(const Server& server, const ScriptView& source, const Json& params) {
        const std::optional<Mention> mention = mention_in(source, params);
        const auto line = mention ? std::nullopt : describe_line(source, position_at(params, "position"));
        const Description found = mention ? describe(source, *mention) : line ? line->description : Description{};
        if (found.heading.empty()) return nullptr;
        const bool is_markdown = prefers_markdown(field(server.client_, "textDocument.hover.contentFormat"));
        std::string text = is_markdown ? markdown_of(found) : found.heading + "\n\n" + prose_of(found);
        text.erase(text.find_last_not_of('\n') + 1);
        return {{"contents", {{"kind", is_markdown ? "markdown" : "plaintext"}, {"value", text}}},
                {"range", json_of(source.range_of(mention ? source.span(mention->token) : line->span))}};
    }

    static Json signature_help(const Server& server, const ScriptView& source, const Json& params) {
        const std::optional<SignatureHelp> help = help_with_call(source, position_at(params, "position"));
        if (!help) return nullptr;
        const bool has_offsets = server.client_has(
            "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport");
        Json signatures = Json::array();
        for (const Signature& signature : help->callee.signatures) {
            const std::string_view label = signature.label;
            Json parameters = Json::array();
            for (const auto [begin, end] : signature.parameters) {
                parameters.emplace_back()["label"] =
                    has_offsets ? Json{utf16_size(label.substr(0, begin)), utf16_size(label.substr(0, end))}
                                : Json(label.substr(begin, end - begin));
            }
            signatures.push_back(
                {{"label", label}, {"documentation", prose_of(help->callee)}, {"parameters", parameters}});
        }
        return {{"signatures", signatures}, {"activeSignature", help->signature}, {"activeParameter", help->parameter}};
    }

    static Json definition(const Server& server, const ScriptView& source, const Json& params) {
        const std::optional<Mention> mention = mention_in(source, params);
        const std::vector<Location> places = mention ? find_definitions(source, *mention) : std::vector<Location>{};
        return places.empty() ? Json{} : server.locations(source, places);
    }

    static Json references(const Server& server, const ScriptView& source, const Json& params) {
        const std::optional<Mention> mention = mention_in(source, params);
        if (!mention) return nullptr;
        const bool with_declaration = field(params, "context.includeDeclaration") != false;
        return server.locations(source, find_references(source, *mention, with_declaration));
    }

    static Json prepare_rename(const Server& /*server*/, const ScriptView& source, const Json& params) {
        const std::optional<Mention> mention = mention_in(source, params);
        if (!mention) return nullptr;
        check_renamable(source, *mention);
        const Span name = source.inner_span(mention->token);
        return {{"range", json_of(source.range_of(name))}, {"placeholder", source.text(name)}};
    }

    static Json rename(const Server& server, const ScriptView& source, const Json& params) {
        const std::string& name = string_at(params, "newName");
        const std::optional<Mention> mention = mention_in(source, params);
        if (!mention) throw Refusal{"there is no name here to rename"};
        const Renaming renaming = plan_rename(source, *mention, name);
        Json changes = Json::object();
        for (const Location& place : renaming.places) {
            changes[server.projects_.uri_of(source.workspace, place.script)].push_back(
                {{"range", json_of(place.range)}, {"newText", renaming.text}});
        }
        return {{"changes", changes}};
    }

    static Json symbols(const Server& server, const ScriptView& source, const Json& params) {
        const std::vector<OutlineItem> items = outline(source);
        const bool has_new_kinds = field(server.client_, "textDocument.documentSymbol.symbolKind.valueSet").is_array();
        if (server.client_has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")) {
            return nested_symbols(items, has_new_kinds);
        }
        Json flat = Json::array();
        add_flat_symbols(flat, items, string_at(params, "textDocument.uri"), "", has_new_kinds);
        return flat;
    }

    Transport transport_;
    Projects projects_;
    Json client_;  ///< Its capabilities.
    Phase phase_ = Phase::starting;
    bool has_exited_ = false;
};

}  // namespace

bool serve(int editor) { return Server{}.run(editor); }

}  // namespace bide::tools::lsp
