"""Reads the declarations of bide/bide.h."""

import re
from pathlib import Path
from typing import NamedTuple

HEADER = Path(__file__).resolve().parents[2] / "runtime/include/bide/bide.h"


class Function(NamedTuple):
    result: str
    name: str
    parameters: list[tuple[str, str]]  # The type and the name of each.


def code() -> str:
    return " ".join(re.sub(r"(?m)//.*|^#.*", "", HEADER.read_text(encoding="utf-8")).split())


def typed_names(text: str) -> list[tuple[str, str]]:
    return re.findall(r"\s*([^,]+) (\w+)(?:,|$)", text)


def functions() -> list[Function]:
    found = re.findall(r"BIDE_API ([^(]+) (\w+)\(([^)]*)\);", code())
    return [Function(result, name, typed_names(parameters)) for result, name, parameters in found]


def type_of(declaration: str) -> tuple[str, str]:
    """The name that a field or a typedef declares, and its type."""
    if pointer := re.fullmatch(r"(.+) \(\*(\w+)\)\((.*)\)", declaration):
        return pointer[2], f"{pointer[1]} (*)({', '.join(kind for kind, _ in typed_names(pointer[3]))})"
    kind, name = declaration.rsplit(" ", 1)
    return name, kind


def fields() -> list[tuple[str, str, str]]:
    """The struct, the name and the type of each."""
    return [(struct, *type_of(field.strip())) for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code())
            for field in body.split(";")[:-1]]


def typedefs() -> list[tuple[str, str]]:
    return [type_of(each) for each in re.findall(r"typedef (?!struct)([^;]+);", code())]


def constants() -> list[str]:
    return [*re.findall(r"(BIDE_\w+) = ", code()), "BIDE_NIL", "BIDE_FALSE", "BIDE_TRUE", "BIDE_UNLIMITED"]
