using Yoke;
using static Check;

internal static class AlgorithmTests
{
    private static readonly int[] Numbers =
        [.. Enumerable.Range(0, 40_000).Select(i => (int)(i * 2654435761L % 2001) - 1000)];

    public static void TheyAgreeWithLinq()
    {
        using var devices = Devices.Open(Lineup);
        using var kept = devices.CreateArray<int>(Numbers.Length);
        kept.Write(Numbers);
        That(devices.Sum(Numbers) == Numbers.Sum() && devices.Sum(kept) == Numbers.Sum());
        That(devices.Min(Numbers) == -1000 && devices.Max(kept) == 1000);
        That(devices.MaxIndex(kept) == Array.IndexOf(Numbers, 1000) && devices.MinIndex(Numbers) == 0);
        That(devices.Sum<long>(Numbers, "x > limit", ("limit", 7)) == Numbers.Count(x => x > 7));
        That(devices.Sum<long>(new byte[] { 200, 200 }) == 400 && devices.Dot([1.5, 2], [2.0, 3]) == 9);
        That(devices.Reduce<int>(kept, "a ^ b", "0") == Numbers.Aggregate((a, b) => a ^ b));
        Same(devices.Scan([1f, 2, 3], exclusive: true), 0, 1, 3);
        Same(devices.Select(Numbers, "x % 3 == 0"), [.. Numbers.Where(x => x % 3 == 0)]);
        Same(devices.Histogram(kept, 2, -1000, 1000), Numbers.Count(x => x < 0), Numbers.Count(x => x >= 0));

        var values = Numbers.Select((x, i) => new Extent(x, i)).ToArray();
        Extent[] expected = [.. values.OrderBy(value => value.X)];
        devices.Sort(kept, values);
        Same(values, expected);
        Throws<YokeException>(() => devices.Min(Array.Empty<float>()), "at least one element");
    }

    public static async Task TheyStartAndAreSteps()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(
            "kernel void add(global int *x, global int *more) { x[get_global_id(0)] += *more; }");
        using var total = devices.CreateArray<int>(1);
        int[] x = [3, 1, 2];
        var sorted = devices.RunAsync(new Algorithm(Operation.Sort, x));
        That(program.Run(new Sequence(2, new Algorithm(Operation.Sum, x, total), new Launch("add", 3, x, total))) == 2);
        That((await sorted).Devices.Any(device => device.Items > 0));
        Same(x, 31, 32, 33);
        Throws<YokeException>(devices.RunAsync(new Algorithm(Operation.Dot, x)), "two arrays and the result");
    }
}
