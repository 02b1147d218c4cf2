/** Nests calls, imports, syntax and constants past their limits, all at once or one by one. It also runs in a page. */
export async function nestToTheLimits(createVm, isAllAtOnce) {
    const scripts = { main: "fn down() { Enter(down); } down();" };
    const links = isAllAtOnce ? 195 : 0;
    for (const [chain, length] of Object.entries({ imports: 300, syntax: links, constants: links }))
        for (let link = 0; link < length; link++) scripts[`${chain}${link}`] = `import "${chain}${link + 1}" as next;`;
    scripts[`syntax${links}`] = "print([".repeat(1000);
    const constants = Array.from({ length: 2000 }, (_, level) => `const c${level} = c${level + 1} + 1;\n`);
    scripts[`constants${links}`] = `${constants.join("")}const c2000 = 0;`;
    const errors = new Set();
    const vm = await createVm({ scripts, onError: (error) => errors.add(error.kind) });
    let depth = 0;
    vm.function("Enter", (down) => {
        for (const name of ++depth === (isAllAtOnce ? 31 : 1) ? ["imports0", "syntax0", "constants0"] : []) {
            try {
                vm.compile(name);
            } catch (error) {
                errors.add(error.text.match(/imports nest|nests more|too deeply/)?.[0] ?? error.text);
            }
        }
        down.evaluate();
    });
    vm.start("main");
    return [...errors].join();
}

export const errorsOfNesting = "imports nest,nests more,too deeply,stack";
