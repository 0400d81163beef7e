#pragma warning disable CA1814, CA1861
using System.Runtime.CompilerServices;
using Yoke;
using static Check;

// Launching methods. kernels/ has what they may compute.
internal static class MethodTests
{
    private static int[] Counting(int count) => [.. Enumerable.Range(0, count)];

    private static int Line([CallerLineNumber] int line = 0) => line;

    private static void OnDevicesAndHost(Action<Devices> test)
    {
        foreach (bool onHost in new[] { false, true })
        {
            using var devices = Devices.Open(Lineup);
            devices.RunsOnHost = onHost;
            test(devices);
        }
    }

    [Kernel]
    private static void Add(int[] a, int[] b, int[] c)
    {
        for (int i = Item.X; i < a.Length; i += Items.X)
        {
            c[i] = a[i] + b[i];
        }
    }

    private static void Scale(ReadOnlySpan<int> from, Span<int> to, short by) => to[Item.X] = from[Item.X] * by;

    private static void SumGroups(int[] x, int[] sums)
    {
        int[] tile = WorkGroup.Memory<int>(8);
        int me = LocalItem.X;
        tile[me] = x[Item.X];
        for (int apart = LocalItems.X / 2; apart > 0; apart /= 2)
        {
            WorkGroup.Barrier();
            if (me < apart)
            {
                tile[me] += tile[me + apart];
            }
        }
        if (me == 0)
        {
            sums[WorkGroup.X] = tile[0] * WorkGroups.X;
        }
    }

    public static void ArgumentsAreArraysSpansOrKept() => OnDevicesAndHost(devices =>
    {
        int[] a = Counting(5), c = new int[5];
        devices.Run(Add, 2, a, a, c);
        Same(c, 0, 2, 4, 6, 8);
        using var kept = devices.CreateArray<int>(5);
        devices.Run(new Launch(Scale, 4, Arg.Of(c.AsMemory(1)), kept, 10));
        devices.For(5, i => kept[i] += (int)kept.Length);
        Same(kept.ToArray(), 25, 45, 65, 85, 5);
        Throws<ArgumentException>(() => devices.Run(new Launch(Scale, 1, new float[1], kept, 1)), "'from' must be a ReadOnlySpan<Int32>");
        Throws<ArgumentException>(() => devices.Run(new Launch(Scale, 1, a, a, 0.5)), "'by'");
        Throws<ArgumentException>(() => devices.Run(new Launch(Scale, 1, a)), "takes 3 arguments");
    });

    public static void GroupsShareMemory() => OnDevicesAndHost(devices =>
    {
        int[] sums = new int[2];
        devices.Run(SumGroups, new WorkItems(16) { Local = new(8) }, Counting(16), sums);
        Same(sums, 56, 184);
        Throws<IndexOutOfRangeException>(() => devices.Run(SumGroups, new WorkItems(16) { Local = new(8) }, Counting(13), sums));
        Throws<IndexOutOfRangeException>(() => devices.Run(SumGroups, new WorkItems(32) { Local = new(32) }, Counting(32), sums));
    });

    public static void LoopsHaveTwoDimensionsOrASum() => OnDevicesAndHost(devices =>
    {
        int[,] cells = new int[2, 3];
        devices.For(3, 2, (x, y) => cells[y, x] = 10 * y + x);
        Same(cells.Cast<int>(), 0, 1, 2, 10, 11, 12);
        devices.For(-1, i => cells[0, i] = 9);
        foreach (int count in new[] { 0, 1, 257, 100_003 })
        {
            int[] x = Counting(count);
            That(devices.ForSum(count, i => (long)x[i]) == (long)count * (count - 1) / 2);
            That(Math.Abs(devices.ForSum(count, i => 0.1f) - count * (double)0.1f) <= 1.2e-8 * count);
        }
    });

