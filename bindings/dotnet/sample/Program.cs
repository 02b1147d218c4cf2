// A patrol and a conversation. The first run saves with a menu open, and a run with `load` finishes it.
using Bide;

using var vm = new Vm(new VmOptions { Directory = "scripts" });
var box = new DialogueBox();
var actors = new List<Actor>();

vm.Class<Actor>("Actor", actor => actor.Name)
    .Method("Walk", async (Actor actor, int target, CancellationToken cancellation) => {
        while (actor.X != target) {
            await vm.NextTick(cancellation);
            actor.X += Math.Sign(target - actor.X);
        }
    }, NativeOptions.RestartAfterLoad, onSkip: (actor, target, _) => actor.X = target);
vm.Function("Say", (Actor? speaker, string line, CancellationToken cancellation) =>
    (Task)box.Show(speaker == null ? line : $"{speaker.Name}: {line}", cancellation), NativeOptions.RestartAfterLoad);
vm.Function("Choose", (string[] options, CancellationToken cancellation) =>
    box.Show($"[{string.Join(" / ", options)}]", cancellation), NativeOptions.RestartAfterLoad);

if (args is ["load"]) {
    Task<Value> ending = Load().AsTask();
    while (!ending.IsCompleted) Frame();
    Console.WriteLine($"The scene gave \"{await ending}\". {Places()}");
} else {
    actors.AddRange([new("Guard"), new("Mira")]);
    vm.Start("patrol", actors[0]);
    Process scene = vm.Start("ferry", actors[1]);
    Frame();
    Frame();
    Save(scene);
    Console.WriteLine($"Saved. {Places()}");
}

// The player always takes the first answer.
void Frame() {
    box.Answer(0);
    vm.Tick(1.0 / 60);
}

string Places() => string.Join(" ", actors.Select(actor => $"{actor.Name} is at {actor.X}."));

void Save(Process scene) {
    var world = new MemoryStream();
    using var writer = new BinaryWriter(world);
    writer.Write(scene.Number);
    foreach (Actor actor in actors) {
        writer.Write(actor.Name);
        writer.Write(actor.X);
    }
    vm.SaveTo("ferry.save", world.ToArray(), "At the jetty");
}

Process Load() {
    SavedGame save = vm.OpenSave(File.ReadAllBytes("ferry.save"));
    using var reader = new BinaryReader(new MemoryStream(save.Data));
    ulong scene = reader.ReadUInt64();
    while (reader.BaseStream.Position < save.Data.Length) actors.Add(new(reader.ReadString()) { X = reader.ReadInt32() });
    vm.Load(save, actors);
    Console.WriteLine($"Loaded \"{save.Label}\".");
    return vm.FindProcess(scene);
}

internal sealed class Actor(string name) {
    public string Name => name;
    public int X { get; set; }
}

internal sealed class DialogueBox {
    private TaskCompletionSource<int>? open;

    public Task<int> Show(string text, CancellationToken cancellation) {
        Console.WriteLine(text);
        var shown = open = new();
        cancellation.Register(() => shown.TrySetCanceled(cancellation));
        return shown.Task;
    }

    public void Answer(int option) => open?.TrySetResult(option);
}
