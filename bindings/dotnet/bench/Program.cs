// Times launches from C# beside the same ones from C, turn and turn about. docs/benchmarks.md gives the method.
using System.Diagnostics;
using System.Runtime.InteropServices;
using Yoke;

const string source =
    "kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }";
foreach (string selector in args[1..])
{
    Compare(selector, 64, 2000);
    Compare(selector, 1 << 26, 1);
    Array.ForEach([64, 10_000, 4_000_000], n => Loops.Compare(selector, n));
}

unsafe void Compare(string selector, int n, int launches)
{
    const int turns = 41;
    nint library = NativeLibrary.Load(args[0]);
    var open = (delegate* unmanaged<nint, nint, void>)NativeLibrary.GetExport(library, "open_in_c");
    var run = (delegate* unmanaged<float*, float*, int, int, void>)NativeLibrary.GetExport(library, "run_in_c");
    open(Marshal.StringToCoTaskMemUTF8(selector), Marshal.StringToCoTaskMemUTF8(source));
    using var devices = Devices.Open(selector);
    using var program = devices.Compile(source);
    float[] x = [.. Enumerable.Repeat(1f, n)], y = new float[n];
    double[] inC = new double[turns], inSharp = new double[turns];
    for (int turn = 0; turn < turns; turn++)
    {
        long start = Stopwatch.GetTimestamp();
        fixed (float* from = x, to = y)
        {
            run(from, to, n, launches);
        }
        inC[turn] = Stopwatch.GetElapsedTime(start).TotalMicroseconds / launches;
        start = Stopwatch.GetTimestamp();
        for (int i = 0; i < launches; i++)
        {
            program.Run("saxpy", n, 2f, x, y);
        }
        inSharp[turn] = Stopwatch.GetElapsedTime(start).TotalMicroseconds / launches;
    }
    double c = inC.Order().ElementAt(turns / 2), sharp = inSharp.Order().ElementAt(turns / 2);
    Console.WriteLine(y.All(value => value == 4 * turns * launches)
        ? $"{selector}, {n} items: C {c:F2} us, C# {sharp:F2}: {sharp - c:+0.00;-0.00} us, {sharp / c:F3} of its time"
        : throw new InvalidOperationException("a result is wrong"));
}
