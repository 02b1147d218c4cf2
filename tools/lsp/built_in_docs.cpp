#include "tools/lsp/built_in_docs.hpp"

#include <algorithm>
#include <array>

namespace bide::tools::lsp {
namespace {

constexpr auto built_in_docs = std::to_array<BuiltInDoc>({
    {"self", "", "The Object that owns the running process, or nil."},
    {"args", "", "The value given to the start of this script."},
    {"PI", "", "Half a turn, in radians."},
    {"print", "...", "Sends the arguments to the host as one line of text, with a space between them."},
    {"str", "x", "Gives x as text."},
    {"num", "x", "Gives the Number that a String spells, or nil."},
    {"type", "x", "Gives the name of the type of x."},
    {"len", "x", "Counts a List's items, a Map's keys or a String's code points."},
    {"copy", "x", "Gives a new, writable List or Map with the same contents. Any other value is given back."},
    {"assert", "condition, message = \"assertion failed\"",
     "Throws an assert error with the message, unless the condition is true."},
    {"push", "list, x", "Adds x at the end of the List."},
    {"pop", "list", "Removes and gives the last item."},
    {"insert", "list, i, x", "Adds x at position i, from 0 to the length inclusive."},
    {"remove_at", "list, i", "Removes and gives the item at position i."},
    {"filled", "n, x", "Gives a new List that holds the same x n times."},
    {"reverse", "list", "Turns the order of the List round, in place."},
    {"sort", "list, less = nil",
     "Sorts in place, in rising order. less(a, b) says whether a goes before b, and must not lock."},
    {"keys", "map", "Gives a new List of the Map's keys, in order."},
    {"values", "map", "Gives a new List of the Map's values, in order."},
    {"has", "x, item", "Whether a Map has the key, a List the item or a String the substring."},
    {"remove", "map, key", "Deletes the key and gives its value, or nil if it was absent."},
    {"slice", "x, from, to = len(x)",
     "Gives part of a List or String, without the position to. A negative position counts from the end."},
    {"index_of", "x, item", "Gives the first position of an item in a List or a substring in a String, or -1."},
    {"split", "s, separator", "Gives a List of the pieces of s. An empty separator gives the characters."},
    {"join", "list, separator", "Gives the items as text, with the separator between them."},
    {"replace", "s, old, new", "Gives s with every old changed to new."},
    {"trim", "s", "Gives s without white space at either end."},
    {"ascii_upper", "s", "Gives s with a to z in upper case."},
    {"ascii_lower", "s", "Gives s with A to Z in lower case."},
    {"starts_with", "s, prefix", "Whether s begins with the prefix."},
    {"ends_with", "s, suffix", "Whether s ends with the suffix."},
    {"fixed", "n, digits", "Gives the Number as text with that many decimals."},
    {"abs", "x", "Gives x without its sign."},
    {"floor", "x", "Rounds down to a whole Number."},
    {"ceil", "x", "Rounds up to a whole Number."},
    {"round", "x", "Gives the nearest whole Number. A half rounds away from zero."},
    {"min", "x, ...", "Gives the least of the Numbers."},
    {"max", "x, ...", "Gives the greatest of the Numbers."},
    {"clamp", "x, low, high", "Gives x, kept within the bounds."},
    {"lerp", "a, b, t", "Gives the point at fraction t of the way from a to b."},
    {"sqrt", "x", "Gives the square root of x."},
    {"pow", "x, y", "Gives x to the power y."},
    {"exp", "x", "Gives e to the power x."},
    {"log", "x", "Gives the natural logarithm of x."},
    {"sin", "x", "Gives the sine of an angle in radians."},
    {"cos", "x", "Gives the cosine of an angle in radians."},
    {"tan", "x", "Gives the tangent of an angle in radians."},
    {"atan2", "y, x", "Gives the angle of the point (x, y), in radians."},
    {"random", "a, b | ",
     "Gives a whole Number from a to b inclusive, or with no arguments a Number from 0 up to but without 1."},
    {"spawn_for", "owner, f, ...", "Runs f with the remaining arguments as a new process, which ends with its owner."},
    {"start", "script, owner = nil, args = nil", "Runs a script file as a new process, and gives that Process."},
    {"await", "process", "Gives the result of the process, once it has ended."},
    {"cancel", "process", "Ends the process now. Its defer blocks run."},
    {"alive", "x", "Whether a Process has not ended, or an Object is not gone."},
    {"current", "", "Gives the running process."},
    {"lock", "object, event | event", "Waits for the next raise of the event, and gives its payload."},
    {"raise", "object, event, payload = nil | event, payload = nil",
     "Wakes everything that waits for the event. If nothing does, it is forgotten."},
    {"on", "object, event, f | event, f",
     "Makes a listener, which calls f in a new process for each raise of the event."},
    {"inbox", "object, event | event", "Makes an inbox, which keeps the payload of each raise of the event for take."},
    {"take", "inbox", "Gives the oldest payload in the inbox, and waits for one if there is none."},
    {"wait", "seconds", "Sleeps for that much game time, and for at least one tick."},
    {"wait_ticks", "n", "Sleeps for n ticks, and for at least one."},
    {"ticks", "", "Gives the count of ticks so far."},
    {"time", "", "Gives the game time in seconds."},
    {"skip", "process", "Fast-forwards the process until it ends. All its statements still run."},
    {"skipping", "", "Whether the running process is being skipped."},
    {"pause", "process", "Stops the process and its branches until resume. Pauses nest."},
    {"resume", "process", "Undoes one pause of the process."},
    {"mock", "name, f", "In a test, calls f in the place of that native. nil undoes it."},
    {"stand_in", "name, f", "In a test on stand-ins, calls f in the place of that native. nil undoes it."},
    {"record_calls", "...", "In a test, gives a List that gains each later call of the natives named, or of all."},
    {"stand_in_object", "class, properties = {}", "In a test on stand-ins, makes an Object."},
    {"stand_in_set", "object, property, value", "In a test on stand-ins, sets a property, even a read-only one."},
    {"stand_in_destroy", "object", "In a test on stand-ins, makes the Object gone."},
});

}  // namespace

const BuiltInDoc* find_built_in_doc(std::string_view name) {
    const auto* found = std::ranges::find(built_in_docs, name, &BuiltInDoc::name);
    return found != built_in_docs.end() ? found : nullptr;
}

}  // namespace bide::tools::lsp
