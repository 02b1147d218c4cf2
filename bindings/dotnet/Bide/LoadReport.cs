namespace Bide;

/// <summary>What a load or a reload did.</summary>
public sealed class LoadReport {
    internal LoadReport(Report report, Func<ulong, string?> idOf) {
        List<string> Names(string field) => report.List(field, item => item.Text("name"));
        Processes = report.List("processes", item => new ProcessFate(item));
        UnmatchedObjects = report.List("unmatched_objects", item => $"{item.Text("class_name")} {idOf(item.Integer("pointer"))}".TrimEnd());
        MissingNatives = Names("missing_natives");
        MissingClasses = Names("missing_classes");
        MissingScripts = Names("missing_scripts");
        ChangedScripts = Names("changed_scripts");
        ScriptErrors = report.List("script_errors", item => item.Text("text"));
        Json = report.Json();
    }

    /// <summary>What became of processes.</summary>
    public IReadOnlyList<ProcessFate> Processes { get; }

    /// <summary>The class and id of each saved Object that was given no new object, and so is gone.</summary>
    public IReadOnlyList<string> UnmatchedObjects { get; }

    /// <summary>The natives that the save uses, and that are not bound.</summary>
    public IReadOnlyList<string> MissingNatives { get; }

    /// <summary>The same for classes.</summary>
    public IReadOnlyList<string> MissingClasses { get; }

    /// <summary>The scripts that can no longer be found.</summary>
    public IReadOnlyList<string> MissingScripts { get; }

    /// <summary>The scripts that have been edited.</summary>
    public IReadOnlyList<string> ChangedScripts { get; }

    /// <summary>Why edited scripts do not compile.</summary>
    public IReadOnlyList<string> ScriptErrors { get; }

    /// <summary>The whole report, for a log.</summary>
    public string Json { get; }
}

/// <summary>What a load or a reload did to one process.</summary>
public sealed class ProcessFate {
    internal ProcessFate(Report item) =>
        (Number, Fate, File, Line, Reason) = (item.Integer("number"), item.Text("fate"), item.Text("file"), (int)item.Integer("line"), item.Text("reason"));

    /// <summary>The number of the process.</summary>
    public ulong Number { get; }

    /// <summary>"unchanged", "moved", "on_old_source" or "dropped".</summary>
    public string Fate { get; }

    /// <summary>The file that it is in.</summary>
    public string File { get; }

    /// <summary>The line that it is at.</summary>
    public int Line { get; }

    /// <summary>Why it could not move, or "".</summary>
    public string Reason { get; }
}
