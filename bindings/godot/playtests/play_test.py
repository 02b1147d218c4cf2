"""Plays the dialogue box, the demo and the manual's project in the engine, with the add-on from the zip that BIDE_GODOT_ZIP names."""
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BINDING = HERE.parent
PAGE = BINDING.parents[1] / "docs/embedding/godot.md"


def godot(project, *arguments):
    """Gives the lines that it prints. A warning fails the test. Saves stay in the project's own folder."""
    folders = {"XDG_DATA_HOME": f"{project}/.home", "XDG_CONFIG_HOME": f"{project}/.home"}
    done = subprocess.run([BINDING / "engine", "--headless", "--path", project, *arguments], env=os.environ | folders,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120, check=False)
    assert done.returncode == 0 and not re.search("ERROR|WARNING", done.stdout), done.stdout
    return done.stdout.splitlines()


def prepare(project):
    with zipfile.ZipFile(os.environ["BIDE_GODOT_ZIP"]) as archive:
        archive.extractall(project)
    shutil.copytree(HERE, project / "playtests")
    with (project / "project.godot").open("a") as settings:
        settings.write((BINDING / "strict.cfg").read_text())
    # A headless Godot crashes as it quits if it has only just found an extension.
    (project / ".godot").mkdir()
    (project / ".godot/extension_list.cfg").write_text("res://addons/bide/bide.gdextension\n")
    godot(project, "--import")
    return project


def run(project, script, *arguments):
    return godot(project, "--fixed-fps", "60", "--script", f"playtests/{script}.gd", "--", *map(str, arguments))


def play(project, *arguments):
    return [line.removeprefix("seen: ") for line in run(project, "player", *arguments) if line.startswith("seen: ")]


def words(transcript):
    return [line for line in transcript if not line.startswith("frame ")]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = tmp_path_factory.mktemp("demo")
    shutil.copytree(BINDING / "demo", project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("addons", ".godot"))
    return prepare(project)


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """Each block of the page begins with the name of its file."""
    project = tmp_path_factory.mktemp("manual")
    for block in re.findall(r"(?ms)^```\w+\n(.*?)^```$", PAGE.read_text()):
        file = project / re.match(r"\S+ file: ([\w./]+)", block)[1]
        file.parent.mkdir(exist_ok=True)
        with file.open("a") as output:
            output.write(block)
    return prepare(project)


@pytest.fixture(scope="module")
def whole_demo(demo):
    return play(demo)


@pytest.fixture(scope="module")
def whole_manual(manual):
    return play(manual)


@pytest.mark.parametrize("case", re.findall(r"(?m)^func (test_\w+)", (HERE / "box.gd").read_text()))
def test_the_box(manual, case):
    assert "passed" in run(manual, "box", case)


def test_the_demo_plays_to_its_end(whole_demo):
    assert words(whole_demo) == [
        "Dusk, and the town has shut its gate.",
        "Mira | Hello? Is anyone awake?",
        "Keeper | One ring, and there goes my supper. The toll is two coins.",
        "Ask who is up on the wall | Pay the toll | Offer a song instead",
        "Keeper | My brother. He thinks that he is being quiet.",
        "Pay the toll | Offer a song instead",
        "Keeper | Mind your head.",
        "Sentry | Gate's open! Not that anyone tells me.",
        "Mira is in, with one coin to her name.",
    ]


DEMO_MOMENTS = {"walk and line": 50, "bell": 290, "conversation": 490, "menu": 520, "patrol's rest": 580, "second menu": 750,
                "door": 960, "last walk": 1060}


@pytest.mark.parametrize("frame", DEMO_MOMENTS.values(), ids=DEMO_MOMENTS)
def test_the_demo_goes_on_in_a_new_process(demo, whole_demo, frame):
    assert play(demo, "save", frame) + play(demo, "load", frame) == whole_demo


def test_the_demo_changes_language_in_a_line(demo):
    assert words(play(demo, "french", 490))[2:4] == [
        "Keeper | Un coup de cloche, et adieu mon souper. Le passage coûte deux pièces.",
        "Demander qui est sur le rempart | Payer le passage | Proposer plutôt une chanson",
    ]


def test_a_skip_of_the_demo_stops_at_the_menu(demo):
    transcript = play(demo, "skip", 50)
    assert "Keeper 625.0,358.0, Mira 535.0,362.0" in transcript[2]
    assert transcript[3] == "Ask who is up on the wall | Pay the toll | Offer a song instead"


def test_the_manual_plays_to_its_end(whole_manual):
    assert words(whole_manual) == ["Mira | The road forks here.", "Take the high road | Take the low road",
                                   "Mira | So this is where the high road goes."]
    assert whole_manual[-1].endswith("Mira 900.0,80.0")


MANUAL_MOMENTS = {"walk": 80, "line": 180, "menu": 250, "second walk": 350, "wait": 480}


@pytest.mark.parametrize("frame", MANUAL_MOMENTS.values(), ids=MANUAL_MOMENTS)
def test_the_manual_goes_on_in_a_new_process(manual, whole_manual, frame):
    assert play(manual, "save", frame) + play(manual, "load", frame) == whole_manual
