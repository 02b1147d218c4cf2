// The engine alone, with no page. It is run from tools/playground.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Answer, Command, Files, Request, Scene } from "../source/protocol";

const built = resolve("../../build-playground");
const bide = resolve("../..", process.env.BIDE_BUILD ?? "build", "tools/bide");
const factory = await import(pathToFileURL(join(built, "engine.mjs")).href);
const engine = await factory.default({ wasmBinary: readFileSync(join(built, "engine.wasm")) });
const folder = mkdtempSync(join(tmpdir(), "bide-engine-"));
after(() => rmSync(folder, { recursive: true }));

function ask<Name extends Command>(command: Name, request: Request<Name>): Answer<Name> {
    const reply = JSON.parse(engine.answer(command, JSON.stringify(request)));
    if ("error" in reply) throw new Error(reply.error);
    return reply.answer;
}

const main = (text: string): Files => ({ "main.bide": text });
const start = (text: string, choices: number[] = [], seed = 0, others: Files = {}) =>
    ask("start", { files: { ...main(text), ...others }, file: "main.bide", language: "", path: { seed, choices } });
const advance = (ticks: number) => ask("advance", { ticks, milliseconds: 1e9 });
const load = (files: Files, save: string) => ask("load", { files, save, language: "" });
const texts = (scene: Scene, kind = "line") => scene.output.filter((each) => each.kind === kind).map((each) => each.text);
const waits = (scene: Scene) => scene.waiters.map((each) => `${each.place?.line ?? "-"}: ${each.waitsFor}`);
const present = (scene?: Scene) => ({ ...scene, earliest: 0, latest: 0 });

function playTo(tick = 100_000): Scene {
    let scene = advance(0);
    while (scene.state === "running" && scene.tick < tick) scene = advance(tick - scene.tick);
    return scene;
}

function bideRun(text: string, ...flags: string[]): string[] {
    writeFileSync(join(folder, "main.bide"), text);
    const run = spawnSync(bide, ["run", join(folder, "main.bide"), ...flags], { encoding: "utf8" });
    assert.equal(run.status, 0, run.stderr ?? run.error?.message);
    return run.stdout.split("\n").slice(0, -1);
}

const story = `// A toll.
guard = CreateSprite("Guard");
Move(guard, 30, 0);
guard: "Halt!";
print(random(0, 1000), ticks());
choose {
    "Pay" { guard: "Thanks."; }
    "Run" { Move(guard, -60, 0); }
}
print(Choose(["a", "b", "c"]), random(0, 1000), ticks());
`;

test("a problem's span counts as JavaScript does, however the file is saved", () => {
    const text = '\ufeffprint(1);\r\nprint("😀\ud800", missing);\r\n';
    const [problem, ...rest] = ask("check", { files: main(text) });
    assert.ok(problem);
    assert.deepEqual([text.slice(problem.from, problem.to), problem.line, problem.severity, rest], ["missing", 2, "error", []]);
});

test("a check follows files as they come, change and go", () => {
    const importer = main('import "lib/inn" as inn;\nprint(inn.price());');
    const check = (files: Files) => ask("check", { files }).map((each) => `${each.file}:${each.line} ${each.severity}`);
    assert.deepEqual(check({ ...importer, "lib/inn.bide": "fn price() { return 3; }" }), []);
    assert.equal(check(importer)[0], "main.bide:1 error");
    assert.deepEqual(check(main("fn f() {\n    var unused = 1;\n}\nf();")), ["main.bide:2 warning"]);
    assert.deepEqual(check({ "locale/fr.po": 'msgctxt "main"\nmsgid "Hi"\nmsgstr "Salut {who}"\n' }), ["locale/fr.po:1 error"]);
});

