"""The product is standard C++: what only GCC and Clang know must stand behind a test for them."""

import re
from pathlib import Path

import pytest
from layers import sources

ROOT = Path(__file__).resolve().parents[2]
EXTENSION = re.compile(
    r"\b(__builtin_\w+|__attribute__|__u?int128(_t)?|__asm(__)?|asm|__typeof(__)?|__restrict__|__PRETTY_FUNCTION__)\b"
    r"|\b(gnu|clang)::|\bgoto\s*\*|#\s*pragma\s+(GCC|clang)"
)
GUARD = re.compile(r"__GNUC__|__clang__|__SIZEOF_INT128__|__EMSCRIPTEN__|__has_builtin|__has_(cpp_)?attribute")
NEGATED = re.compile(r"!\s*(defined\s*\(?\s*)?(" + GUARD.pattern + ")")
NOT_CODE = re.compile(r'"(\\.|[^"\\])*"|//.*')
CONDITION = re.compile(r"\s*#\s*(if|ifdef|ifndef|elif|else|endif)\b(.*)")


def unguarded(text):
    """The numbers of the lines that need GCC or Clang."""
    guards = []
    for number, line in enumerate(text.splitlines(), start=1):
        line = NOT_CODE.sub("", line)
        if condition := CONDITION.match(line):
            word, rest = condition.groups()
            if word in ("elif", "else", "endif"):
                guards.pop()
            if word != "endif":
                guards.append(word != "ifndef" and bool(GUARD.search(rest)) and not NEGATED.search(rest))
        elif EXTENSION.search(line) and not any(guards):
            yield number


def test_every_extension_is_guarded():
    found = [f"{file.relative_to(ROOT)}:{line}" for file in sources(ROOT) for line in unguarded(file.read_text("utf-8"))]
    assert not found, "use the macros of base/extensions.hpp"


def test_public_headers_allow_for_the_min_and_max_macros_of_windows():
    headers = [file for file in sources(ROOT) if ROOT / "runtime/include" in file.parents]
    assert headers
    assert not [file.name for file in headers if re.search(r"\b(min|max)\(", NOT_CODE.sub("", file.read_text("utf-8")))]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("[[noreturn, gnu::cold]] void f();\nunsigned __int128 x;\n__asm__(y);", [1, 2, 3]),
        ("#if defined(__GNUC__)\n__builtin_trap();\n#else\n__builtin_trap();\n#endif\n__builtin_trap();", [4, 6]),
        ("#ifndef __GNUC__\n__builtin_trap();\n#endif\n#if !defined(__clang__)\ngoto *next;\n#endif", [2, 5]),
        ("#ifdef __GNUC__\n#if OTHER\n__builtin_trap();\n#endif\n#endif", []),
        ('f("__builtin_trap");  // asm', []),
    ],
)
def test_the_search_finds_what_it_should(text, lines):
    assert list(unguarded(text)) == lines
