// Runs the grammar in the tokenizer that VS Code uses.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

interface Token {
    text: string;
    scopes: string[];
}

const registry = new Registry({
    onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
        createOnigScanner: (patterns: string[]) => new OnigScanner(patterns),
        createOnigString: (text: string) => new OnigString(text),
    })),
    loadGrammar: async () => parseRawGrammar(readFileSync("bide.tmLanguage.json", "utf8"), "bide.tmLanguage.json"),
});

async function tokenize(source: string): Promise<Token[]> {
    const grammar = await registry.loadGrammar("source.bide");
    assert.ok(grammar);
    let state = INITIAL;
    return source.split("\n").flatMap((line) => {
        const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
        state = ruleStack;
        return tokens.map(({ startIndex, endIndex, scopes }) => ({ text: line.slice(startIndex, endIndex), scopes }));
    });
}

/** The pieces of the source whose innermost scope starts with `scope`. */
async function pieces(source: string, scope: string): Promise<string[]> {
    return (await tokenize(source)).filter((token) => token.scopes.at(-1)?.startsWith(scope)).map((token) => token.text);
}

async function assertNothingLeftOpen(source: string, message?: string): Promise<void> {
    const last = (await tokenize(`${source}\nreturn`)).at(-1);
    assert.deepEqual(last?.scopes, ["source.bide", "keyword.control.bide"], message);
}

const name = "variable.other.readwrite";
const cases: [title: string, source: string, scope: string, expected: string[]][] = [
    ["keywords are whole words", "if (iffy) return ifé; else éif();", "keyword.control", ["if", "return", "else"]],
    ["declarations", "var a; const B = fn () {}; fn c() {}", "storage.type", ["var", "const", "fn", "fn"]],
    ["a struct", "struct Quest { a = 1; } struct Item\n{}", "entity.name.type", ["Quest", "Item"]],
    ["struct as a name", "struct = struct(1); for (struct in a) {} struct B {}", "storage.type", ["struct"]],
    ["this", "this.a = thistle.this;", "variable.language", ["this"]],
    ["named arguments", "Quest(title: a, if: (b ? c : d))", "variable.other.property", ["title", "if"]],
    ["literals", "[true, false, nil, nile]", "constant.language", ["true", "false", "nil"]],
    ["functions", "fn été(a) { Say(a); a.Is (b); if (a) {} }", "entity.name.function", ["été", "Say", "Is"]],
    ["globals", '$gold += $été.x; "$5 {$if}"', "variable.other.global", ["$gold", "$été", "$if"]],
    ["Unicode names", "größe = 名前 + _x2 + नमस्ते;", name, ["größe", "名前", "_x2", "नमस्ते"]],
    ["numbers", "10 10.2 1e3 2.5E-3 0xfF 1_000 x1", "constant.numeric", ["10", "10.2", "1e3", "2.5E-3", "0xfF", "1_000"]],
    ["bad numbers", "12px + 0xg", "invalid", ["12px", "0xg"]],
    ["a range has no fraction", "for (i in 0..10) {}", "constant.numeric", ["0", "10"]],
    ["a range has no property", "for (i in a..b) {}", name, ["i", "a", "b"]],
    ["any word follows a dot", "a.if.race.nil", "variable.other.property", ["if", "race", "nil"]],
    ["any word is a key", "m = {if: 1, race : 2,\n  nil: 3};", "variable.other.property", ["if", "race", "nil"]],
    ["a conditional has no key", "a ? nil : 1; a ?\n  true : 2;", "constant.language", ["nil", "true"]],
    ["operators", "a ??= b ?? !c <= d; e++", "keyword.operator", ["??=", "??", "!", "<=", "++"]],
    ["together and race", "together { race{ a(); } }", "keyword.control", ["together", "race"]],
    ["race before a loop", "if (a) race for (b in c) d();", "keyword.control", ["if", "race", "for", "in"]],
    ["race after else", "else race /* c */ {}", "keyword.control", ["else", "race"]],
    ["together above its block", "  together // both\n{}", "keyword.control", ["together"]],
    ["a rename", "renamed $a to $b; renamed A.to to A.c;", "keyword.control", ["renamed", "to", "renamed", "to"]],
    ["renamed as a name", "renamed = to; renamed(to);", "keyword.control", []],
    ["race as a name", "race = together; race(); race.x = race\n; race_for {", "keyword.control", []],
    ["a menu", 'choose { once "a" {} once for (b in c) "d" {} }', "keyword.control", ["choose", "once", "once", "for", "in"]],
    [
        "variation",
        "once {} else cycle { shuffle {} sequence {} }",
        "keyword.control",
        ["once", "else", "cycle", "shuffle", "sequence"],
    ],
    ["variation as names", "shuffle(cycle); once = sequence; choose();", "keyword.control", []],
    [
        "match and goto",
        "match (f(x)) { 1 => goto a(); else => goto $b(); }",
        "keyword.control",
        ["match", "goto", "else", "goto"],
    ],
    ["match and goto as names", "match(goto); goto (f)(2); goto = match;", "keyword.control", []],
    ["an arrow", "f = fn (x) => x?.y;", "keyword.operator", ["=", "=>", "?"]],
    ["speakers", 'mira: "a";\nif (b) $c.d: "{e("f")}" @g; else h: `i`;', "entity.name.type", ["mira", "$c.d", "h"]],
    ["a speaker in braces", 'once { mira: "a"; : "b"; }', "entity.name.type", ["mira"]],
    ["a key is no speaker", 'm = {a: "b",\n c: "d"}; e ? f : "g";', "entity.name.type", []],
    ["ids", 'a: "@b" @c_1 #d; once @é {}', "constant.other.id", ["@c_1", "@é"]],
    ["tags", 'a: "#b" #c #d:e-1; f("g" #h);', "entity.other.attribute-name", ["#c", "#d:e-1", "#h"]],
    ["a Text", 'a = @"b";', "storage.type", ["@"]],
    ["arms hold words", `: "{n, plural, one {if it's} other {# {b}s}}.";`, "string", ["if it's", " ", "s", "."]],
    ["the names of arms", '@"{n, plural, =0 {a} other {{g, select, he {b}}}}"', "constant.other", ["=0", "other", "he"]],
    ["backticks span lines", 'a(`b "\n c {d} e`, f);', "string", ['b "', " c ", " e"]],
    ["as in an import", 'import "lib/as" as as; as = 1;', "keyword.control", ["import", "as"]],
    ["an import on two lines", 'import "a"\n  as b;', "entity.name.namespace", ["b"]],
    [
        "escapes",
        String.raw`"\n\t\r\"\\\{\}\u{1F600}"`,
        "constant.character",
        String.raw`\n \t \r \" \\ \{ \} \u{1F600}`.split(" "),
    ],
    ["bad escapes", String.raw`"\q \u{zz}"`, "invalid", ["\\", "\\u{zz}"]],
    ["an escaped brace is text", String.raw`"\{a} \\{b}"`, name, ["b"]],
    ["quotes that are not straight", "a(“b”, 'c', \"“d's”\"); // “", "invalid", ["“", "”", "'", "'"]],
    ["interpolation", '"a {b + "c {d("e {f} g")} h"} i"', "string", ["a ", "c ", "e ", " g", " h", " i"]],
    ["a map in an interpolation", '"a {len({k: {}}) + b} c"', "string", ["a ", " c"]],
    ["comments", '#!bide\na; // "b\n/* c /* d\n*/ "// e"', "comment", ["#!bide", '// "b', "/*", " c /* d", "*/"]],
];

