"""Runs pytest for `meson test`: a line of TAP for each case on standard output, and pytest's report on standard error."""
import os
import sys

import pytest


class Tap:
    def __init__(self) -> None:
        self.output = os.fdopen(os.dup(1), "w", buffering=1)
        self.count = 0
        os.dup2(2, 1)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self.count += 1
            directive = " # SKIP" if report.skipped else ""
            print("not ok" if report.failed else "ok", self.count, report.nodeid + directive, file=self.output)

    def pytest_sessionfinish(self) -> None:
        print(f"1..{self.count}", file=self.output)


sys.exit(pytest.main(sys.argv[1:], plugins=[Tap()]))
