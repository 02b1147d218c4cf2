namespace Bide;

public sealed unsafe partial class Vm {
    private bool isTicking;

    /// <summary>Runs what async natives have waiting, then moves time on and runs the scripts that are ready.</summary>
    public void Tick(double seconds) {
        if (!double.IsFinite(seconds) || seconds < 0)
            throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "The time must be finite, and not negative.");
        using (Enter()) {
            if (isTicking || depth > 1) throw new BideException("usage", "Tick cannot be called inside a native or a callback");
            isTicking = true;
            try {
                Tasks.BeforeTick(seconds);
                if (!isDisposed) Check(C.bide_tick(Pointer, seconds));
            } finally {
                isTicking = false;
            }
        }
        Tasks.Settle();
    }

    /// <summary>Starts a script, and runs it until it first locks. It sees the owner as <c>self</c>.</summary>
    public Process Start(string script, object? owner = null, object? args = null) {
        using var scope = Enter();
        using var name = Utf8.Name(script);
        using Held self = Hold(owner), given = Hold(args);
        Check(C.bide_start(Pointer, name.Bytes, self.Handle, given.Handle, out ulong process));
        return new(this, process);
    }

    /// <summary>A top-level function of a script, as <c>import</c> gives it.</summary>
    public Value FindFunction(string script, string name) {
        using var scope = Enter();
        using Utf8 file = Utf8.Name(script), function = Utf8.Name(name);
        Check(C.bide_find_function(Pointer, file.Bytes, function.Bytes, out ulong found));
        return new(this, found);
    }

    /// <summary>The living process with that <see cref="Process.Number"/>, as after a load.</summary>
    public Process FindProcess(ulong number) {
        using var scope = Enter();
        Check(C.bide_find_process(Pointer, number, out ulong process));
        return new(this, process);
    }

    /// <summary>Every living process.</summary>
    public IReadOnlyList<Process> Processes() {
        using var scope = Enter();
        Check(C.bide_processes(Pointer, out ulong list));
        return Take<Process[]>(list);
    }

    /// <summary>Reads what scripts call <c>$name</c>.</summary>
    public T GetGlobal<T>(string name) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        Check(C.bide_global(Pointer, text.Bytes, out ulong value));
        return Take<T>(value);
    }

    /// <summary>Sets what scripts call <c>$name</c>.</summary>
    public void SetGlobal<T>(string name, T value) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        using var held = Hold(value);
        Check(C.bide_set_global(Pointer, text.Bytes, held.Handle));
    }

    /// <summary>Raises a global event. Those who wait for it go on in the next tick.</summary>
    public void Raise(string name) => Raise<object?>(name, null);

    /// <inheritdoc cref="Raise(string)"/>
    public void Raise<T>(string name, T payload) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        using var held = Hold(payload);
        Check(C.bide_raise(Pointer, text.Bytes, held.Handle));
    }

    /// <summary>Raises an event on an object. Those who wait for it go on in the next tick.</summary>
    public void RaiseOn(object target, string name) => RaiseOn<object?>(target, name, null);

    /// <inheritdoc cref="RaiseOn(object, string)"/>
    public void RaiseOn<T>(object target, string name, T payload) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        using var held = Hold(payload);
        BoundClass type = Objects.ClassOf(target);
        if (Objects.TryFind(target, out ulong pointer)) Check(C.bide_raise_on(Pointer, type.Handle, pointer, text.Bytes, held.Handle));
    }

    /// <summary>Inside a native with no result, locks the script until the global event is raised. Its payload is the call's result.</summary>
    public void Lock(string name) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        Check(C.bide_lock(Pointer, text.Bytes));
    }

    /// <summary>The same for an event on an object.</summary>
    public void LockOn(object target, string name) {
        using var scope = Enter();
        using var text = Utf8.Name(name);
        Check(C.bide_lock_on(Pointer, Objects.ClassOf(target).Handle, Objects.Add(target), text.Bytes));
    }

    /// <summary>Inside a native with no result, locks the script for that much game time.</summary>
    public void Wait(double seconds) {
        using var scope = Enter();
        Check(C.bide_wait(Pointer, seconds));
    }

    /// <summary>Inside a native, whether its script is being skipped.</summary>
    public bool IsSkipping {
        get {
            using var scope = Enter();
            return C.bide_skipping(Pointer) != 0;
        }
    }

    /// <summary>Await this to go on in the next tick, and get that tick's seconds.</summary>
    public NextTick NextTick(CancellationToken cancellation) => new(this, cancellation);

    /// <summary>Sets the language of lines, such as "pt-BR". Its catalogues are in <c>locale/</c>.</summary>
    public void SetLanguage(string language) {
        using var scope = Enter();
        using var text = Utf8.Name(language);
        Check(C.bide_set_language(Pointer, text.Bytes));
    }

    /// <summary>How many script values and tickets C# holds, to find a leak.</summary>
    public int HandlesHeld() {
        using var scope = Enter();
        Check(C.bide_handles_held(Pointer, out nuint count));
        return (int)count;
    }
}
