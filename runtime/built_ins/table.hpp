// The one table of built-ins. The runtime's arities, the checker's types, the editor's hovers and the tables of
// docs/reference/built-ins.md all follow from it. To add one, write its function in its group's file and a row here.
//
// A row is ROW(name, entry, trait, parameters, result, summary), and then for the manual alone, if it has them, a note
// and its errors in Markdown.
//   parameters  Each is `name: Type | Type = default`. With no type it takes any value, and `...` takes all the rest.
//               A `; ` parts the forms of a built-in that has several. For an event, the last begins with `event`.
//   result      `Type | Type`, or `Any`.
//   summary     Plain text, for a hover.
//
// The rows are macros so that the runtime can take the entries and the tools the words: a game links none of the words.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace bide::runtime {

// All but `acts_once` change nothing until they have all their memory, so they can run again after a collection.
enum class BuiltInTrait : uint8_t {
    only_gives,     // A call whose result is not used does nothing.
    changes_first,  // It changes its first argument in place.
    acts,
    acts_once,
    locks,
    calls_back,  // It calls the function that it is given, and locks if that does.
};

// Takes the text up to the first `separator` off `text`, with the separator.
constexpr std::string_view take_until(std::string_view& text, std::string_view separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
    return taken;
}

}  // namespace bide::runtime

// clang-format off

// In general.cpp.
#define BIDE_GENERAL_BUILT_INS(ROW) \
    ROW("print", entry_of<print>, acts, "...", "Nil", \
        "Sends the arguments to the host as one line of text, with a space between them.", \
        "See [values as text](language.md#values-as-text).") \
    ROW("str", entry_of<str>, only_gives, "x", "String", "Gives x as text.") \
    ROW("num", entry_of<num>, only_gives, "x: Number | String", "Number | Nil", \
        "Gives the Number that a String spells, or nil.", \
        "It reads what a literal allows, with an optional sign and ASCII white space around it. A Number is given back.") \
    ROW("type", entry_of<type>, only_gives, "x", "String", "Gives the name of the type of x, or of its struct.", \
        "See [the types](language.md#values).") \
    ROW("len", entry_of<len>, only_gives, "x: List | Map | String", "Number", \
        "Counts a List's items, a Map's keys or a String's code points.") \
    ROW("copy", entry_of<copy>, only_gives, "x", "Any", \
        "Gives a new, writable List, Map or instance with the same contents. Any other value is given back.")

// In dialogue.cpp.
#define BIDE_DIALOGUE_BUILT_INS(ROW) \
    ROW("seen", entry_of<seen>, only_gives, "id: String", "Number", \
        "Gives how many times the line with that id has been said, the option chosen, or the block reached.", "The id has no `@`.")

// In assertions.cpp.
#define BIDE_ASSERT_BUILT_INS(ROW) \
    ROW("assert", entry_of<assert_true>, acts, "condition, message = \"assertion failed\"", "Nil", \
        "Throws an assert error with the message, unless the condition is true.", "", "`assert`")

// In containers.cpp.
#define BIDE_LIST_BUILT_INS(ROW) \
    ROW("push", entry_of<push>, changes_first, "list: List, x", "Nil", "Adds x at the end of the List.") \
    ROW("pop", entry_of<pop>, changes_first, "list: List", "Any", "Removes and gives the last item.", "", \
        "`index` if empty") \
    ROW("insert", entry_of<insert>, changes_first, "list: List, i: Number, x", "Nil", \
        "Adds x at position i, from 0 to the length inclusive.", "", "`index`") \
    ROW("remove_at", entry_of<remove_at>, changes_first, "list: List, i: Number", "Any", \
        "Removes and gives the item at position i.", "", "`index`") \
    ROW("filled", entry_of<filled>, only_gives, "n: Number, x", "List", \
        "Gives a new List that holds the same x n times.", "", "`argument` if `n` is negative or not whole") \
    ROW("reverse", entry_of<reverse>, changes_first, "list: List", "Nil", \
        "Turns the order of the List round, in place.") \
    ROW("sort", entry_of<sort>, changes_first, "list: List, less: Function | Nil = nil", "Nil", \
        "Sorts in place, in rising order. less(a, b) says whether a goes before b, and must not lock.", \
        "Equal items keep their order.", \
        "`type` if there is no `less` and the items are not all Numbers or all Strings; `lock` if `less` locks")

