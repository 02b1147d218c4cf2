// Answers the requests of ../source/protocol.ts. Inside the engine, a refusal is a thrown Error.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "tools/playground/engine/editor.hpp"
#include "tools/playground/engine/session.hpp"
#include "tools/project/json_file.hpp"

namespace bide::tools::playground {

class Engine {
public:
    /// It makes the folder, and must have it to itself.
    explicit Engine(std::filesystem::path folder) : editor_(std::move(folder)) {}

    /// The JSON of a Reply, which lasts until the next call.
    const char* answer(std::string_view command, std::string_view request) noexcept;

private:
    using Reserve = std::array<char, std::size_t{16} << 20U>;

    std::string reply_to(std::string_view command, std::string_view request);
    std::string perform(std::string_view command, const JsonNode& request);
    void play(std::string_view command, const JsonNode& request);
    std::string load(const JsonNode& request);
    Session& session();

    Editor editor_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<Reserve> reserve_;
    std::string reply_;
};

}  // namespace bide::tools::playground
