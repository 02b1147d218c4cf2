"""Nothing that runs a script takes an inexact function from the C library, and the tables of Bide's own are fresh."""

import re
import subprocess
import sys
from pathlib import Path

from harness import BIDE, PROJECT

INEXACT = re.compile(r"_*(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|round|cbrt|hypot|erfc?|[lt]gamma)[fl]?(_finite)?")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_command_imports_no_inexact_function() -> None:
    """It holds the whole library, the test runner and the stage."""
    imports = re.findall(r" U (\w+)", output_of("nm", "--undefined-only", BIDE))
    assert "fmod" in imports
    assert not list(filter(INEXACT.fullmatch, imports))


def test_the_tables_are_what_their_generator_prints() -> None:
    assert output_of(sys.executable, PROJECT / "base/make_maths_tables.py") == (PROJECT / "base/maths_tables.hpp").read_text()