    public static void FootprintsAreThoseOfOpenCL()
    {
        using var devices = Devices.Open("sim,sim");
        const int n = 100_000;
        int[] x = Counting(n), y = new int[n], bins = new int[16];
        string Classes(Launch launch)
        {
            launch.Chunks = 2;
            devices.Run(launch);
            return string.Join(" ", Report.Last!.Classes.Select(pair => $"{pair.Key}:{pair.Value}").Order());
        }
        Same([Classes(Launch.For(n, i => y[i] = x[Math.Max(i - 1, 0)] + (i + 1 < x.Length ? x[i + 1] : 0)))], "x_:window y_:window");
        That(Report.Last!.Devices.Sum(device => device.BytesUp) < 4.1 * n);
        Same([Classes(new Launch(Add, 4096, x, x, y))], "a_:window b_:window c_:window");
        Same([Classes(Launch.For(n, i => Interlocked.Increment(ref bins[x[i] & 15])))], "bins_:reduced x_:window");
        Same([Classes(Launch.For(n, i => y[x[i]] = i))], "failed_site:reduced x_:window y_:merged");
    }

    public static void AFailureNamesTheArrayAndTheLine()
    {
        using var devices = Devices.Open(Lineup);
        int[] all = new int[12], index = [0, 1, 2, 9], zeros = new int[4];
        int[,] grid = new int[2, 2];
        var part = Arg.Of(all.AsMemory(4, 4));
        Throws<IndexOutOfRangeException>(() => devices.For(4, i => zeros[index[i]] = 0), $"outside 'zeros', at {Here}:{Line()}.");
        Throws<IndexOutOfRangeException>(() => devices.For(3, i => grid[0, i] = 1), $"outside 'grid', at {Here}:{Line()}.");
        Throws<IndexOutOfRangeException>(() => devices.Run(new Launch(Scale, 5, index.Append(1).ToArray(), part, 1)), "'to'");
        Same(all[8..], 0, 0, 0, 0);
        Throws<ArgumentOutOfRangeException>(() => devices.For(4, i => all[i] = index.AsSpan(i, 2)[0]), "A slice is outside 'index'");
        Throws<DivideByZeroException>(() => devices.For(4, i => all[i] = 1 / index[i]), $":{Line()}.");
        Throws<OverflowException>(() => devices.For(4, i => all[i] = checked(index[i] * int.MaxValue)));
        Throws<OverflowException>(() => devices.For(4, i => all[i] = checked((byte)-index[i])));
        Throws<IndexOutOfRangeException>(devices.RunAsync(Launch.For(5, i => zeros[i] = 0)), "'zeros'");
        int[]? missing = null;
        Throws<ArgumentNullException>(() => devices.For(1, i => missing![i] = 0), "'missing'");
    }

    public static void AProofHoldsOnlyForItsNumbers()
    {
        using var devices = Devices.Open(Lineup);
        int[] y = new int[100];
        for (int shift = 0; shift <= 51; shift++)
        {
            float real = shift;
            void Run() => devices.For(50, i => y[(int)(i + real)]++);
            if (shift <= 50)
            {
                Run();
                continue;
            }
            Throws<IndexOutOfRangeException>(Run);
        }
        devices.CheckBounds = false;
        devices.For(100, i => y[y[i] / 100 + i] = 1);
        That(!Report.Last!.Classes.ContainsKey("failed_site"));
    }

    public static void WhatSlipsPastTheBuildIsRefusedBeforeItRuns()
    {
        using var devices = Devices.Open(Lineup);
        int[] y = new int[2];
        void Run(Action<int> unseen) => devices.For(2, unseen);
        Throws<CompileException>(() => Run(i => y[i] = 1 + Environment.TickCount), $"{Here}({Line()},");
        int? maybe = 5;
        Throws<CompileException>(() => Run(i => y[i] = maybe ?? 0), "a Nullable only in its own variables");
        Throws<CompileException>(() => Run(i => Unsafe.SkipInit(out y[i])), "cannot call 'Unsafe.SkipInit'");
        object boxed = 1.5;
        Throws<CompileException>(() => Run(i => y[i] = boxed is int ? 1 : 2), "whether an object is a Int32");
        Throws<CompileException>(() => Run(i => y[i] = y.Sum()), "cannot call 'Enumerable.Sum'");
        Throws<CompileException>(() => Run(i =>
        {
            int[] before = new int[1];
            for (int k = 0; k < 3; k++)
            {
                int[] now = [k];
                y[i] += before[0];
                before = now;
            }
        }), "from an earlier round");
        Same(y, 0, 0);
        Throws<InvalidOperationException>(() => _ = Item.X, "Only a kernel");
    }

