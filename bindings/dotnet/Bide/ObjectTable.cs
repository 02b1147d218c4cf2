using System.Runtime.CompilerServices;

namespace Bide;

/// <summary>Ids are unique within IdOwner, which is the class that gave the function for them.</summary>
internal sealed class BoundClass(string name, ulong handle, string idOwner, Func<object, string>? id) {
    public string Name => name;
    public ulong Handle => handle;
    public string IdOwner => idOwner;
    public Func<object, string>? Id => id;
}

/// <summary>The objects that scripts have seen. C knows each by a number that is never used again.</summary>
internal sealed class ObjectTable {
    private readonly Dictionary<object, ulong> pointers = new(new Identity());
    private readonly Dictionary<ulong, object> objects = [];
    private ulong last;

    public Dictionary<Type, BoundClass> Classes { get; } = [];

    public IReadOnlyDictionary<ulong, object> All => objects;

    public object? this[ulong pointer] => pointer == 0 ? null : objects[pointer];

    public BoundClass? NearestClass(Type? type) {
        for (; type != null; type = type.BaseType) {
            if (Classes.TryGetValue(type, out BoundClass found)) return found;
        }
        return null;
    }

    public BoundClass ClassOf(object target) =>
        NearestClass((target ?? throw new ArgumentNullException(nameof(target))).GetType())
        ?? throw new BideException("type", $"{target.GetType().Name} is not a bound class; bind it with Vm.Class");

    public ulong NewPointer() => ++last;

    public bool TryFind(object target, out ulong pointer) => pointers.TryGetValue(target, out pointer);

    public ulong Add(object target) {
        if (!TryFind(target, out ulong pointer)) Put(pointer = NewPointer(), target);
        return pointer;
    }

    public void Remove(object target) {
        if (pointers.Remove(target, out ulong pointer)) objects.Remove(pointer);
    }

    public void Replace(Dictionary<ulong, object> world) {
        pointers.Clear();
        objects.Clear();
        foreach (var (pointer, target) in world) Put(pointer, target);
    }

    private void Put(ulong pointer, object target) => (pointers[target], objects[pointer]) = (pointer, target);

    /// <summary>Two records that are equal are still two objects.</summary>
    private sealed class Identity : IEqualityComparer<object> {
        bool IEqualityComparer<object>.Equals(object left, object right) => ReferenceEquals(left, right);

        public int GetHashCode(object target) => RuntimeHelpers.GetHashCode(target);
    }
}
