using System.Numerics;
using Bide;
using static Check;

internal static class BindingTests {
    public static void DelegatesTakeTheirArgumentsInOrder(Game game, Vm vm) {
        vm.Function("None", () => game.Log("none"));
        vm.Function("Six", (byte a, long b, float c, bool d, string e, Facing f) => FormattableString.Invariant($"{a} {b} {c} {d} {e} {f}"));
        vm.Function<string, int, Facing, string>("Text.Pad", Pad);
        vm.Constant("Text.WIDTH", 3);
        game.Start("""None(); print(Six(1, 2, 0.5, true, "e", "Right"), Text.Pad(), Text.Pad("b", Text.WIDTH, "Left"));""");
        game.Logged("none|1 2 0.5 True e Right a\"{2Right b3Left");
        Contains("width", vm.Describe());
    }

    private static string Pad(string text = "a\"{", int width = 2, Facing side = Facing.Right) => $"{text}{width}{side}";

    public static void BadArgumentsNeverReachTheDelegate(Game game, Vm vm) {
        vm.Function("Take", (byte count, Facing side, Actor who) => game.Log("called"));
        foreach (var (arguments, part) in new[] { ("256, \"Left\", self", "256"), ("1.5, \"Left\", self", "1.5"), ("1, \"Up\", self", "Up"), ("1, \"Left\", nil", "nil") }) {
            Equal(ProcessState.Failed, game.Start($"Take({arguments});", new Actor("a")).State);
            game.LoggedPart(part);
        }
    }

    public static void NullableParametersTakeNil(Game game, Vm vm) {
        vm.Function("Maybe", (Actor? who, string? text, int? count, Facing? side, List<int>? items) => $"{who?.Name}{text}{count}{side}{items?.Count}.");
#nullable disable
        vm.Function("Oblivious", (Actor who) => who == null);
#nullable restore
        game.Start("""print(Maybe(), Maybe(self, "b", 3, "Left", []), Oblivious(nil));""", new Actor("a"));
        game.Logged(". ab3Left0. true");
    }

    public static void MistakesInBindingAreRefused(Game game, Vm vm) {
        Fails("Uri cannot pass", () => vm.Function("A", (Uri address) => 1));
        Throws<ArgumentException>("only if it gives a Task", () => vm.Function("A", (CancellationToken token) => 1));
        Throws<ArgumentException>("only last", () => vm.Function("A", (CancellationToken token, int count) => Task.CompletedTask));
        Throws<ArgumentException>("async void", () => vm.Function("A", (Action)(async () => await Task.Yield())));
        Throws<ArgumentException>("NUL", () => vm.Function("A\0B", () => 1));
        Throws<ArgumentException>("Task", () => game.Actors.Property("later", _ => Task.CompletedTask));
        Throws<ArgumentException>("once", () => vm.Class<Actor>("Again"));
        vm.Function("A", () => 1);
        Equal("usage", Fails("A", () => vm.Function("A", () => 2)).Kind);
        Equal(1, game.Evaluate("A()").As<int>());
    }

    public static void TheDescriptionTellsToolsWhatLocks(Game game, Vm vm) {
        vm.Function("Quick", () => 1);
        Equal(false, vm.Describe().Contains("\"locks\": true"));
        vm.Function("Slow", () => Task.FromResult(1));
        vm.Event("Dawn");
        game.Actors.Event<Facing>("Turned");
        foreach (string part in new[] { "\"locks\": true", "Dawn", "Turned", "Left" }) Contains(part, vm.Describe());
    }

    public static void ValuesConvertBothWays(Game game, Vm vm) {
        T Back<T>(T value) {
            vm.SetGlobal("value", value);
            return vm.GetGlobal<T>("value");
        }
        foreach (string text in new[] { "", "a\0b", "é€😀\uFFFF", new string('é', 100_000) }) Equal(text, Back(text));
        Equal(1L << 53, Back(1L << 53));
        Equal(double.NaN, Back(double.NaN));
        Equal(new Vector3(1, 2, 0.1f), Back(new Vector3(1, 2, 0.1f)));
        Equal(Facing.Right, Back(Facing.Right));
        Equal(null, Back<int?>(null));
        Equal(null, Back<string?>(null));
        Equal(new Vector2(3, 4), Back(new Dictionary<Facing, List<Vector2>> { [Facing.Left] = [new(3, 4)] })[Facing.Left][0]);
        Equal(7, Back<IReadOnlyList<int>>([7])[0]);
        vm.Convert((TimeSpan time) => time.TotalSeconds, TimeSpan.FromSeconds);
        Equal(TimeSpan.FromMinutes(1), Back(new[] { TimeSpan.FromMinutes(1) })[0]);
        vm.SetGlobal<object>("value", new object?[] { 1, "a", null, new HashSet<bool> { true }, new SortedList<string, int> { ["k"] = 2 } });
        Equal("""[1, "a", nil, [true], {k: 2}]""", vm.GetGlobal<Value>("value").ToString());
    }

    public static void BadConversionsSayWhyAndLeakNothing(Game game, Vm vm) {
        game.Start("""$big = 300; $mixed = [1, "a"]; $map = {k: []}; $vec = vec(1, 2);""").Dispose();
        Fails("from 0 to 255", () => vm.GetGlobal<byte>("big"));
        Fails("item 1", () => vm.GetGlobal<List<int>>("mixed"));
        Fails("key k", () => vm.GetGlobal<Dictionary<string, int>>("map"));
        Fails("3 parts", () => vm.GetGlobal<Vector3>("vec"));
        Fails("nil", () => vm.GetGlobal<int>("unset"));
        Fails("nil", () => vm.GetGlobal<Facing>("unset"));
        Fails("index 1", () => vm.SetGlobal("a", new List<string> { "fine", "a\uD800" }));
        Fails("index 0", () => vm.SetGlobal("a", "\uDC00\uD800"));
        Fails("not a member", () => vm.SetGlobal("a", (Facing)9));
        Equal("argument", Fails("", () => vm.SetGlobal("a", long.MaxValue)).Kind);
        var cycle = new List<object>();
        cycle.Add(cycle);
        Fails("holds itself", () => vm.SetGlobal("a", cycle));
        Equal(0, vm.HandlesHeld());
    }

