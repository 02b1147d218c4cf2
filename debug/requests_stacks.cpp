// The requests for threads, their frames and the source of those.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "debug/adapter.hpp"

namespace bide::debug {

Json Adapter::threads(const Json& /*arguments*/) {
    Json list = Json::array();
    Debugger* present = is_over_ ? nullptr : target_.debugger();
    if (present == nullptr) return {{"threads", list}};
    std::erase_if(followed_threads_, [present](const ThreadId& thread) { return !present->is_alive(thread); });
    std::set<ThreadId> wanted = followed_threads_;
    if (stop_) wanted.insert(stop_->thread);
    const auto add = [&](const ThreadInfo& thread, const std::string& name) {
        list.push_back({{"id", thread_numbers_.number_of(thread.id)}, {"name", name}});
    };
    const std::size_t count = need(present->thread_count());
    for (const ThreadInfo& thread : need(present->threads(0, thread_filter_.empty() ? most_threads_ : count))) {
        const std::string name = name_of(thread);
        const bool is_listed = list.size() < most_threads_ && name.find(thread_filter_) != std::string::npos;
        if (wanted.erase(thread.id) > 0 || is_listed) add(thread, name);
    }
    for (const ThreadId& id : wanted) {
        if (const Result<ThreadInfo> thread = present->thread(id)) add(*thread, name_of(*thread));
    }
    if (list.size() < count) {
        list.push_back(
            {{"id", ThreadNumbers::left_out},
             {"name", std::to_string(count - list.size()) +
                          " more; type `:threads TEXT` in the console to list those with TEXT in their name"}});
    }
    // A client can only pause a thread that it knows.
    if (list.empty() && !stop_) list.push_back({{"id", 1}, {"name", "no process is running"}});
    return {{"threads", std::move(list)}};
}

Json Adapter::filter_threads(std::string_view filter) {
    thread_filter_ = filter;
    if (client_.takes_invalidated)
        after_response_.emplace_back([this] { event("invalidated", {{"areas", Json::array({"threads"})}}); });
    return {{"result", filter.empty() ? "listing all threads" : "listing the threads with `" + thread_filter_ + '`'},
            {"variablesReference", 0}};
}

Json Adapter::source_of(const FrameInfo& frame, const ThreadId& thread, std::size_t depth) {
    Json shown = {{"name", frame.script.substr(frame.script.rfind('/') + 1) + ".bide"}};
    const bool is_old = frame.is_old || target_.is_edited(frame.script);
    if (std::string path = is_old ? "" : target_.path_of(frame.script, frame.path); !path.empty()) {
        if (std::string spelling = breakpoints_.spelling_of(frame.script); !spelling.empty())
            path = std::move(spelling);
        shown["path"] = client_.path_for(path);
        return shown;
    }
    const auto next = static_cast<std::int64_t>(served_sources_.size()) + 1;
    shown["sourceReference"] = served_sources_.try_emplace(need(debugger().source(thread, depth)), next).first->second;
    shown["origin"] = kind_ == Target::Kind::save ? "from the save" : is_old ? "before an edit" : "from the game";
    return shown;
}

Json Adapter::stack_trace(const Json& arguments) {
    require_stop();
    Json list = Json::array();
    if (needed_number(arguments, "threadId") == ThreadNumbers::left_out) {
        return {{"stackFrames", list}, {"totalFrames", 0}};
    }
    const ThreadId thread = thread_in(arguments);
    const std::size_t total = need(debugger().frame_count(thread));
    const Page page = page_in(arguments, "startFrame", "levels", total);
    std::size_t depth = page.first;
    FrameInfo previous;
    Json source;
    for (const FrameInfo& frame :
         page.count == 0 ? std::vector<FrameInfo>() : need(debugger().frames(thread, page.first, page.count))) {
        const bool has_same_source = frame.script == previous.script && !frame.is_old && !previous.is_old;
        if (!has_same_source) source = source_of(frame, thread, depth);
        list.push_back({{"id", refer({.thread = thread, .frame = depth++})},
                        {"name", frame.function.empty() ? frame.script + " (top level)" : frame.function},
                        {"source", source},
                        {"line", client_.line_for(frame.line)},
                        {"column", std::max<std::int64_t>(frame.utf16_column, 1) - 1 + client_.first_column}});
        previous = frame;
    }
    return {{"stackFrames", std::move(list)}, {"totalFrames", total}};
}

Json Adapter::source(const Json& arguments) {
    const std::int64_t wanted = number_in(member_of(arguments, "source"), "sourceReference")
                                    .value_or(number_in(arguments, "sourceReference").value_or(0));
    for (const auto& [text, number] : served_sources_) {
        if (number == wanted) return {{"content", text}};
    }
    throw Refusal{"there is no source " + std::to_string(wanted)};
}

}  // namespace bide::debug
