using Bide;
using static Check;

internal static class AsyncTests {
    private static void BindHang(Game game, NativeOptions options = default) =>
        game.Actors.Method("Hang", (Actor actor, int number, CancellationToken token) => {
            game.Log($"begin {number}");
            token.Register(() => game.Log($"cancel {number}"));
            return new TaskCompletionSource<int>().Task;
        }, options, onSkip: (_, number, _) => game.Log($"skip {number}"));

    public static void ATaskThatIsDoneDoesNotLock(Game game, Vm vm) {
        vm.Function("Now", () => Task.FromResult(new List<int> { 1 }));
        vm.Function("Nothing", () => Task.CompletedTask);
        game.Start("print(Now(), Nothing());");
        game.Logged("[1] nil");
    }

    public static void WorkGoesOnOnTheThreadThatTicks(Game game, Vm vm) {
        var source = new TaskCompletionSource<string>();
        int thread = 0;
        vm.Function("Plain", () => source.Task);
        vm.Function("Awaits", async () => {
            string text = await source.Task;
            thread = Environment.CurrentManagedThreadId;
            return text + "!";
        });
        game.Start("print(Plain());");
        game.Start("print(Awaits());");
        game.Tick();
        OnAnotherThread(() => source.SetResult("done"));
        Equal(0, thread);
        game.Tick("done|done!");
        Equal(Environment.CurrentManagedThreadId, thread);
        Equal(null, SynchronizationContext.Current);
    }

    public static void FailedTasksThrowInTheScript(Game game, Vm vm) {
        vm.Function("Fail", async (int how) => {
            if (how > 0) await vm.NextTick(default);
            return how == 2 ? "\uD800" : how == 3 ? throw new OperationCanceledException("gave up") : throw new IOException("lost");
        });
        foreach (var (how, part) in new[] { (0, "Fail: IOException: lost"), (1, "Fail: IOException: lost"), (2, "surrogate"), (3, "gave up") }) {
            game.Start($"try {{ Fail({how}); }} catch (error) {{ print(error.message); }}").Dispose();
            vm.Tick(1);
            game.LoggedPart(part);
        }
        Equal(0, vm.HandlesHeld());
    }

    public static void AnErrorIsTheSameBeforeAndAfterAnAwait(Game game, Vm vm) {
        var thrown = new IOException("disk");
        game.Actors.Method("Fail", async (Actor actor, bool isLate) => {
            if (isLate) await vm.NextTick(default);
            throw thrown;
        });
        foreach (string isLate in new[] { "false", "true" }) {
            game.Start($"self.Fail({isLate});", new Actor(isLate));
            game.Tick("native: Actor.Fail: IOException: disk");
            Equal(thrown, game.LastError!.InnerException);
        }
    }

    public static void TheTokenFollowsTheScript(Game game, Vm vm) {
        BindHang(game);
        var actor = new Actor("a");
        game.Start("self.Hang(1);", actor).Cancel();
        game.Logged("begin 1|cancel 1");
        Process racing = game.Start("race { self.Hang(2); wait_ticks(1); } self.Hang(3); print(\"past\");", actor);
        game.Tick("begin 2|cancel 2|begin 3");
        racing.Skip();
        game.Tick("cancel 3|skip 3|past");
        game.Start("self.Hang(4);", actor);
        vm.Destroy(actor);
        game.Tick("begin 4|cancel 4");
        game.Start("self.Hang(5);", actor);
        vm.Dispose();
        game.Logged("begin 5|cancel 5");
    }

    public static void WorkThatCannotLockIsCancelled(Game game, Vm vm) {
        BindHang(game);
        game.Start("defer { self.Hang(1); } $ran = true;", new Actor("a"));
        game.LoggedPart("begin 1|cancel 1|lock: ");
    }

