// Runs every public static method of the classes named *Tests.
// LayoutTests need a C compiler and yoke.h's folder as arguments.
using System.Reflection;

LayoutTests.Arguments = args;
int failed = 0;
foreach (var test in Assembly.GetExecutingAssembly().GetTypes().Where(type =>
    type.Name.EndsWith("Tests", StringComparison.Ordinal))
             .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)).Where(method =>
                 !method.IsSpecialName && (args.Length > 0 || method.DeclaringType != typeof(LayoutTests))))
{
    try
    {
        await (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null) as Task ?? Task.CompletedTask);
        Console.WriteLine($"ok      {test.Name}");
    }
    catch (Exception exception)
    {
        Console.WriteLine($"FAILED  {test.Name}: {exception}");
        failed++;
    }
}
return failed;
