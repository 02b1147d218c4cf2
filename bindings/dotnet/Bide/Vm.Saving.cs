namespace Bide;

public sealed unsafe partial class Vm {
    /// <summary>Before the first <c>await</c> of an async native, whether a load is why it has been called.</summary>
    public bool IsRestarting => Tasks.IsRestarting;

    /// <summary>Saves every script as it stands, with the ids of their objects and the game's own data. Call it between ticks.</summary>
    public byte[] Save(byte[]? data = null, string? label = null) {
        using var scope = Enter();
        // Work that is done must not be restarted by a load.
        Tasks.Deliver();
        var pointers = new Dictionary<(string, string), ulong>();
        foreach (var (pointer, target) in Objects.All.ToArray()) {
            if (IdOf(target) is { } id && !pointers.TryAdd(id, pointer)) throw SameId(id, "; call Vm.Destroy on one that has left the game");
        }
        byte[] hostData = SavedGame.HostData(pointers, data);
        using var text = Utf8.OptionalName(label);
        fixed (byte* first = hostData) {
            var options = new C.SaveOptions { Size = (uint)sizeof(C.SaveOptions), Label = text.Bytes, HostData = first, HostDataSize = (nuint)hostData.Length };
            Check(C.bide_save(Pointer, &options, out ulong bytes));
            return TakeBytes(bytes);
        }
    }

    /// <summary>Saves to a file. After a failure or a crash, the old file is whole.</summary>
    public void SaveTo(string path, byte[]? data = null, string? label = null) {
        using var scope = Enter();
        using var name = Utf8.Name(path);
        byte[] bytes = Save(data, label);
        fixed (byte* first = bytes) Check(C.bide_write_file(Pointer, name.Bytes, first, (nuint)bytes.Length));
    }

    /// <summary>Checks a save, and reads its label and the game's data. It changes nothing.</summary>
    public SavedGame OpenSave(byte[] bytes) {
        using var scope = Enter();
        using var save = Open(bytes ?? throw new ArgumentNullException(nameof(bytes)));
        Check(C.bide_save_header(Pointer, save.Handle, out ulong report));
        using var header = new Report(this, report);
        Check(C.bide_save_host_data(Pointer, save.Handle, out byte* data, out nuint size));
        return new((byte[])bytes.Clone(), header.Text("label"), new(data, checked((int)size)));
    }

    /// <summary>Puts the save's scripts in the place of all that run now. If it throws, nothing has changed.</summary>
    /// <param name="save">From <see cref="OpenSave"/>.</param>
    /// <param name="objects">Each takes the place of the saved object with its id. Any other saved object is gone.</param>
    public LoadReport Load(SavedGame save, IEnumerable<object> objects) {
        if (save == null) throw new ArgumentNullException(nameof(save));
        using var scope = Enter();
        var byId = new Dictionary<(string, string), object>();
        foreach (object target in objects ?? throw new ArgumentNullException(nameof(objects))) {
            var id = IdOf(target) ?? throw new BideException("usage", $"{Objects.ClassOf(target).Name} has no id to load it by; give Vm.Class one");
            if (!byId.TryAdd(id, target) && !ReferenceEquals(byId[id], target)) throw SameId(id, "");
        }
        var world = new Dictionary<ulong, object>();
        var matches = new List<C.Match>();
        foreach (var (previous, id) in save.Ids) {
            if (!byId.Remove(id, out object target)) continue;
            matches.Add(new() { PreviousPointer = previous, Type = Objects.ClassOf(target).Handle, Pointer = Objects.NewPointer() });
            world.Add(matches[^1].Pointer, target);
        }
        using var opened = Open(save.Bytes);
        ulong loaded;
        fixed (C.Match* first = matches.ToArray()) {
            var options = new C.LoadOptions { Size = (uint)sizeof(C.LoadOptions), Matches = first, MatchCount = (nuint)matches.Count };
            Check(C.bide_load(Pointer, opened.Handle, &options, out loaded));
        }
        using var report = new Report(this, loaded);
        Objects.Replace(world);
        var result = new LoadReport(report, pointer => save.Ids.GetValueOrDefault(pointer).Id);
        Tasks.AfterLoad();
        return result;
    }

    /// <summary>Reads the scripts and catalogues again, and moves running scripts onto the edits. If it throws, nothing has changed.</summary>
    public LoadReport Reload() {
        using var scope = Enter();
        Check(C.bide_reload(Pointer, out ulong reloaded));
        using var report = new Report(this, reloaded);
        return new(report, _ => null);
    }

    /// <summary>The value that <see cref="Value.Keep"/> gave that number for, even after a load.</summary>
    public Value Kept(ulong number) {
        using var scope = Enter();
        Check(C.bide_kept(Pointer, number, out ulong value));
        return new(this, value);
    }

    /// <summary>Stops keeping it.</summary>
    public void ReleaseKept(ulong number) {
        using var scope = Enter();
        Check(C.bide_release_kept(Pointer, number));
    }

    private Held Open(byte[] bytes) {
        fixed (byte* first = bytes) {
            Check(C.bide_save_open(Pointer, first, (nuint)bytes.Length, 0, out ulong save));
            return new(this, save);
        }
    }

    private (string Owner, string Id)? IdOf(object target) {
        BoundClass type = Objects.ClassOf(target);
        if (type.Id == null) return null;
        string id = type.Id(target) ?? throw new BideException("save", $"the id of an object of class {type.Name} is null");
        // An id that UTF-8 cannot hold would match nothing after a load.
        Utf8.Exact(id).Dispose();
        return (type.IdOwner, id);
    }

    private static BideException SameId((string Owner, string Id) id, string hint) =>
        new("save", $"two objects of class {id.Owner} have the id \"{id.Id}\"{hint}");
}