test("it completes, describes and formats", () => {
    const text = 'cat = CreateSprite("Cat");\ncat: "Hi";\ncat.sp';
    const files = main(text);
    const found = ask("complete", { files, file: "main.bide", offset: text.length });
    assert.equal(text.slice(found.from, found.to), "sp");
    assert.equal(found.items.find((item) => item.label === "speed")?.kind, "property");
    const native = ask("describe", { files, file: "main.bide", offset: 8 });
    assert.deepEqual([native?.from, native?.to, native?.kind], [6, 18, "function"]);
    assert.match(native?.doc ?? "", /^Makes a Sprite/);
    const translated = { ...files, "locale/fr.po": 'msgctxt "main"\nmsgid "Hi"\nmsgstr "Salut"\n' };
    assert.match(ask("describe", { files: translated, file: "main.bide", offset: text.indexOf("Hi") })?.doc ?? "", /fr: Salut/);
    assert.equal(ask("describe", { files: main("  "), file: "main.bide", offset: 1e9 }), null);
    assert.equal(ask("format", { text: "x=1 ;" }), "x = 1;\n");
    assert.throws(() => ask("format", { text: "\nx = ;" }), /line 2/);
});

test("odd names and requests are refused", () => {
    for (const name of ["", "../a.bide", "/a.bide", "a//b.bide", "a\\b.bide", "a\0.bide", ".bide", "a.txt", "<sort>.bide"]) {
        assert.throws(() => ask("check", { files: { [name]: "" } }), /a file cannot be named/, name);
    }
    assert.throws(() => ask("complete", { files: {}, file: "main.bide", offset: 0 }), /there is no script "main.bide"/);
    assert.match(engine.answer("check", "{"), /^{"error":/);
    assert.match(engine.answer("dance", "{}"), /no request/);
    start("");
    assert.throws(() => ask("rewind", { tick: -1 }), /at tick: expected a whole number/);
    assert.throws(() => start("\nprint(oops);"), /main.bide:2:7.*oops/);
    assert.throws(() => advance(1), /nothing is running/);
});

test("a path plays as bide run does, and so do the same choices by hand", () => {
    const expected = bideRun(story, "--choose", "1,2", "--seed", "7");
    start(story, [1, 2], 7);
    const followed = playTo();
    assert.deepEqual([texts(followed), texts(followed, "choice"), followed.state], [expected, ["Run", "c"], "ended"]);

    start(story, [], 7);
    assert.deepEqual(playTo().menu, ["Pay", "Run"]);
    assert.equal(advance(5).tick, 60);
    assert.throws(() => ask("choose", { option: 2 }), /past the last of 2 options/);
    assert.deepEqual(ask("choose", { option: 1 }).sprites.heading, [-1]);
    assert.throws(() => ask("choose", { option: 0 }), /no menu/);
    playTo();
    assert.deepEqual(ask("choose", { option: 2 }), followed);
});

test("menus of one tick are asked in turn, and one that is cancelled first is not", () => {
    const text = `spawn { print(Choose(["a", "b"])); cancel($last); }
        spawn { print(Choose(["c", "d", "e"])); }
        $last = spawn { Choose(["never"]); };`;
    assert.deepEqual(start(text).menu, ["a", "b"]);
    assert.deepEqual(ask("choose", { option: 1 }).menu, ["c", "d", "e"]);
    const scene = ask("choose", { option: 2 });
    assert.deepEqual([texts(scene), scene.tick, scene.state], [["1", "2"], 1, "ended"]);
});

test("a line stops an advance, and is shown in the language of the moment", () => {
    const catalogue = ["Halt!", "Pay"].map((each) => `msgctxt "main"\nmsgid "${each}"\nmsgstr "${each} (fr)"\n`).join("\n");
    start(story, [], 0, { "locale/fr.po": catalogue });
    const spoken = advance(1000);
    assert.deepEqual([spoken.tick, spoken.speeches], [30, [{ sprite: 1, speaker: "Guard", text: "Halt!" }]]);
    assert.equal(ask("setLanguage", { language: "fr" }).speeches[0]?.text, "Halt! (fr)");
    assert.deepEqual(playTo().menu, ["Pay (fr)", "Run"]);
    assert.deepEqual(ask("setLanguage", { language: "" }).menu, ["Pay", "Run"]);
    assert.throws(() => ask("setLanguage", { language: "../x" }), /language/);
    assert.deepEqual(ask("rewind", { tick: 40 }).speeches, spoken.speeches);
    assert.deepEqual(start('Say(nil, "Dusk.");').speeches, [{ sprite: null, speaker: "", text: "Dusk." }]);
});

test("a rewind gives the scene of any tick, in any order", () => {
    const text = `for (i in 0..300) spawn {
            var walker = CreateSprite("W{i}");
            for (j in 0..5) Move(walker, random(0, 80), random(0, 80));
            Destroy(walker);
        }
        for (i in 0..20) { wait_ticks(20); print(Choose([1, 2, 3]), random(0, 99)); }`;
    const scenes = [start(text, Array(19).fill(1), 3)];
    while (scenes.length < 380) scenes.push(advance(1));
    for (const tick of [370, 0, 5, 200, 199, 379, 150, 151, 1]) {
        assert.deepEqual(present(ask("rewind", { tick })), present(scenes[tick]));
    }
    assert.deepEqual([ask("rewind", { tick: 1e6 }).tick, ask("rewind", { tick: 0 }).latest], [379, 379]);
});

test("after a rewind a menu is asked again, and its answer drops the later past", () => {
    start(story, [0, 0]);
    const end = playTo().tick;
    ask("rewind", { tick: 10 });
    const asked = playTo();
    assert.deepEqual([asked.state, asked.tick, asked.latest], ["choosing", 60, end]);
    const chosen = ask("choose", { option: 1 });
    assert.deepEqual([chosen.latest, texts(chosen, "choice")], [61, ["Run"]]);
});

test("a skip goes to the next menu, is replayed, and ends there", () => {
    start(story);
    advance(3);
    const skipped = ask("skip", { milliseconds: 1e9 });
    assert.deepEqual([skipped.state, skipped.tick, skipped.sprites.x, texts(skipped)[0]], ["choosing", 4, [30], "Guard: Halt!"]);
    ask("rewind", { tick: 1 });
    assert.deepEqual(playTo(), skipped);
    ask("choose", { option: 0 });
    assert.equal(playTo().tick, 35);
    start("while (true) wait(1);");
    assert.equal(ask("skip", { milliseconds: 0 }).state, "running");
});

test("saves go to bide run and come from it", () => {
    const file = join(folder, "game.save");
    const whole = bideRun(story, "--choose", "1,2");
    start(story);
    const scene = playTo(40);
    writeFileSync(file, Buffer.from(ask("save", {}), "base64"));
    assert.deepEqual(bideRun(story, "--load", file, "--choose", "1,2"), whole.slice(1));

    bideRun(story, "--ticks", "40", "--save", file);
    const save = readFileSync(file, "base64");
    const unpacked = ask("unpack", { save });
    assert.deepEqual(unpacked, { file: "main.bide", files: main(story.replace("// A toll.", " ".repeat(10))) });
    const loaded = load(unpacked.files, save);
    assert.deepEqual(loaded.scene, { ...scene, earliest: 40, output: [] });
    assert.deepEqual(loaded.report, {
        changedFiles: [],
        fates: [{ fate: "unchanged", count: 1, name: "main.bide", place: null, reason: "" }],
        warnings: [],
    });

    const behind = load(main("print(1);"), save);
    assert.deepEqual(behind.report.fates[0]?.place, { file: "main.bide", line: 4 });
    assert.deepEqual([behind.report.fates[0]?.fate, behind.scene.waiters[0]?.isOnOldSource], ["onOldSource", true]);
    assert.deepEqual(behind.scene.waiters[0]?.place, { file: "main.bide", line: 4 });
});

test("of two versions in a save, the newer is unpacked", () => {
    const text = "fn early() { wait(1); }\nfn late() { wait(2); }\nspawn early();\nspawn late();\nwait(3);";
    for (const gone of ["wait(1);", "wait(2);", "wait(3);"]) {
        start(text);
        const edited = main(text.replace(gone, "print(0);"));
        assert.ok(load(edited, ask("save", {})).scene.waiters.some((each) => each.isOnOldSource));
        assert.deepEqual(ask("unpack", { save: ask("save", {}) }).files, edited);
    }
    start("");
    assert.throws(() => ask("unpack", { save: ask("save", {}) }), /carries no script/);
});

test("a load moves processes to an edit, and keeps the numbers of sprites", () => {
    const text = 'Destroy(CreateSprite("a"));\nb = CreateSprite("b");\nwait(1);\nprint("old");';
    start(text);
    const save = ask("save", {});
    const { scene, report } = load(main(`\n${text.replace("old", "new")}`), save);
    assert.deepEqual([scene.sprites.number, report.changedFiles], [[2], ["main.bide"]]);
    assert.deepEqual([report.fates[0]?.fate, report.fates[0]?.place?.line, texts(playTo())], ["moved", 4, ["new"]]);
    assert.match(load({}, save).report.warnings.join(), /^The script "main" is missing: .*\.$/);
});

test("a load that fails says why, and the run goes on", () => {
    start(story);
    const scene = advance(10);
    const save = ask("save", {});
    const garbled = Buffer.from(save, "base64");
    garbled.subarray(-40, -20).reverse();
    for (const damaged of ["", "not a save!", btoa("not a save"), save.slice(0, 80), garbled.toString("base64")]) {
        assert.throws(() => load(main(story), damaged), /cannot open the save: \w/);
        assert.throws(() => ask("unpack", { save: damaged }), /cannot open the save: \w/);
    }
    assert.throws(() => load(main(`${story}oops;`), save), /main.bide:11:1.*oops/);
    assert.deepEqual(advance(0), scene);

    const [host, file] = [join(folder, "host.json"), join(folder, "other.save")];
    writeFileSync(host, readFileSync("../../tests/game/host.json"));
    bideRun("wait(1);", "--host", host, "--ticks", "1", "--save", file);
    assert.throws(() => ask("unpack", { save: readFileSync(file, "base64") }), /another game/);
});

test("each kind of lock is put in words", () => {
    const scene = start(`cat = CreateSprite("Cat");
        for (i in 0..3) spawn { wait(1.5); }
        walker = spawn { Move(cat, 99, 0); };
        spawn { await(walker); }
        spawn { cat: "Miaow."; }
        spawn { wait_ticks(1); }
        spawn { lock("alarm"); }
        on(cat, "purr", fn () { print(1); });
        every(2, fn () {});
        spawn { wait_until(fn () { return false; }); }
        spawn { take(inbox("mail")); }
        pause(spawn { wait(3); });
        race {
            wait(1 / 0);
            Choose(["a"]);
        }`);
    assert.deepEqual(waits(scene), [
        "13: the first of its branches to end",
        "14: ever",
        "15: the player to choose",
        "2: 1.5 seconds",
        "3: Cat to arrive",
        "4: process 5 to end",
        "5: Cat to finish speaking",
        "6: 1 tick",
        '7: the event "alarm"',
        '8: the event "purr" on Cat',
        "9: its next turn, in 2 seconds",
        "10: its condition to be true",
        '11: the event "mail" to reach its inbox',
        '-: the event "mail"',
        "12: 3 seconds",
    ]);
    assert.deepEqual([scene.processCount, scene.waiters[3]?.count, scene.waiters[3]?.number], [15, 3, 2]);
    assert.deepEqual([scene.waiters[1]?.isBranch, scene.waiters[3]?.isBranch, scene.waiters[14]?.isPaused], [true, false, true]);
});

test("a run ends, is stuck or fails, also after a rewind", () => {
    const ends = { ended: "Quit(); wait(9);", stuck: 'lock("never");', failed: "spawn { wait(1); } assert(1 > 2);" };
    for (const [state, text] of Object.entries(ends)) {
        start(`wait_ticks(2);\n${text}`);
        const scene = playTo();
        assert.equal(scene.state, state);
        assert.deepEqual(scene.output[0]?.place, state === "ended" ? undefined : { file: "main.bide", line: 2 });
        assert.equal(ask("rewind", { tick: 1 }).state, "running");
        assert.deepEqual(ask("rewind", { tick: scene.tick }), scene);
    }
});

for (const [text, error] of [
    ["while (true) {}", /step budget/],
    ['while (true) print("flood");', /step budget/],
    ["fn f() { return 1 + f(); } f();", /deep|nest/],
    ["fn f() { spawn f(); } f();", /deep|nest/],
    ["fn f(a, b) { sort([1, 2], f); } f(1, 2);", /deep|nest/],
    ["while (true) spawn { wait(1000); }", /memory|step budget/],
    ['while (true) spawn { throw "oops"; }', /step budget/],
    ["fn f() { wait_ticks(1); spawn f(); spawn f(); } f();", /memory/],
    ["all = []; while (true) push(all, [1, 2, 3]);", /memory/],
    ['s = "x"; while (true) s = s + s;', /memory/],
    ['while (true) CreateSprite("clone");', /memory|step budget/],
    ['s = repeat("x", 1000000); while (true) { CreateSprite(s); if (random(0, 200) < 1) wait_ticks(1); }', /memory/],
] as const) {
    test(`a runaway gets its error: ${text}`, () => {
        let scene = start(text);
        while (scene.state === "running" && texts(scene, "error").length === 0) scene = advance(1);
        assert.match(texts(scene, "error").at(-1) ?? "", error);
        assert.ok(scene.output.length <= 200 && scene.sprites.x.length <= 20_000);
        assert.deepEqual(texts(start("print(1);")), ["1"]);
    });
}

test("a huge String is cut short between characters", () => {
    const scene = start('s = "a" + repeat("é", 3000000); print(s); Say(CreateSprite(s), s);');
    assert.deepEqual([scene.output[0]?.text, scene.sprites.name[0]], [`a${"é".repeat(999)}...`, `a${"é".repeat(49)}...`]);
    assert.equal(scene.speeches[0]?.text, scene.output[0]?.text);
});

test("source may nest as deep, and run as long, as the language allows", () => {
    const nests = (depth: number) => [
        `print(${"(".repeat(depth)}1${")".repeat(depth)});`,
        `print(len(${"[".repeat(depth)}1${"]".repeat(depth)}));`,
        `${"if (ticks() == 0) ".repeat(depth)}print(1);`,
    ];
    const chains = [
        `x = ticks(); print(1${" + x".repeat(50_000)});`,
        `x = ticks(); ${"if (x == 1) {} else ".repeat(20_000)}print(1);`,
        `/*${"x".repeat(8_000_000)}*/ print(1);`,
    ];
    for (const text of [...nests(190), ...chains]) {
        assert.ok(ask("check", { files: main(text) }).every((problem) => problem.severity === "warning"));
        assert.deepEqual(texts(start(ask("format", { text }))), ["1"]);
    }
    for (const text of nests(100_000)) assert.throws(() => start(text), /nest/);

    const files = Object.fromEntries(Array.from({ length: 195 }, (_, at) => [`m${at}.bide`, `import "m${at + 1}" as m;`]));
    files["m195.bide"] = nests(190)[1] ?? "";
    assert.ok(ask("check", { files }).every((problem) => problem.severity === "warning"));
    assert.deepEqual(texts(start('import "m0" as m;', [], 0, files)), ["1"]);
});

test("a script that outgrows the browser's stack is refused, and the engine goes on", () => {
    const program = `import make from "${pathToFileURL(join(built, "engine.mjs"))}";
        import { readFileSync } from "node:fs";
        const engine = await make({ wasmBinary: readFileSync(process.argv[1]) });
        for (const text of ["fn f(x) { x" + "()".repeat(1100) + "; }", "print(6 * 7);"]) {
            const request = { files: { "main.bide": text }, file: "main.bide", path: { seed: 0 } };
            console.log(engine.answer("start", JSON.stringify(request)));
        }`;
    const flags = ["--stack-size=150", "--input-type=module", "-e", program, join(built, "engine.wasm")];
    assert.match(spawnSync(process.execPath, flags, { encoding: "utf8" }).stdout, /nests too deeply.*\n.*"text":"42"/);
});

test("the explorer's paths lead to its findings and endings", () => {
    const text = `if (Choose(["in", "out"]) == 1) { Say(nil, "Bye."); return; }
        if (Choose(["a", "b", "c"]) == 2) assert(false, "trap");
        if (ticks() < 0) print("never");
        lock("door");`;
    const found = ask("explore", { files: main(text), file: "main.bide", seconds: 1000 });
    assert.deepEqual([found.isWhole, found.unreached[0]?.place.line], [true, 3]);
    assert.deepEqual(found.endings, [{ text: "Bye.", path: { seed: 0, choices: [1] } }]);
    assert.deepEqual(found.findings.map((each) => each.kind).sort(), ["assert", "deadlock"]);
    for (const { path, message, place } of found.findings) {
        start(text, path.choices, path.seed);
        const last = playTo().output.at(-1);
        assert.deepEqual([last?.text.split("\n")[0], last?.place], [message, place]);
    }
    assert.throws(() => ask("explore", { files: main("oops;"), file: "main.bide", seconds: 1 }), /main.bide:1:1/);
});