    public static void ALoadCancelsAndThenRestarts(Game game, Vm vm) {
        vm.Class<Hero>("Hero");
        game.Actors.Method("Walk", async (Actor actor, List<int> path, CancellationToken token) => {
            game.Log($"walk {vm.IsRestarting}");
            try {
                while (actor.X < path[0]) actor.X += await vm.NextTick(token);
            } finally {
                game.Log($"stop at {actor.X}");
            }
            return actor;
        }, NativeOptions.RestartAfterLoad);
        game.Start("var path = [3]; print(self.Walk(path).x);", new Hero("a")).Dispose();
        game.Tick("walk False");
        var loaded = new Hero("a") { X = 2 };
        game.SaveAndLoad(loaded);
        game.SaveAndLoad(loaded);
        game.Logged("stop at 1");
        game.Tick("walk True|stop at 3|3");
        Equal(0, vm.HandlesHeld());
    }

    public static void AsyncWorkMayLoad(Game game, Vm vm) {
        vm.Function("Idle", async (CancellationToken token) => { while (true) await vm.NextTick(token); });
        game.Start("wait_ticks(1); print(\"saved\");");
        SavedGame save = vm.OpenSave(vm.Save());
        vm.Function("GoBack", async () => {
            await vm.NextTick(default);
            vm.Load(save, []);
        });
        game.Start("GoBack(); print(\"never\");");
        game.Start("Idle();");
        game.Tick("saved");
        Equal(0, vm.Processes().Count);
    }

    public static void WorkThatCannotRestartThrows(Game game, Vm vm) {
        BindHang(game);
        vm.Function("Follow", (Actor actor) => new TaskCompletionSource<int>().Task, NativeOptions.RestartAfterLoad);
        var actor = new Actor("a");
        vm.SetGlobal("left_out", new Actor("b"));
        game.Start("self.Hang(1);", actor);
        game.Start("Follow($left_out);");
        game.SaveAndLoad(actor);
        game.Logged("begin 1|cancel 1");
        vm.Tick(1);
        string log = game.TakeLog();
        Contains("Actor.Hang: the call was under way when the game was saved", log);
        Contains("gone", log);
        Equal(0, vm.Processes().Count);
    }

    public static void WorkThatIsDoneIsSavedAsDone(Game game, Vm vm) {
        var source = new TaskCompletionSource<int>();
        vm.Function("Ask", () => source.Task);
        game.Start("print(Ask());");
        source.SetResult(7);
        game.SaveAndLoad();
        game.Tick("7");
    }

    public static void ProcessesCanBeAwaited(Game game, Vm vm) {
        async Task Watch(Process process) {
            try {
                game.Log($"gave {await process.AsTask()}");
                vm.Save();
            } catch (BideException error) {
                game.Log($"threw {error.Kind}");
            } catch (OperationCanceledException) {
                game.Log("cancelled");
            }
        }
        Task first = Watch(game.Start("wait_ticks(1); return 5;"));
        game.Tick("gave 5");
        Equal(true, first.IsCompletedSuccessfully);
        _ = Watch(game.Start("wait_ticks(1); assert(false);"));
        vm.Tick(1);
        game.LoggedPart("|threw assert");
        Process slow = game.Start("wait(100);");
        Task<Value> ending = slow.AsTask();
        slow.Cancel();
        vm.Tick(1);
        Equal(true, ending.IsCanceled);
        ending = game.Start("wait(100);").AsTask();
        game.SaveAndLoad();
        Equal(true, ending.IsCanceled);
        ending = vm.Processes()[0].AsTask();
        vm.Dispose();
        Equal(true, ending.IsCanceled);
    }

    public static void ANativeCanAwaitAProcess(Game game, Vm vm) {
        vm.Function("Run", async (Value function) => await function.Call(2).AsTask());
        game.Start("print(Run(fn (count) { wait_ticks(1); return count * 2; }));");
        game.Tick();
        game.Tick("4");
    }

    public static void ACallbackOfATokenMayThrow(Game game, Vm vm) {
        vm.Function("Hang", (CancellationToken token) => {
            token.Register(() => throw new IOException("late"));
            return Task.Delay(-1, token);
        });
        game.Start("Hang();").Cancel();
        game.Logged("native: IOException: late");
    }
}
