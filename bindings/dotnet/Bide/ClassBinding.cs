namespace Bide;

/// <summary>Adds members to a class. Scripts reach only those that are added.</summary>
public sealed partial class ClassBinding<T> where T : class {
    private readonly Vm vm;
    private readonly BoundClass type;

    internal ClassBinding(Vm vm, BoundClass type) => (this.vm, this.type) = (vm, type);

    /// <summary>Binds a property. Without a setter, scripts can only read it.</summary>
    public ClassBinding<T> Property<TValue>(string name, Func<T, TValue> get, Action<T, TValue>? set = null) {
        Native.DefineProperty(vm, type, name, Body.Of(vm, get) ?? throw new ArgumentNullException(nameof(get)), Body.Of(vm, set));
        return this;
    }

    /// <summary>Declares an event of the class, for <see cref="Vm.Describe"/>.</summary>
    public ClassBinding<T> Event(string name) {
        vm.DefineEvent(type.Handle, name, null);
        return this;
    }

    /// <summary>The same for one with a payload.</summary>
    public ClassBinding<T> Event<TPayload>(string name) {
        vm.DefineEvent(type.Handle, name, typeof(TPayload));
        return this;
    }

    private ClassBinding<T> Define(string name, Body? function, NativeOptions options, Body? onCancel, Body? onSkip) {
        Native.Define(vm, type, name, function, options, onCancel, onSkip);
        return this;
    }
}
