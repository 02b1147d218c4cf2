// A game on the first package. With `write` it makes game.save, and otherwise it loads that and prints what follows.
using System.Numerics;
using Bide;

void Show(params object?[] items) => Console.WriteLine("> " + string.Join(" ", items));

using var vm = new Vm(new VmOptions {
    Directory = "scripts", OnPrint = line => Show(line), OnError = error => Show("error", error.Kind), Seed = 1,
    StepBudget = 10_000, TickBudget = 100_000, MemoryCap = 1 << 26, SourceLanguage = "en",
});
var guard = new Guard("Ann");
var menu = new TaskCompletionSource<int>();

vm.Class<Guard>("Guard", each => each.Name)
    .Property("x", each => each.X, (each, x) => each.X = x)
    .Event<string>("Freed")
    .Method("walk", async (Guard each, int target, CancellationToken cancellation) => {
        if (vm.IsRestarting) Show("walks on");
        for (; each.X < target; each.X++) await vm.NextTick(cancellation);
        return each.X;
    }, NativeOptions.RestartAfterLoad);
vm.Function("Say", async (Guard? speaker, Text line, CancellationToken cancellation) => {
    Show(speaker?.Name, line, line.Id, line.Tags[0]);
    for (int tick = 0; tick < 2; tick++) await vm.NextTick(cancellation);
}, NativeOptions.RestartAfterLoad);
vm.Function("Choose", (List<string> options) => {
    Show(string.Join(" / ", options));
    return menu.Task;
}, NativeOptions.RestartAfterLoad);
vm.Function("Twice", (Vector2 step) => step * 2);
vm.Function("Hold", (Guard who) => vm.LockOn(who, "Freed"), onCancel: who => Show("cancelled", who.Name),
    onSkip: _ => Show("skipped"));
vm.Convert((TimeSpan time) => time.TotalSeconds, TimeSpan.FromSeconds);
vm.Constant("Audio.MUSIC", 2);
vm.Event("Bell");

void Tick(int count) {
    while (count-- > 0) vm.Tick(0.25);
}

if (args is ["write"]) {
    vm.SetGlobal("toll", TimeSpan.FromSeconds(5));
    Process begun = vm.Start("gate", guard, new Dictionary<string, string> { ["name"] = "Mira" });
    Tick(1);
    ulong kept = vm.FindFunction("tools", "quest").Evaluate<Value>().Keep();
    vm.SaveTo("game.save", [(byte)guard.X, (byte)begun.Number, (byte)kept], "At the gate");
    return;
}

vm.SetLanguage("fr");
SavedGame save = vm.OpenSave(File.ReadAllBytes("game.save"));
guard.X = save.Data[0];
LoadReport report = vm.Load(save, [guard]);
Show(save.Label, report.Processes[0].Number, report.Processes[0].Fate, report.UnmatchedObjects.Count, report.ChangedScripts.Count);
Process scene = vm.FindProcess(save.Data[1]);
Task<Value> ending = scene.AsTask();
Show(scene.State, scene.IsAlive, vm.Processes().Count, vm.GetGlobal<TimeSpan>("toll").Seconds);
vm.Raise("Bell", "ding");
Tick(4);
menu.SetResult(0);
Tick(1);
Show(ending.IsCompleted, ending.Result, ending.Result.Get<Vector2>(0).Y);

using (Value quest = vm.Kept(save.Data[2])) {
    quest.Set("stage", quest.Get<int>("stage") + 1);
    Show(quest.Type, quest);
}
vm.ReleaseKept(save.Data[2]);
Show(vm.FindFunction("tools", "add").Evaluate<int, int, int>(1, 2), vm.Reload().ChangedScripts.Count);
Value hold = vm.FindFunction("tools", "hold");
hold.Call(guard).Cancel();
Process held = hold.Call(guard);
held.Pause();
held.Skip();
Tick(1);
Show("paused", held.IsAlive);
held.Resume();
Tick(1);
hold.Call(guard);
vm.RaiseOn(guard, "Freed", "in full");
Tick(1);
vm.Destroy(guard);
vm.FindFunction("tools", "fail").Call();
Show(vm.OpenSave(vm.Save(label: "Again")).Label, vm.Describe().Contains("MUSIC"));

using var other = new Vm(new VmOptions { Loader = _ => "\nprint(nobody);" });
try {
    other.Start("wrong");
} catch (BideException error) {
    Show(error.Kind, error.Line);
}

internal sealed class Guard(string name) {
    public string Name => name;
    public int X { get; set; }
}
