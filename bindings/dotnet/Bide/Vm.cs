using System.Collections.Concurrent;

namespace Bide;

/// <summary>Runs scripts. It belongs to one thread at a time. A call that fails throws a <see cref="BideException"/>.</summary>
public sealed unsafe partial class Vm : IDisposable {
    private readonly VmHandle handle = new();
    private readonly ConcurrentQueue<ulong> dropped = new();
    private readonly Func<string, string?>? loader;
    private readonly Action<BideException> onError;
    private volatile bool isDisposed;
    private bool isInLoader;
    private int thread, depth;

    /// <summary>Makes a VM with no natives.</summary>
    public Vm(VmOptions options) {
        if (options == null) throw new ArgumentNullException(nameof(options));
        (loader, onError, OnPrint) = (options.Loader, options.OnError, options.OnPrint);
        (Converters, Objects, Tasks) = (new(this), new(), new(this));
        using var directory = Utf8.OptionalName(options.Directory);
        using var language = Utf8.OptionalName(options.SourceLanguage);
        fixed (byte* bundle = options.Bundle) {
            var given = new C.Options {
                Size = (uint)sizeof(C.Options), User = handle.Refer(this), Seed = options.Seed,
                StepBudget = options.StepBudget, TickBudget = options.TickBudget, MemoryCap = options.MemoryCap,
                Loader = loader != null ? Callbacks.Load : default, Directory = directory.Bytes,
                Bundle = bundle, BundleSize = (nuint)(options.Bundle?.Length ?? 0), SourceLanguage = language.Bytes,
                OnPrint = Callbacks.Print, OnError = Callbacks.Error,
            };
            if (C.bide_vm_new(&given, out Pointer) != 0) throw LastThrown ?? new BideException("memory", "no memory");
        }
        handle.Own(Pointer);
    }

    internal IntPtr Pointer;
    internal readonly Converters Converters;
    internal readonly ObjectTable Objects;
    internal readonly Tasks Tasks;
    internal readonly Action<string> OnPrint;
    internal readonly List<Native> Natives = [];

    /// <summary>What the game's code last threw, to become the InnerException of the error that it causes.</summary>
    internal Exception? LastThrown;

    internal bool IsDisposed => isDisposed;

    /// <summary>
    /// Frees the VM, and cancels its tokens and awaited processes. Inside a callback, it does so once the call under
    /// way has returned, and no further native runs.
    /// </summary>
    public void Dispose() {
        isDisposed = true;
        if (TryEnter()) Leave();
    }

    /// <summary>Every use of the C VM is in a scope, which keeps it alive and keeps other threads out.</summary>
    internal Scope Enter() {
        ThrowIfDisposed();
        if (!TryEnter()) throw new InvalidOperationException("Another thread is using this VM.");
        if (Pointer == IntPtr.Zero || isInLoader) {
            Leave();
            ThrowIfDisposed();
            throw new InvalidOperationException("A loader cannot use the VM.");
        }
        // An outer call may still be using a handle whose Value has been dropped.
        while (depth == 1 && dropped.TryDequeue(out ulong value)) Release(value);
        return new(this);
    }

    internal void ThrowIfDisposed() {
        if (isDisposed) throw new ObjectDisposedException(nameof(Vm));
    }

    private bool TryEnter() {
        int current = Environment.CurrentManagedThreadId;
        if (thread != current && Interlocked.CompareExchange(ref thread, current, 0) != 0) return false;
        depth++;
        return true;
    }

    private void Leave() {
        if (depth == 1 && isDisposed && Pointer != IntPtr.Zero) {
            handle.Dispose();
            Pointer = IntPtr.Zero;
            Tasks.Close();
            Objects.Replace([]);
        }
        if (--depth == 0) Volatile.Write(ref thread, 0);
    }

    internal readonly ref struct Scope(Vm vm) {
        public void Dispose() => vm.Leave();
    }

    /// <summary>Releases a handle at the end of a block.</summary>
    internal readonly ref struct Held(Vm vm, ulong handle) {
        public ulong Handle => handle;

        public void Dispose() => vm.Release(handle);
    }

    internal Held Hold<T>(T value) => new(this, Converters.Of<T>().Write(value));

    internal T Take<T>(ulong value) {
        using var held = new Held(this, value);
        return Converters.Of<T>().Read(value);
    }

    internal byte[] TakeBytes(ulong bytes) {
        using var held = new Held(this, bytes);
        Check(C.bide_read_bytes(Pointer, bytes, out byte* data, out nuint size));
        return new ReadOnlySpan<byte>(data, checked((int)size)).ToArray();
    }

    internal void Release(ulong value) {
        if (value > C.True) _ = C.bide_release(Pointer, value);
    }

    /// <summary>For any thread, even a finalizer's.</summary>
    internal void Drop(ulong value) {
        if (!isDisposed) dropped.Enqueue(value);
    }

    internal IntPtr Refer(Native native) {
        Natives.Add(native);
        return handle.Refer(native);
    }

    internal void Check(int status) {
        if (status != 0) throw BideException.From(this, C.bide_last_error(Pointer));
    }

    internal string? AskLoader(string name) {
        isInLoader = true;
        try {
            return loader!(name);
        } finally {
            isInLoader = false;
        }
    }

    internal void Tell(BideException error) {
        try {
            onError(error);
        } catch (Exception exception) {
            Console.Error.WriteLine($"OnError threw {BideException.Describe(exception)}\nIt was being told: {error.Text}");
        }
    }
}
