namespace Bide;

/// <summary>One call of an async native.</summary>
#pragma warning disable CA1001 // A source with no timer holds nothing, and the game may keep its token.
internal sealed class Work(Native native) {
#pragma warning restore CA1001
    public readonly CancellationTokenSource Cancellation = new();
    public Task? Task;
    private TickContext? context;

    /// <summary>Zero once the work is over.</summary>
    public ulong Ticket;
    public ulong Process;

    /// <summary>Handles to the arguments that a save held, until the native has been restarted.</summary>
    public List<ulong>? Arguments;

    public Native Native => native;
    public CancellationToken Token => Cancellation.Token;
    public TickContext Context => context ??= new(native.Vm.Tasks.Queue, this);
}

/// <summary>Joins tasks to tickets, and processes to tasks. Each tick asks them, so no other thread touches the VM.</summary>
internal sealed unsafe class Tasks(Vm vm) {
    // The game's code may begin or cancel work while this list is walked, so it only shrinks at the start of a tick.
    private readonly List<Work> works = [];
    private readonly Dictionary<ulong, List<Work>> byProcess = [];
    private readonly List<(Process Process, TaskCompletionSource<Value> Source)> awaited = [];
    private TickContext? gameContext;

    public TickQueue Queue { get; } = new(vm);
    public TickContext CurrentContext =>
        SynchronizationContext.Current is TickContext current && current.Queue == Queue ? current : gameContext ??= new(Queue, null);
    public Dictionary<string, Native> Natives { get; } = [];
    public double Seconds { get; private set; }
    public bool IsRestarting { get; private set; }

    public void Begin(Native native) {
        var work = new Work(native);
        Run(work);
        if (work.Task!.IsCompleted) {
            using var result = ResultOf(work);
            vm.Check(C.bide_give(vm.Pointer, result.Handle));
        } else if (C.bide_ticket(vm.Pointer, out work.Ticket) == 0) {
            Add(work, NumberOf(C.bide_caller(vm.Pointer)));
        } else {
            // The script cannot lock here, and has been given the error.
            Cancel(work);
        }
    }

    public void BeforeTick(double seconds) {
        Seconds = seconds;
        works.RemoveAll(static work => work.Ticket == 0);
        // Work that restarts and awaits the next tick gets this one, as it would have without the load.
        for (int index = 0; index < works.Count && !vm.IsDisposed; index++) {
            if (works[index] is { Ticket: not 0, Arguments: not null } work) Restart(work);
        }
        Queue.RunPosted();
        Deliver();
    }

    /// <summary>Opens the lock of each task that is done.</summary>
    public void Deliver() {
        for (int index = 0; index < works.Count; index++) {
            if (works[index] is not { Ticket: not 0, Task.IsCompleted: true } work || CancelIfAbandoned(work)) continue;
            try {
                using var result = ResultOf(work);
                vm.Check(C.bide_ticket_complete(vm.Pointer, work.Ticket, result.Handle));
                End(work);
            } catch (Exception exception) {
                Fail(work, exception);
            }
        }
    }

    public void CancelAbandonedByCaller() {
        if (byProcess.Count == 0 || !byProcess.TryGetValue(NumberOf(C.bide_caller(vm.Pointer)), out List<Work> own)) return;
        foreach (Work work in own.ToArray()) CancelIfAbandoned(work);
    }

    public Task<Value> Await(Process process) {
        var source = new TaskCompletionSource<Value>();
        if (process.IsAlive) awaited.Add((new(vm, vm.Converters.Of<Process>().Write(process)), source));
        else Finish(process, source);
        return source.Task;
    }

    /// <summary>Follows a tick. What awaits a process goes on outside the VM, so that it may tick, save or load.</summary>
    public void Settle() {
        if (vm.IsDisposed || works.Count + awaited.Count == 0) return;
        List<(Process Process, TaskCompletionSource<Value> Source)>? ended = null;
        using (vm.Enter()) {
            // No cancel handler runs for a call whose Object is gone.
            for (int index = 0; index < works.Count; index++) CancelIfAbandoned(works[index]);
            if (vm.IsDisposed) return;
            int kept = 0;
            for (int index = 0; index < awaited.Count; index++) {
                if (awaited[index].Process.IsAlive) awaited[kept++] = awaited[index];
                else (ended ??= []).Add(awaited[index]);
            }
            awaited.RemoveRange(kept, awaited.Count - kept);
        }
        if (ended == null) return;
        // All results are read first, as what awaits one may load, or dispose of the VM.
        var outcomes = ended.Select(each => Await(each.Process)).ToList();
        foreach (var (process, _) in ended) process.Dispose();
        foreach (var (source, outcome) in ended.Zip(outcomes, (each, outcome) => (each.Source, outcome))) {
            if (outcome.IsCanceled) source.SetCanceled();
            else if (outcome.IsFaulted) source.SetException(outcome.Exception.InnerExceptions);
            else source.SetResult(outcome.Result);
        }
    }

