using System.Collections;
using System.Numerics;

namespace Bide;

/// <summary>A VM's converters. None is made with MakeGenericType, which may need code that was not compiled ahead.</summary>
internal sealed unsafe class Converters {
    private const int DeepestNesting = 64;
    private static readonly Type[] ListTypes =
        [typeof(List<>), typeof(IList<>), typeof(IReadOnlyList<>), typeof(ICollection<>), typeof(IReadOnlyCollection<>), typeof(IEnumerable<>)];

    private readonly Vm vm;
    private readonly Dictionary<Type, Converter> known = [];
    private readonly HashSet<Type> builtIn;
    private int nesting;

    public Converters(Vm vm) {
        this.vm = vm;
        AddStruct("Bool", ReadBool, truth => truth ? C.True : C.False, index => C.bide_argument_bool(vm.Pointer, index) != 0,
            truth => C.bide_give(vm.Pointer, truth ? C.True : C.False));
        AddNumber("Number", ReadNumber, number => number, number => number);
        AddNumber("Float", value => ToFloat(ReadNumber(value)), number => (float)number, number => number);
        AddInteger("Int8", sbyte.MinValue, sbyte.MaxValue, number => (sbyte)number, number => number);
        AddInteger("UInt8", 0, byte.MaxValue, number => (byte)number, number => number);
        AddInteger("Int16", short.MinValue, short.MaxValue, number => (short)number, number => number);
        AddInteger("UInt16", 0, ushort.MaxValue, number => (ushort)number, number => number);
        AddInteger("Int32", int.MinValue, int.MaxValue, number => (int)number, number => number);
        AddInteger("UInt32", 0, uint.MaxValue, number => (uint)number, number => number);
        AddStruct("Int64", value => ReadInteger(value, long.MinValue, long.MaxValue), WriteInteger);
        AddStruct("UInt64", value => (ulong)ReadInteger(value, 0, long.MaxValue),
            number => number <= long.MaxValue ? WriteInteger((long)number) : throw new BideException("argument", $"{number} is too large for a Number"));
        AddStruct("Vec2", value => { Vector3 vec = ReadVec(value, 2); return new Vector2(vec.X, vec.Y); }, vec => WriteVec(new(vec, 0), 2));
        AddStruct("Vec3", value => ReadVec(value, 3), vec => WriteVec(vec, 3));
        Add(new Converter<string>(vm, "String", ReadString, WriteString));
        Add(new Converter<Value>(vm, "Any", value => new(vm, Copy(value)), WriteValue));
        Add(new Converter<Text>(vm, "Text", value => new(vm, Copy(Expect(value, ScriptType.Text, ScriptType.String))), WriteValue));
        Add(new Converter<Process>(vm, "Process", value => new(vm, Copy(Expect(value, ScriptType.Process))), WriteValue));
        Add(new Converter<object?>(vm, "Any", ReadAny, WriteAny));
        Add(Unconvertible<CancellationToken>(typeof(CancellationToken), "Nil"));
        builtIn = [.. known.Keys];
    }

    public bool IsBuiltIn(Type type) => builtIn.Contains(type);

    public void Add(Converter converter) {
        if (!known.TryAdd(converter.Type, converter)) throw new ArgumentException($"{converter.Type.Name} has a conversion already.");
    }

    public Converter<T> Of<T>() => known.TryGetValue(typeof(T), out Converter found) && found is Converter<T> typed ? typed : MakeTyped<T>();

    /// <summary>It stands apart, as a method with a closure allocates that as it is entered.</summary>
    private Converter<T> MakeTyped<T>() {
        Converter boxed = Of(typeof(T));
        var typed = new Converter<T>(vm, boxed.Notation, value => (T)boxed.ReadBoxed(value)!, WriterOf<T>(boxed),
            vm.Objects.Classes.ContainsKey(typeof(T)) ? index => (T)vm.Objects[C.bide_argument_id(vm.Pointer, index)]! : null);
        known[typeof(T)] = typed;
        return typed;
    }

