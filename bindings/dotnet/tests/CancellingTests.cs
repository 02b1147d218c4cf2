using Bide;
using static Check;

/// <summary>What becomes of the rest of an async native when its call is cancelled.</summary>
internal static class CancellingTests {
    /// <summary>Gives the action by which the player answers the latest call.</summary>
    private static Action BindBuy(Game game) {
        TaskCompletionSource<int>? click = null;
        async Task Ask(CancellationToken token) {
            var own = click = new();
            using var closing = token.Register(() => {
                game.Log("token");
                own.TrySetCanceled();
            });
            await own.Task;
        }
        async Task Buy(CancellationToken token) {
            game.Log("open");
            try {
                await Ask(token);
                game.Log(token.IsCancellationRequested ? "pay though cancelled" : "pay");
            } finally {
                game.Log("close");
            }
        }
        game.Vm.Function("Buy", (CancellationToken token) => Buy(token), NativeOptions.RestartAfterLoad);
        game.Actors.Method("Sell", (Actor actor, CancellationToken token) => Buy(token));
        return () => click!.SetResult(0);
    }

    private static void BindStep(Game game) => game.Vm.Function("Step", async (bool hasToken, CancellationToken token) => {
        try {
            await game.Vm.NextTick(hasToken ? token : default);
            game.Log("step");
        } finally {
            game.Log("stop");
        }
    });

    public static void AnAnswerThatNoTickSawIsLostWithItsWorld(Game game, Vm vm) {
        Action click = BindBuy(game);
        game.Start("Buy(); print(\"bought\");");
        game.Tick("open");
        click();
        game.SaveAndLoad();
        game.Logged("token");
        game.Tick("open");
        click();
        game.Tick("pay|close|bought");
        game.Start("Buy();");
        click();
        vm.Dispose();
        game.Logged("open|token");
    }

    public static void ASaveKeepsAnAnswerForTheNextTick(Game game, Vm vm) {
        Action click = BindBuy(game);
        game.Start("Buy(); print(\"bought\");");
        click();
        vm.Save();
        game.Logged("open");
        game.Tick("pay|close|bought");
    }

    public static void AnAnsweredCallEndsAsItIsCancelled(Game game, Vm vm) {
        Action click = BindBuy(game);
        Process buying = game.Start("Buy(); print(\"never\");");
        click();
        buying.Cancel();
        game.Logged("open|token|pay though cancelled|close");
        game.SaveAndLoad();
        game.Tick();
    }

    public static void FinallyRunsInsideLoadAndDispose(Game game, Vm vm) {
        BindBuy(game);
        game.Start("Buy();");
        game.SaveAndLoad();
        game.Logged("open|token|close");
        game.Tick("open");
        vm.Dispose();
        game.Logged("token|close");
    }

    public static void FinallyRunsBeforeTheScriptGoesOn(Game game, Vm vm) {
        BindBuy(game);
        Process racing = game.Start("race { Buy(); wait_ticks(1); } print(\"past\"); Buy();");
        game.Tick("open|token|close|past|open");
        racing.Cancel();
        game.Logged("token|close");
    }

    public static void ACallOnAGoneObjectEndsBeforeTheNext(Game game, Vm vm) {
        BindBuy(game);
        var actor = new Actor("a");
        vm.SetGlobal("seller", actor);
        Process buying = game.Start("race { $seller.Sell(); wait_ticks(1); } Buy();");
        vm.Destroy(actor);
        game.Tick("open|token|close|open");
        buying.Cancel();
        game.Logged("token|close");
    }

    public static void CancellingOneCallLeavesOthersForTheTick(Game game, Vm vm) {
        Action click = BindBuy(game);
        BindStep(game);
        game.Start("Buy();");
        click();
        game.Start("Step(true);").Cancel();
        game.Start("Step(false);").Cancel();
        game.Logged("open|stop");
        game.Tick("pay|close|step|stop");
    }

    public static void ALoadEndsAWaitForATickThatHasNoToken(Game game, Vm vm) {
        BindStep(game);
        SavedGame empty = vm.OpenSave(vm.Save());
        game.Start("Step(false);");
        game.Start("Step(false);").Cancel();
        vm.Load(empty, []);
        game.Logged("stop|stop");
        game.Tick();
    }

    public static void ALoadEndsANativeThatAwaitsAProcess(Game game, Vm vm) {
        vm.Function("Run", async (Value function) => {
            try {
                await function.Call().AsTask();
            } finally {
                game.Log("ended");
            }
        });
        game.Start("Run(fn () { wait(100); });");
        game.SaveAndLoad();
        game.Logged("ended");
    }

    public static void ALoadLeavesTheGamesOwnWorkForTheTick(Game game, Vm vm) {
        async Task Own() => game.Log($"own {await vm.NextTick(default)}");
        vm.Function("Launch", () => {
            _ = Own();
            return Task.CompletedTask;
        });
        _ = Own();
        game.Start("Launch();");
        game.SaveAndLoad();
        game.Logged("");
        game.Tick("own 1|own 1");
    }
}
