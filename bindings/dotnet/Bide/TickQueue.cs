namespace Bide;

/// <summary>What follows an `await`, as it waits for the thread that ticks. Only one of NextTick has a token.</summary>
internal readonly struct Posted(long number, SendOrPostCallback callback, object? state, CancellationToken? token) {
    public long Number => number;
    public bool AwaitsTick => token != null;
    public bool IsInterrupted => token?.IsCancellationRequested == true;

    public Posted Interrupted() => new(number, callback, state, new CancellationToken(canceled: true));

    public void Run() => callback(state);
}

/// <summary>Runs what is posted to the contexts of one VM, in the order of posting.</summary>
internal sealed class TickQueue(Vm vm) {
    // Its lock guards the contexts' queues too. A turn stays here when what it was for has run early or been dropped.
    private readonly Queue<(TickContext Context, long Number)> turns = new();
    private readonly SynchronizationContext afterClose = SynchronizationContext.Current ?? new();
    private long lastNumber;
    private bool isClosed;

    /// <summary>Whether the wait for a tick that now goes on must throw.</summary>
    public bool IsInterrupting { get; private set; }

    public void Post(TickContext context, SendOrPostCallback callback, object? state, CancellationToken? token) {
        lock (turns) {
            if (isClosed) {
                afterClose.Post(callback, state);
            } else {
                context.Posted.Enqueue(new(++lastNumber, callback, state, token));
                turns.Enqueue((context, lastNumber));
            }
        }
    }

    /// <summary>What is posted meanwhile waits for the next tick.</summary>
    public void RunPosted() {
        int count;
        lock (turns) count = turns.Count;
        for (; count > 0 && (isClosed || !vm.IsDisposed); count--) {
            TickContext context;
            Posted next;
            lock (turns) {
                (context, long number) = turns.Dequeue();
                if (!context.Posted.TryPeek(out next) || next.Number != number) continue;
                context.Posted.Dequeue();
            }
            Run(context, next);
        }
    }

    /// <summary>Lets cancelled work tidy up without waiting for a tick.</summary>
    public void RunCancelled(TickContext context) {
        List<Posted> ready = [];
        lock (turns) {
            for (int count = context.Posted.Count; count > 0; count--) {
                Posted next = context.Posted.Dequeue();
                if (next.AwaitsTick ? next.IsInterrupted : context.IsCancelled) ready.Add(next);
                else context.Posted.Enqueue(next);
            }
        }
        foreach (Posted next in ready) Run(context, next);
    }

    public void RunCancelled() {
        foreach (TickContext context in Contexts()) RunCancelled(context);
    }

    /// <summary>Keeps natives from going on in a world that is not theirs. A wait for a tick can be made to throw, but no other can.</summary>
    public void AbandonNatives() {
        lock (turns) {
            foreach (TickContext context in Contexts().Where(each => each.IsOfUnfinishedWork)) {
                for (int count = context.Posted.Count; count > 0; count--) {
                    if (context.Posted.Dequeue() is { AwaitsTick: true } next) context.Posted.Enqueue(next.Interrupted());
                }
            }
        }
    }

    public void Close() {
        lock (turns) isClosed = true;
        RunPosted();
    }

    private TickContext[] Contexts() {
        lock (turns) return turns.Select(turn => turn.Context).Distinct().ToArray();
    }

    private void Run(TickContext context, Posted posted) {
        using var installed = context.Install();
        bool before = IsInterrupting;
        IsInterrupting = posted.IsInterrupted;
        try {
            posted.Run();
        } catch (Exception exception) {
            vm.Tell(BideException.Around(exception));
        } finally {
            IsInterrupting = before;
        }
    }
}
