namespace Bide;

/// <summary>How a type travels. Reading borrows a handle, and writing gives one that the caller releases.</summary>
internal abstract class Converter(Type type, string notation) {
    public Type Type => type;

    /// <summary>The type as bide/dynamic.hpp writes it.</summary>
    public string Notation => notation;

    /// <summary>The same, where nil will do too.</summary>
    public string OptionalNotation => notation == "Any" || notation.EndsWith('?') ? notation : notation + "?";

    public bool IsTask { get; } = typeof(Task).IsAssignableFrom(type);

    public abstract object? ReadBoxed(ulong value);

    public abstract ulong WriteBoxed(object? value);
}

/// <summary>`argument` and `give` are shorter ways for a native, which need no handle.</summary>
internal sealed class Converter<T>(Vm vm, string notation, Func<ulong, T> read, Func<T, ulong> write,
    Func<nuint, T>? argument = null, Func<T, int>? give = null, Type? type = null) : Converter(type ?? typeof(T), notation) {
    private readonly bool isToken = typeof(T) == typeof(CancellationToken);

    public T Read(ulong value) => value == C.Nil && default(T) == null && !typeof(T).IsAssignableFrom(typeof(Value)) ? default! : read(value);

    public ulong Write(T value) => value == null ? C.Nil : write(value);

    public override object? ReadBoxed(ulong value) => Read(value);

    public override ulong WriteBoxed(object? value) => value == null ? C.Nil : write((T)value);

    public T Argument(Work? work, int index) {
        if (isToken) return (T)(object)(work?.Token ?? CancellationToken.None);
        if (work?.Arguments is { } saved) return Read(index < saved.Count ? saved[index] : C.Nil);
        return argument != null ? argument((nuint)index) : Read(C.bide_argument(vm.Pointer, (nuint)index));
    }

    public void Give(Work? work, T value) {
        if (work != null) {
            work.Task = value as Task ?? throw new InvalidOperationException("The native gave null for its Task.");
        } else if (give != null) {
            vm.Check(give(value));
        } else {
            using var held = new Vm.Held(vm, Write(value));
            vm.Check(C.bide_give(vm.Pointer, held.Handle));
        }
    }
}
