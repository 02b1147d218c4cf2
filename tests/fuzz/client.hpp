// The other end of `bide lsp` and `bide dap`, in memory. It stands in for tools/lsp/transport.cpp.
#pragma once

#include <nlohmann/json.hpp>

#include "debug/framing.hpp"
#include "tests/fuzz/scratch.hpp"

namespace bide::fuzz {

using Json = nlohmann::json;

/// One line of the input: a letter, two bytes for a number, one for another, and a text with `\v` for a line end.
struct Step {
    char action = 0;
    std::size_t number = 0;
    std::size_t small_number = 0;
    std::string text{};  ///< Valid UTF-8.
};

/// The input is steps, a `patch_mark` and scripts. A step that starts with `{` is a message as it stands, and one that
/// starts with `!` is bytes with no header. After a `~`, the server finds the step waiting while it is still busy.
class Client {
public:
    explicit Client(std::string_view input);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    virtual ~Client();

    /// Empty at the end.
    std::string take_bytes();
    [[nodiscard]] bool is_hasty() const { return steps_.starts_with('~'); }
    /// Makes each path in the message one of the scratch folder, just before the server gets it.
    void confine(debug::Frame& frame);
    virtual void hear(const Json& message) = 0;

protected:
    virtual void act(const Step& step) = 0;
    /// Discarded if it is not JSON.
    virtual void note_sent(const Json& message) = 0;
    void send(const Json& message);

    Scratch scratch_;
    Scripts scripts_;
    /// Whether `act` has made all the messages so far, and so knows the server's state.
    bool is_orderly_ = true;

private:
    void confine(Json& value) const;

    std::string_view steps_;
    std::string waiting_;
};

std::string as_utf8(std::string_view bytes);

/// Holds the framer and the readers of URIs to their promises, on any bytes.
void fuzz_framing(std::string_view input);

}  // namespace bide::fuzz
