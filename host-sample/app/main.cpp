// Crypt's command line.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <thread>

#include "app/run.hpp"

namespace {

sample::ExitCode run_command_line(int count, char** arguments) {
    sample::RunOptions options{.data = CRYPT_DATA, .threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U)};
    int frames = 0;
    std::uint16_t debug_port = 0;
    bool describe = false;
    CLI::App command("Crypt: a small adventure, and its editor, whose rules and story are Bide scripts.", "crypt");
    command.add_option("--data", options.data, "The folder that holds scripts, scenes and art")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
        ->type_name("DIR");
    auto* room = command.add_option("--room", options.room, "Begin in this room, in place of tomb")->type_name("NAME");
    auto* edit = command.add_option("--edit", options.scene_file, "Edit a scene, or a new one")
                     ->expected(0, 1)
                     ->type_name("[FILE]");
    auto* title = command.add_flag("--title", options.title, "Begin at the title screen, as a plain start does");
    command.add_option("--language", options.language, "Show the game and its log in this language")->type_name("TAG");
    command.add_flag("--lines", options.lines, "Add the dialogue's lines and choices to the log");
    command.add_flag("--headless", options.headless,
                     "Run with no window, as fast as it can, and succeed only on a win");
    command.add_option("--replay", options.replay, "Take the input from a recording")->type_name("FILE");
    command.add_option("--record", options.record, "Write the input as a recording")->type_name("FILE");
    auto* limit = command.add_option("--frames", frames, "Stop after this many frames")
                      ->check(CLI::Range(0, 1'000'000'000).description(""))
                      ->type_name("N");
    command.add_option("--threads", options.threads, "Run the systems on this many threads, from 1 to 64")
        ->check(CLI::Range(1, 64).description(""))
        ->type_name("N");
    command.add_flag("--stress", options.stress, "Save, destroy and load the game after every frame");
    command
        .add_option("--save-file", options.save_file, "Where F5 saves and F9 loads. Slots and settings go beside it")
        ->type_name("FILE");
    command.add_option("--screenshot", options.screenshot, "Write the last frame as a PNG")->type_name("FILE");
    command.add_option("--trace", options.trace, "Write a timeline of the scripts, for Perfetto")->type_name("FILE");
    auto* debug =
        command.add_option("--debug", debug_port, "Let an editor attach its debugger, on this port or a free one")
            ->expected(0, 1)
            ->check(CLI::Range(0, 65535).description(""))
            ->default_str("0")
            ->type_name("[PORT]");
    command.add_option("--debug-token", options.debug_token, "The token that it must give, in place of a random one")
        ->needs(debug)
        ->type_name("TEXT");
    command.add_flag("--debug-wait", options.debug_wait, "Wait for the debugger before any script runs")->needs(debug);
    auto* dump = command.add_flag("--dump", options.dump, "Print the entities, globals and dialogue at the end");
    command.add_flag("--describe", describe, "Print the game's natives as JSON, for Bide's tools");
    edit->excludes(room, dump, title);
    try {
        command.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return command.exit(error) == 0 ? sample::exit_success : sample::exit_bad_input;
    }
    if (describe) return sample::describe_host();
    options.edit = edit->count() > 0;
    if (debug->count() > 0) options.debug_port = debug_port;
    if (limit->count() > 0) options.frames = frames;
    // A recording begins in the game, and so does a run that says where to begin or when to end.
    options.title |= !options.headless && !options.edit && !options.frames && room->count() == 0 &&
                     options.replay.empty() && options.record.empty();
    if (options.headless && options.replay.empty() && !options.frames) {
        std::cerr << "--headless needs --replay or --frames, or it would never end\n";
        return sample::exit_bad_input;
    }
    // A file that goes to standard output gets it to itself, so that a pipe can parse it.
    for (const std::string& path : {options.record, options.save_file, options.screenshot, options.trace}) {
        if (path == "/dev/stdout") std::cout.rdbuf(std::cerr.rdbuf());
    }
    return sample::run(options);
}

}  // namespace

int main(int count, char** arguments) {
    try {
        return run_command_line(count, arguments);
    } catch (const std::exception& error) {
        std::cerr << "crypt: " << error.what() << '\n';
        return sample::exit_failure;
    }
}
