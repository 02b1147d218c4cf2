#include "debug/session.hpp"

#include <utility>

#include "debug/adapter.hpp"

namespace bide::debug {

Session::Session(Target& target, Send send) : adapter_(std::make_unique<Adapter>(target, std::move(send))) {}
Session::~Session() = default;

void Session::receive(const Frame& frame) { adapter_->receive(frame); }
void Session::notice(const Moment& moment) { adapter_->notice(moment); }
void Session::rest() { adapter_->rest(); }
void Session::refresh() { adapter_->refresh(); }
void Session::output(std::string_view category, std::string_view text) { adapter_->output(category, text); }
void Session::finish(int exit_code) { adapter_->finish(exit_code); }
bool Session::is_ready() const { return adapter_->is_ready(); }

}  // namespace bide::debug