    public static async Task MethodsWorkInEveryFlow()
    {
        using var devices = Devices.Open(Lineup);
        int[] a = Counting(3), c = new int[3];
        _ = await Task.WhenAll(devices.RunAsync(Add, 3, a, a, c), devices.RunAsync(Add, 3, a, c, c));
        Same(c, 0, 3, 6);

        using var program = devices.Compile("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }");
        using KeptArray<int> now = devices.CreateArray<int>(3), later = devices.CreateArray<int>(3), shorter = devices.CreateArray<int>(2);
        int more = 1;
        var step = Launch.For(3, i => later[i] = now[i] + more);
        That(program.Run(new Sequence(2, step, new Launch("twice", 3, later)) { AfterRound = _ => ++more > 0 }.Swapping(now, later)) == 2);
        Same(now.ToArray(), 8, 8, 8);
        Throws<IndexOutOfRangeException>(() => devices.Run(new Sequence(2, step).Swapping(later, shorter)), "'later'");

        using var pipeline = devices.CreatePipeline<int, int>(3, Stage.Kernels<int>(devices, 3, new Launch(Scale, 3, Arg.StageInput, Arg.StageOutput, 7)));
        pipeline.Push(a);
        pipeline.Pop(c);
        Same(c, 0, 7, 14);

        using var pool = devices.CreatePool();
        _ = await pool.Submit(Launch.For(3, i => c[i]++));
        Same(c, 1, 8, 15);
        Throws<IndexOutOfRangeException>(pool.Submit(Launch.For(4, i => c[i]++)), "'c'");
    }

    public static void PhiloxIsTheHeaders()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile("""
            #define YOKE_RANDOM_DOUBLE
            #include <yoke_random.h>
            kernel void draw(global double *x) {
                yoke_random r = yoke_random_start(7, get_global_id(0));
                for (int k = 0; k < 3; k++) x[get_global_id(0)] += yoke_random_normal(&r);
                x[get_global_id(0)] += yoke_random_uniform(&r);
                x[get_global_id(0)] += yoke_random_uniform_double(&r);
            }
            """);
        double[] x = new double[500];
        program.Run("draw", x.Length, x);
        Same(x, [.. Counting(500).Select(i => new Philox(7, i)).Select(r => (double)r.NextNormal() + r.NextNormal() + r.NextNormal() + r.NextSingle() + r.NextDouble())]);
    }

    public static void ProgramsAndDevicesDescribeThemselves()
    {
        using var devices = Devices.Open("sim:mem=64K,cpu");
        using var program = devices.Compile("kernel void k(global const float4 *x, local int *room) { local int own[8]; own[x[0].x > 0] = 1; room[0] = own[1]; }");
        Same(program.Kernels.Single().Parameters, new("x", ParameterKind.Global, "float4", 16, true), new("room", ParameterKind.Local, "int", 4, false));
        That(program.LimitsOf("k") is { Items: >= 256, LocalBytesUsed: 32 } && program.LimitsOf("k", devices[1]).Extent.X >= 256);
        That(devices.Rank(Figure.Link) is [{ Kind: DeviceKind.Cpu }, { Kind: DeviceKind.Sim }]);
        That(devices[1].Measure() is { SingleFlops: > 0, UpBandwidth: 0 });
    }

    private static string Here => FileOf();

    private static string FileOf([CallerFilePath] string file = "") => file;
}
