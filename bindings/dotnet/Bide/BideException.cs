namespace Bide;

/// <summary>An error from Bide. A native may throw one to choose the kind that the script catches.</summary>
public sealed class BideException : Exception {
    /// <summary>Makes an error of one of the language's kinds, such as "argument".</summary>
    public BideException(string kind, string message) : base(message) => (Kind, Text) = (kind, $"{kind} error: {message}");

    private BideException(string kind, string message, string text, Exception? cause) : base(message, cause) =>
        (Kind, Text) = (kind, text);

    /// <summary>Such as "compile", "type", "save" or "native".</summary>
    public string Kind { get; }

    /// <summary>All of it for a person: the place, the message, the source line and the script's trace.</summary>
    public string Text { get; }

    /// <summary>The script's file, or "" if the error has no place.</summary>
    public string File { get; private set; } = "";

    /// <summary>The line in that file, or 0.</summary>
    public int Line { get; private set; }

    /// <summary>The number of the process that failed, or 0.</summary>
    public ulong ProcessNumber { get; private set; }

    /// <inheritdoc/>
    public override string ToString() => string.Join("\n", Text, InnerException, StackTrace).TrimEnd();

    internal static BideException Around(Exception cause) => new("native", Describe(cause), $"native error: {Describe(cause)}", cause);

    internal static string Describe(Exception exception) {
        try {
            return exception is BideException ? exception.Message : $"{exception.GetType().Name}: {exception.Message}";
        } catch (Exception) {
            // Message is the game's own code, and this runs where nothing may be thrown.
            return exception.GetType().Name;
        }
    }

    internal static unsafe BideException From(Vm vm, C.Error* error) {
        string message = Utf8.Read(error->Message, error->MessageSize);
        Exception? cause = vm.LastThrown is { } thrown && message.EndsWith(Describe(thrown), StringComparison.Ordinal) ? thrown : null;
        var made = new BideException(Utf8.Read(error->Kind), message, Utf8.Read(error->Text, error->TextSize).TrimEnd(), cause) {
            ProcessNumber = error->Process,
        };
        if (vm.Pointer == IntPtr.Zero || C.bide_error_report(vm.Pointer, error, out ulong handle) != 0) return made;
        using var report = new Report(vm, handle);
        static (string File, int Line) Place(Report item) => (item.Text("file"), (int)item.Integer("line"));
        var places = report.List("diagnostics", Place).Concat(report.List("trace", Place));
        (made.File, made.Line) = places.Where(place => place.Line != 0).DefaultIfEmpty(("", 0)).First();
        return made;
    }
}