    public static void ObjectsKeepTheirIdentityAndClass(Game game, Vm vm) {
        vm.Class<Hero>("Hero").Method("Boast", (Hero hero, int times) => hero.Name + times);
        Actor one = new Hero("one"), two = new("two");
        vm.SetGlobal("all", new[] { one, one, two });
        game.Start("$all[0].x = 5; print($all[0] == $all[1], $all[0] == $all[2], $all[0].Boast(2)); $one = $all[0];");
        game.Logged("true false one2");
        Equal(5, one.X);
        Equal(true, ReferenceEquals(one, vm.GetGlobal<object>("one")));
        Fails("Hero", () => vm.GetGlobal<Hero[]>("all"));
    }

    public static void DestroyedObjectsAreGone(Game game, Vm vm) {
        var actor = new Actor("a");
        Process owned = game.Start("$old = self; wait(100);", actor);
        vm.Destroy(actor);
        vm.Destroy(actor);
        game.Tick();
        Equal(ProcessState.Cancelled, owned.State);
        Equal(null, vm.GetGlobal<Actor?>("old"));
        game.Start("print(self.name); print($old.name);", actor);
        game.LoggedPart("a|gone: ");
    }

    public static void ExceptionsBecomeScriptErrors(Game game, Vm vm) {
        var thrown = new InvalidOperationException("boom \uD800");
        vm.Function("Boom", () => { throw new FormatException("bad"); });
        vm.Function("Picky", () => { throw new BideException("argument", "no"); });
        game.Actors.Property<int>("broken", _ => throw thrown);
        game.Start("try { Picky(); } catch (error) { print(error.kind); }\nBoom();");
        game.LoggedPart("argument|native: ");
        Equal((2, "bad"), (game.LastError!.Line, game.LastError.InnerException?.Message));
        game.Start("print(self.broken);", new Actor("a"));
        game.LoggedPart("InvalidOperationException: boom \uFFFD");
        BideException error = Fails("", () => game.Start("\n\nvar = ;"));
        Equal(("compile", 3), (error.Kind, error.Line));
    }

    public static void ExceptionsInOptionsStayOnThisSide(Game game, Vm _) {
        Vm? vm = null;
        vm = new(new() {
            Loader = name => name switch { "good" => "print(1); $after = true;", "nosy" => vm!.Describe(), "none" => null, _ => throw new IOException("no disc") },
            OnPrint = _ => throw new FormatException("no console"),
            OnError = error => {
                game.Log(error.Message);
                throw new FormatException("no log");
            },
        });
        Equal("no disc", Fails("no disc", () => vm.Start("bad")).InnerException?.Message);
        Fails("cannot use the VM", () => vm.Start("nosy"));
        Fails("none", () => vm.Start("none"));
        TextWriter console = Console.Error, captured = new StringWriter();
        Console.SetError(captured);
        vm.Start("good");
        Console.SetError(console);
        game.Logged("FormatException: no console");
        Contains("no log", captured.ToString()!);
        Equal(true, vm.GetGlobal<bool>("after"));
        vm.Dispose();
        Fails("not both", () => new Vm(new() { Directory = ".", Loader = _ => null }).Dispose());
    }

    public static void ScriptsAreCalledAndShareValues(Game game, Vm vm) {
        game.Files["shop"] = "fn add(a, b) { return a + b; } fn slow() { wait(1); } fn same(a) { return a; }";
        Equal(5, vm.FindFunction("shop", "add").Evaluate<int, int, int>(2, 3));
        Equal("ab", vm.FindFunction("shop", "add").Evaluate<string>("a", "b"));
        Equal(ScriptType.Nil, vm.FindFunction("shop", "same").Evaluate<Value>(null!).Type);
        Equal("lock", Fails("", () => vm.FindFunction("shop", "slow").Evaluate<object>()).Kind);
        game.TakeLog();
        game.Start("""$bag = {rope: 1}; print(lock("Go"), $bag.rope);""");
        vm.GetGlobal<Value>("bag").Set("rope", vm.GetGlobal<Value>("bag").Get<int>("rope") + 1);
        vm.Raise("Go", Facing.Left);
        game.Tick("Left 2");
    }

    public static void ATickAllocatesNothing(Game game, Vm vm) {
        var actor = new Actor("a");
        vm.Function("Mix", (int count, double share, bool flag, Vector3 place, Actor who) => place * count);
        vm.Function("Same", (Actor who, float? maybe) => who);
        vm.Function("Idle", async (CancellationToken token) => { while (true) await vm.NextTick(token); });
        game.Actors.Method("Rest", (Actor who) => vm.LockOn(who, "Wake"));
        _ = game.Start("Idle();").AsTask();
        game.Start("while (true) { self.x += Mix(1, 0.5, true, vec(1, 2, 3), Same(self, 1)).x; self.Rest(); }", actor);
        long Allocated() {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < 1000; frame++) {
                vm.RaiseOn(actor, "Wake", 1.5);
                vm.Tick(0.01);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Allocated();
        Equal(0, Allocated());
        Equal(2001, actor.X);
        // The count does see what a native allocates.
        vm.Function("Length", (string text) => text.Length);
        game.Start("""while (true) { Length("abc"); wait_ticks(1); }""");
        Equal(true, Allocated() > 0);
    }
}
