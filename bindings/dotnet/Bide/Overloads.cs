// One overload for each shape of delegate, so that a call needs no reflection and boxes nothing.
namespace Bide;

public sealed partial class Vm {
    /// <summary>Binds a delegate as a native. One that gives a Task locks the script until the task is done.</summary>
    /// <param name="name">What scripts call it. With one dot, it is in a namespace.</param>
    /// <param name="function">Its last parameter may be a CancellationToken, if it gives a Task.</param>
    /// <param name="options">How it meets loads and patches.</param>
    /// <param name="onCancel">Runs if the script is cancelled while this native has it locked.</param>
    /// <param name="onSkip">Finishes the work at once when the script is skipped. Without it, a skip waits.</param>
    public void Function(string name, Action function, NativeOptions options = default,
        Action? onCancel = null, Action? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<TResult>(string name, Func<TResult> function, NativeOptions options = default,
        Action? onCancel = null, Action? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1>(string name, Action<T1> function, NativeOptions options = default,
        Action<T1>? onCancel = null, Action<T1>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, TResult>(string name, Func<T1, TResult> function, NativeOptions options = default,
        Action<T1>? onCancel = null, Action<T1>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2>(string name, Action<T1, T2> function, NativeOptions options = default,
        Action<T1, T2>? onCancel = null, Action<T1, T2>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, TResult>(string name, Func<T1, T2, TResult> function, NativeOptions options = default,
        Action<T1, T2>? onCancel = null, Action<T1, T2>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3>(string name, Action<T1, T2, T3> function, NativeOptions options = default,
        Action<T1, T2, T3>? onCancel = null, Action<T1, T2, T3>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, TResult>(string name, Func<T1, T2, T3, TResult> function, NativeOptions options = default,
        Action<T1, T2, T3>? onCancel = null, Action<T1, T2, T3>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4>(string name, Action<T1, T2, T3, T4> function, NativeOptions options = default,
        Action<T1, T2, T3, T4>? onCancel = null, Action<T1, T2, T3, T4>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4, TResult>(string name, Func<T1, T2, T3, T4, TResult> function, NativeOptions options = default,
        Action<T1, T2, T3, T4>? onCancel = null, Action<T1, T2, T3, T4>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4, T5>(string name, Action<T1, T2, T3, T4, T5> function, NativeOptions options = default,
        Action<T1, T2, T3, T4, T5>? onCancel = null, Action<T1, T2, T3, T4, T5>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4, T5, TResult>(string name, Func<T1, T2, T3, T4, T5, TResult> function, NativeOptions options = default,
        Action<T1, T2, T3, T4, T5>? onCancel = null, Action<T1, T2, T3, T4, T5>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4, T5, T6>(string name, Action<T1, T2, T3, T4, T5, T6> function, NativeOptions options = default,
        Action<T1, T2, T3, T4, T5, T6>? onCancel = null, Action<T1, T2, T3, T4, T5, T6>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));

    /// <inheritdoc cref="Function(string, Action, NativeOptions, Action, Action)"/>
    public void Function<T1, T2, T3, T4, T5, T6, TResult>(string name, Func<T1, T2, T3, T4, T5, T6, TResult> function, NativeOptions options = default,
        Action<T1, T2, T3, T4, T5, T6>? onCancel = null, Action<T1, T2, T3, T4, T5, T6>? onSkip = null) =>
        Native.Define(this, null, name, Body.Of(this, function), options, Body.Of(this, onCancel), Body.Of(this, onSkip));
}

public sealed partial class ClassBinding<T> {
    /// <summary>Binds a method, as Vm.Function binds a native. The delegate takes the object first.</summary>
    public ClassBinding<T> Method(string name, Action<T> function, NativeOptions options = default,
        Action<T>? onCancel = null, Action<T>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<TResult>(string name, Func<T, TResult> function, NativeOptions options = default,
        Action<T>? onCancel = null, Action<T>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1>(string name, Action<T, T1> function, NativeOptions options = default,
        Action<T, T1>? onCancel = null, Action<T, T1>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, TResult>(string name, Func<T, T1, TResult> function, NativeOptions options = default,
        Action<T, T1>? onCancel = null, Action<T, T1>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2>(string name, Action<T, T1, T2> function, NativeOptions options = default,
        Action<T, T1, T2>? onCancel = null, Action<T, T1, T2>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, TResult>(string name, Func<T, T1, T2, TResult> function, NativeOptions options = default,
        Action<T, T1, T2>? onCancel = null, Action<T, T1, T2>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3>(string name, Action<T, T1, T2, T3> function, NativeOptions options = default,
        Action<T, T1, T2, T3>? onCancel = null, Action<T, T1, T2, T3>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3, TResult>(string name, Func<T, T1, T2, T3, TResult> function, NativeOptions options = default,
        Action<T, T1, T2, T3>? onCancel = null, Action<T, T1, T2, T3>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3, T4>(string name, Action<T, T1, T2, T3, T4> function, NativeOptions options = default,
        Action<T, T1, T2, T3, T4>? onCancel = null, Action<T, T1, T2, T3, T4>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3, T4, TResult>(string name, Func<T, T1, T2, T3, T4, TResult> function, NativeOptions options = default,
        Action<T, T1, T2, T3, T4>? onCancel = null, Action<T, T1, T2, T3, T4>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3, T4, T5>(string name, Action<T, T1, T2, T3, T4, T5> function, NativeOptions options = default,
        Action<T, T1, T2, T3, T4, T5>? onCancel = null, Action<T, T1, T2, T3, T4, T5>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));

    /// <inheritdoc cref="Method(string, Action{T}, NativeOptions, Action{T}, Action{T})"/>
    public ClassBinding<T> Method<T1, T2, T3, T4, T5, TResult>(string name, Func<T, T1, T2, T3, T4, T5, TResult> function, NativeOptions options = default,
        Action<T, T1, T2, T3, T4, T5>? onCancel = null, Action<T, T1, T2, T3, T4, T5>? onSkip = null) =>
        Define(name, Body.Of(vm, function), options, Body.Of(vm, onCancel), Body.Of(vm, onSkip));
}

internal sealed partial class Body {
    public static Body? Of(Vm vm, Action? function) {
        if (function == null) return null;
        return new(function, [], null, work => function());
    }

    public static Body? Of<TResult>(Vm vm, Func<TResult>? function) {
        if (function == null) return null;
        var result = vm.Converters.Of<TResult>();
        return new(function, [], result, work => result.Give(work, function()));
    }

    public static Body? Of<T1>(Vm vm, Action<T1>? function) {
        if (function == null) return null;
        var c1 = vm.Converters.Of<T1>();
        return new(function, [c1], null, work => function(c1.Argument(work, 0)));
    }

    public static Body? Of<T1, TResult>(Vm vm, Func<T1, TResult>? function) {
        if (function == null) return null;
        var c1 = vm.Converters.Of<T1>();
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1], result, work => result.Give(work, function(c1.Argument(work, 0))));
    }

    public static Body? Of<T1, T2>(Vm vm, Action<T1, T2>? function) {
        if (function == null) return null;
        var (c1, c2) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>());
        return new(function, [c1, c2], null, work => function(c1.Argument(work, 0), c2.Argument(work, 1)));
    }

    public static Body? Of<T1, T2, TResult>(Vm vm, Func<T1, T2, TResult>? function) {
        if (function == null) return null;
        var (c1, c2) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>());
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1, c2], result, work => result.Give(work, function(c1.Argument(work, 0), c2.Argument(work, 1))));
    }

    public static Body? Of<T1, T2, T3>(Vm vm, Action<T1, T2, T3>? function) {
        if (function == null) return null;
        var (c1, c2, c3) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>());
        return new(function, [c1, c2, c3], null, work => function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2)));
    }

    public static Body? Of<T1, T2, T3, TResult>(Vm vm, Func<T1, T2, T3, TResult>? function) {
        if (function == null) return null;
        var (c1, c2, c3) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>());
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1, c2, c3], result, work => result.Give(work, function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2))));
    }

    public static Body? Of<T1, T2, T3, T4>(Vm vm, Action<T1, T2, T3, T4>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>());
        return new(function, [c1, c2, c3, c4], null, work => function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3)));
    }

    public static Body? Of<T1, T2, T3, T4, TResult>(Vm vm, Func<T1, T2, T3, T4, TResult>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>());
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1, c2, c3, c4], result, work => result.Give(work, function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3))));
    }

    public static Body? Of<T1, T2, T3, T4, T5>(Vm vm, Action<T1, T2, T3, T4, T5>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4, c5) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>(), vm.Converters.Of<T5>());
        return new(function, [c1, c2, c3, c4, c5], null, work => function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3), c5.Argument(work, 4)));
    }

    public static Body? Of<T1, T2, T3, T4, T5, TResult>(Vm vm, Func<T1, T2, T3, T4, T5, TResult>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4, c5) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>(), vm.Converters.Of<T5>());
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1, c2, c3, c4, c5], result, work => result.Give(work, function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3), c5.Argument(work, 4))));
    }

    public static Body? Of<T1, T2, T3, T4, T5, T6>(Vm vm, Action<T1, T2, T3, T4, T5, T6>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4, c5, c6) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>(), vm.Converters.Of<T5>(), vm.Converters.Of<T6>());
        return new(function, [c1, c2, c3, c4, c5, c6], null, work => function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3), c5.Argument(work, 4), c6.Argument(work, 5)));
    }

    public static Body? Of<T1, T2, T3, T4, T5, T6, TResult>(Vm vm, Func<T1, T2, T3, T4, T5, T6, TResult>? function) {
        if (function == null) return null;
        var (c1, c2, c3, c4, c5, c6) = (vm.Converters.Of<T1>(), vm.Converters.Of<T2>(), vm.Converters.Of<T3>(), vm.Converters.Of<T4>(), vm.Converters.Of<T5>(), vm.Converters.Of<T6>());
        var result = vm.Converters.Of<TResult>();
        return new(function, [c1, c2, c3, c4, c5, c6], result, work => result.Give(work, function(c1.Argument(work, 0), c2.Argument(work, 1), c3.Argument(work, 2), c4.Argument(work, 3), c5.Argument(work, 4), c6.Argument(work, 5))));
    }
}
