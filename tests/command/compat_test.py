"""`bide compat`: what it finds, how it ranks that, and its report."""
import unicodedata

import pytest

from harness import BIDE, bide, empty, grep, has, jq, lacks, lines, lines_of, make_folders, prints, run, write


def patch(old, new, script="a"):
    lines(f"old/{script}.bide", *old)
    lines(f"new/{script}.bide", *new)


def findings():
    """Each as its kind, its two lines and its rank."""
    bide(1, "compat", "old", "new", "--json")
    assert jq('[.findings[] | select(.advice == "" or .reason == "")]') == "[]"
    return jq(r'.findings[] | "\(.kind) \(.old_line) \(.new_line) \(.rank)"').split("\n")


def load_agrees(line):
    """A save after one tick leaves something behind at that line, for the reason that compat gives."""
    bide(1, "compat", "old", "new", "--json")
    reason = jq(f"[.findings[] | select(.old_line == {line})][0].reason")
    bide(0, "run", "old/a.bide", "--ticks", "1", "--save", "a.save")
    bide(0, "inspect", "a.save", "--root", "new", "--json")
    assert jq(f'[.load.processes[] | select(.fate == "on_old_source" and .line == {line})][0].reason') == reason


def test_compat_passes_a_patch_that_moves():
    lines("old/npc/a.bide", 'cat = CreateSprite("cat");', 'Animate(cat, "sit");', 'Say(cat, "Mew");')
    lines("new/npc/a.bide", "$fame ??= 0;", 'cat = CreateSprite("cat");', 'Say(cat, "Miaow");')
    lines("new/.backup/a.bide", "print(;")
    bide(0, "compat", "old/", "new")
    prints("0 findings")
    bide(0, "compat", "old", "new", "--json")
    assert jq(".") == '{"findings":[]}'


def test_compat_gives_both_lines_and_the_reason():
    lines("old/a.bide", 'pick = Choose(["Fight", "Flee"]);', "print(pick);")
    lines("new/a.bide", "", 'pick = Choose(["Flee", "Fight"]);', "print(pick);")
    bide(1, "compat", "old", "new", "--json")
    assert jq("[.findings[] | del(.reason, .advice)[]]") == '["stays_on_old_source","a","old/a.bide",1,"new/a.bide",2,"late"]'
    reason = jq(".findings[0].reason")
    bide(1, "compat", "old", "new")
    has("out", f"old/a.bide:1: a save made here stays on old source: {reason}")
    bide(0, "run", "old/a.bide", "--ticks", "0", "--save", "a.save")
    bide(0, "run", "new/a.bide", "--load", "a.save")
    has("err", f"stays on old source: {reason}")


def test_compat_finds_a_missed_write_and_a_deleted_script():
    lines("old/a.bide", "wait(1);")
    lines("old/b.bide", "wait(1);")
    lines("new/a.bide", "", "$fame = 0;", "wait(1);")
    bide(1, "compat", "old", "new", "--json")
    assert jq("[.findings[] | [.kind, .script, .old_line, .new_line]]") == \
        '[["missed_global_write","a",1,2],["stays_on_old_source","b",1,null]]'
    bide(1, "compat", "old", "new")
    has("out", "old/a.bide:1: a save made here misses the write at new/a.bide:2: ")


def test_compat_refuses_a_root_that_is_missing_or_broken():
    lines("good/a.bide", "wait(1);")
    lines("bad/a.bide", 'import "lib/b" as b;')
    lines("bad/lib/b.bide", "print(;")
    make_folders("bare")
    for roots in ("good nowhere", "nowhere good", "bare good", "good bad", "bad good"):
        bide(2, "compat", *roots.split(), "--json")
        empty("out")
    assert len(grep("^bad/lib/b.bide:1:", "err")) == 1


def test_a_listener_that_lacks_a_capture_is_named():
    def scene(body):
        return ["fn scene(gift) {", f'    on("Ring", fn () {{ {body} }});', "}", "scene(1);", "wait(1);"]
    patch(scene("print(1);"), scene("print(gift);"))
    assert findings() == ["stays_on_old_source 2 2 late"]
    load_agrees(2)


