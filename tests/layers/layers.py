"""The order of the source folders, and a search for includes that point against it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple


class Stack(NamedTuple):
    """A folder may include itself, the `folders` before it and those that the stack rests `on`."""

    folders: Sequence[str]
    on: Sequence[str] = ()


PUBLIC = ["runtime/include/bide"]
BASE = ["base"]
SYNTAX = ["compiler/syntax"]
FORMAT = ["tools/format"]
VM = ["vm"]
COMPILER = ["compiler/resolve", "compiler/generate", "compiler", "compiler/patch"]
RUNTIME = [
    "runtime/scripts",
    "runtime/language",
    "runtime/scheduling",
    "runtime/patch",
    "runtime",
    "runtime/verify",
    "runtime/observe",
    "runtime/built_ins",
    "runtime/save",
    "runtime/debug",
    "runtime/api",
    "runtime/c",
    "runtime/testing",
    "runtime/to_cpp",
]
TOOLING = ["runtime/tooling"]
DEBUG = ["debug"]
TOOLS = [
    "tools/system",
    "tools/console",
    "tools/project",
    "tools/stage",
    "tools/analysis",
    "tools/explore",
    "tools/lines",
    "tools/repl",
    "tools/lsp",
    "tools/dap",
    "tools/commands",
    "tools",
    "tools/playground/engine",
]
CRYPT = [
    "host-sample/scene",
    "host-sample/sound",
    "host-sample/engine",
    "host-sample/view",
    "host-sample/play",
    "host-sample/editor",
    "host-sample/app",
]
STACKS = [
    Stack(PUBLIC),
    Stack(BASE),
    Stack(SYNTAX, on=BASE),
    Stack(FORMAT, on=BASE + SYNTAX),
    Stack(VM, on=BASE),
    Stack(COMPILER, on=BASE + SYNTAX + VM),
    Stack(RUNTIME + TOOLING, on=PUBLIC + BASE + SYNTAX + VM + COMPILER),
    Stack(DEBUG, on=PUBLIC),
    Stack(TOOLS, on=PUBLIC + BASE + SYNTAX + FORMAT + TOOLING + DEBUG),
    Stack(CRYPT, on=PUBLIC),
    Stack(["host-sample/minimal"], on=PUBLIC),
    Stack(["host-sample/minimal-c"], on=PUBLIC),
]
# These are only a way to file their parent's sources, and count as it.
DRAWERS = {"compiler/patch/flow", "runtime/include/bide/detail", "tools/analysis/slips"}

# Where the compiler looks for an include, after the folder of the file itself.
INCLUDE_PATH = [".", "runtime/include", "host-sample"]
SUFFIXES = {".c", ".cpp", ".h", ".hpp", ".re"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def allowed_for(folder: str) -> list[str]:
    """Empty for a folder that is in no stack."""
    for folders, on in STACKS:
        if folder in folders:
            return [*on, *folders[: folders.index(folder) + 1]]
    return []


def folder_of(root: Path, file: Path) -> str:
    folder = file.parent.relative_to(root)
    return (folder.parent if folder.as_posix() in DRAWERS else folder).as_posix()


def sources(root: Path) -> list[Path]:
    tops = {folder.split("/")[0] for stack in STACKS for folder in stack.folders}
    files = (file for top in tops for file in (root / top).rglob("*"))
    return sorted(file for file in files if file.suffix in SUFFIXES and "node_modules" not in file.parts)


def includes(root: Path, file: Path) -> Iterator[tuple[int, Path]]:
    """The line and the target of each include of one of the project's own files."""
    folders = [file.parent, *(root / folder for folder in INCLUDE_PATH)]
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
        if match := INCLUDE.match(line):
            targets = ((folder / match[1]).resolve() for folder in folders)
            if target := next((each for each in targets if each.is_file()), None):
                yield number, target


def find_faults(root: Path) -> Iterator[str]:
    root = root.resolve()
    for file in sources(root):
        name = file.relative_to(root).as_posix()
        folder = folder_of(root, file)
        allowed = allowed_for(folder)
        if not allowed:
            yield f"{name}: {folder}/ is not in the table in tests/layers/layers.py"
            continue
        for number, target in includes(root, file):
            if folder_of(root, target) not in allowed:
                yield f"{name}:{number}: {folder}/ may not include {target.relative_to(root).as_posix()}"
