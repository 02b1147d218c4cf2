"""Holds the C API to abi.txt, which is for 64-bit processors. A release may add lines to it, and never change one."""
import os
import subprocess

import pytest

import header
from harness import BUILD, PROJECT, lines, lines_of, run

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{PROJECT}/runtime/include"]
CC = os.environ.get("CC", "cc")


def present_abi():
    shown = [f'printf("field {struct}.{name} at %d: {kind}\\n", (int)offsetof({struct}, {name}));'
             for struct, name, kind in header.fields()]
    shown += [f'printf("constant {name} = %lld\\n", (long long){name});' for name in header.constants()]
    lines("abi.c", "#include <bide/bide.h>", "#include <stdio.h>", "int main(void) {", *shown, "}")
    run(0, CC, "-std=c99", *STRICT, "abi.c", "-o", "abi")
    run(0, "./abi")
    return [*(f"function {each.name}({', '.join(kind for kind, _ in each.parameters)}): {each.result}"
              for each in header.functions()),
            *(f"type {name}: {kind}" for name, kind in header.typedefs()), *lines_of("out")]


def test_the_header_has_the_listed_abi():
    present = present_abi()
    lines("abi.txt", *present)
    listed = lines_of(PROJECT / "tests/c/abi.txt")
    assert [line for line in listed if line not in present] == [], "This breaks hosts that are built already."
    assert [line for line in present if line not in listed] == [], "Add these, and raise BIDE_ABI_VERSION."


def test_no_struct_ends_in_padding():
    """A later field could not be told from it."""
    last = {struct: name for struct, name, _ in header.fields()}
    lines("ends.c", "#include <bide/bide.h>",
          *(f'_Static_assert(offsetof({struct}, {name}) + sizeof(({struct}*)0)->{name} == sizeof({struct}), "");'
            for struct, name in last.items()))
    run(0, CC, "-std=c11", *STRICT, "-fsyntax-only", "ends.c")


def test_the_header_is_also_old_cpp():
    run(0, os.environ.get("CXX", "g++"), "-std=c++11", *STRICT, "-fsyntax-only", "-xc++", header.HEADER)


@pytest.mark.parametrize("library", ["libbide-c.so.1", "libbide.so"])
def test_the_exported_symbols(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", BUILD / "runtime" / library], text=True)
    exported = {name for name in listing.split() if library.startswith("libbide-c") or name.startswith("bide_")}
    listed = {line.split()[1].split("(")[0] for line in lines_of(PROJECT / "tests/c/abi.txt") if line.startswith("function")}
    assert exported == listed


def test_the_fuzzer_calls_every_function():
    text = (PROJECT / "tests/fuzz/c_api.cpp").read_text().replace("(", " ").replace(",", " ").replace(">", " ")
    words = set(text.replace("<", " ").replace(";", " ").split())
    assert [each.name for each in header.functions() if each.name not in words] == []


def test_the_minimal_host():
    run(0, BUILD / "host-sample/minimal-c-host")
    assert lines_of("out") == ["Guard: Who goes there?", "Saved in the middle of a move, at x = 25.",
                               'Loaded "At the gate" into a new world.', "Guard: Nobody. I walked to 60 for nothing.",
                               "The cutscene finished after 60 ticks."]
