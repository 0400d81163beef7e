using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using Yoke;

#pragma warning disable CS0169, CS0649, CS9113, CA1823 // fields that only a kernel touches

internal static unsafe class StructTests
{
    private const string Body = "struct { float mass; int id; }", Point = "struct { float x, y; }";

    private const string Source = $$"""
        typedef {{Body}} body;
        typedef struct { int id; float mass; } backwards;
        kernel void grow(global body *all) { all[get_global_id(0)].mass += 1; }
        kernel void copy(global const body *from, global body *to) { to[get_global_id(0)] = from[get_global_id(0)]; }
        kernel void turn(global const backwards *from, global backwards *to) { *to = *from; }
        """;

    private record struct Right(float Mass, int Id);
    private record struct Swapped(int Id, float Mass);
    private record struct Renamed(float Weight, uint Number);
    private record struct YX(float Y, float X);
    private record struct YZ(float Y, float Z);
    private record struct Pair<TA, TB>(TA A, TB B);
    private record struct Padded(float Mass, float Padding0);
    private record struct Flags(bool On, char Letter, DayOfWeek Day, float Mass);
    private record struct Spread(float A, Vector4 V, Vector3 Pad);
    private record struct Rgba(byte R, byte G, byte B, byte A);
    private struct Captured(float y, float x) { public readonly float Sum => x + y; }
    private struct Private { private readonly float m_y, _x; }
    private struct Blob { public fixed byte Bytes[8]; }
    private struct Floats { public fixed float Values[2]; }
    private struct Pointing { public int* Place; public delegate*<void> Call; public int? Maybe; public double Mass; }
    private struct Referring { public string Text; }
    [InlineArray(2)] private struct Two<T> { private T first; }
    [StructLayout(LayoutKind.Sequential, Size = 8)] private struct Empty;
    [StructLayout(LayoutKind.Sequential, Pack = 1, Size = 8)] private record struct Tight(byte Kind, int Count);

    [StructLayout(LayoutKind.Explicit)]
    private record struct Placed([field: FieldOffset(4)] int Id, [field: FieldOffset(0)] float Mass);

    [StructLayout(LayoutKind.Explicit)]
    private record struct Either([field: FieldOffset(0)] int Bits, [field: FieldOffset(0)] float Real);

    public static void LayoutsThatReadRightRun()
    {
        Takes<Right>(Body);
        Takes<Renamed>(Body);
        Takes<Placed>(Body);
        Takes<Padded>(Body);
        Takes<Blob>(Body);
        Takes<Empty>(Body);
        Takes<Pair<Rgba, Rgba>>(Body);
        Takes<Pair<Either, Either>>(Body);
        Takes<(float, int)>(Body);
        Takes<YZ>(Point);
        Takes<Vector2>(Point);
        Takes<Floats>(Point);
        Takes<Two<float>>(Point);
        Takes<YX>("float2");
        Takes<Vector4>("float4");
        Takes<Vector128<float>>("float4");
        Takes<Matrix4x4>("float16");
        Takes<Pair<Vector3, int>>("float3");
        Takes<Pair<Vector3, int>>("struct { float3 place; }");
        Takes<Complex>("double2");
        Takes<Guid>("struct { uint a, b, c, d; }");
        Takes<Pair<Rgba, uint>>("struct { uint colour; uchar4 other; }");
        Takes<Pair<Half, ushort>>("struct { ushort a, b; }");
        Takes<Flags>("struct { uchar on; ushort letter; int day; float mass; }");
        Takes<Right>("struct { union { int bits; float mass; }; int id; }");
        Takes<Right>("struct { uchar opaque[8]; }");
        Takes<Pair<float, float>>("struct { float a; int unused; }");
        Takes<Pair<Vector2, Two<Right>>>($"struct {{ float x, y; {Body} two[2]; }}");
        Takes<Pointing>("struct { ulong place, call; int has, value; double mass; }");
    }

    public static void LayoutsThatAreMisreadAreRefused()
    {
        Refuses<Swapped>(Body, ".mass' has one 32-bit float at byte 0, where 'Swapped.Id' has one 32-bit integer");
        Refuses<(int, float)>(Body, ".Item1'");
        Refuses<YX>(Point, ".x' is at byte 0, where 'YX.Y' is, but 'YX.X' is at byte 4");
        Refuses<Captured>(Point, "'Captured.x' is at byte 4");
        Refuses<Private>(Point, "'Private._x' is at byte 4");
        Refuses<Pair<int, YX>>($"struct {{ int n; {Point} at; }}", ".B.X' is at byte 8");
        Refuses<Two<YX>>($"struct {{ {Point} ends[2]; }}", ".X' is at byte 4");
        Refuses<Pair<int, Two<Swapped>>>($"struct {{ int n; {Body} two[2]; }}", ".B[0].Id'");
        Refuses<Placed>("struct { int id; float mass; }", "'Placed.Mass'");
        Refuses<Floats>(Body, "'Floats.Values' has 2 32-bit floats");
        Refuses<Two<int>>("float2", "'float2' has 2 32-bit floats");
        Refuses<Vector4>("int4", "'Vector4.X'");
        Refuses<Vector128<double>>("float4", "2 64-bit floats");
        Refuses<Spread>("struct { float a; float4 v; }", "'Spread.V' is at byte 4");
        Refuses<Tight>("struct { uchar k; int n; }", "'Tight.Count' has one 32-bit integer at byte 1");
        Refuses<Right>("union { int2 whole; long all; }", "'Right.Mass'");
    }

