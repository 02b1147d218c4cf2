using System.Runtime.CompilerServices;

namespace Bide;

/// <summary>Brings what follows an `await` back to the thread that ticks. Each call of a native has its own, and the game has one with no work.</summary>
internal sealed class TickContext(TickQueue queue, Work? work) : SynchronizationContext {
    public readonly Queue<Posted> Posted = new();

    public TickQueue Queue => queue;
    public bool IsCancelled => work?.Token.IsCancellationRequested == true;

    /// <summary>What a native leaves running once it has given its result is the game's own.</summary>
    public bool IsOfUnfinishedWork => work is { Ticket: not 0 } || IsCancelled;

    public override SynchronizationContext CreateCopy() => this;

    public override void Post(SendOrPostCallback callback, object? state) => queue.Post(this, callback, state, null);

    public Installed Install() {
        var installed = new Installed(Current);
        SetSynchronizationContext(this);
        return installed;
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
    public void OnCompleted(Action continuation) => vm.Tasks.Queue.Post(vm.Tasks.CurrentContext, static state => ((Action)state)(), continuation, cancellation);

    /// <summary>The seconds of the tick. It throws if the token is cancelled or the VM disposed, and in a native that a load has ended.</summary>
    public double GetResult() => IsCompleted || vm.Tasks.Queue.IsInterrupting ? throw new OperationCanceledException(cancellation) : vm.Tasks.Seconds;
}
