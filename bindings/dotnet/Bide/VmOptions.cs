namespace Bide;

/// <summary>How a VM is made. It reads these once.</summary>
public sealed class VmOptions {
    /// <summary>The folder that holds the scripts.</summary>
    public string? Directory { get; set; }

    /// <summary>In place of a folder, gives the text of a script ("intro") or a catalogue ("locale/fr.po"), or null.</summary>
    public Func<string, string?>? Loader { get; set; }

    /// <summary>What <c>bide pack</c> made.</summary>
    public byte[]? Bundle { get; set; }

    /// <summary>Gets each line that a script prints. By default it goes to the console.</summary>
    public Action<string> OnPrint { get; set; } = Console.WriteLine;

    /// <summary>Gets each error that no script catches. By default it goes to the console's error stream.</summary>
    public Action<BideException> OnError { get; set; } = error => Console.Error.WriteLine(error.Text);

    /// <summary>The seed of the scripts' random numbers.</summary>
    public ulong Seed { get; set; }

    /// <summary>The steps that one process may take in a tick. Zero is 10,000,000.</summary>
    public ulong StepBudget { get; set; }

    /// <summary>The steps that all processes may take in a tick. Zero is no limit.</summary>
    public ulong TickBudget { get; set; }

    /// <summary>The bytes that scripts may use. Zero is no limit.</summary>
    public ulong MemoryCap { get; set; }

    /// <summary>The language that the scripts are written in.</summary>
    public string? SourceLanguage { get; set; }
}
