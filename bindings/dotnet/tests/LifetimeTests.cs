using Bide;
using static Check;

internal static class LifetimeTests {
    public static void DisposingTwiceOrLateIsSafe(Game game, Vm vm) {
        Value early = game.Evaluate("[1]"), late = game.Evaluate("[2]");
        early.Dispose();
        early.Dispose();
        Throws<ObjectDisposedException>("Value", () => early.As<int[]>());
        vm.Dispose();
        vm.Dispose();
        Throws<ObjectDisposedException>("Vm", () => late.As<int[]>());
        Throws<ObjectDisposedException>("Vm", () => vm.Tick(1));
        Throws<ObjectDisposedException>("Vm", () => vm.Function("Late", () => 1));
        late.Dispose();
    }

    public static void DisposeInsideANativeWaitsForTheTick(Game game, Vm vm) {
        vm.Function("Quit", () => {
            vm.Dispose();
            return "bye";
        });
        vm.Function("Touch", () => game.Log("touched"));
        game.Start("wait_ticks(1); Quit(); Touch();");
        game.Start("wait_ticks(1); Touch();");
        game.Tick();
        Throws<ObjectDisposedException>("Vm", () => vm.Tick(1));
    }

    public static void DisposeInsideAsyncWorkEndsTheRest(Game game, Vm vm) {
        vm.Function("Quit", async () => {
            await vm.NextTick(default);
            vm.Dispose();
        });
        vm.Function("Idle", async () => {
            try {
                while (true) await vm.NextTick(default);
            } finally {
                game.Log("ended");
            }
        });
        game.Start("Idle();");
        game.Start("Quit();");
        game.Tick("ended");
    }

    public static void TheCollectorReleasesValuesAndSparesNatives(Game game, Vm vm) {
        OnAnotherThread(() => {
            int[] captured = [42];
            vm.Function("Answer", () => captured[0]);
            vm.SetGlobal("actor", new Actor("kept"));
            vm.SetGlobal("list", captured);
            for (int count = 0; count < 1000; count++) vm.GetGlobal<Value>("list");
        });
        Collect();
        Equal(0, vm.HandlesHeld());
        game.Start("print(Answer(), $actor.name);");
        game.Logged("42 kept");
    }

    public static void AForgottenVmAndADestroyedObjectAreCollected(Game game, Vm vm) {
        WeakReference forgotten = null!, destroyed = null!;
        OnAnotherThread(() => {
            var other = new Game();
            other.Vm.Function("Hang", (CancellationToken token) => other.Vm.NextTick(token).IsCompleted ? Task.CompletedTask : new TaskCompletionSource<int>().Task);
            other.Start("Hang();");
            var actor = new Actor("a");
            vm.SetGlobal("actor", actor);
            vm.Destroy(actor);
            (forgotten, destroyed) = (new(other.Vm), new(actor));
        });
        Collect();
        Equal((false, false), (forgotten.IsAlive, destroyed.IsAlive));
    }

    public static void MisuseIsRefused(Game game, Vm vm) {
        vm.Function("Misuse", () => {
            Throws<InvalidOperationException>("Another thread", () => OnAnotherThread(() => vm.Raise("Go")));
            Fails("inside a native", () => vm.Tick(1));
            game.Log(Fails("", () => vm.Save()).Kind);
        });
        game.Start("Misuse();");
        game.Logged("usage");
        Fails("in a native", () => vm.Wait(1));
        Throws<ArgumentOutOfRangeException>("finite", () => vm.Tick(double.NaN));
        using var other = new Game();
        Fails("another VM's", () => vm.SetGlobal("a", other.Evaluate("[]")));
    }
}
