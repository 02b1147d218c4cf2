// Times a call each way beside C#'s own calls. docs/reference/performance.md has the method.
using System.Numerics;
using Bide;
using Stopwatch = System.Diagnostics.Stopwatch;

const int Calls = 100_000, Rounds = 25;
const string Script = """
    fn add(a, b) { return a + b; }
    fn numbers(count) { for (var i = 0; i < count; i++) Add(i, 1); }
    fn property(count) { var body = $body; for (var i = 0; i < count; i++) { var mass = body.mass; } }
    fn vecs(count) { var step = vec(1, 2); for (var i = 0; i < count; i++) Twice(step); }
    """;

using var vm = new Vm(new VmOptions { Loader = _ => Script });
Func<double, double, double> add = Body.Add;
vm.Class<Body>("Body").Property("mass", body => body.Mass);
vm.Function("Add", add);
vm.Function("Twice", (Vector2 step) => step * 2);
vm.SetGlobal("body", new Body());
Value scriptAdd = vm.FindFunction("main", "add");
Action InScript(string name) => () => vm.FindFunction("main", name).Evaluate<int, object>(Calls);

(string Name, Action Run)[] rows = [
    ("C# calls a delegate", () => { for (int count = 0; count < Calls; count++) add(count, 1); }),
    ("C# calls it by DynamicInvoke", () => { for (int count = 0; count < Calls; count++) add.DynamicInvoke((double)count, 1.0); }),
    ("a script calls it", InScript("numbers")),
    ("a script reads a property", InScript("property")),
    ("a script passes and gets a Vec", InScript("vecs")),
    ("C# calls a script's function", () => { for (int count = 0; count < Calls; count++) scriptAdd.Evaluate<double, double, double>(count, 1); }),
];
double[] best = rows.Select(_ => double.MaxValue).ToArray();
for (int round = 0; round < Rounds; round++) {
    for (int row = 0; row < rows.Length; row++) {
        var watch = Stopwatch.StartNew();
        rows[row].Run();
        best[row] = Math.Min(best[row], watch.Elapsed.TotalMilliseconds * 1e6 / Calls);
    }
}
for (int row = 0; row < rows.Length; row++)
    Console.WriteLine($"{rows[row].Name,-32} {best[row],7:F1} ns {best[row] / best[0],7:F1} delegate calls");

internal sealed class Body {
    public double Mass { get; } = 2;

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static double Add(double left, double right) => left + right;
}
