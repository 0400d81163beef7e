using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;
using Yoke.Translation;

namespace Yoke.Kernels;

/// <summary>
/// Yoke.targets runs this after the compiler. It translates an assembly's kernels, and runs none of its code.
/// </summary>
internal static class BuildCheck
{
    private const BindingFlags Declared =
        BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    /// <summary>Takes the assembly, and a file with the paths of its references.</summary>
    private static int Main(string[] args)
    {
        var references = File.ReadAllLines(args[1])
            .ToLookup(Path.GetFileNameWithoutExtension, StringComparer.OrdinalIgnoreCase);
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            references[name.Name].FirstOrDefault() is { } path ? context.LoadFromAssemblyPath(Path.GetFullPath(path))
                : null;
        var kernels = IfLoaded(() => TypesOf(Assembly.LoadFrom(args[0])))
            .SelectMany(type => IfLoaded(() =>
                type.GetMethods(Declared).Concat<MethodBase>(type.GetConstructors(Declared))))
            .SelectMany(method => IfLoaded(() => KernelsIn(method))).Distinct()
            .Where(kernel => !kernel.Method.ContainsGenericParameters);
        var errors = kernels.SelectMany(kernel => IfLoaded(() => RefusalsOf(kernel.Method, kernel.Form))).Distinct()
            .ToList();
        errors.ForEach(Console.WriteLine);
        return errors.Count > 0 ? 1 : 0;
    }

    // What needs an assembly that only the running program has is checked at its launch.
    private static List<T> IfLoaded<T>(Func<IEnumerable<T>> find)
    {
        try
        {
            return [.. find()];
        }
        catch (Exception exception) when (exception is IOException or BadImageFormatException or TypeLoadException
            or MissingMemberException)
        {
            return [];
        }
    }

    private static IEnumerable<Type> TypesOf(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException some)
        {
            return some.Types.OfType<Type>();
        }
    }

    private static string[] RefusalsOf(MethodInfo method, Form form)
    {
        try
        {
            _ = Translator.Translate(method, form);
            return [];
        }
        catch (RefusalException refusal)
        {
            return [refusal.Text];
        }
    }

    // Follows where each delegate on the stack came from. IL's stack is the same on every way to an instruction.
    private static IEnumerable<(MethodInfo Method, Form Form)> KernelsIn(MethodBase method)
    {
        if (method is MethodInfo marked &&
            method.CustomAttributes.Any(attribute => attribute.AttributeType == typeof(KernelAttribute)))
        {
            yield return (marked, Form.Kernel);
        }
        List<MethodInfo[]> stack = [];
        Dictionary<long, MethodInfo[]> locals = [];
        Dictionary<int, List<MethodInfo[]>> atTargets = [];
        var code = Instruction.ReadAll(method, method.GetMethodBody()?.GetILAsByteArray() ?? []);
        foreach (var one in code.Exists(one => one.Name == "ldftn") ? code : [])
        {
            stack = Merged(stack, atTargets.GetValueOrDefault(one.Offset, []));
            var called = one.Code.OperandType == OperandType.InlineMethod && one.Name is not ("ldftn" or "ldvirtftn")
                ? (MethodBase)one.Member : null;
            (int pops, int pushes) = EffectOf(one, called);
            List<MethodInfo[]> taken = [.. Enumerable.Repeat<MethodInfo[]>([], Math.Max(pops - stack.Count, 0)),
                .. stack.TakeLast(pops)];
            foreach (var (parameter, given) in (called?.Module == typeof(Devices).Module ? called.GetParameters() : [])
                .AsEnumerable().Reverse().Zip(taken.AsEnumerable().Reverse()))
            {
                foreach (var kernel in parameter.Name is "kernel" or "body" ? given : [])
                {
                    yield return (kernel, called!.Name == nameof(Devices.ForSum) ? Form.Sum
                        : parameter.Name == "body" ? Form.For : Form.Kernel);
                }
            }
            if (one.Name == "stloc")
            {
                locals[one.Operand] = taken[0];
            }
            MethodInfo[] made = one.Name switch
            {
                "ldftn" => [(MethodInfo)one.Member],
                "ldloc" => locals.GetValueOrDefault(one.Operand, []),
                "dup" => taken[0],
                "newobj" when called!.DeclaringType!.IsSubclassOf(typeof(Delegate)) => taken[^1],
                _ => [],
            };
            stack = [.. stack.SkipLast(pops), .. Enumerable.Repeat(made, pushes)];
            Array.ForEach(one.Targets, target =>
                atTargets[target] = Merged(stack, atTargets.GetValueOrDefault(target, [])));
            stack = one.FallsThrough ? stack : [];
        }
    }

    private static List<MethodInfo[]> Merged(List<MethodInfo[]> a, List<MethodInfo[]> b) => a.Count != b.Count
        ? a.Count > b.Count ? a : b : [.. a.Zip(b, (x, y) => x.Union(y).ToArray())];

    // A behaviour's name has a word for each value, as in Popref_popi.
    private static (int Pops, int Pushes) EffectOf(Instruction one, MethodBase? called)
    {
        static int Count(StackBehaviour behaviour) =>
            behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Split('_').Length;
        bool constructs = one.Name == "newobj";
        return called is null ? (Count(one.Code.StackBehaviourPop), Count(one.Code.StackBehaviourPush))
            : (called.GetParameters().Length + (called.IsStatic || constructs ? 0 : 1),
                constructs || (called is MethodInfo function && function.ReturnType != typeof(void)) ? 1 : 0);
    }
}
