#!/usr/bin/python3
"""Prints plural_tables.hpp, from the CLDR data in the system's ICU. usage: base/make_plural_tables.py > base/plural_tables.hpp"""

import ctypes
import ctypes.util
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

CATEGORIES = ["zero", "one", "two", "few", "many"]
AND_NEXT = 9
LIBRARY = ctypes.util.find_library("icui18n") or ""
ICU = ctypes.CDLL(LIBRARY)


def call(name: str, result: Any, *arguments: Any) -> Any:
    """The names of ICU's functions end in its version."""
    function = getattr(ICU, f"{name}_{LIBRARY.split('.')[-1]}")
    function.restype = result
    return function(*arguments, ctypes.byref(ctypes.c_int(0)))


def members(table: ctypes.c_void_p) -> Iterator[tuple[str, ctypes.c_void_p]]:
    for index in range(call("ures_getSize", ctypes.c_int, table)):
        member = ctypes.c_void_p(call("ures_getByIndex", ctypes.c_void_p, table, index, None))
        yield call("ures_getKey", ctypes.c_char_p, member).decode(), member


def text_of(resource: ctypes.c_void_p) -> str:
    length = ctypes.c_int(0)
    start = call("ures_getString", ctypes.c_void_p, resource, ctypes.byref(length))
    return ctypes.string_at(start, 2 * length.value).decode("utf-16")


ranges: list[str] = []
tests: list[str] = []


def place_of_ranges(written: str) -> str:
    own = [f"{{{each.split('..')[0]},{each.split('..')[-1]}}}" for each in written.split(",")]
    first = next((start for start in range(len(ranges)) if ranges[start : start + len(own)] == own), len(ranges))
    if first == len(ranges):
        ranges.extend(own)
    return f"{first},{len(own)}"


def add_tests(rules: dict[str, str]) -> str:
    first = len(tests)
    for category, name in enumerate(CATEGORIES):
        for alternative in rules[name].split("@")[0].split(" or ") if name in rules else []:
            relations = alternative.split(" and ")
            for position, relation in enumerate(relations, 1):
                parts = re.fullmatch(r"([nivwfte])(?:%(10+))?(!?=)([0-9.,]+)", relation.replace(" ", ""))
                assert parts, relation
                then = category if position == len(relations) else AND_NEXT
                among = str(parts[3] == "=").lower()
                tests.append(f"{{{parts[2] or 0},'{parts[1]}',{among},{then},{place_of_ranges(parts[4])}}}")
    return f"{first},{len(tests)}"


def print_table(kind: str, name: str, rows: Iterable[str]) -> None:
    print(f"inline constexpr {kind} {name}[] = {{")
    print(textwrap.fill(" ".join(row + "," for row in rows), 120, initial_indent="    ", subsequent_indent="    ",
                        break_on_hyphens=False))
    print("};")


data = dict(members(ctypes.c_void_p(call("ures_openDirect", ctypes.c_void_p, None, b"plurals"))))
sets = {name: {key: text_of(rule) for key, rule in members(rules)} for name, rules in members(data["rules"])}
languages = {tag.replace("_", "-"): text_of(name) for tag, name in members(data["locales"]) if tag not in ("", "root")}
places = {name: add_tests(sets[name]) for name in sorted(set(languages.values()))}
version = (ctypes.c_uint8 * 4)()
call("ulocdata_getCLDRVersion", None, version)

print(f"""// Made by make_plural_tables.py; do not edit it. The data is that of the Unicode Common Locale Data Repository {version[0]},
// copyright Unicode, Inc., and is used under the Unicode licence: https://www.unicode.org/license.txt
#pragma once

#include <cstdint>

namespace bide::base {{

inline constexpr int cldr_version = {version[0]};

struct PluralRange {{
    uint32_t least;
    uint32_t most;
}};

// One relation of a rule, such as `n % 10 = 2..4`. The operand `e`, a compact exponent, is always 0.
struct PluralTest {{
    static constexpr uint8_t and_next = {AND_NEXT};

    uint32_t modulus;  // Or 0 for none.
    char operand;
    bool must_be_among;
    uint8_t category;  // That of a Number which passes this and the tests that `and_next` joins to it.
    uint8_t first_range;
    uint8_t ranges;
}};

struct PluralLanguage {{
    char tag[{max(map(len, languages)) + 1}];
    uint16_t first_test;
    uint16_t end_of_tests;
}};

// clang-format off""")
print_table("PluralRange", "plural_ranges", ranges)
print_table("PluralTest", "plural_tests", tests)
print_table("PluralLanguage", "plural_languages", (f'{{"{tag}",{places[name]}}}' for tag, name in languages.items()))
print("// clang-format on\n\n}  // namespace bide::base")