    /// <summary>Takes up the locks of a save that has just been loaded, and cancels all that came before it.</summary>
    public void AfterLoad() {
        Work[] before = [.. works];
        vm.Check(C.bide_pending_locks(vm.Pointer, out ulong handle));
        using (var report = new Report(vm, handle)) {
            foreach (Work? work in report.List("locks", Restored)) {
                if (work != null) Add(work, work.Process);
            }
        }
        CancelAll(before);
    }

    public void Close() {
        CancelAll([.. works]);
        Queue.Close();
    }

    private Work? Restored(Report item) {
        if (!Natives.TryGetValue(item.Text("native"), out Native native)) return null;
        using var process = new Vm.Held(vm, item.Handle("process"));
        return new(native) {
            Ticket = item.Handle("ticket"), Process = NumberOf(process.Handle), Arguments = item.List("arguments", each => each.Handle("value")),
        };
    }

    private void Restart(Work work) {
        if (CancelIfAbandoned(work)) return;
        try {
            if (!work.Native.Restarts)
                throw new BideException("native", "the call was under way when the game was saved, and the native is not bound with NativeOptions.RestartAfterLoad");
            Body body = work.Native.Function;
            for (int index = 0; index < Math.Min(work.Arguments!.Count, body.Parameters.Length); index++) {
                if (vm.Converters.IsGone(work.Arguments[index]) && !body.TakesNull(index))
                    throw new BideException("gone", "the call cannot go on after the load, as an Object that it was given is gone");
            }
            Run(work);
            ReleaseArguments(work);
        } catch (Exception exception) {
            Fail(work, exception);
        }
    }

    private void Run(Work work) {
        using var installed = work.Context.Install();
        bool before = IsRestarting;
        IsRestarting = work.Arguments != null;
        try {
            work.Native.Function.Run(work);
        } finally {
            IsRestarting = before;
        }
    }

    private Vm.Held ResultOf(Work work) {
        work.Task!.GetAwaiter().GetResult();
        Type type = work.Native.Function.Result!.Type;
        return new(vm, vm.Converters.ResultOf(type)?.WriteBoxed(type.GetProperty(nameof(Task<int>.Result)).GetValue(work.Task)) ?? C.Nil);
    }

    private void Finish(Process process, TaskCompletionSource<Value> source) {
        if (process.State == ProcessState.Cancelled) source.SetCanceled();
        else if (C.bide_process_result(vm.Pointer, process.Handle, out ulong result) == 0) source.SetResult(new(vm, result));
        else source.SetException(BideException.From(vm, C.bide_last_error(vm.Pointer)));
    }

    private ulong NumberOf(ulong process) {
        vm.Check(C.bide_process_number(vm.Pointer, process, out ulong number));
        return number;
    }

    private void Add(Work work, ulong process) {
        work.Process = process;
        works.Add(work);
        if (!byProcess.TryGetValue(process, out List<Work> own)) byProcess.Add(process, own = []);
        own.Add(work);
    }

    private void End(Work work) {
        if (work.Ticket == 0) return;
        vm.Release(work.Ticket);
        work.Ticket = 0;
        ReleaseArguments(work);
        List<Work> own = byProcess[work.Process];
        own.Remove(work);
        if (own.Count == 0) byProcess.Remove(work.Process);
    }

    private void ReleaseArguments(Work work) {
        work.Arguments?.ForEach(vm.Release);
        work.Arguments = null;
    }

    private void Fail(Work work, Exception exception) {
        vm.LastThrown = exception;
        using var message = Utf8.Message($"{work.Native.Name}: {BideException.Describe(exception)}");
        if (work.Ticket != 0) _ = C.bide_ticket_fail(vm.Pointer, work.Ticket, message.Bytes, message.Size);
        End(work);
    }

    private bool CancelIfAbandoned(Work work) {
        if (work.Ticket == 0 || (C.bide_ticket_pending(vm.Pointer, work.Ticket, out int isPending) == 0 && isPending != 0)) return false;
        End(work);
        Cancel(work);
        return true;
    }

    private void CancelAll(Work[] all) {
        Work[] living = all.Where(work => work.Ticket != 0).ToArray();
        var processes = awaited.ToArray();
        awaited.Clear();
        Queue.AbandonNatives();
        foreach (Work work in living) End(work);
        foreach (Work work in living) Cancel(work);
        // The old work tidies up before any new begins.
        Queue.RunCancelled();
        foreach (var (process, source) in processes) {
            process.Dispose();
            source.SetCanceled();
        }
        // A native may have awaited one of those.
        Queue.RunCancelled();
    }

    private void Cancel(Work work) {
        try {
            work.Cancellation.Cancel();
        } catch (AggregateException thrown) {
            foreach (Exception exception in thrown.InnerExceptions) vm.Tell(BideException.Around(exception));
        }
        Queue.RunCancelled(work.Context);
    }
}
