namespace Bide;

/// <summary>How a native meets loads and patches.</summary>
[Flags]
public enum NativeOptions {
    /// <summary>An async native that was under way in a save throws in the script after the load.</summary>
    None = 0,

    /// <summary>Such a native is called again with the same arguments, in the first tick after the load.</summary>
    RestartAfterLoad = 1,

    /// <summary>It only shows a line or pauses, so a patch may have it called once more or once less.</summary>
    Repeatable = 2,

    /// <summary>For a native named Say, which is otherwise repeatable.</summary>
    NotRepeatable = 4,
}

/// <summary>Why C calls a native. A property's getter is a Call.</summary>
internal enum Entry { Call, Set, Cancel, Skip }

/// <summary>A bound function, method or property.</summary>
internal sealed unsafe class Native(Vm vm, string name, Body function) {
    private Body? setter, onCancel, onSkip;

    public Vm Vm => vm;
    public string Name => name;
    public Body Function => function;
    public bool IsAsync { get; } = function.Result?.IsTask == true;
    public bool Restarts { get; private set; }

    public static void Define(Vm vm, BoundClass? type, string name, Body? function, NativeOptions options, Body? onCancel, Body? onSkip) {
        using var scope = vm.Enter();
        var native = new Native(vm, type == null ? name : $"{type.Name}.{name}", function ?? throw new ArgumentNullException(nameof(function))) {
            onCancel = onCancel, onSkip = onSkip, Restarts = options.HasFlag(NativeOptions.RestartAfterLoad),
        };
        if (!native.IsAsync && function.HasToken)
            throw new ArgumentException("A native takes a CancellationToken only if it gives a Task.");
        if (native.Restarts && !native.IsAsync) throw new ArgumentException("Only a native that gives a Task can restart after a load.");
        using Utf8 text = Utf8.Name(name), parameters = Utf8.Name(function.Notation(type == null ? 0 : 1));
        // A native with no result may still lock, and then gives the payload.
        using var result = Utf8.OptionalName(function.Result?.Notation);
        uint flags = function.Result != null && !native.IsAsync ? C.NeverLocks : 0;
        if (options.HasFlag(NativeOptions.Repeatable)) flags |= C.Repeatable;
        if (options.HasFlag(NativeOptions.NotRepeatable)) flags |= C.NotRepeatable;
        var definition = new C.NativeDefinition {
            Size = (uint)sizeof(C.NativeDefinition), Name = text.Bytes, Parameters = parameters.Bytes, Result = result.Bytes,
            Flags = flags,
            Function = Callbacks.Call, OnCancel = native.IsAsync || onCancel != null ? Callbacks.Cancel : default,
            OnSkip = onSkip != null ? Callbacks.Skip : default, User = vm.Refer(native),
        };
        vm.Check(type == null ? C.bide_define_function(vm.Pointer, &definition) : C.bide_define_method(vm.Pointer, type.Handle, &definition));
        if (native.IsAsync) vm.Tasks.Natives[native.Name] = native;
    }

    public static void DefineProperty(Vm vm, BoundClass type, string name, Body getter, Body? setter) {
        using var scope = vm.Enter();
        var native = new Native(vm, name, getter) { setter = setter };
        if (native.IsAsync) throw new ArgumentException("A property cannot lock, so it cannot give a Task.");
        using Utf8 text = Utf8.Name(name), notation = Utf8.Name(setter?.TypeAt(1) ?? getter.Result!.Notation);
        var definition = new C.PropertyDefinition {
            Size = (uint)sizeof(C.PropertyDefinition), Name = text.Bytes, Type = notation.Bytes,
            Get = Callbacks.Call, Set = setter != null ? Callbacks.Set : default, User = vm.Refer(native),
        };
        vm.Check(C.bide_define_property(vm.Pointer, type.Handle, &definition));
    }

    public void Run(Entry entry) {
        // No cancel handler runs for a call whose Object is gone, so the next call also looks for one.
        if (IsAsync && !vm.IsDisposed) vm.Tasks.CancelAbandonedByCaller();
        vm.ThrowIfDisposed();
        if (entry == Entry.Call) {
            if (IsAsync) vm.Tasks.Begin(this);
            else function.Run(null);
            return;
        }
        (entry == Entry.Set ? setter : entry == Entry.Cancel ? onCancel : onSkip)?.Run(null);
    }
}
