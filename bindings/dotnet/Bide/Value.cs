namespace Bide;

#pragma warning disable CA1720 // These are the language's own names.
/// <summary>The type of a script value.</summary>
public enum ScriptType {
    /// <summary>nil.</summary>
    Nil,
    /// <summary>true or false.</summary>
    Bool,
    /// <summary>A double.</summary>
    Number,
    /// <summary>Plain text.</summary>
    String,
    /// <summary>Items in order.</summary>
    List,
    /// <summary>Items by key.</summary>
    Map,
    /// <summary>A script's function, or a native.</summary>
    Function,
    /// <summary>A running or ended script.</summary>
    Process,
    /// <summary>One of the game's objects.</summary>
    Object,
    /// <summary>An instance of a struct.</summary>
    Instance,
    /// <summary>Two or three Numbers.</summary>
    Vec,
    /// <summary>Words that can be translated.</summary>
    Text,
    /// <summary>A group of processes.</summary>
    Group,
}
#pragma warning restore CA1720

/// <summary>A script's value, shared and not copied. It stays alive until it is disposed or collected. A load makes it stale.</summary>
public unsafe class Value : IDisposable {
    private long handle;

    internal Value(Vm vm, ulong handle) => (Vm, this.handle) = (vm, (long)handle);

    /// <summary>Leaves the release to the VM's own thread.</summary>
    ~Value() => Drop();

    internal Vm Vm { get; }

    internal ulong Handle => handle != 0 ? (ulong)handle : throw new ObjectDisposedException(GetType().Name);

    /// <summary>Its type.</summary>
    public ScriptType Type {
        get {
            using var scope = Vm.Enter();
            return Vm.Converters.TypeOf(Handle);
        }
    }

    /// <summary>Converts it.</summary>
    public T As<T>() {
        using var scope = Vm.Enter();
        return Vm.Converters.Of<T>().Read(Handle);
    }

    /// <summary>Reads an item of a List or a Map, or a field of an instance.</summary>
    public T Get<T>(object key) {
        using var scope = Vm.Enter();
        using var held = Vm.Hold(key);
        Vm.Check(C.bide_get(Vm.Pointer, Handle, held.Handle, out ulong item));
        return Vm.Take<T>(item);
    }

    /// <summary>Sets one.</summary>
    public void Set<T>(object key, T item) {
        using var scope = Vm.Enter();
        using Vm.Held name = Vm.Hold(key), value = Vm.Hold(item);
        Vm.Check(C.bide_set(Vm.Pointer, Handle, name.Handle, value.Handle));
    }

    /// <summary>Calls a function in a new process, which may lock.</summary>
    public Process Call(params object?[] arguments) {
        using var scope = Vm.Enter();
        return new(Vm, Invoke(arguments, mayLock: true));
    }

    /// <summary>Calls a function that must not lock, and gives its result or throws its error.</summary>
    public TResult Evaluate<TResult>(params object?[] arguments) {
        using var scope = Vm.Enter();
        return Vm.Take<TResult>(Invoke(arguments, mayLock: false));
    }

    /// <summary>The same for one argument, which is not boxed.</summary>
    public TResult Evaluate<T1, TResult>(T1 first) {
        using var scope = Vm.Enter();
        using var held = Vm.Hold(first);
        ulong argument = held.Handle;
        Vm.Check(C.bide_evaluate(Vm.Pointer, Handle, &argument, 1, out ulong result));
        return Vm.Take<TResult>(result);
    }

    /// <summary>The same for two.</summary>
    public TResult Evaluate<T1, T2, TResult>(T1 first, T2 second) {
        using var scope = Vm.Enter();
        using Vm.Held one = Vm.Hold(first), two = Vm.Hold(second);
        ulong* arguments = stackalloc ulong[] { one.Handle, two.Handle };
        Vm.Check(C.bide_evaluate(Vm.Pointer, Handle, arguments, 2, out ulong result));
        return Vm.Take<TResult>(result);
    }

    /// <summary>Keeps it alive, and in every save, under a number for <see cref="Vm.Kept"/>.</summary>
    public ulong Keep() {
        using var scope = Vm.Enter();
        Vm.Check(C.bide_keep(Vm.Pointer, Handle, out ulong number));
        return number;
    }

    /// <summary>What <c>str</c> gives. A Text is in the current language.</summary>
    public override string ToString() {
        if (handle == 0 || Vm.IsDisposed) return "<disposed>";
        using var scope = Vm.Enter();
        return C.bide_str(Vm.Pointer, Handle, out ulong text) == 0 ? Vm.Take<string>(text) : "<stale>";
    }

    /// <summary>Lets the value go. It is safe on any thread, twice, and after the VM is disposed.</summary>
    public void Dispose() {
        Drop();
        GC.SuppressFinalize(this);
    }

    private void Drop() {
        long taken = Interlocked.Exchange(ref handle, 0);
        if (taken != 0) Vm.Drop((ulong)taken);
    }

    private ulong Invoke(object?[]? arguments, bool mayLock) {
        // C# passes a lone null as the array itself.
        arguments ??= [null];
        var handles = new ulong[arguments.Length];
        try {
            for (int index = 0; index < handles.Length; index++) handles[index] = Vm.Converters.Of<object?>().Write(arguments[index]);
            fixed (ulong* given = handles) {
                Vm.Check(mayLock ? C.bide_call(Vm.Pointer, C.Nil, Handle, given, (nuint)handles.Length, out ulong result)
                    : C.bide_evaluate(Vm.Pointer, Handle, given, (nuint)handles.Length, out result));
                return result;
            }
        } finally {
            Array.ForEach(handles, Vm.Release);
        }
    }
}

/// <summary>A line or an option. ToString gives its words in the current language.</summary>
public sealed class Text : Value {
    internal Text(Vm vm, ulong handle) : base(vm, handle) { }

    /// <summary>What follows its <c>@</c>, or "".</summary>
    public string Id {
        get {
            using var scope = Vm.Enter();
            Vm.Check(C.bide_text_id(Vm.Pointer, Handle, out ulong id));
            return Vm.Take<string>(id);
        }
    }

    /// <summary>What follows each <c>#</c>.</summary>
    public IReadOnlyList<string> Tags {
        get {
            using var scope = Vm.Enter();
            Vm.Check(C.bide_text_tags(Vm.Pointer, Handle, out ulong tags));
            return Vm.Take<string[]>(tags);
        }
    }
}
