// Ten ordinary loops as For, beside Parallel.For and beside the same loop in OpenCL C.
using System.Diagnostics;
using System.Numerics;
using Yoke;

internal static class Loops
{
    private const string Source = """
        #define I int i = get_global_id(0)
        kernel void saxpy(global const float *x, global float *y) { I; y[i] = 2 * x[i] + 0.5f * y[i]; }
        kernel void standardize(global const float *x, global float *y) { I; y[i] = (x[i] - 0.5f) / sqrt(x[i] * x[i] + 1); }
        kernel void activation(global const float *x, global float *y) { I; y[i] = 1 / (1 + exp(-x[i])) + sin(x[i]); }
        kernel void smooth(global const float *x, global float *y, int n) {
            I; float sum = 0;
            for (int k = -4; k <= 4; k++) sum += x[clamp(i + k, 0, n - 1)];
            y[i] = sum / 9;
        }
        kernel void photo(global const uchar *in, global uchar *out) {
            I; float r = in[3 * i], g = in[3 * i + 1], b = in[3 * i + 2];
            out[3 * i] = min(255, (int)(0.393f * r + 0.769f * g + 0.189f * b));
            out[3 * i + 1] = min(255, (int)(0.349f * r + 0.686f * g + 0.168f * b));
            out[3 * i + 2] = min(255, (int)(0.272f * r + 0.534f * g + 0.131f * b));
        }
        kernel void kmeans(global const float2 *points, global const float2 *centres, int k, global int *nearest) {
            I; float best = FLT_MAX; int found = 0;
            for (int c = 0; c < k; c++) {
                float2 d = points[i] - centres[c];
                float distance = d.x * d.x + d.y * d.y;
                if (distance < best) best = distance, found = c;
            }
            nearest[i] = found;
        }
        kernel void mandelbrot(global const float2 *points, global int *steps) {
            I; float a = 0, b = 0; int k = 0;
            for (; k < 64 && a * a + b * b < 4; k++) { float t = a * a - b * b + points[i].x - 1; b = 2 * a * b + points[i].y; a = t; }
            steps[i] = k;
        }
        kernel void hash(global int *out) {
            I; uint h = i;
            for (int k = 0; k < 4; k++) h = (h ^ h >> 16) * 0x45d9f3b;
            out[i] = h;
        }
        kernel void lookup(global const int *keys, global const float *table, global float *y) { I; y[i] = table[keys[i]]; }
        kernel void bounce(global float4 *balls) {
            I; float4 b = balls[i];
            b.w -= 0.01f; b.x += 0.01f * b.z; b.y += 0.01f * b.w;
            if (b.y < 0) b.y = -b.y, b.w = -b.w;
            balls[i] = b;
        }
        """;

    public static void Compare(string selector, int n)
    {
        using var devices = Devices.Open(selector);
        using var program = devices.Compile(Source, new() { Math = MathMode.Strict });
        List<double> overParallel = [], overOpenCL = [];
        Console.WriteLine(
            $"\n{selector}, {n} items, us | For | first | Parallel.For | its time over For's | OpenCL C | its time over For's");
        foreach (var (name, body, output, args) in Each(n))
        {
            var start = (Array)output.Clone();
            Parallel.For(0, n, body);
            var expected = (Array)output.Clone();
            Action[] ways = [() => devices.For(n, body), () => Parallel.For(0, n, body), () =>
                program.Run(name, n, args)];
            double first = 0;
            foreach (int way in new[] { 0, 2 })
            {
                start.CopyTo(output, 0);
                double taken = Microseconds(ways[way], 1);
                first = way == 0 ? taken : first;
                if (output is float[] reals ? reals.Zip((float[])expected)
                    .Any(pair => !(Math.Abs(pair.First - pair.Second) < 1e-5))
                    : !output.Cast<object>().SequenceEqual(expected.Cast<object>()))
                {
                    throw new InvalidOperationException($"{name} gives a wrong result");
                }
            }
            double[] times = Medians(ways, Math.Clamp(1_000_000 / n, 1, 100));
            overParallel.Add(times[1] / times[0]);
            overOpenCL.Add(times[2] / times[0]);
            Console.WriteLine(
                $"{name} | {times[0]:F1} | {first:F0} | {times[1]:F1} | {overParallel[^1]:F2} | {times[2]:F1} | {overOpenCL[^1]:F2}");
        }
        Console.WriteLine(
            $"geometric mean | | | | {Math.Exp(overParallel.Average(Math.Log)):F2} | | {Math.Exp(overOpenCL.Average(Math.Log)):F2}");
    }