// In items.cpp.
#define BIDE_ITEM_BUILT_INS(ROW) \
    ROW("map", entry_of<ask_of_each>, calls_back, "list: List, f: Function", "List", \
        "Gives a new List of what f gives for each item.") \
    ROW("filter", entry_of<ask_of_each>, calls_back, "list: List, f: Function", "List", \
        "Gives a new List of the items for which f is true.") \
    ROW("find", entry_of<ask_of_each>, calls_back, "list: List, f: Function", "Any", \
        "Gives the first item for which f is true, or nil.") \
    ROW("any", entry_of<ask_of_each>, calls_back, "list: List, f: Function", "Bool", \
        "Whether f is true for some item.", "With no items it is false.") \
    ROW("all", entry_of<ask_of_each>, calls_back, "list: List, f: Function", "Bool", \
        "Whether f is true for every item.", "With no items it is true.") \
    ROW("sum", entry_of<sum_of>, only_gives, "list: List", "Any", "Adds up the items.", "With none it gives 0.", \
        "`type` unless they are all Numbers, or all Vecs of one size") \
    ROW("pick", entry_of<pick_item>, acts, "list: List", "Any", "Gives a random item.", "", "`index` if empty") \
    ROW("shuffle", entry_of<shuffle_items>, changes_first, "list: List", "Nil", \
        "Puts the List in a random order, in place.")

// In containers.cpp.
#define BIDE_MAP_BUILT_INS(ROW) \
    ROW("keys", entry_of<keys>, only_gives, "map: Map", "List", "Gives a new List of the Map's keys, in order.") \
    ROW("values", entry_of<values>, only_gives, "map: Map", "List", "Gives a new List of the Map's values, in order.") \
    ROW("remove", entry_of<remove>, changes_first, "map: Map, key", "Any", \
        "Deletes the key and gives its value, or nil if it was absent.")

// In containers.cpp.
#define BIDE_SEQUENCE_BUILT_INS(ROW) \
    ROW("slice", entry_of<slice>, only_gives, "x: List | String, from: Number, to: Number = len(x)", "List | String", \
        "Gives part of a List or String, without the position to. A negative position counts from the end.", \
        "The part is a new value. Positions outside are moved to the nearest end.", \
        "`index` if a position is not whole") \
    ROW("index_of", entry_of<index_of>, only_gives, "x: List | String, item", "Number", \
        "Gives the first position of an item in a List or a substring in a String, or -1.") \
    ROW("has", entry_of<has>, only_gives, "x: List | Map | String, item", "Bool", \
        "Whether a Map has the key, a List the item or a String the substring.", \
        "A key counts even if its value is `nil`.")

