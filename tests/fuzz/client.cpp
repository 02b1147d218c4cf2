#include "tests/fuzz/client.hpp"

#include <algorithm>

#include "debug/client.hpp"
#include "tools/lsp/transport.hpp"
#include "tools/lsp/uris.hpp"

namespace bide::fuzz {
namespace {

Client* present_client = nullptr;

std::vector<std::string> frames_in(std::string_view stream, std::size_t piece) {
    debug::Framer framer;
    std::vector<std::string> frames;
    for (std::size_t at = 0; at < stream.size(); at += piece) {
        framer.add(stream.substr(at, piece));
        while (const std::optional<debug::Frame> frame = framer.next()) frames.push_back(frame->problem + frame->body);
    }
    return frames;
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
    return Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
}

void fuzz_framing(std::string_view input) {
    // Of a longer header, only the end is kept.
    std::string stream(input.substr(0, 1024));
    std::ranges::replace(stream, '\v', '\n');
    expect(frames_in(stream, stream.size()) == frames_in(stream, 1 + (input.size() % 7)),
           "how a stream is cut changes no message");

    const std::string line(input.substr(0, input.find_first_of(std::string_view("\n\0", 2))));
    (void)tools::lsp::path_of_uri(line);
    (void)debug::Client::path_from(line);
    const std::string path = "/folder/" + line;
    expect(tools::lsp::path_of_uri(tools::lsp::uri_of_path(path)) == path &&
               debug::Client::path_from(debug::Client{.uses_uris = true}.path_for(path)) == path,
           "a URI gives back its path", path);
}

Client::Client(std::string_view input) {
    const auto [steps, scripts] = split_parts<2>(input);
    steps_ = steps;
    scripts_ = split_plain_scripts(scripts);
    scratch_.write(scripts_);
    present_client = this;
}

Client::~Client() { present_client = nullptr; }

void Client::send(const Json& message) { waiting_ += debug::framed(message.dump()); }

std::string Client::take_bytes() {
    while (waiting_.empty() && !steps_.empty()) {
        if (is_hasty()) steps_.remove_prefix(1);
        std::string line(steps_.substr(0, steps_.find('\n')));
        steps_.remove_prefix(std::min(line.size() + 1, steps_.size()));
        std::ranges::replace(line, '\v', '\n');
        if (line.starts_with('{') || line.starts_with('!')) {
            is_orderly_ = false;
            return line.starts_with('{') ? debug::framed(line) : line.substr(1) + '\n';
        }
        line.resize(std::max<std::size_t>(line.size(), 4), '0');
        const auto digit = [&](std::size_t at) -> std::size_t { return static_cast<std::uint8_t>(line[at] - '0'); };
        act({line[0], (digit(1) * 64) + digit(2), digit(3), as_utf8(line.substr(4))});
    }
    return std::exchange(waiting_, {});
}

void Client::confine(Json& value) const {
    constexpr std::string_view uri_keys[] = {"uri", "rootUri"};
    constexpr std::string_view path_keys[] = {"path", "program", "inspect", "bundle", "load", "save", "cwd"};
    if (!value.is_structured()) return;
    for (const auto& member : value.items()) {
        confine(member.value());
        const bool is_uri = std::ranges::count(uri_keys, member.key()) > 0;
        if (!member.value().is_string() || (!is_uri && std::ranges::count(path_keys, member.key()) == 0)) continue;
        const auto& given = member.value().get_ref<const std::string&>();
        if (is_uri && given == "untitled:1") continue;
        std::string name = given.substr(given.rfind('/') + 1);
        const std::size_t dot = name.find('.');
        if (!is_plain_name(name.substr(0, dot)) || (dot != std::string::npos && !is_plain_name(name.substr(dot + 1))))
            name.clear();
        const std::string path = scratch_.folder / name;
        member.value() = is_uri ? tools::lsp::uri_of_path(path) : path;
    }
}

void Client::confine(debug::Frame& frame) {
    // The servers use the same parser, so they read no path from what it refuses.
    Json message = Json::parse(frame.problem.empty() ? frame.body : "", nullptr, false);
    confine(message);
    if (!message.is_discarded()) frame.body = message.dump();
    note_sent(message);
}

}  // namespace bide::fuzz

namespace bide::tools::lsp {

std::optional<Frame> Transport::read() {
    std::optional<Frame> frame;
    while (!(frame = framer_.next())) {
        const std::string bytes = fuzz::present_client->take_bytes();
        if (bytes.empty()) return std::nullopt;
        framer_.add(bytes);
    }
    fuzz::present_client->confine(*frame);
    return frame;
}

bool Transport::has_input() const { return framer_.has_begun() || fuzz::present_client->is_hasty(); }

void Transport::write(std::string_view body) {
    const fuzz::Json message = fuzz::Json::parse(body, nullptr, false);
    fuzz::expect(message.is_object(), "a server writes JSON", body);
    fuzz::present_client->hear(message);
}

}  // namespace bide::tools::lsp
