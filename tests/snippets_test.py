"""Runs the snippets of every Markdown page at the top of the project or under docs/.

A `bide` block is a test, plain and under --stress. One that starts with `// file: PATH` is written to that path, so
that the page's other blocks can use it. In a `console` block each `$ ` line is run and must print the lines below it.

The `cpp` blocks of a page are joined in order into one program, so a page costs one compilation:
    ```cpp                     goes at namespace scope; with `// file: NAME.cpp` first, it begins another program
    ```cpp statements          goes into a `main` that is written for the program
    <!-- cpp ... -->           (or `<!-- cpp statements`) is the same, for scaffolding that the reader need not see
<bide/bide.hpp> is always included. A program with a `main` is run in the page's folder. It must succeed, and print
just its `// expect: TEXT` comments. A `bide` block with `// file: scripts/PATH` is there for it, and is not a test.

The `c` blocks of a page make a C99 program in the same way, with <bide/bide.h>.
"""
import os
import re
import subprocess

import pytest

from harness import BUILD, PROJECT, append, bide, found, grep, holds, joined, lines_of, prints, read, run, write


def blocks(page):
    """Gives the line, kind and text of each. A mistake in the page is a block too, which fails."""
    numbered = enumerate(lines_of(PROJECT / page), 1)
    for first, line in numbered:
        if opening := re.fullmatch("( *)```(bide|console|(?:c|cpp)(?: statements)?)|()<!-- ((?:c|cpp)(?: statements)?)", line):
            indent, body = opening[1] or "", []
            for _, line in numbered:
                if line == (indent + "```" if opening[2] else "-->"):
                    yield first, opening[2] or opening[4], joined(*body)
                    break
                body.append(line.removeprefix(indent))
            else:
                yield first, "mistake", "the block is never closed"
        elif re.match(r" *```(cpp|c\+\+)", line):
            yield first, "mistake", "this kind of block would not be compiled"


def split(page):
    """Gives the text of the page's files by their names, and the line and name of those that are tests."""
    files, tests, programs = {}, [], {}
    for first, kind, body in blocks(page):
        if (language := kind.split()[0]) in ("c", "cpp"):
            if language not in programs or re.match(rf"// file: [\w-]+\.{language}", body):
                programs[language] = f"line-{first}"
                files[f"line-{first}.{language}"] = ""
                tests.append((first, f"line-{first}.{language}"))
            file = f"{programs[language]}.{kind.split()[-1]}"
            files[file] = files.get(file, "") + f'#line {first + 1} "{page}"\n{body}'
        else:
            named = re.match(r"// file: ([\w/-]+\.bide)", body)
            file = named[1] if named else f"line-{first}.{kind}"
            files[file] = body
            if "/lib/" not in f"/{file}" and not file.startswith("scripts/"):
                tests.append((first, file))
    return files, tests


def check_script(file):
    bide(0, "test", file)
    bide(0, "test", file, "--stress")


def masked(text):
    """Addresses differ from run to run."""
    return re.sub(r"(?m)^(host data:) \d+", r"\1", re.sub("0x[0-9a-f]+", "0x", text))


def check_console(file):
    replayed = ""
    for line in grep(r"^\$ ", file):
        run(None, "env", "-C", file.parent, "bash", "-c", f"exec 2>&1; {line[2:]}")
        replayed += f"{line}\n{read('out')}"
    write("replayed", masked(replayed))
    holds("replayed", masked(read(file)))


STATIC_LIBRARIES = {"testing.hpp": BUILD / "runtime/testing/libbide-testing.a", "debug_server.hpp": BUILD / "debug/libbide-debug.a"}


def libraries_for(source):
    extras = [library for header, library in STATIC_LIBRARIES.items() if grep(f"^#include <bide/{header}>", source)]
    if not extras:
        # The shared library shows that what the manual uses is exported.
        return [f"-L{BUILD}/runtime", f"-Wl,-rpath,{BUILD}/runtime", "-lbide-c" if source.suffix == ".c" else "-lbide"]
    theirs = subprocess.check_output(["pkg-config", "--libs-only-l", BUILD / "meson-private/bide-testing.pc"], text=True)
    return [*extras, BUILD / "runtime/libbide.a", *theirs.split()]


def check_program(source):
    if source.suffix == ".c":
        compiler = [os.environ.get("CC", "cc"), "-std=c99", "-Wno-unused-parameter", "-include", "bide/bide.h"]
    else:
        compiler = [os.environ.get("CXX", "g++"), "-std=c++20", "-include", "bide/bide.hpp"]
    compiler += ["-Wall", "-Wextra", "-Werror", "-Wno-unused", f"-I{PROJECT}/runtime/include"]
    if (statements := source.with_suffix(".statements")).exists():
        append(source, "int main() {", read(statements), "}")
    if not grep(r"^int main\(", source):
        run(0, *compiler, "-fsyntax-only", source)
        return
    program = source.with_suffix("")
    run(0, *compiler, source, "-o", program, "-pthread", *libraries_for(source))
    run(0, "env", "-C", source.parent, program)
    prints(*found(".*// expect: (.*)", source))


CHECKS = {".bide": check_script, ".console": check_console, ".c": check_program, ".cpp": check_program,
          ".mistake": lambda file: pytest.fail(read(file))}
PAGES = {str(page.relative_to(PROJECT)): split(page.relative_to(PROJECT))
         for page in sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])}


@pytest.mark.parametrize("page, file", [pytest.param(page, file, id=f"{page}:{line}")
                                        for page, (_, tests) in PAGES.items() for line, file in tests])
def test_snippet(page, file, tmp_path_factory):
    # The snippets of a page share a folder, as one may load what another has saved.
    folder = tmp_path_factory.getbasetemp() / page
    if not folder.exists():
        for name, text in PAGES[page][0].items():
            write(folder / name, text)
    CHECKS[(folder / file).suffix](folder / file)