def test_a_listener_with_no_match_is_named():
    patch(["fn scene() {", '    on("Ring", fn () { print(1); });', "}", "scene();", "wait(1);"],
          ["fn scene() {", "}", "scene();", "wait(1);"])
    assert findings() == ["stays_on_old_source 2 null late"]
    load_agrees(2)


def test_a_top_level_listener_whose_store_cannot_move_never_gets_the_fix():
    patch(['on("Ring", fn () { print(1); });'], ["var began = ticks();", 'on("Ring", fn () { print(began); });'])
    assert "stays_on_old_source 1 2 lost" in findings()
    load_agrees(1)


def test_each_listener_that_a_load_cannot_add_is_named():
    ring = 'on("Ring", fn () { print(1); })'
    for new, why in [('on(str(ticks()), fn () { print(1); });', "an argument"),
                     (f"for (i in 0..2) {ring};", "in a loop"),
                     (f"$all ??= [{ring}];", "larger statement"),
                     (f"if ($open) {ring};", "whether the block"),
                     (f"if ($shut) return; {ring};", "may have returned"),
                     (f"bell = {ring}; push($all, bell);", "line 1 uses it")]:
        patch(["print(0);"], [new, "print(0);"])
        assert "missed_listener 0 1 lost" in findings()
        assert why in jq('.findings[] | select(.kind == "missed_listener") | .reason')


def test_a_listener_that_a_load_cannot_correct_or_cancel_is_named():
    ring = 'on("Ring", fn () { print(1); });'
    patch([ring], [ring.replace('"Ring"', "str(ticks())")])
    assert findings() == ["missed_listener 1 1 lost"]
    patch([ring], ["fn listen() {", ring, "}", "listen();"])
    assert "missed_listener 1 null lost" in findings()


def test_a_listener_that_a_load_adds_corrects_or_cancels_is_not_named():
    patch(['on("Rng", fn () { print(1); });', 'on("Knock", fn () { $knocks += 1; });', "wait(1);"],
          ['on("Ring", fn () { print(1); });', 'bell = on("Bell", fn (who) { raise(who); });', "wait(1);"])
    bide(0, "compat", "old", "new")


def test_a_handler_that_is_deleted_with_its_on_is_named_only_if_a_value_can_hold_it():
    ring = ["fn ring() { print(1); }", 'on("Ring", ring);']
    patch([*ring, "wait(1);"], ["wait(1);"])
    bide(0, "compat", "old", "new")
    patch([*ring, "$act = ring;"], ["print(2, 2);"])
    assert findings() == ["stays_on_old_source 1 null late"]


def test_a_handler_that_is_replaced_is_no_loss():
    patch(["fn ring() { print(1); }", 'on("Ring", ring);'], ['on("Ring", fn () { $rung = true; });'])
    assert findings() == ["stays_on_old_source 1 null late"]


def test_a_listener_that_is_held_is_named_though_the_if_round_it_is_unwrapped():
    def ear(mood):
        return f'var ear = on("News", fn () {{ if (mood == {mood}) $calm = true; }});'
    patch(["var mood = 1;", f"if (!$never) {{ {ear(1)} }}", "wait(1);"], ["var mood = 2;", ear(2), "wait(1);"])
    assert findings() == ["stays_on_old_source 2 null lost", "missed_listener 2 2 lost"]
    load_agrees(2)


def test_very_many_answers_that_are_live_together_hold_their_whole_function():
    def scene(count, options):
        return ["fn scene() {", "wait(1);", *(f'var pick{each} = Choose({options}); ' for each in range(count)),
                *(f"print(pick{each});" for each in range(count)), "}", "scene();"]
    for count, first in (3, 3), (500, 2):
        patch(scene(count, '["Spare", "Kill"]'), scene(count, '["Kill", "Spare"]'))
        assert findings()[:count + 3 - first] == [f"stays_on_old_source {line} {line} late" for line in range(first, count + 3)]


