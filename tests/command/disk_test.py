"""A full disk, and a kill, at each system call of writing a save. tests/faults/failing_disk.cpp causes them."""
import itertools
import os
import signal

from harness import BIDE, BUILD, bide, copy, found, has, identical, lines, make_folders, run


def save_over(code, step, way):
    """Writes the save of tick 2 over that of tick 1."""
    copy("old.save", "saves/a.save")
    run(code, BIDE, "run", "a.bide", "--ticks", "2", "--save", "saves/a.save",
        env={"SPOIL_STEP": str(step), "SPOIL_WAY": way, "LD_PRELOAD": f"{BUILD}/tests/faults/failing-disk.so"})


def calls_of_a_save_that_goes_well():
    make_folders("saves")
    lines("a.bide", "$noise = []; for (i in 0..50) push($noise, random());", "wait(1);")
    bide(0, "run", "a.bide", "--ticks", "1", "--save", "old.save")
    bide(0, "run", "a.bide", "--ticks", "2", "--save", "new.save")
    save_over(0, 0, "none")
    identical("saves/a.save", "new.save")
    calls = found("^call: (.*)", "err")
    assert " ".join(call for call, _ in itertools.groupby(calls)) == "create fchmod write fsync close rename open fsync close"
    return calls


def test_a_kill_at_each_step_leaves_the_old_save_or_the_new():
    calls = calls_of_a_save_that_goes_well()
    for step in range(len(calls)):
        save_over(-signal.SIGKILL, step + 1, "kill")
        identical("saves/a.save", "new.save" if "rename" in calls[:step] else "old.save")
    # What the dead left behind is in nobody's way.
    save_over(0, 0, "none")
    identical("saves/a.save", "new.save")


def test_a_full_disk_at_each_step_leaves_the_old_save_or_the_new():
    calls = calls_of_a_save_that_goes_well()
    for step, call in enumerate(calls):
        if "rename" in calls[:step] or call == "fchmod":
            save_over(0, step + 1, "full")
            identical("saves/a.save", "new.save")
        else:
            save_over(3, step + 1, "full")
            has("err", "cannot write saves/a.save: No space left on device")
            identical("saves/a.save", "old.save")
        assert os.listdir("saves") == ["a.save"]