    /// <summary>An enum's members are boxed once.</summary>
    private static Func<T, ulong> WriterOf<T>(Converter boxed) {
        if (!typeof(T).IsEnum) return value => boxed.WriteBoxed(value);
        var members = Enum.GetValues(typeof(T)).Cast<object>().Distinct().ToDictionary(member => (T)member);
        return value => boxed.WriteBoxed(members.TryGetValue(value, out object member) ? member : value);
    }

    public Converter Of(Type type) => Find(type) ?? throw new BideException("type",
        $"{type.Name} cannot pass between C# and scripts; bind it first with Vm.Class, or give it a Vm.Convert");

    /// <summary>What a Task gives, or null for none.</summary>
    public Converter? ResultOf(Type task) => task.IsGenericType ? Of(task.GetGenericArguments()[0]) : null;

    private Converter? Find(Type type) {
        if (known.TryGetValue(type, out Converter? found)) return found;
        if ((found = Make(type)) != null) known.Add(type, found);
        return found;
    }

    private Converter<object?>? Make(Type type) {
        Converter<object?> Boxed(string notation, Func<ulong, object?> read, Func<object, ulong> write) =>
            new(vm, notation, value => value == C.Nil && !(type.IsValueType && Nullable.GetUnderlyingType(type) == null) ? null : read(value),
                value => write(value!), type: type);

        if (vm.Objects.Classes.TryGetValue(type, out BoundClass bound)) return Boxed("class " + bound.Name, value => ReadObject(value, bound.Handle), WriteObject);
        if (typeof(Task).IsAssignableFrom(type)) return Unconvertible<object?>(type, ResultOf(type)?.Notation ?? "Nil");
        if (Nullable.GetUnderlyingType(type) is Type inner) return Boxed(Of(inner).OptionalNotation, Of(inner).ReadBoxed, Of(inner).WriteBoxed);
        if (type.IsEnum) {
            var members = Enum.GetNames(type).ToDictionary(name => name, name => Enum.Parse(type, name));
            string names = string.Join(" | ", members.Keys.Select(name => $"\"{name}\""));
            return Boxed(names,
                value => members.GetValueOrDefault(ReadString(value)) ?? throw new BideException("type", $"expected {names}, got \"{ReadString(value)}\""),
                value => WriteString(Enum.GetName(type, value) ?? throw new BideException("type", $"{value} is not a member of {type.Name}")));
        }
        Type? generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        if (generic == typeof(Dictionary<,>)) {
            Converter key = Of(type.GetGenericArguments()[0]), item = Of(type.GetGenericArguments()[1]);
            return Boxed($"Map<{key.Notation}, {item.Notation}>", value => ReadMap(value, type, key, item), value => WriteMap((IDictionary)value, key, item));
        }
        if (!type.IsSZArray && !ListTypes.Contains(generic)) return null;
        Converter element = Of(type.GetElementType() ?? type.GetGenericArguments()[0]);
        return Boxed($"List<{element.Notation}>", value => {
            Array items = ReadList(value, element);
            if (generic != typeof(List<>)) return items;
            var list = (IList)Activator.CreateInstance(type);
            foreach (object? each in items) list.Add(each);
            return list;
        }, value => WriteList((IEnumerable)value, element));
    }

    private Converter<T> Unconvertible<T>(Type type, string notation) {
        BideException Refusal() => new("type", $"{type.Name} belongs only in the signature of an async native");
        return new(vm, notation, value => throw Refusal(), value => throw Refusal(), type: type);
    }

    private void AddStruct<T>(string notation, Func<ulong, T> read, Func<T, ulong> write, Func<nuint, T>? argument = null, Func<T, int>? give = null)
        where T : struct {
        Add(new Converter<T>(vm, notation, read, write, argument, give));
        Add(new Converter<T?>(vm, notation + "?", value => read(value), value => write(value!.Value)));
    }