def test_an_item_with_no_match_is_named_only_if_a_value_can_hold_it():
    old = 'const ITEMS = [{id: "rope", tags: ["long"]}, {id: "potion", tags: ["red"]}];'
    new = 'const ITEMS = [{id: "rope", tags: ["long"]}];'
    for use in ["$held = ITEMS[$pick];", "$all = ITEMS;", "for (item in ITEMS) $held = item;"]:
        patch([old, use], ["", new, use])
        assert "stale_item 1 2 lost" in findings()
        assert jq('.findings[] | select(.kind == "stale_item") | .reason') == "`ITEMS[1]` has no clear match in the new source"
    patch([old, "print(len(ITEMS), ITEMS[0].id);"], [new, "print(len(ITEMS), ITEMS[0].id);"])
    bide(0, "compat", "old", "new")


def test_an_item_that_another_script_holds_is_named_unless_it_only_moved():
    holder = ['import "items" as items;', "$held = items.ALL[0];"]
    patch(holder, holder)
    patch(['const ALL = [{id: "rope"}];'], ['const ALL = [{id: "sword"}];'], "items")
    assert "stale_item 1 1 lost" in findings()
    patch(['const ALL = [{id: "rope"}];'], ['const ALL = [{id: "sword"}, {id: "rope"}];'], "items")
    bide(0, "compat", "old", "new")


def test_a_function_is_named_only_if_a_value_can_hold_it():
    patch(["fn kept() { print(1); }", "fn called() { print(2, 2); }", "$act = kept;", "called();",
           "sort([1], fn (a, b) { return a < b; });", "spawn { print(3); }"], ["$act = nil;"])
    assert findings() == ["stays_on_old_source 1 null late"]


def test_a_held_function_is_named():
    patch(["$act = fn (who, gift) { print(who, gift); };"], ["$act = fn (gift, who) { print(who, gift); };"])
    assert findings() == ["stays_on_old_source 1 1 late"]
    assert "parameters" in jq(".findings[0].advice")


def test_an_answer_in_a_global_is_followed_into_another_script():
    patch(['$pick = Choose(["Kill", "Spare"]);'], ['$pick = Choose(["Spare", "Kill"]);'])
    patch(["", "if ($pick == 0) print(1);"], ["", "", "if ($pick == 1) print(1);"], "b")
    assert "misread_value 1 3 lost" in findings()
    assert jq('.findings[] | select(.kind == "misread_value") | [.old_file, .new_file]') == '["old/a.bide","new/b.bide"]'
    bide(1, "compat", "old", "new", "--allow-late")
    assert lines_of("out")[0].startswith("lost: ")


def test_an_endless_loop_with_no_way_over_is_a_loss():
    patch(["while (true) {", '    lock("Bell");', "}"], ["for (i in 0..3) wait(1);"])
    assert findings() == ["stays_on_old_source 2 null lost"]
    bide(1, "compat", "old", "new")
    has("out", "for good, in the endless loop on line 1")
    patch(["while (true) {", '    lock("Bell");', "    if ($done) break;", "}"], ["for (i in 0..3) wait(1);"])
    assert findings() == ["stays_on_old_source 2 null late"]
    patch(["while (true) {", '    lock("Bell");', "}"], ["while (true) {", "    wait(1);", "}"])
    assert findings() == ["stays_on_old_source 2 null late"]


def test_a_script_that_has_ended_misses_a_write_but_not_a_default():
    patch(["$gold ??= 1;"], ["$gold ??= 1;", "$fame ??= 0;", "$rank = 1;"])
    assert findings() == ["missed_global_write 0 3 lost"]


def test_a_lock_that_stays_does_not_hide_a_missed_write():
    patch(['print(Choose(["Yes", "No"]));'], ["$fame = 0;", 'print(Choose(["No", "Yes"]));'])
    assert findings() == ["stays_on_old_source 1 2 late", "missed_global_write 1 1 lost"]


def test_a_deleted_script_names_its_listeners_and_its_variables():
    patch(['import "b" as b;'], [])
    lines("old/b.bide", "var count = 0;", 'on("Ring", fn () { count++; });')
    assert findings() == ["lost_variables 0 null lost", "stays_on_old_source 2 null lost"]


