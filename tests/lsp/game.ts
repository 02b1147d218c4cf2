// A small game with its own natives, which has no error and no warning.
export const host = {
    version: 1,
    natives: [
        {
            name: "Speak",
            doc: "Shows a bubble until it is read.",
            parameters: [
                { name: "who", type: { type: "Object", class: "Actor" } },
                { name: "words", type: "String" },
            ],
            result: "Any",
            locks: true,
        },
        {
            name: "Cast",
            doc: "Finds an actor.",
            parameters: [{ name: "name", type: "String" }],
            result: { type: "Object", class: "Actor" },
        },
    ],
    classes: [{ name: "Actor", properties: [{ name: "mood", doc: "How it feels.", type: "String" }], methods: [], events: [] }],
    events: [{ name: "Dawn", doc: "The sun has risen.", payload: "Nil" }],
};

export const game = {
    "bide.json": '{"host": "natives.json", "root": "."}',
    "natives.json": JSON.stringify(host),
    "main.bide": `import "lib/quêtes du roi" as quests;
$gold = 0;
hero = Cast("Zoé");
fn greet(friend, times = 1) {
    for (round in 0..times) Speak(friend, "😀 {round} {quests.reward(round)}");
}
fn double(amount) { return amount * 2; }
greet(hero, double(2));
print("😀😀 reward", hero.mood, quests.reward(quests.BONUS), $gold); // reward
lock("Dawn");
start("inn");
`,
    "lib/quêtes du roi.bide": `const BONUS = 5;
/* 𝄞 */ fn reward(amount) {
    $gold += amount + BONUS;
    return $gold;
}
`,
    "inn.bide": [
        '\uFEFFimport "lib/quêtes du roi" as royal; print($gold);',
        "fn reward() { return {reward: 1}.reward; }",
        'print("é😀", royal.reward(reward()));',
        "",
    ].join("\r\n"),
};

export const library = "lib/quêtes du roi.bide";
