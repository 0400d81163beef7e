// Each kernel runs in a plain loop and then on the devices, and both must leave the same arrays.
using System.Runtime.CompilerServices;
using Yoke;

internal static partial class Suite
{
    private const int N = 1000;
    private static readonly Random Seeded = new(1);
    private static readonly int[] A = Fill([0, -1, int.MinValue, int.MaxValue, 32, 64], () =>
        Seeded.Next(int.MinValue, int.MaxValue) >> Seeded.Next(32));
    private static readonly int[] B = Fill([-1, 0, 33, int.MinValue], () => Seeded.Next(-100, 100));
    private static readonly long[] L = Fill([long.MinValue, long.MaxValue, 0], () =>
        Seeded.NextInt64(long.MinValue, long.MaxValue) >> Seeded.Next(64));
    private static readonly byte[] Bytes = Fill<byte>([0, 255], () => (byte)Seeded.Next(256));
    private static readonly float[] X = Fill([], () => Seeded.NextSingle() * 8 - 4);
    private static readonly float[] Odd =
        Fill([0f, -0f, 0f, float.NaN, float.PositiveInfinity, float.NegativeInfinity, 3e9f, -3e9f, 1e-40f, 0.5f, 1.5f,
        2.5f, -2.5f, 1e20f], () => Seeded.NextSingle() * 600 - 300);
    private static readonly double[] D = Fill([], () => Seeded.NextDouble() * 8 - 4);
    private static readonly long[] O = new long[N];
    private static readonly double[] R = new double[N];
    private static Devices[] lineups = [];
    private static int count, failures;

    private static int Main(string[] selectors)
    {
        lineups = [.. selectors.Select(selector => Devices.Open(selector))];
        Arithmetic();
        Control();
        Types();
        Libraries();
        int written = count;
        Generated();
        Console.WriteLine($"{written} kernels and {count - written} random methods, {failures} failures");
        return failures > 0 || written < 100 ? 1 : 0;
    }

    private static T[] Fill<T>(T[] first, Func<T> next) =>
        [.. first, .. Enumerable.Range(0, N - first.Length).Select(_ => next())];

    private static (long[], double[]) After(Action run)
    {
        Array.Clear(O);
        Array.Clear(R);
        run();
        return ([.. O], [.. R]);
    }

    // With a tolerance, it is of the result's size or of 1.
    private static void K(Action<int> body, double tolerance = 0, [CallerFilePath] string file = "",
        [CallerLineNumber] int line = 0)
    {
        count++;
        var (longs, reals) = After(() => Enumerable.Range(0, N).ToList().ForEach(body));
        foreach (var devices in lineups)
        {
            try
            {
                var launch = Launch.For(N, body);
                launch.Chunks = devices.Count > 1 ? 3 : 0;
                _ = After(() => devices.Run(launch));
                int wrong = Enumerable.Range(0, N).FirstOrDefault(i => O[i] != longs[i] || !(tolerance > 0
                    ? Math.Abs(R[i] - reals[i]) <= tolerance * Math.Max(1, Math.Abs(reals[i]))
                    : R[i].Equals(reals[i]) && (R[i] != 0 || 1 / R[i] == 1 / reals[i])), -1);
                if (wrong >= 0 || Report.Last!.Warning is not null)
                {
                    throw new InvalidOperationException(wrong < 0 ? Report.Last!.Warning
                        : $"element {wrong} is {O[wrong]} and {R[wrong]}, not {longs[wrong]} and {reals[wrong]}");
                }
            }
            catch (Exception exception)
            {
                failures++;
                Console.WriteLine($"{Path.GetFileName(file)}:{line}: on {devices[0].Id}: {exception.Message}");
            }
        }
    }
}