    // The first turns let .NET optimise the loop, and Yoke learn it. Threads that still spin slow the way that comes
    // next, so the order is random, and each way has an untimed call first.
    private static double[] Medians(Action[] ways, int calls)
    {
        var turns = new List<double[]>();
        for (var clock = Stopwatch.StartNew(); turns.Count < 16 || clock.Elapsed.TotalSeconds < 0.6;)
        {
            turns.Add(new double[ways.Length]);
            foreach (int way in Enumerable.Range(0, ways.Length).OrderBy(_ => Random.Shared.Next()))
            {
                ways[way]();
                turns[^1][way] = Microseconds(ways[way], calls);
            }
        }
        return [.. ways.Select((_, way) =>
            turns.Skip(turns.Count / 2).Select(turn => turn[way]).Order().ElementAt(turns.Count / 4))];
    }

    private static double Microseconds(Action way, int calls)
    {
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < calls; i++)
        {
            way();
        }
        return Stopwatch.GetElapsedTime(start).TotalMicroseconds / calls;
    }

    private static (string Name, Action<int> Body, Array Output, Arg[] Args)[] Each(int n)
    {
        var random = new Random(1);
        T[] Make<T>(int count, Func<T> next) => [.. Enumerable.Range(0, count).Select(_ => next())];
        float[] x = Make(n, random.NextSingle), y = new float[n], table = Make(1024, random.NextSingle);
        Vector2[] points = Make(n, () => new Vector2(random.NextSingle(), random.NextSingle())), centres = points[..16];
        var balls = Make(n, () => new Vector4(0, random.NextSingle(), 1, 0));
        byte[] photo = Make(3 * n, () => (byte)random.Next(256)), sepia = new byte[3 * n];
        int[] keys = Make(n, () => random.Next(1024)), found = new int[n];
        return
        [
            ("saxpy", i => y[i] = 2 * x[i] + 0.5f * y[i], y, [x, y]),
            ("standardize", i => y[i] = (x[i] - 0.5f) / MathF.Sqrt(x[i] * x[i] + 1), y, [x, y]),
            ("activation", i => y[i] = 1 / (1 + MathF.Exp(-x[i])) + MathF.Sin(x[i]), y, [x, y]),
            ("smooth", i =>
            {
                float sum = 0;
                for (int k = -4; k <= 4; k++)
                {
                    sum += x[Math.Clamp(i + k, 0, x.Length - 1)];
                }
                y[i] = sum / 9;
            }, y, [x, y, n]),
            ("photo", i =>
            {
                float r = photo[3 * i], g = photo[3 * i + 1], b = photo[3 * i + 2];
                sepia[3 * i] = (byte)Math.Min(255, (int)(0.393f * r + 0.769f * g + 0.189f * b));
                sepia[3 * i + 1] = (byte)Math.Min(255, (int)(0.349f * r + 0.686f * g + 0.168f * b));
                sepia[3 * i + 2] = (byte)Math.Min(255, (int)(0.272f * r + 0.534f * g + 0.131f * b));
            }, sepia, [photo, sepia]),
            ("kmeans", i =>
            {
                (float best, int nearest) = (float.MaxValue, 0);
                for (int c = 0; c < centres.Length; c++)
                {
                    float distance = Vector2.DistanceSquared(points[i], centres[c]);
                    if (distance < best)
                    {
                        (best, nearest) = (distance, c);
                    }
                }
                found[i] = nearest;
            }, found, [points, centres, centres.Length, found]),
            ("mandelbrot", i =>
            {
                (float a, float b, int k) = (0, 0, 0);
                for (; k < 64 && a * a + b * b < 4; k++)
                {
                    (a, b) = (a * a - b * b + points[i].X - 1, 2 * a * b + points[i].Y);
                }
                found[i] = k;
            }, found, [points, found]),
            ("hash", i =>
            {
                uint h = (uint)i;
                for (int k = 0; k < 4; k++)
                {
                    h = (h ^ h >> 16) * 0x45d9f3b;
                }
                found[i] = (int)h;
            }, found, [found]),
            ("lookup", i => y[i] = table[keys[i]], y, [keys, table, y]),
            ("bounce", i =>
            {
                var b = balls[i];
                b.W -= 0.01f;
                (b.X, b.Y) = (b.X + 0.01f * b.Z, b.Y + 0.01f * b.W);
                if (b.Y < 0)
                {
                    (b.Y, b.W) = (-b.Y, -b.W);
                }
                balls[i] = b;
            }, balls, [balls]),
        ];
    }
}
