using System.Runtime.CompilerServices;

namespace Bide;

/// <summary>Brings what follows an `await` in a native back to the thread that ticks.</summary>
internal sealed class TickContext(Vm vm) : SynchronizationContext {
    private readonly Queue<(SendOrPostCallback Callback, object? State)> posted = new();
    private readonly SynchronizationContext afterClose = Current ?? new();
    private bool isClosed;

    public override SynchronizationContext CreateCopy() => this;

    public override void Post(SendOrPostCallback callback, object? state) {
        lock (posted) {
            if (isClosed) afterClose.Post(callback, state);
            else posted.Enqueue((callback, state));
        }
    }

    public Installed Install() {
        var installed = new Installed(Current);
        SetSynchronizationContext(this);
        return installed;
    }

    /// <summary>What is posted meanwhile waits for the next tick.</summary>
    public void RunPosted() {
        int count;
        lock (posted) count = posted.Count;
        if (count == 0) return;
        using var installed = Install();
        for (; count > 0; count--) {
            (SendOrPostCallback Callback, object? State) next;
            // A callback that loads has run the rest.
            lock (posted) if (!posted.TryDequeue(out next)) return;
            try {
                next.Callback(next.State);
            } catch (Exception exception) {
                vm.Tell(BideException.Around(exception));
            }
        }
    }

    public void Close() {
        lock (posted) isClosed = true;
        RunPosted();
    }

    public readonly ref struct Installed(SynchronizationContext? before) {
        public void Dispose() => SetSynchronizationContext(before);
    }
}

/// <summary>What <see cref="Vm.NextTick"/> gives, to be awaited.</summary>
public readonly struct NextTick : INotifyCompletion {
    private readonly Vm vm;
    private readonly CancellationToken cancellation;

    internal NextTick(Vm vm, CancellationToken cancellation) => (this.vm, this.cancellation) = (vm, cancellation);

    /// <summary>Whether there is no tick to wait for.</summary>
    public bool IsCompleted => vm.IsDisposed || cancellation.IsCancellationRequested;

    /// <summary>For <c>await</c>.</summary>
    public NextTick GetAwaiter() => this;

    /// <inheritdoc/>
    public void OnCompleted(Action continuation) => vm.Tasks.Context.Post(static state => ((Action)state)(), continuation);

    /// <summary>The seconds of the tick. It throws if the token is cancelled, or the VM disposed.</summary>
    public double GetResult() => IsCompleted ? throw new OperationCanceledException(cancellation) : vm.Tasks.Seconds;
}
