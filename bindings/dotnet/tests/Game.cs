using Bide;

internal class Actor(string name) {
    public string Name => name;
    public double X { get; set; }

    // Bide must still tell two actors apart.
    public override bool Equals(object? other) => other is Actor;
    public override int GetHashCode() => 0;
}

internal sealed class Hero(string name) : Actor(name);

internal enum Facing { Left, Right }

/// <summary>A VM whose prints and errors go to a log. A test fails if it leaves any unread.</summary>
internal sealed class Game : IDisposable {
    private readonly List<string> log = [];

    public Game() {
        Vm = new(new() {
            Loader = Files.GetValueOrDefault,
            OnPrint = Log,
            OnError = error => {
                LastError = error;
                Log($"{error.Kind}: {error.Message}");
            },
        });
        Actors = Vm.Class<Actor>("Actor", actor => actor.Name).Property("name", actor => actor.Name).Property("x", actor => actor.X, (actor, x) => actor.X = x);
    }

    public Vm Vm { get; }
    public ClassBinding<Actor> Actors { get; }
    public Dictionary<string, string> Files { get; } = [];
    public BideException? LastError { get; private set; }

    public void Log(string line) => log.Add(line);

    public Process Start(string source, object? owner = null) {
        string name = $"script{Files.Count}";
        Files[name] = source;
        return Vm.Start(name, owner);
    }

    public Value Evaluate(string expression) => Start($"return {expression};").AsTask().Result;

    public string TakeLog() {
        string all = string.Join("|", log);
        log.Clear();
        return all;
    }

    public void Logged(string expected) => Check.Equal(expected, TakeLog());

    public void LoggedPart(string expected) => Check.Contains(expected, TakeLog());

    public void Tick(string expected = "") {
        Vm.Tick(1);
        Logged(expected);
    }

    public LoadReport SaveAndLoad(params object[] objects) => Vm.Load(Vm.OpenSave(Vm.Save()), objects);

    public void Dispose() => Vm.Dispose();
}

internal static class Check {
    public static void Equal<T>(T expected, T actual) {
        if (!EqualityComparer<T>.Default.Equals(expected, actual)) throw new InvalidOperationException($"expected <{expected}>, got <{actual}>");
    }

    public static void Contains(string part, string actual) {
        if (!actual.Contains(part)) throw new InvalidOperationException($"expected <{part}> in <{actual}>");
    }

    public static T Throws<T>(string part, Action action) where T : Exception {
        try {
            action();
        } catch (T exception) {
            Contains(part, exception.Message);
            return exception;
        }
        throw new InvalidOperationException($"expected {typeof(T).Name} with <{part}>");
    }

    public static BideException Fails(string part, Action action) => Throws<BideException>(part, action);

    /// <summary>What a thread leaves on its stack is gone with it, even for Mono's collector.</summary>
    public static void OnAnotherThread(Action action) {
        Exception? thrown = null;
        var thread = new Thread(() => {
            try {
                action();
            } catch (Exception exception) {
                thrown = exception;
            }
        });
        thread.Start();
        thread.Join();
        if (thrown != null) throw thrown;
    }

    public static void Collect() {
        for (int round = 0; round < 3; round++) {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
