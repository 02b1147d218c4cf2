using Bide;
using static Check;

internal static class SavingTests {
    public static void ObjectsAreReboundByTheirIds(Game game, Vm vm) {
        vm.SetGlobal("all", new Actor[] { new("a"), new("b"), new("é") });
        ulong number = game.Start("wait(1); print($all[0].x, $all[1] == nil, $all[2].x);").Number;
        ulong kept = game.Evaluate("[9]").Keep();
        using var other = new Game();
        other.Files["script0"] = game.Files["script0"];
        SavedGame save = other.Vm.OpenSave(vm.Save([1, 2], "Slot ☃"));
        Equal(("Slot ☃", "01-02"), (save.Label, BitConverter.ToString(save.Data)));
        LoadReport report = other.Vm.Load(save, [new Actor("é") { X = 3 }, new Actor("a") { X = 1 }, new Actor("new")]);
        Equal("Actor b", report.UnmatchedObjects.Single());
        Equal(true, other.Vm.FindProcess(number).IsAlive);
        Equal(9, other.Vm.Kept(kept).Get<int>(0));
        other.Vm.ReleaseKept(kept);
        Equal("argument", Fails("", () => other.Vm.Kept(kept)).Kind);
        other.Tick("1 true 3");
    }

    public static void AnObjectWithNoIdIsGoneAfterALoad(Game game, Vm vm) {
        vm.Class<Random>("Dice");
        var dice = new Random();
        vm.SetGlobal("dice", dice);
        Fails("has no id", () => game.SaveAndLoad(dice));
        Equal("Dice", game.SaveAndLoad().UnmatchedObjects.Single());
        Equal(null, vm.GetGlobal<Random?>("dice"));
    }

    public static void LocksOnEventsOutlastALoad(Game game, Vm vm) {
        game.Actors.Method("Fetch", (Actor actor) => vm.LockOn(actor, "Back"), onCancel: actor => game.Log($"gives up at {actor.X}"));
        var actor = new Actor("a");
        Process stale = game.Start("print(self.Fetch()); self.Fetch();", actor);
        game.SaveAndLoad(actor = new("a") { X = 2 });
        Equal("usage", Fails("", stale.Cancel).Kind);
        vm.RaiseOn(actor, "Back", "water");
        game.Tick("water");
        vm.Processes()[0].Cancel();
        game.Logged("gives up at 2");
    }

    public static void ARefusedLoadChangesNothing(Game game, Vm vm) {
        game.Start("wait(1); print(self.name);", new Actor("a"));
        byte[] bytes = vm.Save();
        Equal("save", Fails("", () => vm.OpenSave(bytes.AsSpan(0, bytes.Length - 1).ToArray())).Kind);
        Equal("save", Fails("", () => vm.OpenSave([])).Kind);
        Fails("have the id \"a\"", () => vm.Load(vm.OpenSave(bytes), [new Actor("a"), new Actor("a")]));
        Fails("not a bound class", () => vm.Load(vm.OpenSave(bytes), ["a"]));
        Equal("file", Fails("", () => vm.SaveTo("no such folder/slot.save")).Kind);
        game.Tick("a");
        vm.SetGlobal("twin", new Actor("a"));
        Fails("have the id \"a\"", () => vm.Save());
    }

    public static void LinesFollowTheLanguage(Game game, Vm vm) {
        Text? shown = null;
        vm.Function("Say", (Actor? speaker, Text line) => {
            shown = line;
            vm.Lock("Read");
        });
        game.Files["locale/fr.po"] = "msgctxt \"halt\"\nmsgid \"Halt!\"\nmsgstr \"Arrêtez !\"\n";
        game.Start(""": "Halt!" @halt #loud;""");
        Equal(("halt", "loud", "Halt!"), (shown!.Id, shown.Tags.Single(), shown.ToString()));
        vm.SetLanguage("fr");
        Equal("Arrêtez !", shown.ToString());
    }

    public static void AReloadKeepsWorkUnderWay(Game game, Vm vm) {
        var source = new TaskCompletionSource<int>();
        vm.Function("Ask", () => source.Task);
        game.Start("var answer = Ask();\nprint(\"old\", answer);");
        game.Files["script0"] = "var = ;";
        Equal("compile", Fails("", () => vm.Reload()).Kind);
        game.Files["script0"] = "var answer = Ask();\nprint(\"new\", answer);";
        LoadReport report = vm.Reload();
        Equal(("script0", "moved"), (report.ChangedScripts.Single(), report.Processes.Single().Fate));
        source.SetResult(1);
        game.Tick("new 1");
    }
}
