using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Bide;

/// <summary>A delegate with its converters. Reflection reads its signature once, as it is bound.</summary>
internal sealed partial class Body {
    private readonly ParameterInfo[] declared;

    private Body(Delegate function, Converter[] parameters, Converter? result, Action<Work?> run) {
        if (result == null && function.Method.IsDefined(typeof(AsyncStateMachineAttribute)))
            throw new ArgumentException("An async void method cannot be bound, as nothing could catch its exceptions.");
        HasToken = parameters.LastOrDefault()?.Type == typeof(CancellationToken);
        (Parameters, Result, Run) = (parameters.SkipLast(HasToken ? 1 : 0).ToArray(), result, run);
        if (Parameters.Any(each => each.IsTask || each.Type == typeof(CancellationToken)))
            throw new ArgumentException("A native cannot take a Task, and takes a CancellationToken only last.");
        // The method of a delegate may have its target as a first parameter, or lack the delegate's first.
        declared = function.Method.GetParameters().TakeLast(parameters.Length).ToArray();
        if (declared.Length != parameters.Length) declared = [];
    }

    /// <summary>Those that scripts pass, with a member's object first.</summary>
    public Converter[] Parameters { get; }

    public bool HasToken { get; }

    public Converter? Result { get; }

    /// <summary>It takes null, unless it is the body of an async native.</summary>
    public Action<Work?> Run { get; }

    public string Notation(int first) {
        ParameterInfo[] own = declared.Take(Parameters.Length).Skip(first).ToArray();
        bool hasNames = own.Length > 0 && own.All(each => each.Name is [not '_', ..] && each.Name.All(letter => letter < 128));
        return string.Join(", ", Parameters.Select((_, index) => index).Skip(first).Select(index =>
            (hasNames ? declared[index].Name + ": " : "") + TypeAt(index) + DefaultAt(index)));
    }

    public string TypeAt(int index) => TakesNull(index) ? Parameters[index].OptionalNotation : Parameters[index].Notation;

    /// <summary>A reference may be null unless C# says that it may not.</summary>
    public bool TakesNull(int index) {
        if (Parameters[index].Type.IsValueType) return false;
        if (declared.Length == 0) return true;
        byte? flag = Flag(declared[index].GetCustomAttributesData(), "NullableAttribute");
        for (MemberInfo? member = declared[index].Member; flag == null && member != null; member = member.DeclaringType)
            flag = Flag(member.GetCustomAttributesData(), "NullableContextAttribute");
        return flag != 1;
    }

    private static byte? Flag(IList<CustomAttributeData> attributes, string name) =>
        attributes.FirstOrDefault(each => each.AttributeType.Name == name)?.ConstructorArguments[0].Value switch {
            byte flag => flag,
            IList<CustomAttributeTypedArgument> flags => (byte)flags[0].Value,
            _ => null,
        };

    private string DefaultAt(int index) => declared.Length == 0 || !declared[index].HasDefaultValue ? "" : declared[index].DefaultValue switch {
        bool truth => truth ? " = true" : " = false",
        string or Enum => $" = \"{declared[index].DefaultValue.ToString().Replace("\\", "\\\\").Replace("\"", "\\\"")}\"",
        IConvertible number => " = " + number.ToDouble(null).ToString("R", CultureInfo.InvariantCulture),
        _ => "",
    };
}
