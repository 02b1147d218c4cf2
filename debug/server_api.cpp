#include <bide/debug_server.hpp>
#include <exception>
#include <string>
#include <utility>

#include "debug/server.hpp"

namespace bide {
namespace {

/// Whatever goes wrong in serving a client costs the game only that client.
template <class Work>
void serve_safely(debug::Server* server, Work work) noexcept {
    if (server == nullptr) return;
    try {
        work();
    } catch (...) {
        server->drop_client();
    }
}

}  // namespace

DebugServer::DebugServer(DebugOptions options) noexcept {
    try {
        Result<debug::Socket> listener = debug::Socket::listen(options.port);
        if (listener) {
            server_ = std::make_unique<debug::Server>(std::move(*listener), std::move(options));
        } else {
            status_ = Error{"file",
                            "cannot listen on port " + std::to_string(options.port) + ": " + listener.error().message};
        }
    } catch (const std::bad_alloc&) {
        status_ = Error{"memory", "out of memory"};
    } catch (const std::exception&) {
        status_ = Error{"file", "the system has no random numbers for a token"};
    }
}

DebugServer::DebugServer(Vm& vm, DebugOptions options) noexcept : DebugServer(std::move(options)) { hand_over(vm); }

DebugServer::~DebugServer() {
    if (server_) server_->drop_client();
}

std::uint16_t DebugServer::port() const noexcept { return server_ ? server_->port() : 0; }

std::string_view DebugServer::token() const noexcept { return server_ ? server_->token() : std::string_view(); }

bool DebugServer::has_client() const noexcept { return server_ && server_->has_client(); }

void DebugServer::poll() noexcept {
    serve_safely(server_.get(), [this] { server_->poll(); });
}

void DebugServer::wait_for_client() noexcept {
    serve_safely(server_.get(), [this] { server_->wait_for_client(); });
}

void DebugServer::hand_over(Vm& vm) noexcept {
    serve_safely(server_.get(), [&] { server_->set_vm(&vm); });
}

void DebugServer::forget(const Vm& vm) noexcept {
    if (server_ && server_->vm() == &vm) serve_safely(server_.get(), [this] { server_->set_vm(nullptr); });
}

}  // namespace bide
