namespace Bide;

public sealed unsafe partial class Vm {
    /// <summary>Binds a class. Bind a base class first, and a class before any native that names it.</summary>
    /// <param name="name">What scripts call it.</param>
    /// <param name="id">What an object is known by in a save. A derived class has its base's. With none, a load makes its Objects gone.</param>
    public ClassBinding<T> Class<T>(string name, Func<T, string>? id = null) where T : class {
        using var scope = Enter();
        if (typeof(T).IsInterface || Converters.IsBuiltIn(typeof(T)))
            throw new ArgumentException($"{typeof(T).Name} cannot be bound as a class.");
        if (Objects.Classes.Keys.FirstOrDefault(typeof(T).IsAssignableFrom) is Type bound)
            throw new ArgumentException($"{typeof(T).Name} cannot be bound, as {bound.Name} is already. Bind each class once, and a base first.");
        BoundClass? parent = Objects.NearestClass(typeof(T));
        using var text = Utf8.Name(name);
        var definition = new C.ClassDefinition { Size = (uint)sizeof(C.ClassDefinition), Flags = C.ById, Base = parent?.Handle ?? 0, Name = text.Bytes };
        Check(C.bide_define_class(Pointer, &definition, out ulong type));
        var made = id != null ? new BoundClass(name, type, name, target => id((T)target)) : new(name, type, parent?.IdOwner ?? name, parent?.Id);
        Objects.Classes.Add(typeof(T), made);
        return new(this, made);
    }

    /// <summary>Has a type of the game's, such as an engine's vector, travel as one that Bide knows.</summary>
    public void Convert<T, TScript>(Func<T, TScript> toScript, Func<TScript, T> fromScript) {
        using var scope = Enter();
        Converter<TScript> inner = Converters.Of<TScript>();
        Converters.Add(new Converter<T>(this, inner.Notation, value => fromScript(inner.Read(value)), value => inner.Write(toScript(value))));
    }

    /// <summary>Binds a Bool, a Number or a String under a name with one dot, such as "Audio.MUSIC".</summary>
    public void Constant<T>(string name, T value) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        using var held = Hold(value);
        Check(C.bide_define_constant(Pointer, text.Bytes, held.Handle, null));
    }

    /// <summary>Declares a global event, for <see cref="Describe"/>.</summary>
    public void Event(string name) => DefineEvent(C.Nil, name, null);

    /// <summary>The same for one with a payload.</summary>
    public void Event<TPayload>(string name) => DefineEvent(C.Nil, name, typeof(TPayload));

    /// <summary>All that is bound, as JSON for <c>bide check --host</c> and the other tools.</summary>
    public string Describe() {
        using var scope = Enter();
        Check(C.bide_describe(Pointer, out ulong bytes));
        return System.Text.Encoding.UTF8.GetString(TakeBytes(bytes));
    }

    /// <summary>Makes an object gone for scripts, cancels what it owns, and lets the collector have it.</summary>
    public void Destroy(object target) {
        using var scope = Enter();
        BoundClass type = Objects.ClassOf(target);
        if (!Objects.TryFind(target, out ulong pointer)) return;
        Check(C.bide_destroy(Pointer, type.Handle, pointer));
        Objects.Remove(target);
    }

    internal void DefineEvent(ulong type, string name, Type? payload) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        using var notation = Utf8.OptionalName(payload == null ? null : Converters.Of(payload).Notation);
        Check(C.bide_define_event(Pointer, type, text.Bytes, notation.Bytes, null));
    }
}
