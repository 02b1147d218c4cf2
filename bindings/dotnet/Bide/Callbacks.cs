using System.Runtime.InteropServices;

namespace Bide;

/// <summary>IL2CPP and Mono's ahead-of-time compiler know this attribute by its name.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute {
    public Type Type { get; } = type;
}

/// <summary>Every function that C calls. No exception leaves one.</summary>
internal static unsafe class Callbacks {
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)] private delegate void Plain(IntPtr pointer, IntPtr user);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)] private delegate void Loader(IntPtr pointer, IntPtr user, ulong request, byte* name);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)] private delegate void Printer(IntPtr pointer, IntPtr user, byte* line, nuint size);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)] private delegate void Reporter(IntPtr pointer, IntPtr user, C.Error* error);

    private static readonly List<Delegate> Alive = [];

    public static readonly IntPtr Call = Address<Plain>(OnCall), Set = Address<Plain>(OnSet);
    public static readonly IntPtr Cancel = Address<Plain>(OnCancel), Skip = Address<Plain>(OnSkip);
    public static readonly IntPtr Load = Address<Loader>(OnLoad), Print = Address<Printer>(OnPrint), Error = Address<Reporter>(OnError);

    private static IntPtr Address<T>(T function) where T : Delegate {
        Alive.Add(function);
        return Marshal.GetFunctionPointerForDelegate(function);
    }

    [MonoPInvokeCallback(typeof(Plain))]
    private static void OnCall(IntPtr pointer, IntPtr user) => Run(user, Entry.Call);

    [MonoPInvokeCallback(typeof(Plain))]
    private static void OnSet(IntPtr pointer, IntPtr user) => Run(user, Entry.Set);

    [MonoPInvokeCallback(typeof(Plain))]
    private static void OnCancel(IntPtr pointer, IntPtr user) => Run(user, Entry.Cancel);

    [MonoPInvokeCallback(typeof(Plain))]
    private static void OnSkip(IntPtr pointer, IntPtr user) => Run(user, Entry.Skip);

    private static void Run(IntPtr user, Entry entry) {
        if (GCHandle.FromIntPtr(user).Target is not Native native) return;
        try {
            native.Run(entry);
        } catch (Exception exception) {
            native.Vm.LastThrown = exception;
            using var kind = Utf8.Message((exception as BideException)?.Kind ?? "native");
            using var message = Utf8.Message(BideException.Describe(exception));
            _ = C.bide_fail(native.Vm.Pointer, kind.Bytes, message.Bytes, message.Size);
        }
    }

    [MonoPInvokeCallback(typeof(Loader))]
    private static void OnLoad(IntPtr pointer, IntPtr user, ulong request, byte* name) {
        if (GCHandle.FromIntPtr(user).Target is not Vm vm) return;
        try {
            if (vm.AskLoader(Utf8.Read(name)) is not string source) return;
            using var text = Utf8.Exact(source);
            _ = C.bide_answer(pointer, request, text.Bytes, text.Size, null);
        } catch (Exception exception) {
            vm.LastThrown = exception;
            using var reason = Utf8.Message(BideException.Describe(exception));
            _ = C.bide_refuse(pointer, request, reason.Bytes);
        }
    }

    [MonoPInvokeCallback(typeof(Printer))]
    private static void OnPrint(IntPtr pointer, IntPtr user, byte* line, nuint size) {
        if (GCHandle.FromIntPtr(user).Target is not Vm { IsDisposed: false } vm) return;
        try {
            vm.OnPrint(Utf8.Read(line, size));
        } catch (Exception exception) {
            vm.Tell(BideException.Around(exception));
        }
    }

    [MonoPInvokeCallback(typeof(Reporter))]
    private static void OnError(IntPtr pointer, IntPtr user, C.Error* error) {
        if (GCHandle.FromIntPtr(user).Target is not Vm { IsDisposed: false } vm) return;
        try {
            // The call that made a mistake throws it, so it is not told as well.
            if (pointer == IntPtr.Zero) vm.LastThrown = BideException.From(vm, error);
            else if (error->Status != C.UsageError || error->Process != 0) vm.Tell(BideException.From(vm, error));
        } catch (Exception exception) {
            vm.Tell(BideException.Around(exception));
        }
    }
}
