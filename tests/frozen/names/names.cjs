// Prints what the installed package's types export, and the public members of each. usage: node names.cjs TYPESCRIPT
const ts = require(process.argv[2]);

const entry = `node_modules/bide/${require("bide/package.json").types}`;
const program = ts.createProgram([entry], { module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, types: [] });
const checker = program.getTypeChecker();

function isPublic({ declarations: [declaration] = [] }) {
    if (!declaration?.getSourceFile().fileName.includes("node_modules/bide/")) return false;
    const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    return !isHidden && !ts.isPrivateIdentifier(declaration.name);
}

for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const types = [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)];
    console.log(`> ${exported.name}`);
    for (const member of types.flatMap((type) => type.getProperties()).filter(isPublic))
        console.log(`> ${exported.name}.${member.name}`);
}
for (const path of Object.keys(require("bide/package.json").exports)) console.log(`> exports ${path}`);
