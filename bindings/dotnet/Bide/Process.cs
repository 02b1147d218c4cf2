namespace Bide;

/// <summary>Where a process stands.</summary>
public enum ProcessState {
    /// <summary>It is running now.</summary>
    Running,
    /// <summary>It will run in the next tick.</summary>
    Ready,
    /// <summary>It waits for something.</summary>
    Locked,
    /// <summary>It is a listener between events.</summary>
    Listening,
    /// <summary>It has ended with a result.</summary>
    Finished,
    /// <summary>It has ended with an error.</summary>
    Failed,
    /// <summary>It was ended from outside.</summary>
    Cancelled,
}

/// <summary>A started script or a call. Disposing of this does not stop it.</summary>
public sealed class Process : Value {
    internal Process(Vm vm, ulong handle) : base(vm, handle) { }

    /// <summary>It outlasts a load. See <see cref="Vm.FindProcess"/>.</summary>
    public ulong Number {
        get {
            using var scope = Vm.Enter();
            Vm.Check(C.bide_process_number(Vm.Pointer, Handle, out ulong number));
            return number;
        }
    }

    /// <summary>Where it stands.</summary>
    public ProcessState State {
        get {
            using var scope = Vm.Enter();
            Vm.Check(C.bide_process_state(Vm.Pointer, Handle, out ProcessState state));
            return state;
        }
    }

    /// <summary>Whether it has yet to end.</summary>
    public bool IsAlive => State < ProcessState.Finished;

    /// <summary>
    /// Gives its result or its error at the end of the tick in which it ends. The task is cancelled with the process,
    /// by a load, and when the VM is disposed.
    /// </summary>
    /// <remarks>A Process is not itself awaitable, or C# would warn of each Start that nothing awaits.</remarks>
    public Task<Value> AsTask() {
        using var scope = Vm.Enter();
        return Vm.Tasks.Await(this);
    }

    /// <summary>Ends it, and runs its <c>defer</c> blocks.</summary>
    public void Cancel() => Direct(C.bide_cancel);

    /// <summary>Holds it. Pauses nest. An async native that it waits for goes on.</summary>
    public void Pause() => Direct(C.bide_pause);

    /// <summary>Undoes one pause.</summary>
    public void Resume() => Direct(C.bide_resume);

    /// <summary>Has the next tick fast-forward it.</summary>
    public void Skip() => Direct(C.bide_skip);

    /// <summary>Returns it to the usual pace.</summary>
    public void EndSkip() => Direct(C.bide_end_skip);

    private void Direct(Func<IntPtr, ulong, int> direct) {
        using var scope = Vm.Enter();
        Vm.Check(direct(Vm.Pointer, Handle));
    }
}
