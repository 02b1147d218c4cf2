// The natives of the title and the pause menu.
#include "engine/natives.hpp"

template <>
struct bide::EnumNames<sample::SlotSummary::State> {
    using enum sample::SlotSummary::State;
    static constexpr std::pair<sample::SlotSummary::State, std::string_view> names[] = {
        {empty, "empty"}, {damaged, "damaged"}, {saved, "saved"}};
};

namespace sample {

namespace {

bide::Status show_menu(Session& session, bide::Call& call, const std::optional<bide::Text>& heading,
                       const std::vector<bide::Text>& options, std::uint32_t selected) {
    if (options.empty() || options.size() > World::most_menu_options)
        return bide::Error{"argument", "a menu has from 1 to 100 options"};
    if (selected >= options.size()) return bide::Error{"index", "there is no such option to select"};
    if (session.menu_ticket.pending()) return bide::Error{"native", "another menu is open"};
    session.menu_ticket = call.ticket();
    if (!session.menu_ticket.pending()) return {};
    session.world.menu = session.texts.hold("menu", {}, heading, options);
    session.world.menu->selected = selected;
    return {};
}

bide::Result<Shell*> shell_of(const Session& session, std::size_t slot = 0) {
    if (slot >= slot_count) return bide::Error{"index", "the slots are 0 to 3"};
    if (session.content.shell == nullptr) return bide::Error{"native", "this game has no menus"};
    return session.content.shell;
}

void bind_slots(Session& session) {
    bide::Vm& vm = session.vm;
    vm.function(
          "Slot",
          [&session](std::size_t slot) -> bide::Result<bide::Value> {
              const bide::Result<Shell*> shell = shell_of(session, slot);
              if (!shell) return shell.error();
              const SlotSummary summary = (*shell)->summary_of(slot);
              return session.vm.map({{"state", summary.state}, {"title", summary.title}, {"seconds", summary.seconds}});
          })
        .parameters({"slot"})
        .doc("A Map of its state (empty, damaged or saved), its room's title and the seconds played.");
    const auto asking = [&session](void (Shell::*ask)(std::size_t)) {
        return [&session, ask](std::size_t slot) -> bide::Status {
            const bide::Result<Shell*> shell = shell_of(session, slot);
            if (!shell) return shell.error();
            ((*shell)->*ask)(slot);
            return {};
        };
    };
    vm.function("Save", asking(&Shell::ask_to_save))
        .parameters({"slot"})
        .doc("Saves once this frame is over. Slot 0 is the quick save.");
    vm.function("Load", asking(&Shell::ask_to_load))
        .parameters({"slot"})
        .doc("Loads once this frame is over. If that fails, the game says why and goes on.");
}

void bind_settings(Session& session) {
    bide::Vm& vm = session.vm;
    using Names = std::map<std::string, std::string>;
    vm.function("Languages", [&session]() -> bide::Result<Names> {
          const bide::Result<Shell*> shell = shell_of(session);
          if (!shell) return shell.error();
          return (*shell)->languages();
      }).doc("Each language's tag, and what it calls itself.");
    vm.function("Language", [&session] { return session.content.language; }).doc("The tag of the current language.");
    vm.function("SetLanguage",
                [&session](const std::string& tag) -> bide::Status {
                    const bide::Result<Shell*> shell = shell_of(session);
                    if (!shell) return shell.error();
                    if (!(*shell)->languages().contains(tag))
                        return bide::Error{"argument", "there is no language " + tag};
                    (*shell)->set_language(tag);
                    return {};
                })
        .parameters({"tag"})
        .doc("Changes the language, also of what is on the screen, and for later runs.");
    vm.function("Volume", [&session]() -> bide::Result<double> {
          const bide::Result<Shell*> shell = shell_of(session);
          if (!shell) return shell.error();
          return (*shell)->volume();
      }).doc("From 0 to 1.");
    vm.function("SetVolume",
                [&session](double volume) -> bide::Status {
                    const bide::Result<Shell*> shell = shell_of(session);
                    if (!shell) return shell.error();
                    if (!(volume >= 0 && volume <= 1)) return bide::Error{"argument", "expected a volume from 0 to 1"};
                    (*shell)->set_volume(volume);
                    return {};
                })
        .parameters({"volume"})
        .doc("Changes the volume, also for later runs.");
}

}  // namespace

void bind_menu_natives(Session& session) {
    bide::Vm& vm = session.vm;
    vm.function(
          "Menu",
          [&session](bide::Call& call, const std::optional<bide::Text>& heading, const std::vector<bide::Text>& options,
                     std::uint32_t selected) { return show_menu(session, call, heading, options, selected); })
        .on_cancel([&session] { session.world.menu.reset(); })
        .returns<std::optional<int>>()
        .parameters({"heading", "options", "selected"})
        .doc("Shows a page over all else, and gives the position of the answer, or nil if the player backs out.");
    vm.function("Title",
                [&session](const std::optional<bide::Text>& name) {
                    session.world.title = session.texts.hold("title", name);
                })
        .parameters({"name"})
        .doc("Shows the game's name in place of the HUD. With nil, shows the game again.");
    vm.function("Quit", [&session]() -> bide::Status {
          const bide::Result<Shell*> shell = shell_of(session);
          if (!shell) return shell.error();
          (*shell)->ask_to_quit();
          return {};
      }).doc("Ends the program once this frame is over, and any save is written.");
    bind_slots(session);
    bind_settings(session);
}

}  // namespace sample