// In strings.cpp.
#define BIDE_STRING_BUILT_INS(ROW) \
    ROW("split", entry_of<split>, only_gives, "s: String, separator: String", "List", \
        "Gives a List of the pieces of s. An empty separator gives the characters.", "Empty pieces are kept.") \
    ROW("join", entry_of<join>, only_gives, "list: List, separator: String", "String", \
        "Gives the items as text, with the separator between them.", "Each is as `str` writes it.") \
    ROW("replace", entry_of<replace>, only_gives, "s: String, old: String, new: String", "String", \
        "Gives s with every old changed to new.", "", "`argument` if `old` is empty") \
    ROW("trim", entry_of<trim>, only_gives, "s: String", "String", "Gives s without white space at either end.", \
        "That is all of Unicode's white space.") \
    ROW("upper", entry_of<in_case<base::LetterCase::upper>>, only_gives, "s: String", "String", \
        "Gives s in upper case.", "It may be longer, as `ß` becomes `SS`.") \
    ROW("lower", entry_of<in_case<base::LetterCase::lower>>, only_gives, "s: String", "String", \
        "Gives s in lower case.", "A `Σ` that ends a word becomes `ς`.") \
    ROW("pad_left", entry_of<padded<true>>, only_gives, "x, width: Number, fill: String = \" \"", "String", \
        "Gives x as text, with fill before it up to that many characters.", "Longer text is not cut.", \
        "`argument` if `width` is not whole, or `fill` is empty") \
    ROW("pad_right", entry_of<padded<false>>, only_gives, "x, width: Number, fill: String = \" \"", "String", \
        "Gives x as text, with fill after it up to that many characters.", "Longer text is not cut.", \
        "`argument` if `width` is not whole, or `fill` is empty") \
    ROW("repeat", entry_of<repeated>, only_gives, "s: String, n: Number", "String", "Gives s written n times.", "", \
        "`argument` if `n` is negative or not whole") \
    ROW("ascii_upper", entry_of<change_case<'a'>>, only_gives, "s: String", "String", \
        "Gives s with a to z in upper case.", "Other letters stay.") \
    ROW("ascii_lower", entry_of<change_case<'A'>>, only_gives, "s: String", "String", \
        "Gives s with A to Z in lower case.", "Other letters stay.") \
    ROW("starts_with", entry_of<has_affix<true>>, only_gives, "s: String, prefix: String", "Bool", \
        "Whether s begins with the prefix.") \
    ROW("ends_with", entry_of<has_affix<false>>, only_gives, "s: String, suffix: String", "Bool", \
        "Whether s ends with the suffix.") \
    ROW("fixed", entry_of<fixed>, only_gives, "n: Number, digits: Number", "String", \
        "Gives the Number as text with that many decimals.", "A half rounds away from zero.", \
        "`argument` unless `digits` is whole and from 0 to 20")

// In numbers.cpp.
#define BIDE_NUMBER_BUILT_INS(ROW) \
    ROW("abs", entry_of<abs_of>, only_gives, "x: Number", "Number", "Gives x without its sign.") \
    ROW("sign", entry_of<sign_of>, only_gives, "x: Number", "Number", \
        "Gives -1 if x is negative, 1 if it is positive, and otherwise x.") \
    ROW("floor", entry_of<floor_of>, only_gives, "x: Number", "Number", "Rounds down to a whole Number.") \
    ROW("ceil", entry_of<ceil_of>, only_gives, "x: Number", "Number", "Rounds up to a whole Number.") \
    ROW("round", entry_of<round_of>, only_gives, "x: Number", "Number", \
        "Gives the nearest whole Number. A half rounds away from zero.") \
    ROW("sqrt", entry_of<sqrt_of>, only_gives, "x: Number", "Number", "Gives the square root of x.") \
    ROW("exp", entry_of<exp_of>, only_gives, "x: Number", "Number", "Gives e to the power x.") \
    ROW("log", entry_of<log_of>, only_gives, "x: Number", "Number", "Gives the natural logarithm of x.") \
    ROW("sin", entry_of<sin_of>, only_gives, "x: Number", "Number", "Gives the sine of an angle in radians.") \
    ROW("cos", entry_of<cos_of>, only_gives, "x: Number", "Number", "Gives the cosine of an angle in radians.") \
    ROW("tan", entry_of<tan_of>, only_gives, "x: Number", "Number", "Gives the tangent of an angle in radians.") \
    ROW("asin", entry_of<asin_of>, only_gives, "x: Number", "Number", "Gives the angle whose sine is x, in radians.") \
    ROW("acos", entry_of<acos_of>, only_gives, "x: Number", "Number", \
        "Gives the angle whose cosine is x, in radians.") \
    ROW("pow", entry_of<pow_of>, only_gives, "x: Number, y: Number", "Number", "Gives x to the power y.") \
    ROW("atan2", entry_of<atan2_of>, only_gives, "y: Number, x: Number", "Number", \
        "Gives the angle of the point (x, y), in radians.") \
    ROW("min", entry_of<extreme<true>>, only_gives, "x: Number, ...: Number", "Number", \
        "Gives the least of the Numbers.") \
    ROW("max", entry_of<extreme<false>>, only_gives, "x: Number, ...: Number", "Number", \
        "Gives the greatest of the Numbers.") \
    ROW("clamp", entry_of<clamp>, only_gives, "x: Number, low: Number, high: Number", "Number", \
        "Gives x, kept within the bounds.", "", "`argument` if `low > high`") \
    ROW("lerp", entry_of<lerp>, only_gives, "a: Number | Vec, b: Number | Vec, t: Number", "Number | Vec", \
        "Gives the point at fraction t of the way from a to b.", "`t` is not clamped.") \
    ROW("random", entry_of<random>, acts, "a: Number, b: Number; ", "Number", \
        "Gives a whole Number from a to b inclusive, or with no arguments a Number from 0 up to but without 1.", "", \
        "`argument` if `a > b`, a bound is not whole, or `b` is missing")

