"""Skips, pauses and inboxes, as the stage, the stand-ins and `bide inspect` meet them."""
from harness import PROJECT, bide, has, jq, lines, prints


def test_the_stage_finishes_what_is_skipped():
    lines("a.bide", 'hero = CreateSprite("hero");',
          'spawn { print("heard", lock(hero, "SpriteMoveDone"), lock(hero, "SayDone")); }',
          'fn scene() { return [Move(hero, 600, 30), Say(hero, "Here."), ticks(), Choose(["a"]), ticks()]; }',
          "p = spawn scene();", "wait_ticks(2);", "skip(p);", "print(await(p), hero.x, hero.y);",
          'spawn { print("again", lock(hero, "SayDone")); }',
          'spawn { print("again", lock(hero, "SpriteMoveDone")); }', "wait_ticks(60);")
    for flag in ("--no-optimise", "--stress"):
        bide(0, "run", "a.bide", flag)
        prints("hero: Here.", "heard true true", "[true, true, 2, 0, 3] 600 30")


def test_a_stand_in_is_skipped_if_its_native_can_be():
    lines("host.json", '{"version": 1, "natives": [',
          '{"name": "Fade", "locks": true, "skips": true, "result": "Bool"}, {"name": "Ask", "locks": true}]}')
    lines("a.bide", "fn scene() { print(Fade(), Fade(), ticks()); Ask(); print(ticks()); }", "skip(spawn scene());")
    bide(0, "run", "a.bide", "--host", "host.json")
    prints("true true 0", "1")


def test_inspect_shows_pauses_skips_and_inboxes():
    lines("a.bide", 'fn stay() { lock("Never"); }', "pause(spawn stay());", "skip(spawn stay());",
          'full = inbox("Mail");', 'raise("Mail", 1); raise("Mail", 2);', 'take(inbox("Other"));')
    bide(0, "run", "a.bide", "--ticks", "0", "--save", "a.save")
    bide(0, "inspect", "a.save")
    has("out", "<Process 2> locked, paused")
    has("out", "<Process 3> locked, skipping")
    has("out", "<Process 4> listening, holding 2 payloads")
    bide(0, "inspect", "a.save", "--json")
    assert jq("[.processes[] | [.paused, .skipping, .payloads]]") == \
        "[[false,false,0],[true,false,0],[false,true,0],[false,false,2],[false,false,0]]"
    assert jq(".processes[0].lock.kind") == "inbox"


def test_inspect_tells_which_processes_are_stowed():
    bide(0, "inspect", PROJECT / "tests/frozen/v2/host.save", "--json")
    assert jq("[.processes[] | select(.stowed).number]") == "[13,14,15,16]"
