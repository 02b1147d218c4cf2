"""The code actions of `bide lsp`."""
import pytest

from format_test import ask, edited
from harness import bide, write

# Each is a script, in which «a|b» is a mistake and what mends it.
CASES = """
lives = 1; print(«livse|lives»);
«pirnt|print»(1);
lives = 1; fn die() { «livse|lives» = lives - 1; }
import "lib" as lib; lib.«gret|greet»();
struct Quest { stage = 0; } print(Quest(«stgae|stage»: 1));
struct Quest { stage = 0; } print(Quest().«stgae|stage»);
struct Quest { stage = 0; } print(Quest()[«"stgae"|"stage"»]);
struct Quest { stage = 0; fn get() { return «|this.»stage; } }
print(CreateSprite("a").«sped|speed»);
$gold = 1; print(«$glod|$gold»);
raise("Alarm"); lock(«"Alram"|"Alarm"»);
: "Hi." @hello; print(seen(«"helo"|"hello"»));
print(type(args) == «"Nubmer"|"Number"»);
print(1); // allow: «unused-varaible|unused-variable»
print(«null|nil»);
print(«True|true»);
print(«tostring|str»(1));
print(«Math.floor|floor»(1.5));
print(«Mathf.PI|PI»);
«console.log|print»(1);
match (args) { 1 => print(1); «_|else» => print(2); }
print(1)«|;»
if (args) { print(1)«|;» }
«let|var» a = 1; print(a);
«int|var» a = 1; print(a);
var a «:=|=» 1; print(a);
«function|fn» f() {} f();
«local function|fn» f() {} f();
«void|fn» f() {} f();
«export |»fn f() {} f();
print(«function|fn» () { return 1; });
if (args) print(1); «elif|else if» (self) print(2);
«foreach|for» (a in [1]) print(a);
«loop|while (true)» { wait(1); }
try { print(1); } catch «|(e) »{ print(2); }
print(args «and|&&» self);
print(args «or|||» self);
print(«not |!»args);
print(args «===|==» 1);
print(args «!==|!=» 1);
print(args «~=|!=» 1);
print(args «is not|!=» nil);
print(args «is None|== nil»);
print("a" «..|+» "b");
print(«f|»"{args}");
print(«$|»"{args}");
print(«|0».5);
print({a «=|:» 1});
self«->|.»go();
struct Quest {} print(«new |»Quest());
print("😀", «'hi'|"hi"»);
print(«“hi”|"hi"»);
«--|//» A comment.
«#|//» A comment.
""".strip().split("\n")


@pytest.mark.parametrize("case", CASES)
def test_a_fix_mends_its_mistake(case):
    head, rest = case.split("«")
    middle, tail = rest.split("»")
    before, after = (f"{head}{each}{tail}\n" for each in middle.split("|", 1))
    write("lib.bide", "fn greet() {}")
    [action] = ask("codeAction", before)
    [edits] = action["edit"]["changes"].values()
    assert edited(before, edits) == after
    write("a.bide", after)
    bide(0, "check", "a.bide")


@pytest.mark.parametrize("text", ["print(nothing_like_it);", "print('it's');", "print(2 ** 3);", "print(1 2);",
                                  "str = 1; print(tostring(str));",
                                  'const BELL = "Alram"; raise("Alarm"); lock(BELL);'])
def test_a_hint_without_one_answer_has_no_fix(text):
    assert ask("codeAction", text) == []


def test_only_the_fixes_that_were_asked_for_are_given():
    text = "print(null);\nprint(True);\n"
    [action] = ask("codeAction", text, (1, 0), (1, 0), context={"diagnostics": [], "only": ["quickfix"]})
    assert (action["title"], action["kind"], action["diagnostics"][0]["code"]) == ("Change to `true`", "quickfix", "unknown-name")
    assert ask("codeAction", text, context={"diagnostics": [], "only": ["refactor"]}) == []