    public static void AValueMayBeBitsOrThreeLanes()
    {
        using var devices = Devices.Open("cpu");
        using var program = devices.Compile("kernel void k(float a, int3 b) {}");
        program.Run("k", 1, Arg.Value(BitConverter.SingleToInt32Bits(1)), Arg.Value((1, 2, 3)));
        Refused(() => program.Run("k", 1, Arg.Value(ValueTuple.Create(1)), Arg.Value((1, 2, 3))),
            "parameter 'a' of kernel 'k'");
        Refused(() => program.Run("k", 1, 1, Arg.Value(Vector3.One)), "'Vector3.X'");
    }

    public static void EveryWayToLaunchCompares()
    {
        using var devices = Devices.Open(Check.Lineup);
        using var program = devices.Compile(Source);
        using var pool = devices.CreatePool();
        using var kept = devices.CreateArray<Swapped>(2);
        using var right = devices.CreateArray<Right>(2);
        var wrong = new Swapped[2];
        foreach (Arg arg in (Arg[])[wrong, new Swapped[1, 2], Arg.Of(wrong.AsMemory()), kept, kept.Slice(0, 1)])
        {
            Launch launch = new("grow", 1, arg);
            Refused(() => program.Run("grow", 1, arg));
            Refused(() => program.Run(launch));
            Refused(() => program.Run(new Sequence(1, launch)));
            Refused(() => pool.Submit(program, launch));
            _ = Check.Throws<YokeException>(program.RunAsync(launch), "'Swapped.Id'");
        }
        Refused(() => program.Run("grow", 1, Arg.Of(wrong.AsSpan())));
        Refused(() => program.Run(new Sequence(2, new Launch("grow", 1, right)).Swapping(right, kept)));
        Check.Same(wrong, default, default);
        _ = Check.Throws<ArgumentException>(() => program.Run("grow", 1, new Referring[1]));

        Right[] bodies = [new(1, 7)];
        program.Run("grow", 1, bodies);
        program.Run("grow", 1, Arg.Of(MemoryMarshal.AsBytes(bodies.AsSpan())));
        Check.Same(bodies, new Right(3, 7));
    }

    public static void AFramesReadersAgreeWithItsWriter()
    {
        using var devices = Devices.Open(Check.Lineup);
        using var program = devices.Compile(Source);
        Stage Kernel<T>(string name = "copy") where T : unmanaged =>
            Stage.Kernels<T>(program, 1, new Launch(name, 1, Arg.StageInput, Arg.StageOutput));
        Refused(() => devices.CreatePipeline<Swapped, Right>(1, Kernel<Right>()));
        Refused(() => devices.CreatePipeline<Right, Swapped>(1, Kernel<Swapped>()));
        Refused(() => devices.CreatePipeline<Right, int>(1, Stage.Function<Swapped, int>(1, (_, _) => { })));
        Refused(() => devices.CreatePipeline<Right, Swapped>(1, Kernel<Right>(), Kernel<Swapped>("turn")), ".id'");

        // No .NET code sees the frame between two kernels.
        using var pipeline = devices.CreatePipeline<Right, Renamed>(1, Kernel<Swapped>(), Kernel<Right>());
        var result = new Renamed[1];
        pipeline.Push([new(2, 7)]);
        pipeline.Pop(result);
        Check.Same(result, new Renamed(2, 7));
    }

    public static void ATypeIsComparedOnce()
    {
        using var devices = Devices.Open("cpu");
        using var program = devices.Compile(Source);
        var bodies = new Right[1];
        long Allocated()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            program.Run("grow", 1, Arg.Of(bodies));
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Check.That(Allocated() > 0 && Allocated() == 0);
    }

    private static void Refused(Action launch, string part = "'Swapped.Id'") =>
        Check.That(Check.Throws<YokeException>(launch, part).Status == Status.Argument);

    private static void Takes<T>(string type) where T : unmanaged => BothWays<T>(type, launch => launch());

    private static void Refuses<T>(string type, string part) where T : unmanaged =>
        BothWays<T>(type, launch => Refused(launch, part));

    // A launch of no items checks its arguments, and builds nothing.
    private static void BothWays<T>(string type, Action<Action> expect) where T : unmanaged
    {
        using var devices = Devices.Open("cpu");
        using var program = devices.Compile(
            $"typedef {type} t; kernel void one(t value) {{}} kernel void many(global t *all) {{}}");
        expect(() => program.Run("one", 0, Arg.Value(default(T))));
        expect(() => program.Run("many", 0, new T[1]));
    }
}