def test_a_renamed_variable_of_a_module_is_lost():
    patch(['import "b" as b;'], ['import "b" as b;'])
    lines("old/b.bide", "var count = 0;", "fn ring() { count++; }")
    lines("new/b.bide", "var rings = 0;", "fn ring() { rings++; }")
    assert findings() == ["lost_variables 1 1 lost"]


def test_each_likely_rename_has_its_line_and_is_clean_with_it():
    source = """struct Hero { step = 0; fn rest() { this.step = 0; print("Rested."); } }
        struct Chest { locked = true; }
        $gold = 0;
        hero = Hero(step: 1);
        fn ask() { hero.rest(); return Choose(["A", "B"]); }
        $gold += ask();
        $chest = Chest();"""
    renames = {"$gold": "$coins", "hero": "knight", "ask": "prompt", "Chest": "Box", "Hero.step": "Hero.stage",
               "Hero.rest": "Hero.sleep"}
    for old, new in renames.items():
        edited = source.replace(old.split(".")[-1], new.split(".")[-1])
        patch([source], [edited])
        bide(0 if old == "ask" else 1, "compat", "old", "new")
        has("out", f"add `renamed {old} to {new};`")
        patch([source], [f"renamed {old} to {new};", edited])
        bide(0, "compat", "old", "new")
        prints("0 findings")


def test_a_function_is_followed_in_an_import_that_comes_after_its_importer():
    source = ['import "z" as z;', "pick = Choose(z.offers());", "print(pick);"]
    patch(source, [line.replace("offers", "wares") for line in source])
    patch(['fn offers() { return ["A", "B"]; }'], ['fn wares() { return ["A", "B"]; }'], "z")
    bide(0, "compat", "old", "new")


def test_a_deleted_field_is_lost():
    patch(["struct Hero {", "luck = 3;", "}", "$gold = 1;"], ["struct Hero { bag = []; }", '$name ??= "Bo";'])
    assert findings() == ["deleted_field 2 null lost"]


def test_a_function_that_has_changed_files_is_blamed_on_a_line_of_the_right_file():
    helper = ["fn greet() {", '    print("well met, stranger");', "    wait(2);", '    print("farewell");', "}"]
    patch(['import "b" as b;', *helper, "greet();"],
          ['import "b" as b;', *[""] * 20, "var began = ticks();", 'on("Bell", fn () { print(began); });', "b.greet();"])
    patch(["const UNUSED = 1;"], helper, "b")
    bide(1, "compat", "old", "new")
    lacks("out", "b.bide:22")
    has("out", "var began = ticks();")


def test_a_struct_that_has_gone_to_another_file_is_late():
    patch(["struct Hero { luck = 3; }"], ['import "b" as b;'])
    lines("new/b.bide", "struct Hero { luck = 3; }")
    assert findings() == ["deleted_struct 1 null late"]


def test_a_constructor_in_a_value_stays_when_its_struct_is_deleted():
    patch(["struct Hero { luck = 3; }", "make = Hero;"], [])
    assert findings() == ["stays_on_old_source 1 null late", "deleted_struct 1 null late"]


@pytest.mark.parametrize("use", ["print(length(goal));", "print(goal * 2);", "print(-goal);", "goal += vec(1, 0);"])
def test_a_map_is_not_given_to_code_that_needs_a_vec(use):
    patch(["goal = {x: 3, y: 4};", "wait(1);"], ["goal = vec(3, 4);", "wait(1);", use])
    assert findings() == ["stays_on_old_source 2 2 late"]
    load_agrees(2)


def test_a_global_that_becomes_an_instance_is_lost():
    patch(["$rats ??= {stage: 1};"],
          ["struct Quest { stage = 1; fn advance() { this.stage++; } }", "$rats ??= Quest();", "$rats.advance();"])
    assert findings() == ["misread_value 1 2 lost"]


def test_ci_can_fail_on_losses_alone():
    patch(['lock("Bell");'], [])
    bide(1, "compat", "old", "new")
    bide(0, "compat", "old", "new", "--allow-late")
    has("out", "late: 1 finding")
    patch(["wait(1);"], ["$fame = 0;", "wait(1);"], "b")
    bide(1, "compat", "old", "new", "--allow-late")
    assert grep("^[a-z0-9]", "out") == ["lost: 1 finding", "late: 1 finding", "2 edits: 1 lost, 1 late", "2 findings"]