for (const [title, source, scope, expected] of cases) {
    test(`grammar: ${title}`, async () => assert.deepEqual(await pieces(source, scope), expected));
}

test("grammar: interpolation nests to any depth", async () => {
    const source = `${'"{'.repeat(50)}$deep${'}"'.repeat(50)}`;
    const deep = (await tokenize(source)).find((token) => token.text === "$deep");
    assert.equal(deep?.scopes.filter((scope) => scope === "meta.interpolation.bide").length, 50);
    await assertNothingLeftOpen(source);
});

test("grammar: a half-typed line does not colour the next", async () => {
    const line = String.raw`import "a" as b; Say(c, "d \" {e({f: "g {h}"})} \u{41}");`;
    for (let length = 0; length <= line.length; length++) {
        await assertNothingLeftOpen(line.slice(0, length), line.slice(0, length));
    }
});

test("grammar: the sample scripts have nothing invalid", async () => {
    const found = execFileSync("find", ["../../host-sample", "../../scripts/demo", "-name", "*.bide"], { encoding: "utf8" });
    const files = found.trim().split("\n");
    assert.ok(files.length > 10);
    for (const file of files) {
        const source = readFileSync(file, "utf8");
        assert.deepEqual(await pieces(source, "invalid"), [], file);
        await assertNothingLeftOpen(source, file);
    }
});

test("a word includes its $ and its accents", () => {
    const { pattern, flags } = JSON.parse(readFileSync("language-configuration.json", "utf8")).wordPattern;
    assert.deepEqual("$été.größe+f(x_1)".match(new RegExp(pattern, `g${flags}`)), ["$été", "größe", "f", "x_1"]);
});
