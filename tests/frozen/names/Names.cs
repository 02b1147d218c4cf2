// Prints the package's public members. A caller may name a parameter, so those names count too.
using System.Reflection;

const BindingFlags declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

foreach (Type type in typeof(Bide.Vm).Assembly.GetExportedTypes()) {
    Console.WriteLine($"> {Spell(type)} : {Spell(type.BaseType ?? typeof(object))}");
    foreach (FieldInfo field in type.GetFields(declared).Where(field => field.IsLiteral))
        Console.WriteLine($"> {Spell(type)}.{field.Name} = {field.GetRawConstantValue()}");
    foreach (MethodBase method in type.GetMembers(declared).OfType<MethodBase>()) {
        var parameters = method.GetParameters().Select(each => $"{Spell(each.ParameterType)} {each.Name}");
        string result = method is MethodInfo info ? $": {Spell(info.ReturnType)}" : "";
        Console.WriteLine($"> {Spell(type)}.{method.Name}({string.Join(", ", parameters)}){result}");
    }
}

static string Spell(Type type) =>
    type.IsGenericType ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GetGenericArguments().Select(Spell))}>" : type.Name;
