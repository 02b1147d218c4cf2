"""Shows all the output of each failure in a log of `meson test`, and counts the cases.    usage: tally.py TESTLOG.JSON

A test's cases are its lines of TAP, or what its last line counts, or else itself. A crash is a failed case, and a skipped one is not counted.
"""
import json
import re
import sys


def count_cases(output: str, has_passed: bool) -> tuple[int, int]:
    if counts := re.search(r"^(\d+) passed, (\d+) failed\n?\Z", output, re.MULTILINE):
        return int(counts[1]), int(counts[2])
    if verdicts := re.findall(r"^(ok|not ok) \d+ (?!.* # SKIP$)", output, re.MULTILINE):
        return verdicts.count("ok"), verdicts.count("not ok")
    return int(has_passed), 0


def main(log: str) -> int:
    all_passed = all_failed = 0
    with open(log, encoding="utf-8") as lines:
        for test in map(json.loads, lines):
            output = test["stdout"] or ""
            passed, failed = count_cases(output, test["result"] == "OK")
            if test["result"] != "OK" or failed > 0 or passed == 0:
                failed = max(failed, 1)
                print(f"FAIL {test['name']} ({test['result']}, exit code {test['returncode']})")
                print(re.sub(r"(?m)^ok \d+ .*\n", "", output) + test.get("stderr", ""))
            all_passed += passed
            all_failed += failed
    print(f"{all_passed} passed, {all_failed} failed")
    return 0 if all_passed > 0 and all_failed == 0 else 1


sys.exit(main(sys.argv[1]))