    // Bide has checked an argument against the notation, so narrowing one loses nothing.
    private void AddNumber<T>(string notation, Func<ulong, T> read, Func<double, T> narrow, Func<T, double> widen) where T : struct =>
        AddStruct(notation, read, number => C.bide_number(widen(number)), index => narrow(C.bide_argument_number(vm.Pointer, index)),
            number => C.bide_give_number(vm.Pointer, widen(number)));

    private void AddInteger<T>(string notation, long least, long most, Func<double, T> narrow, Func<T, double> widen) where T : struct =>
        AddNumber(notation, value => narrow(ReadInteger(value, least, most)), narrow, widen);

    public ScriptType TypeOf(ulong value) {
        vm.Check(C.bide_type_of(vm.Pointer, value, out ScriptType type));
        return type;
    }

    private ulong Expect(ulong value, ScriptType type, ScriptType? other = null) =>
        TypeOf(value) == type || TypeOf(value) == other ? value : throw new BideException("type", $"expected a {type}, got {TypeOf(value)}");

    private ulong Copy(ulong value) {
        vm.Check(C.bide_copy(vm.Pointer, value, out ulong copy));
        return copy;
    }

    private ulong WriteValue(Value value) => value.Vm == vm ? Copy(value.Handle) : throw new BideException("usage", "the Value is another VM's");

    private bool ReadBool(ulong value) {
        vm.Check(C.bide_read_bool(vm.Pointer, value, out int truth));
        return truth != 0;
    }

    private double ReadNumber(ulong value) {
        vm.Check(C.bide_read_number(vm.Pointer, value, out double number));
        return number;
    }

    private static float ToFloat(double number) =>
        double.IsFinite(number) && float.IsInfinity((float)number) ? throw new BideException("type", $"{number} is too large for a float") : (float)number;

    private long ReadInteger(ulong value, long least, long most) {
        vm.Check(C.bide_read_integer(vm.Pointer, value, out long integer));
        return integer >= least && integer <= most ? integer : throw new BideException("type", $"expected a whole Number from {least} to {most}, got {integer}");
    }

    private ulong WriteInteger(long integer) {
        vm.Check(C.bide_integer(vm.Pointer, integer, out ulong value));
        return value;
    }

    private string ReadString(ulong value) {
        vm.Check(C.bide_read_string(vm.Pointer, value, out byte* text, out nuint size));
        return Utf8.Read(text, size);
    }

    private ulong WriteString(string text) {
        using var bytes = Utf8.Exact(text);
        vm.Check(C.bide_string(vm.Pointer, bytes.Bytes, bytes.Size, out ulong value));
        return value;
    }

    private Vector3 ReadVec(ulong value, nuint size) {
        double* parts = stackalloc double[3];
        vm.Check(C.bide_read_vec(vm.Pointer, value, parts, out nuint count));
        if (count != size) throw new BideException("type", $"expected a Vec of {size} parts, got one of {count}");
        return new(ToFloat(parts[0]), ToFloat(parts[1]), ToFloat(parts[2]));
    }

    private ulong WriteVec(Vector3 vec, nuint size) {
        double* parts = stackalloc double[] { vec.X, vec.Y, vec.Z };
        vm.Check(C.bide_vec(vm.Pointer, parts, size, out ulong value));
        return value;
    }

    public bool IsGone(ulong value) {
        if (TypeOf(value) != ScriptType.Object) return false;
        vm.Check(C.bide_object_serial(vm.Pointer, value, out ulong serial));
        return serial == 0;
    }

    private object? ReadObject(ulong value, ulong? expected) {
        if (IsGone(value)) return null;
        if (expected is not ulong type) vm.Check(C.bide_class_of(vm.Pointer, value, out type));
        vm.Check(C.bide_read_object(vm.Pointer, value, type, out ulong pointer));
        return vm.Objects[pointer];
    }

    private ulong WriteObject(object target) {
        vm.Check(C.bide_object(vm.Pointer, vm.Objects.ClassOf(target).Handle, vm.Objects.Add(target), out ulong value));
        return value;
    }

