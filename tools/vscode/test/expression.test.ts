import assert from "node:assert/strict";
import { test } from "node:test";
import { expressionAt } from "../source/expression";

const cases: [string, string | undefined][] = [
    ["paid = $co‸ins;", "$coins"],
    ["paid = ‸$coins;", "$coins"],
    ["Move(self, args.‸to, 0);", "args.to"],
    ["a.‸b.c = 1;", "a.b"],
    ["‸a.b.c = 1;", "a"],
    ["x = quest?.‸stage;", "quest?.stage"],
    ['x = $bag[0]["key"][i].‸count;', '$bag[0]["key"][i].count'],
    ["x = bag[‸i].count;", "i"],
    ["for (i in first..‸last) {}", "last"],
    ['print("😀 {zoé.‸âge}");', "zoé.âge"],
    ["x = find(1).‸count;", undefined],
    ["x = bag[next()].‸count;", undefined],
    ["x = 1‸e3;", undefined],
    ["x ‸= 1;", undefined],
];

test("hover: the expression is the name with all that leads to it", () => {
    for (const [marked, expected] of cases) {
        const line = marked.replace("‸", "");
        const found = expressionAt(line, marked.indexOf("‸"));
        assert.equal(found && line.slice(found.start, found.end), expected, marked);
    }
});
