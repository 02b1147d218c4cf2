#include "tools/playground/engine/engine.hpp"

#include <fmt/format.h>

#include <exception>
#include <new>

#include "tools/playground/engine/exploring.hpp"
#include "tools/playground/engine/saves.hpp"
#include "tools/playground/engine/scene.hpp"

namespace bide::tools::playground {
namespace {

std::uint64_t count_in(const JsonNode& node) {
    if (!node.value().is_number_unsigned()) node.refuse("expected a whole number from 0 up");
    return node.value().get<std::uint64_t>();
}

double duration_in(const JsonNode& node) {
    if (!node.value().is_number() || node.value().get<double>() < 0) node.refuse("expected a number from 0 up");
    return node.value().get<double>();
}

Files files_in(const JsonNode& request) {
    const JsonNode node = request.at("files");
    if (!node.value().is_object()) node.refuse("expected an object");
    Files files;
    for (auto file = node.value().begin(); file != node.value().end(); ++file) {
        check_path(file.key());
        files.emplace(file.key(), JsonNode(*file, file.key()).text());
    }
    return files;
}

Path path_in(const JsonNode& node) {
    Path path{count_in(node.at("seed"))};
    for (const JsonNode& choice : node.list("choices")) path.choices.push_back(count_in(choice));
    return path;
}

std::string refusal(std::string_view message) { return text_of({{"error", shortened(message, 20'000)}}); }

}  // namespace

const char* Engine::answer(std::string_view command, std::string_view request) noexcept {
    try {
        reply_ = reply_to(command, request);
        return reply_.c_str();
    } catch (...) {
        return R"({"error":"the engine is out of memory"})";
    }
}

std::string Engine::reply_to(std::string_view command, std::string_view request) {
    try {
        const Json parsed = Json::parse(request);
        return R"({"answer":)" + perform(command, JsonNode(parsed, "")) + '}';
    } catch (const Error& error) {
        if (error.diagnostics.empty()) return refusal(error.message);
        const std::string text = to_text(error);
        return refusal(text.substr(0, text.size() - 1));
    } catch (const Malformed& malformed) {
        return refusal("the request is malformed: " + malformed.message);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& exception) {
        return refusal(exception.what());
    }
}

std::string Engine::perform(std::string_view command, const JsonNode& request) {
    if (command == "check") return text_of(editor_.check(files_in(request)));
    if (command == "complete" || command == "describe") {
        const auto feature = command == "complete" ? &Editor::complete : &Editor::describe;
        const Files files = files_in(request);
        return text_of((editor_.*feature)(files, request.at("file").text(), count_in(request.at("offset"))));
    }
    if (command == "format") return text_of(formatted(request.at("text").text()));
    if (command == "explore") {
        const Files files = files_in(request);
        return text_of(explore_story(files, request.at("file").text(), duration_in(request.at("seconds"))));
    }
    if (command == "unpack") return text_of(unpack(from_base64(request.at("save").text())));
    if (command == "save") return text_of(to_base64(session().save()));
    if (command == "load") return load(request);
    // The cap on a script's memory does not count sprites, so they may take all the rest. This is kept for the reply.
    reserve_.reset(new (std::nothrow) Reserve);
    play(command, request);
    reserve_.reset();
    return scene_of(session());
}

void Engine::play(std::string_view command, const JsonNode& request) {
    if (command == "start") {
        auto next = std::make_unique<Session>(files_in(request), request.text("language"));
        const Path path = path_in(request.at("path"));
        // The old run may have taken all the memory.
        session_.reset();
        next->start(request.at("file").text(), path);
        session_ = std::move(next);
    } else if (command == "advance") {
        session().advance(count_in(request.at("ticks")), duration_in(request.at("milliseconds")));
    } else if (command == "choose") {
        session().choose(count_in(request.at("option")));
    } else if (command == "skip") {
        session().skip(duration_in(request.at("milliseconds")));
    } else if (command == "rewind") {
        session().rewind(count_in(request.at("tick")));
    } else if (command == "setLanguage") {
        session().set_language(request.at("language").text());
    } else {
        throw Error{"usage", fmt::format("there is no request \"{}\"", command)};
    }
}

std::string Engine::load(const JsonNode& request) {
    auto next = std::make_unique<Session>(files_in(request), request.text("language"));
    const Json report = next->load(open_save(from_base64(request.at("save").text())));
    std::string loaded = fmt::format(R"({{"scene":{},"report":{}}})", scene_of(*next), text_of(report));
    session_ = std::move(next);
    return loaded;
}

Session& Engine::session() {
    if (!session_) throw Error{"usage", "nothing is running: start a script, or load a save"};
    return *session_;
}

}  // namespace bide::tools::playground
