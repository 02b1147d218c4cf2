"""The project keeps to the order of its folders, and the search finds faults that are planted."""

from pathlib import Path

from layers import STACKS, find_faults, folder_of, sources

ROOT = Path(__file__).resolve().parents[2]


def faults_in(root: Path, files: dict[str, str]) -> list[str]:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return list(find_faults(root))


def test_no_include_points_the_wrong_way() -> None:
    faults = list(find_faults(ROOT))
    assert not faults, "\n".join(faults)


def test_the_table_names_each_folder_once() -> None:
    listed = [folder for stack in STACKS for folder in stack.folders]
    assert sorted(listed) == sorted({folder_of(ROOT, file) for file in sources(ROOT)})


def test_a_stack_rests_only_on_earlier_ones() -> None:
    earlier: set[str] = set()
    for stack in STACKS:
        assert set(stack.on) <= earlier
        earlier.update(stack.folders)


def test_an_upward_include_is_found_however_it_is_spelt(tmp_path: Path) -> None:
    files = {
        "runtime/patch/high.hpp": '#include "runtime/scheduling/low.hpp"\n#include <vector>\n',
        "runtime/scheduling/low.hpp": (
            '#include "runtime/patch/high.hpp"\n#  include <runtime/patch/high.hpp>\n#include "../patch/high.hpp"\n'
        ),
    }
    assert faults_in(tmp_path, files) == [
        f"runtime/scheduling/low.hpp:{line}: runtime/scheduling/ may not include runtime/patch/high.hpp"
        for line in (1, 2, 3)
    ]


def test_a_host_sees_only_the_public_headers(tmp_path: Path) -> None:
    files = {
        "runtime/include/bide/vm.hpp": "",
        "vm/heap.hpp": "",
        "host-sample/engine/game.cpp": '#include <bide/vm.hpp>\n#include "vm/heap.hpp"\n',
    }
    assert faults_in(tmp_path, files) == ["host-sample/engine/game.cpp:2: host-sample/engine/ may not include vm/heap.hpp"]


def test_a_new_folder_must_be_given_its_place(tmp_path: Path) -> None:
    assert faults_in(tmp_path, {"runtime/novel/idea.cpp": ""}) == [
        "runtime/novel/idea.cpp: runtime/novel/ is not in the table in tests/layers/layers.py"
    ]


def test_a_tool_sees_the_inside_only_through_its_interface(tmp_path: Path) -> None:
    allowed = ["runtime/include/bide/vm.hpp", "compiler/syntax/tree.hpp", "runtime/tooling/text.hpp"]
    refused = ["runtime/api/core.hpp", "runtime/testing/player.hpp", "compiler/resolve/unit.hpp", "vm/text.hpp"]
    files = dict.fromkeys(allowed + refused, "")
    files["tools/lsp/server.cpp"] = "".join(f'#include "{name}"\n' for name in refused + allowed)
    assert faults_in(tmp_path, files) == [
        f"tools/lsp/server.cpp:{line}: tools/lsp/ may not include {name}" for line, name in enumerate(refused, start=1)
    ]
