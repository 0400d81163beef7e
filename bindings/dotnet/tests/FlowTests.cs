using Yoke;
using static Check;

internal static class FlowTests
{
    public static void KeptArraysAreAlsoStreams()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Source);
        using var array = devices.CreateArray<int>(3);
        array.Write([1, 2], first: 1);
        array.Resize(4);
        program.Run("add", 4, array, 0x100);
        using var stream = array.AsStream();
        stream.Position = 6;
        stream.Write([1, 0, 7]);
        Same(array.ToArray(), 0x100, 0x10101, 0x107, 0x100);
        byte[] bytes = new byte[9];
        That(stream.Read(bytes) == 7 && bytes[0] == 1 && bytes[4] == 1 && stream.Read(bytes) == 0);
        Throws<NotSupportedException>(() => stream.WriteByte(0));

        int[] own = new int[6];
        using (var adopted = devices.Adopt(own.AsMemory(1)))
        using (var end = adopted.Slice(4, 1))
        {
            array.CopyTo(adopted);
            end.Fill(9);
            program.Run("add", 5, adopted, 1);
        }
        Same(own, 0, 0x101, 0x10102, 0x108, 0x101, 10);
    }

    public static async Task AdoptedMemoryIsUpToDateOnceDisposed()
    {
        using var devices = Devices.Open("sim:rate=5K");
        using var program = devices.Compile(Source);
        int[] x = new int[100];
        var adopted = devices.Adopt(x.AsMemory());
        var slice = adopted.Slice(0, 50);
        var first = program.RunAsync("add", 100, adopted, 1);
        adopted.Dispose();
        That(x.Sum() == 100);
        var second = program.RunAsync("add", 50, slice, 1);
        slice.Dispose();
        That(x.Sum() == 150);
        await Task.WhenAll(first, second);
        slice.Dispose();
    }

    public static void ATaskCannotWaitForItsOwnPool()
    {
        using var devices = Devices.Open("sim");
        using var program = devices.Compile(Source);
        using var pool = devices.CreatePool();
        using var submitted = new ManualResetEventSlim();
        pool.SubmitToEach(program, new Launch("say", 1, 1) { Print = _ => { submitted.Wait(); pool.Wait(); } });
        submitted.Set();
        pool.Barrier();
        pool.Submit(program, new Launch("add", 1, new int[1], 1)).Wait();
        Throws<YokeException>(pool.Wait, "its own pool");
    }

    public static void SequencesSwapChangeAndStop()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Source);
        using KeptArray<int> a = devices.CreateArray<int>(2), b = devices.CreateArray<int>(2);
        var step = new Launch("next", 2, a, b, 1);
        That(program.Run(new Sequence(10, step).Swapping(a, b)) == 10);
        var growing = new Sequence(100, step).Swapping(a, b);
        growing.AfterRound = done =>
        {
            step.Args[2] = 100 * done;
            return done < 4;
        };
        That(program.Run(growing) == 4);
        Same(a.ToArray(), 611, 611);
    }

    public static void SequencesChainThroughScratch()
    {
        const int Count = 1 << 20;
        using var devices = Devices.Open("sim:mem=1M");
        using var program = devices.Compile(Source);
        using KeptArray<int> between = devices.CreateArray<int>(Count);
        int[] input = [.. Enumerable.Range(0, Count)], output = new int[Count];
        var sequence = new Sequence(1, new Launch("next", Count, input, between, 1),
            new Launch("next", Count, between, output, 10)).WithScratch(between);
        program.Run(sequence);
        That(output.SequenceEqual(input.Select(value => value + 11)));
        That(Report.Last!.Chains == "chained: next+next\n" && Report.Last.Devices[0].BytesUp == 4 * Count);
        sequence.StepByStep = true;
        program.Run(sequence);
        That(Report.Last.Chains!.Contains("step by step", StringComparison.Ordinal));
    }

    public static void PipelinesCheckTheirFrames()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Source);
        var adding = Stage.Kernels<int>(program, 2, new Launch("next", 2, Arg.StageInput, Arg.StageOutput, 5));
        Throws<ArgumentException>(() => devices.CreatePipeline<int, double>(2, adding), "Double");
        using var pipeline = devices.CreatePipeline<int,
            double>(2, adding, Stage.Function<int, double>(1, (pair, mean) => mean[0] = (pair[0] + pair[1]) / 2.0));
        Throws<ArgumentOutOfRangeException>(() => pipeline.Push([1]));
        pipeline.Push([1, 2]);
        Compact();
        double[] mean = [0];
        That(pipeline.Flush() == 1);
        pipeline.Pop(mean);
        Same(mean, 6.5);
    }

    public static async Task PoolsGiveATaskForEachLaunch()
    {
        using var devices = Devices.Open("sim,sim,cpu");
        using var program = devices.Compile(Source);
        using var pool = devices.CreatePool("sim", capacity: 4);
        int[] x = new int[40];
        var reports = await Task.WhenAll(x.Select((_, i) =>
            pool.Submit(program, new Launch("add", 1, Arg.Of(x.AsMemory(i, 1)), i), group: i % 3)).ToArray());
        That(x.SequenceEqual(Enumerable.Range(0, 40)) && reports.All(report => report.Devices[2].Items == 0));
        pool.AddDevices("cpu");
        pool.Barrier();
        pool.SubmitToEach(program, new Launch("add", 1, x, 1));
        pool.Wait();
        That(x[0] == 3);
        Throws<YokeException>(pool.Submit(program,
            new Launch("weigh", 1, new byte[8], Arg.Value(0L), Arg.Local(1 << 28))), "local memory");
        Throws<YokeException>(pool.Wait, "local memory");
    }
}