    private object? ReadItem(ulong container, ulong key, Converter converter) {
        vm.Check(C.bide_get(vm.Pointer, container, key, out ulong item));
        using var held = new Vm.Held(vm, item);
        return converter.ReadBoxed(item);
    }

    private Array ReadList(ulong list, Converter element) {
        vm.Check(C.bide_size(vm.Pointer, Expect(list, ScriptType.List), out nuint size));
        var items = Array.CreateInstance(element.Type, checked((int)size));
        for (int index = 0; index < items.Length; index++) {
            try {
                items.SetValue(ReadItem(list, C.bide_number(index), element), index);
            } catch (BideException error) {
                throw new BideException(error.Kind, $"item {index}: {error.Message}");
            }
        }
        return items;
    }

    private IDictionary ReadMap(ulong map, Type type, Converter key, Converter item) {
        vm.Check(C.bide_keys(vm.Pointer, Expect(map, ScriptType.Map, ScriptType.Instance), out ulong keys));
        using var heldKeys = new Vm.Held(vm, keys);
        vm.Check(C.bide_size(vm.Pointer, keys, out nuint size));
        var result = (IDictionary)Activator.CreateInstance(type);
        for (nuint index = 0; index < size; index++) {
            vm.Check(C.bide_get(vm.Pointer, keys, C.bide_number(index), out ulong each));
            using var held = new Vm.Held(vm, each);
            object name = key.ReadBoxed(each) ?? throw new BideException("type", "a key of the Map is a gone Object");
            try {
                result[name] = ReadItem(map, each, item);
            } catch (BideException error) {
                throw new BideException(error.Kind, $"key {name}: {error.Message}");
            }
        }
        return result;
    }

    private Vm.Held WriteItem(object? item, Converter converter) {
        try {
            if (++nesting > DeepestNesting) throw new BideException("argument", $"the collection holds itself, or is over {DeepestNesting} deep");
            return new(vm, converter.WriteBoxed(item));
        } finally {
            nesting--;
        }
    }

    private ulong WriteList(IEnumerable items, Converter element) {
        vm.Check(C.bide_list(vm.Pointer, null, 0, out ulong list));
        using var held = new Vm.Held(vm, list);
        foreach (object? each in items) {
            using var item = WriteItem(each, element);
            vm.Check(C.bide_push(vm.Pointer, list, item.Handle));
        }
        return Copy(list);
    }

    private ulong WriteMap(IDictionary entries, Converter key, Converter item) {
        vm.Check(C.bide_map(vm.Pointer, out ulong map));
        using var held = new Vm.Held(vm, map);
        foreach (DictionaryEntry entry in entries) {
            using Vm.Held name = WriteItem(entry.Key, key), value = WriteItem(entry.Value, item);
            vm.Check(C.bide_set(vm.Pointer, map, name.Handle, value.Handle));
        }
        return Copy(map);
    }

    private object? ReadAny(ulong value) => TypeOf(value) switch {
        ScriptType.Nil => null,
        ScriptType.Bool => ReadBool(value),
        ScriptType.Number => ReadNumber(value),
        ScriptType.String => ReadString(value),
        ScriptType.Object => ReadObject(value, null),
        ScriptType.Text => Of<Text>().Read(value),
        ScriptType.Process => Of<Process>().Read(value),
        _ => Of<Value>().Read(value),
    };

    private ulong WriteAny(object? value) {
        Type type = value!.GetType();
        if (vm.Objects.NearestClass(type) != null) return WriteObject(value);
        if (type == typeof(object)) throw new BideException("type", "a plain object cannot pass to scripts");
        if (Find(type) is Converter converter) return converter.WriteBoxed(value);
        if (value is IDictionary entries) return WriteMap(entries, Of<object>(), Of<object>());
        return value is IEnumerable items ? WriteList(items, Of<object>()) : Of(type).WriteBoxed(value);
    }
}