// In bits.cpp.
#define BIDE_BIT_BUILT_INS(ROW) \
    ROW("bit_and", entry_of<combine_bits<std::bit_and<>>>, only_gives, "a: Number, b: Number", "Number", \
        "Gives the bits that are set in both.") \
    ROW("bit_or", entry_of<combine_bits<std::bit_or<>>>, only_gives, "a: Number, b: Number", "Number", \
        "Gives the bits that are set in either.") \
    ROW("bit_xor", entry_of<combine_bits<std::bit_xor<>>>, only_gives, "a: Number, b: Number", "Number", \
        "Gives the bits that are set in just one.") \
    ROW("bit_not", entry_of<invert_bits>, only_gives, "x: Number", "Number", "Gives the bits that are not set in x.") \
    ROW("bit_shift", entry_of<shift_bits>, only_gives, "x: Number, left: Number", "Number", \
        "Moves the bits that many places to the left, or to the right if that is negative.", "Zeros come in.")

// In vecs.cpp.
#define BIDE_VEC_BUILT_INS(ROW) \
    ROW("vec", flat_entry_of<vec_of>, only_gives, "x: Number, y: Number; x: Number, y: Number, z: Number", "Vec", \
        "Makes a Vec of two or three parts.") \
    ROW("length", entry_of<vec_length>, only_gives, "v: Vec", "Number", "Gives the length of a Vec.") \
    ROW("distance", entry_of<vec_distance>, only_gives, "a: Vec, b: Vec", "Number", "Gives the length of b - a.") \
    ROW("normalized", flat_entry_of<normalized>, only_gives, "v: Vec", "Vec", \
        "Gives the Vec of length 1 that points as v does. Zero stays zero.") \
    ROW("dot", entry_of<vec_dot>, only_gives, "a: Vec, b: Vec", "Number", "Gives the dot product.") \
    ROW("cross", entry_of<vec_cross>, only_gives, "a: Vec, b: Vec", "Number | Vec", \
        "Gives the cross product: a Vec for three parts, and a Number for two.", \
        "That Number is `a.x * b.y - a.y * b.x`.") \
    ROW("angle", entry_of<vec_angle>, only_gives, "v: Vec; a: Vec, b: Vec", "Number", \
        "Gives the angle from the x axis to v, which has two parts, or from a to b. It is in radians.", \
        "It runs from `-PI` to `PI`, and for three parts from 0.") \
    ROW("rotated", entry_of<rotated>, only_gives, "v: Vec, radians: Number", "Vec", \
        "Gives a Vec of two parts, turned from the x axis towards the y axis.")

