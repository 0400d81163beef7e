using System.Runtime.CompilerServices;
using Yoke;
using static Check;

internal static class CollectorTests
{
    public static async Task ArraysHoldStillWhileTheHeapIsCompacted()
    {
        using var program = ProgramOn(Lineup);
        var arrays = new List<int[]>();
        var garbage = new List<byte[]>();
        for (int i = 0; i < 24; i++)
        {
            garbage.Add(new byte[i % 2 == 0 ? 5000 : 200_000]);
            arrays.Add(new int[i % 2 == 0 ? 1000 : 50_000]);
        }
        // Each launch stops between its chunks for a collection that has gaps to close.
        var compacting = new AtOnce(_ => Compact());
        var tasks = arrays.Select((x, i) =>
            program.RunAsync(new Launch("add", x.Length, x, i) { Chunks = 4 }, compacting)).ToArray();
        garbage.Clear();
        await Task.WhenAll(tasks);
        That(arrays.Select((x, i) => x.All(value => value == i)).All(isRight => isRight));
    }

    public static void NothingStaysPinned()
    {
        using var program = ProgramOn(Lineup);
        var arrays = UseAndDrop(program);
        Compact();
        That(arrays.All(array => !array.IsAlive));
    }

    public static void HandlersLastAsLongAsTheDevicesAreInUse()
    {
        var lost = new List<int>();
        using var program = ProgramThatLoses(lost);
        Compact();
        program.Run(new Launch("add", 8, new int[8], 1) { Chunks = 2 });
        Same(lost, 0);
    }

    public static async Task HandlesMayGoInAnyOrder()
    {
        for (int seed = 0; seed < 60; seed++)
        {
            var random = new Random(seed);
            int[] x = new int[100], adopted = new int[100];
            var (all, running) = MakeEverything(x, adopted);
            random.Shuffle(all);
            for (int i = 0; i < all.Length; i++)
            {
                Drop(all, i, disposes: random.Next(2) == 0);
                Compact();
            }
            await running;
            That(x.All(value => value == 3), $"seed {seed}");
            That(SpinWait.SpinUntil(() =>
                { Compact(); return adopted.All(value => value == 7); }, TimeSpan.FromMinutes(1)), $"seed {seed}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static KernelProgram ProgramThatLoses(List<int> lost)
    {
        using var devices = Devices.Open("sim:lose=1,sim");
        devices.DeviceLost += (_, loss) => lost.Add(loss.Device.Index);
        return devices.Compile(Source);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference[] UseAndDrop(KernelProgram program)
    {
        int[][] arrays = [[0], [0], [0], [0]];
        program.Run("add", 1, arrays[0], 1);
        program.RunAsync("add", 1, arrays[1], 1).Wait();
        Throws<YokeException>(() => program.Run("add", 2, arrays[2], 1));
        Throws<YokeException>(program.RunAsync("add", 2, arrays[3], 1));
        return [.. arrays.Select(array => new WeakReference(array))];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static (IDisposable?[], Task) MakeEverything(int[] x, int[] adopted)
    {
        var devices = Devices.Open("sim:rate=5K");
        var program = devices.Compile(Source);
        var array = devices.Adopt(adopted.AsMemory());
        var slice = array.Slice(0, 100);
        var pool = devices.CreatePool();
        var pipeline = devices.CreatePipeline<int,
            int>(100, Stage.Kernels<int>(program, 100, new Launch("next", 100, slice, Arg.StageOutput, 1)));
        var running = Task.WhenAll(program.RunAsync("add", 100, slice, 7),
            pool.Submit(program, new Launch("add", 100, x, 3)));
        pipeline.Push(new int[100]);
        return ([devices, program, array, slice, pool, pipeline], running);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Drop(IDisposable?[] all, int index, bool disposes)
    {
        (disposes ? all[index] : null)?.Dispose();
        all[index] = null;
    }
}