def reordered_menu():
    rest = ["pick = Choose(options);", "wait(1);", "print(options[pick]);"]
    patch(['options = ["Fight", "Flee"];', "wait(2);", *rest], ["", 'options = ["Flee", "Fight"];', "wait(2);", *rest])


def test_the_report_shows_one_edit_for_all_that_it_holds_back():
    reordered_menu()
    assert len(findings()) == 3
    bide(1, "compat", "old", "new")
    assert lines_of("out")[:3] == ["late: 3 findings",
                                   "  old/a.bide:1                 | new/a.bide:2",
                                   '  options = ["Fight", "Flee"]; | options = ["Flee", "Fight"];']
    assert grep("advice", "out") == ["  advice: Keep the old options in their order, and add new ones at the end."]


def test_the_report_blames_the_constant_that_changed():
    rest = ["var at = $at;", "wait(1);", "print(WARES[at]);"]
    patch(['const WARES = ["rope", "potion"];', *rest], ['const WARES = ["torch", "rope", "potion"];', *rest])
    bide(1, "compat", "old", "new")
    has("out", 'const WARES = ["rope", "potion"]; | const WARES = ["torch", "rope", "potion"];')


def test_the_report_groups_a_deleted_stretch_and_keeps_two_apart():
    patch(['lock("A");', 'lock("B");', "print(1);", 'lock("C");'], ["print(1);"])
    bide(1, "compat", "old", "new")
    assert grep("^late", "out") == ["late: 2 findings", "late: 1 finding"]
    has("out", "old/a.bide:1, 2: a save made here stays")


def test_the_report_fits_a_narrow_terminal_and_keeps_text_as_text():
    def menu(first, second):
        return f'print(Choose(["{first}", "{second}"])); // \x1b[2J {{}} {"long " * 200}\n'
    write("old/a.bide", menu("戦う戦う戦う戦う", "逃げる"))
    write("new/a.bide", menu("逃げる", "戦う戦う戦う戦う"))
    for columns in (24, 40, 80, 300):
        run(1, BIDE, "compat", "old", "new", env={"COLUMNS": str(columns)})
        lacks("out", "\x1b")
        has("out", "逃")
        assert bool(grep(r"old/a.bide:1 +\| new/a.bide:1", "out")) == (columns >= 40)
        for line in lines_of("out"):
            assert sum(1 + (unicodedata.east_asian_width(each) == "W") for each in line) <= columns, line


def test_compat_lets_only_a_repeatable_native_cross():
    for name, key, code in ("Bark", "", 1), ("Bark", ', "repeatable": true', 0), ("Say", "", 0), ("Say", ', "repeatable": false', 1):
        write("host.json", f'{{"version": 1, "natives": [{{"name": "{name}", "parameters": []{key}}}]}}')
        patch([f"{name}();", "wait(1);", "print(1);"], ["wait(1);", "print(1);", f"{name}();"])
        bide(code, "compat", "old", "new", "--host", "host.json")


def test_compat_follows_a_function_to_a_module():
    body = ["wait(1);", 'print("The lamp burns.");', "wait(2);", 'print("Ships steer by it.");']
    patch(["fn scene() {", *body, "}", "scene();"], ['import "lib" as lib;', "lib.tour();"])
    lines("new/lib.bide", "fn tour() {", *body, "}")
    bide(0, "compat", "old", "new")
    lines("new/lib.bide", "fn tour() {", "$seen = true;", *body[1:], "}")
    assert findings() == ["stays_on_old_source 2 null late", "missed_global_write 4 2 lost"]
    load_agrees(2)


def test_compat_lets_options_change_places_but_not_go():
    old = ["choose {", '"Spare" { $mercy = 1; }', '"Kill" { $dead = true; }', "}"]
    patch(old, ["choose {", '"Rob" { print(1); }', old[2], '"Let go" { $mercy = 1; }', "}"])
    bide(0, "compat", "old", "new")
    patch(old, ["choose {", old[2], "}"])
    assert findings() == ["stays_on_old_source 1 1 late"]
    has("out", "an option of its menu has no match")
