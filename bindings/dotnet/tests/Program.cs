// Runs each public static method of a class whose name ends in Tests.
using System.Reflection;

int passed = 0, failed = 0;
foreach (Type type in typeof(Game).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))) {
    foreach (MethodInfo test in type.GetMethods(BindingFlags.Public | BindingFlags.Static)) {
        try {
            using var game = new Game();
            test.Invoke(null, [game, game.Vm]);
            Check.Equal("", game.TakeLog());
            passed++;
        } catch (Exception exception) {
            Console.WriteLine($"FAILED {type.Name}.{test.Name}: {(exception as TargetInvocationException)?.InnerException ?? exception}");
            failed++;
        }
    }
}
Console.WriteLine($"{passed} passed, {failed} failed");
return failed == 0 && passed > 0 ? 0 : 1;