// In processes.cpp.
#define BIDE_PROCESS_BUILT_INS(ROW) \
    ROW("spawn_for", entry_of<spawn_for>, acts, "owner: Object | Nil, f: Function, ...", "Process", \
        "Runs f with the remaining arguments as a new process, which ends with its owner.") \
    ROW("start", entry_of<start>, acts, "script: String, owner: Object | Nil = nil, args = nil", "Process", \
        "Runs a script file as a new process, and gives that Process.") \
    ROW("lock", quick_lock, locks, "object: Object, event: String; event: String", "Any", \
        "Waits for the next raise of the event, and gives its payload.") \
    ROW("raise", raise_entry, acts_once, "object: Object, event: String, payload = nil; event: String, payload = nil", \
        "Nil", "Wakes everything that waits for the event. If nothing does, it is forgotten.") \
    ROW("on", entry_of<on>, acts, "object: Object, event: String, f: Function; event: String, f: Function", "Process", \
        "Makes a listener, which calls f in a new process for each raise of the event.") \
    ROW("inbox", entry_of<inbox>, acts, "object: Object, event: String; event: String", "Process", \
        "Makes an inbox, which keeps the payload of each raise of the event for take.") \
    ROW("take", entry_of<take>, locks, "inbox: Process", "Any", \
        "Gives the oldest payload in the inbox, and waits for one if there is none.") \
    ROW("skip", entry_of<skip>, acts, "process: Process | Group | Nil", "Nil", \
        "Fast-forwards the process, or all in the group, to the end. All its statements still run.") \
    ROW("skipping", entry_of<skipping>, only_gives, "", "Bool", "Whether the running process is being skipped.") \
    ROW("pause", entry_of<pause>, acts, "process: Process | Group | Nil", "Nil", \
        "Stops the process and its branches, or the group and its clock, until resume. Pauses nest.") \
    ROW("resume", entry_of<resume>, acts, "process: Process | Group | Nil", "Nil", \
        "Undoes one pause of the process or the group.") \
    ROW("wait", flat_entry_of<wait>, locks, "seconds: Number", "Nil", \
        "Sleeps for that much game time, and for at least one tick.") \
    ROW("wait_ticks", quick_wait_ticks, locks, "n: Number", "Nil", \
        "Sleeps for n ticks, and for at least one.") \
    ROW("wait_until", entry_of<wait_until>, locks, "f: Function", "Nil", \
        "Locks until f is true. It asks at once, and then once in each tick.") \
    ROW("every", entry_of<every>, acts, "seconds: Number, f: Function", "Process", \
        "Starts a process that calls f at the end of each period, with no drift.") \
    ROW("await", entry_of<await>, locks, "process: Process", "Any", \
        "Gives the result of the process, once it has ended.") \
    ROW("cancel", entry_of<cancel>, acts, "process: Process | Group | Nil", "Nil", \
        "Ends the process, or all in the group, now. Their defer blocks run.") \
    ROW("alive", entry_of<alive>, only_gives, "x: Process | Object | Nil", "Bool", \
        "Whether a Process has not ended, or an Object is not gone.") \
    ROW("data", entry_of<data_of>, only_gives, "object: Object", "Map", \
        "Gives the scripts' own Map for the Object, which is saved, and freed with it.") \
    ROW("current", entry_of<current>, only_gives, "", "Process", "Gives the running process.") \
    ROW("ticks", entry_of<ticks>, only_gives, "", "Number", "Gives the count of ticks so far, by the group's clock.") \
    ROW("time", entry_of<time>, only_gives, "", "Number", "Gives the game time in seconds, by the group's clock.") \
    ROW("group", entry_of<group_named>, acts, "name: String", "Group", \
        "Gives the group of that name. A new one's clock starts at the caller's reading.") \
    ROW("enter", entry_of<enter>, acts_once, "g: Group", "Nil", \
        "Moves the running process into the group, where all that it starts from then on will be.") \
    ROW("time_scale", entry_of<time_scale>, acts, "g: Group, k: Number", "Nil", \
        "Makes the group's seconds pass k times as fast, from 0 to 1000000. Its ticks are as before.")

// Each group, with the name by which the manual asks for its table.
#define BIDE_BUILT_IN_GROUPS(GROUP) \
    GROUP("general", BIDE_GENERAL_BUILT_INS) \
    GROUP("assert", BIDE_ASSERT_BUILT_INS) \
    GROUP("dialogue", BIDE_DIALOGUE_BUILT_INS) \
    GROUP("list", BIDE_LIST_BUILT_INS) \
    GROUP("item", BIDE_ITEM_BUILT_INS) \
    GROUP("map", BIDE_MAP_BUILT_INS) \
    GROUP("sequence", BIDE_SEQUENCE_BUILT_INS) \
    GROUP("string", BIDE_STRING_BUILT_INS) \
    GROUP("number", BIDE_NUMBER_BUILT_INS) \
    GROUP("bit", BIDE_BIT_BUILT_INS) \
    GROUP("vec", BIDE_VEC_BUILT_INS) \
    GROUP("process", BIDE_PROCESS_BUILT_INS)

// clang-format on
