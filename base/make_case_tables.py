#!/usr/bin/python3
"""Prints case_tables.hpp, from what Python's own strings do. usage: base/make_case_tables.py > base/case_tables.hpp"""

import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable

CHARACTERS = [chr(point) for point in range(sys.maxunicode + 1)]


def print_table(kind: str, name: str, rows: Iterable[str]) -> None:
    print(f"inline constexpr {kind} {name}[] = {{")
    print(textwrap.fill(" ".join(row + "," for row in rows), 120, initial_indent="    ", subsequent_indent="    "))
    print("};")


def print_changes(name: str, change: Callable[[str], str]) -> None:
    shifts: list[list[int]] = []
    expansions = []
    for character in CHARACTERS:
        point, changed = ord(character), change(character)
        if len(changed) > 1:
            expansions.append(f"{{{point:#x},{{{','.join(hex(ord(each)) for each in changed)}}}}}")
        elif changed != character:
            distance = ord(changed) - point
            first, last, stride, known = shifts[-1] if shifts else (0, 0, 0, 0)
            if distance == known and point - last in ((1, 2) if first == last else (stride,)):
                shifts[-1] = [first, point, point - last, distance]
            else:
                shifts.append([point, point, 1, distance])
    rows = (f"{{{first:#x},{last:#x},{stride},{distance}}}" for first, last, stride, distance in shifts)
    print_table("CaseShift", f"{name}_shifts", rows)
    print_table("CaseExpansion", f"{name}_expansions", expansions)


def print_set(name: str, holds: Callable[[str], bool]) -> None:
    edges: list[str] = []
    for character in CHARACTERS:
        if holds(character) != (len(edges) % 2 == 1):
            edges.append(hex(ord(character)))
    print_table("char32_t", f"{name}_edges", edges)


def makes_sigma_final(before: str) -> bool:
    return (before + "Σ").lower().endswith("ς")


print(f"""// Made by make_case_tables.py; do not edit it. The data is that of the Unicode Character Database {unicodedata.unidata_version},
// copyright Unicode, Inc., and is used under the Unicode licence: https://www.unicode.org/license.txt
#pragma once

#include <cstdint>

namespace bide::base {{

// From `first` to `last`, every `stride`th character has its other case at `distance` from it.
struct CaseShift {{
    char32_t first;
    char32_t last;
    uint32_t stride;
    int32_t distance;
}};

// A character whose other case is two or three.
struct CaseExpansion {{
    char32_t point;
    char16_t replacement[3];
}};

// A set is listed as its edges: the characters at which it begins and ends, in turn.
// clang-format off""")
print_changes("upper", str.upper)
print_changes("lower", str.lower)
print_set("cased", makes_sigma_final)
print_set("case_ignorable", lambda each: makes_sigma_final("A" + each) and not makes_sigma_final(each))
print("// clang-format on\n\n}  // namespace bide::base")
