using System.Buffers;
using System.Runtime.CompilerServices;
using Yoke;
using static Check;

internal static class LaunchTests
{
    private record struct Body(float Mass, int Id);

    public static void ArraysSpansAndMemoryAreUsedInPlace()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Source);
        float[] x = [1, 2, 3], y = [0, 0, 0, 0];
        Span<float> onStack = [5, 5];
        program.Run("saxpy", 3, 2, x, y);
        program.Run("saxpy", 2, 10.0, Arg.Of((ReadOnlyMemory<float>)x), Arg.Of(y.AsMemory(2)));
        program.Run("saxpy", 2, 1f, x, Arg.Of(onStack));
        program.Run("saxpy", 1, 1, Arg.Of((ReadOnlySpan<float>)onStack[1..]), Arg.Of(y.AsSpan(1)));
        Same(y, 2, 11, 16, 20);

        Body[] bodies = [new(1, 7), new(2, 8)];
        program.Run("weigh", new WorkItems(2) { Local = new(2) }, bodies, Arg.Value(new Body(0.5f, 3)), Arg.Local(2));
        Same(bodies, new(3.5f, 7), new(7, 8));
        long[,] grid = new long[3, 2];
        program.Run("place", (2, 3), grid);
        Same(grid.Cast<long>(), 0, 0, 1, 1, 2, 2);

        using var locked = devices.AllocatePageLocked<int>(3);
        program.Run("add", 3, locked, 1);
        program.Run("add", 1, Arg.Of(locked.Memory[2..]), 1);
        Same(locked.Memory.ToArray(), 1, 1, 2);
    }

    public static void EveryKindOfNumberConverts()
    {
        using var program = ProgramOn(Lineup);
        int[] x = [0];
        (sbyte a, byte b, short c, ushort d) = (-1, 200, -300, 60_000);
        foreach (var number in new Arg[] { a, b, c, d })
        {
            program.Run(new Launch("add", 1, x, number) { TimeLimit = Timeout.InfiniteTimeSpan });
        }
        program.Run("add", 1, Arg.Of(x.AsSpan()), a);
        program.Run("add", 1, Arg.Of(x.AsSpan()), b);
        program.Run("add", 1, Arg.Of(x.AsSpan()), c);
        program.Run("add", 1, Arg.Of(x.AsSpan()), d);
        Same(x, 2 * (a + b + c + d));

        // F# needs a conversion from exactly its type.
        var sources = typeof(Arg).GetMethods().Where(method => method.Name == "op_Implicit")
            .Select(method => method.GetParameters()[0].ParameterType).ToList();
        for (var code = TypeCode.SByte; code <= TypeCode.Double; code++)
        {
            var type = Type.GetType($"System.{code}")!;
            That(sources.Contains(type) && sources.Contains(type.MakeArrayType()), type.Name);
        }
    }

    public static void WrongCallsSayWhy()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Source);
        That(Throws<CompileException>(() => devices.Compile("kernel void k() { y; }",
            new() { Name = "é.cl" })).BuildLog.StartsWith("é.cl:1:19: error", StringComparison.Ordinal));
        That(Throws<YokeException>(() =>
            program.Run("add", 1, new float[1], 1), "array of float").Status == Status.Argument);
        That(Throws<YokeException>(() => program.Run("add", 2, new int[1], 1), "holds 1").Status == Status.Bounds);
        Throws<YokeException>(() => program.Run("add", 1, new int[1], 1L << 40), "cannot hold");
        Throws<YokeException>(() => program.Run("add", 1, Arg.Of(new ReadOnlyMemory<int>(new int[1])), 1), "const");
        Throws<YokeException>(() => program.Run("add", -1, new int[1], 1), "negative");
        Throws<YokeException>(() => program.Run("add", 1, [.. Enumerable.Repeat<Arg>(1, 20)]), "is given 20");
        Throws<YokeException>(program.RunAsync("ad", 1), "no kernel 'ad'");
        Throws<ArgumentException>(() => program.Run("add", 1, new string[1], 1));
        Throws<YokeException>(() => Devices.Open("no such card"), "no device matches");
        program.Dispose();
        Throws<ObjectDisposedException>(program.Build);
    }

    public static void DevicesAreChosenWithLinq()
    {
        using var all = Devices.Open("sim:mem=1M,sim:mem=3M,cpu");
        using var some = Devices.Open(
            all.Where(device => device.Kind == DeviceKind.Sim).OrderByDescending(device => device.Memory));
        Same(some.Select(device => device.Memory), 3_000_000, 1_000_000);
        using var program =
            some.Compile("kernel void k(global int *x) { x[get_global_id(0)] = K; }", new() { Defines = ["K=4"] });
        int[] x = new int[400];
        program.Run(new Launch("k", x.Length, x)
        {
            Shares = [3, 1],
            Declarations = [new("x", OutputOnly: true, PerItem: 1)]
        });
        Same(Report.Last!.Devices.Select(device => device.Items), 300, 100);
        That(x.All(value => value == 4) && Report.Last.Classes["x"] == "window" && Report.Last.Elapsed > TimeSpan.Zero);
    }

    public static async Task TasksReportProgressAndStop()
    {
        using var program = ProgramOn("sim:rate=20K");
        int[] x = new int[1_000_000];
        var seen = new List<double>();
        var report = await program.RunAsync(new Launch("add", 400, x, 1) { Chunks = 4 }, new AtOnce(seen.Add));
        Same(seen, 0.25, 0.5, 0.75, 1);
        That(report.Devices[0].Items == 400);

        using var stop = new CancellationTokenSource();
        var slow = new Launch("add", new WorkItems(x.Length) { Local = new(10) }, x, 1);
        var task = program.RunAsync(slow, new AtOnce(_ => stop.Cancel()), stop.Token);
        Throws<OperationCanceledException>(task);
        That(task.IsCanceled && x[0] == 2 && x[^1] == 0 && program.RunAsync(slow, null, stop.Token).IsCanceled);
        slow.TimeLimit = TimeSpan.FromMilliseconds(1);
        That(Throws<YokeException>(program.RunAsync(slow)).Status == Status.Time);
    }

    public static void ExceptionsFromCallbacksStayOnThisSide()
    {
        using var devices = Devices.Open("sim:lose=1,sim");
        using var program = devices.Compile(Source);
        string lost = "", said = "";
        devices.DeviceLost += (_, loss) => throw new FormatException(lost = $"{loss.Device.Id}: {loss.Reason}");
        int[] x = new int[8];
        program.Run(new Launch("add", 8, x, 1) { Chunks = 2 });
        That(x.Sum() == 8 && lost == "sim:0: the device was lost" && Report.Last!.Devices[0].IsLost);

        var failing = new AtOnce(_ => throw new FormatException("mine"));
        Throws<FormatException>(() => program.Run(new Launch("add", 8, x, 1), failing), "mine");
        Throws<FormatException>(program.RunAsync(new Launch("add", 8, x, 1), failing), "mine");
        Throws<FormatException>(program.RunAsync(
            new Launch("say", 1, ulong.MaxValue) { Print = text => throw new FormatException(said = text) }));
        That(said == "18446744073709551615");
        Throws<FormatException>(() => program.Run(
            new Sequence(2, new Launch("add", 8, x, 1)) { AfterRound = _ => throw new FormatException() }));
        using var pipeline = devices.CreatePipeline<int,
            int>(8, Stage.Function<int, int>(8, (_, _) => throw new FormatException("stage")));
        pipeline.Push(x);
        Throws<FormatException>(() => pipeline.Pop(x), "stage");
        var saying = new Launch("say", 1, 1) { Print = _ => throw new FormatException("print") };
        using var printing = devices.CreatePipeline<int, int>(8, Stage.Kernels<int>(program, 0, saying));
        Throws<FormatException>(() => { printing.Push(x); _ = printing.Flush(); }, "print");
        Throws<FormatException>(program.RunAsync("add", 1, Arg.Of(new StuckMemory().Memory), 1), "unpin");
    }

    private sealed unsafe class StuckMemory : MemoryManager<int>
    {
        private readonly int[] elements = GC.AllocateArray<int>(1, pinned: true);

        public override Span<int> GetSpan() => elements;
        public override MemoryHandle Pin(int elementIndex) => new(Unsafe.AsPointer(ref elements[0]), pinnable: this);
        public override void Unpin() => throw new FormatException("unpin");
        protected override void Dispose(bool disposing) { }
    }
}
