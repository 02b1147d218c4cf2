namespace Bide;

/// <summary>Reads the fields of a C report, whose handle it owns.</summary>
internal readonly unsafe struct Report(Vm vm, ulong handle) : IDisposable {
    public string Text(string field) {
        using var name = Utf8.Name(field);
        vm.Check(C.bide_report_text(vm.Pointer, handle, name.Bytes, out byte* text, out nuint size));
        return Utf8.Read(text, size);
    }

    public ulong Integer(string field) {
        using var name = Utf8.Name(field);
        vm.Check(C.bide_report_integer(vm.Pointer, handle, name.Bytes, out ulong integer));
        return integer;
    }

    public ulong Handle(string field) {
        using var name = Utf8.Name(field);
        vm.Check(C.bide_report_value(vm.Pointer, handle, name.Bytes, out ulong value));
        return value;
    }

    public List<T> List<T>(string field, Func<Report, T> read) {
        using var name = Utf8.Name(field);
        vm.Check(C.bide_report_count(vm.Pointer, handle, name.Bytes, out nuint count));
        var items = new List<T>();
        for (nuint index = 0; index < count; index++) {
            vm.Check(C.bide_report_item(vm.Pointer, handle, name.Bytes, index, out ulong found));
            using var item = new Report(vm, found);
            items.Add(read(item));
        }
        return items;
    }

    public string Json() {
        vm.Check(C.bide_report_json(vm.Pointer, handle, out ulong bytes));
        return System.Text.Encoding.UTF8.GetString(vm.TakeBytes(bytes));
    }

    public void Dispose() => vm.Release(handle);
}
