using Yoke;

internal static class Check
{
    public const string Source = """
        typedef struct { float mass; int id; } body;
        kernel void add(global int *x, int k) { x[get_global_id(0)] += k; }
        kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
        kernel void weigh(global body *all, body by, local int *spare) {
            spare[get_local_id(0)] = by.id;
            all[get_global_id(0)].mass *= by.mass + spare[get_local_id(0)];
        }
        kernel void place(global long *x) { x[get_global_id(1) * get_global_size(0) + get_global_id(0)] = get_global_id(1); }
        kernel void next(global const int *now, global int *later, int k) { later[get_global_id(0)] = now[get_global_id(0)] + k; }
        kernel void say(ulong n) { printf("%lu", n); }
        """;

    /// <summary>$LINEUP names other devices, such as a real card.</summary>
    public static string Lineup => Environment.GetEnvironmentVariable("LINEUP") ?? "sim,sim,cpu";

    public static void That(bool holds,
        [System.Runtime.CompilerServices.CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException($"not so: {what}");
        }
    }

    public static void Same<T>(IEnumerable<T> actual, params T[] expected) =>
        That(actual.SequenceEqual(expected), string.Join(" ", actual));

    public static T Throws<T>(Action action, string part = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            That(exception.Message.Contains(part, StringComparison.Ordinal), exception.Message);
            return exception;
        }
        throw new InvalidOperationException($"no {typeof(T).Name}");
    }

    public static T Throws<T>(Task task, string part = "") where T : Exception =>
        Throws<T>(task.GetAwaiter().GetResult, part);

    /// <summary>The program keeps its devices open.</summary>
    public static KernelProgram ProgramOn(string selector)
    {
        using var devices = Devices.Open(selector);
        return devices.Compile(Source);
    }

    public static void Compact()
    {
        System.Runtime.GCSettings.LargeObjectHeapCompactionMode =
            System.Runtime.GCLargeObjectHeapCompactionMode.CompactOnce;
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }
}

internal sealed class AtOnce(Action<double> report) : IProgress<double>
{
    public void Report(double value) => report(value);
}
