#pragma warning disable CA1814, CA1822, CA1859, CA1861, CA2014 // The point is to write things in many ways.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Yoke;

internal static partial class Suite
{
    private static readonly int[] Table = [2, 3, 5, 7];

    private enum Colour : byte { Red, Green = 5, Blue = 200 }

    private interface IShape
    {
        float Area(float scale);
    }

    private static ReadOnlySpan<byte> Digits => [3, 1, 4, 1, 5, 9, 2, 6];

    private static void Arithmetic()
    {
        K(i => O[i] = A[i] + B[i]);
        K(i => O[i] = A[i] - B[i] * A[i]);
        K(i => O[i] = -A[i] ^ ~B[i]);
        K(i => O[i] = A[i] + 1 > A[i] ? 1 : 2);
        K(i => O[i] = A[i] / 7 + A[i] % -7);
        K(i => O[i] = (uint)A[i] / 7u + (uint)A[i] % 1000u);
        K(i => O[i] = B[i] is 0 or -1 ? 0 : A[i] / B[i] + A[i] % B[i]);
        K(i => O[i] = A[i] << B[i]);
        K(i => O[i] = (A[i] >> B[i]) + (A[i] >>> B[i]));
        K(i => O[i] = (L[i] << B[i]) ^ (L[i] >> B[i]) ^ (L[i] >>> B[i]));
        K(i => O[i] = L[i] * L[N - 1 - i] + L[i] / 10);
        K(i => O[i] = (long)((ulong)L[i] / 3 + (uint)A[i]));
        K(i => O[i] = (sbyte)A[i] + (byte)A[i] + (short)L[i] + (ushort)L[i] + (char)A[i]);
        K(i => O[i] = (uint)A[i] > (uint)B[i] ? (ulong)L[i] >= 5 ? 1 : 2 : 3);
        K(i => O[i] = (int)Odd[i] + (long)Odd[i]);
        K(i => O[i] = (uint)Odd[i] ^ (long)(ulong)Odd[i]);
        K(i => O[i] = (byte)Math.Abs(X[i] * 60) + (short)(X[i] * 60));
        K(i => R[i] = (float)A[i] + (double)L[i]);
        K(i => R[i] = (float)(uint)A[i] + (double)(ulong)L[i] + (float)(ulong)L[i]);
        K(i => R[i] = X[i] * X[N - 1 - i] + Odd[i]);
        K(i => R[i] = Odd[i] / X[i] - (float)(D[i] / 3));
        K(i => R[i] = Odd[i] % 7f + D[i] % 0.3);
        K(i => R[i] = -Odd[i] * 1e-45f + double.Epsilon);
        K(i => O[i] = (Odd[i] < 0 ? 1 : 0) + (Odd[i] >= 0 ? 2 : 0) + (Odd[i] != Odd[i / 2] ? 4 : 0) + (!(Odd[i] <= 1) ? 8 : 0));
        K(i => O[i] = checked(B[i] / 4 * 2 + (byte)(Bytes[i] - Bytes[i] / 2) - (long)(uint)i + (int)X[i]));
        K(i => { byte b = Bytes[i]; b += 200; b *= 3; sbyte s = (sbyte)b; s -= 100; O[i] = b * 1000 + s; });
        K(i => { nint n = A[i]; O[i] = n * n + (nint)((nuint)n >> 3); });
    }

    private static void Control()
    {
        K(i => { for (int k = 0; k < B[i]; k++) { O[i] += k; } });
        K(i => { int n = i + 1; while (n != 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; O[i]++; } });
        K(i => { int n = A[i]; do { O[i]++; } while ((n /= 10) != 0); });
        K(i => { for (int k = 20; k >= 0; k -= 3) { if (k == B[i]) { break; } if (k % 2 == 0) { continue; } O[i] += k; } });
        K(i => { for (int y = 0; y < 9; y++) { for (int x = 0; x < y; x++) { if (x * y == B[i]) { O[i] = y; return; } } } O[i] = -1; });
        K(i => { for (int y = 0; y < 9; y++) { for (int x = 0; x < 9; x++) { if (x * y > B[i]) { goto found; } O[i]++; } } R[i] = 1; found: O[i] *= 2; });
        K(i => O[i] = A[i] > 0 && (B[i] < 0 || X[i] > 1) && !(L[i] == 0) ? 5 : 6);
        K(i => { bool odd = (A[i] & 1) != 0, big = B[i] > 9; O[i] = odd ^ big | odd & !big ? 1 : 0; });
        K(i => { switch (i % 9) { case 0: case 1: O[i] = 4; break; case 2: O[i] = 5; goto case 4; case 4: O[i]++; break; case 6: return; default: O[i] = 9; break; } R[i] = 1; });
        K(i => O[i] = B[i] switch { -50 => 1, 7 => 2, 99 => 3, < 0 => 4, >= 10 and <= 20 => 5, _ => 6 });
        K(i => O[i] = (i % 3, A[i] > 0) switch { (0, true) => 1, (0, _) => 2, (_, false) => 3, _ => 4 });
        K(i => { for (int k = 0; k < 5; k++) { switch (k + i % 4) { case 1: continue; case 2: O[i] += 3; break; case 3: O[i] *= 2; break; default: break; } O[i]++; } });
        K(i => { foreach (int prime in Table) { O[i] += i % prime; } });
        K(i => O[i] = 3 + (A[i] > 0 ? Gcd(i, 360) : Gcd(24, i)) * 2);
        K(i => { int total = i; void Add(int more) => total += more * i; Add(2); Add(B[i]); O[i] = total; });
        K(i => { int low = 0, high = N; while (low < high) { int middle = (low + high) >>> 1; if (middle * middle < i) { low = middle + 1; } else { high = middle; } } O[i] = low; });
        K(i => O[i] = i > 0 && i < A.Length - 1 ? A[i - 1] + A[i + 1] : A[^1]);
        K(i => O[i] = A[Bytes[i]] + Table[Bytes[i] & 3]);
        K(i => O[i] = (i % 2 == 0 ? A : B)[i]);
        K(i => { int k = 0; O[i] = k++ + k++ * ++k; });
    }

    private static void Types()
    {
        float gain = 2.5f;
        var (offset, corner, colour) = (7L, new Point(1, 2), Colour.Blue);
        var settings = new Settings { Gain = 3, Weights = [0.5f, 0.25f] };
        var points = X.Select((x, i) => new Point(x, i)).ToArray();
        var grid = new int[25, 40];
        Buffer.BlockCopy(A, 0, grid, 0, 4 * N);
        var mixed = A.Select((a, i) => (Bytes[i], D[i], (short)a, a > 0)).ToArray();
        var packed = A.Select((a, i) => new Packed { Tag = Bytes[i], Value = a, Real = D[i] }).ToArray();
        var view = new View(X, 10);
        Point[] scratch = new Point[N];
        K(i => R[i] = gain * X[i] + offset + corner.Y + (int)colour);
        K(i => R[i] = settings.Weigh(X[i]) + settings.Weights[i & 1]);
        K(i => R[i] = (points[i] + corner).Length);
        K(i => { var p = points[i]; p.Scale(2); R[i] = p.X - points[i].X; });
        K(i => { scratch[i] = points[i] with { Y = 3 }; scratch[i].Scale(gain); R[i] = scratch[i].X + scratch[i].Y; });
        K(i => { var p = points[i]; (p.X, p.Y) = (p.Y, 1); Box b = default; (b.Low, b.High) = (p, i > 9 ? p : corner); (b.High, b.Low) = (b.Low, b.High); R[i] = b.Low.X; });
        K(i => { var (x, y) = points[i]; R[i] = x * y; });
        K(i => { var box = new Box { Low = points[i], High = corner }; box.High.X += box.Low.Y; R[i] = box.High.X; });
        K(i => O[i] = grid[i / 40, i % 40] + grid.GetLength(0) * grid.Length);
        K(i => { foreach (int cell in grid) { O[i] += cell & i; } });
        K(i => R[i] = mixed[i].Item4 ? mixed[i].Item1 + mixed[i].Item2 : mixed[i].Item3);
        K(i => R[i] = packed[i].Tag + packed[i].Value + packed[i].Real);
        K(i => { var u = new Overlay { Real = X[i] }; u.Low ^= 1; O[i] = u.Bits; });
        K(i => R[i] = view[i % 900]);
        K(i => { (int a, int b) = (A[i], B[i]); (a, b) = (b, a - b); O[i] = a * 3L + b; });
        K(i => { var (q, r) = Split(i); O[i] = q * 100 + r; });
        K(i => O[i] = (i % 3, i % 5) == (1, 2) ? 1 : 0);
        K(i => O[i] = (Colour)Bytes[i] switch { Colour.Red => 1, Colour.Green => 2, var other => other > colour ? 3 : 4 });
        K(i => { int a = A[i], b = B[i]; Swap(ref a, ref b); O[i] = a; R[i] = b; });
        K(i => { ref long own = ref O[i]; own = 3; own += i; });
        K(i => Larger(ref O[i], ref O[i]) = i);
        K(i => O[i] = TryRoot(B[i], out int root) ? root : -1);
        K(i => R[i] = AreaOf(new Square(X[i])) + AreaOf(new Point(X[i], 2)));
        K(i => R[i] = Lerp(X[i], 2f, 0.25f) + Lerp(D[i], 2, 0.25) + Lerp(B[i], 3, 2));
        K(i => R[i] = Twice(X[i]) + Twice(B[i]));
        K(i => { int? maybe = B[i] > 0 ? B[i] : null; O[i] = maybe ?? (maybe.HasValue ? 1 : -5); });
        K(i => { float[] own = new float[4]; own[i & 3] = X[i]; R[i] = own[1] + own[2] + own.Length; });
        K(i => { int[] weights = { 1, -4, 6, -4, 1 }; for (int k = 0; k < weights.Length; k++) { O[i] += weights[k] * A[(i + k) % N]; } });
        K(i => { for (int k = 0; k < 3; k++) { var own = new int[2, 2]; own[k & 1, 1] += k + i; O[i] += own[0, 1]; } });
        K(i => { Span<int> s = stackalloc int[8]; for (int k = 0; k < 8; k++) { s[k] = A[(i + k) % N]; } Sort(s); O[i] = s[3]; });
        K(i => { Span<float> s = stackalloc float[] { X[i], 2, gain }; R[i] = s[i % 3]; });
        K(i => { Span<byte> s = stackalloc byte[] { 1, 2, 3, 4, 5 }; s[1..3].Fill(9); O[i] = s[i % 5]; });
        K(i => { Span<int> s = stackalloc int[] { 1, 2, 3, 4 }, t = stackalloc int[] { A[i], i > 3 ? 1 : 2, 5 }; O[i] = s[i & 3] + Total(t); });
        K(i => { Span<float> s = stackalloc float[] { 0, 0, 0 }; Span<byte> t = stackalloc byte[] { 7, 7, 7, 7 }; R[i] = s[i % 3] + t[i & 3]; });
        K(i => { var own = new Part { All = A, First = 1 }; O[i] = own.All[own.First + i / 2]; });
        K(i => { Span<int> s = [i, B[i], 3]; O[i] = Total(s); });
        K(i => O[i] = Total(A.AsSpan(i / 2, 5)) + Total(B.AsSpan()[990..]) + Digits[i & 7]);
        K(i => { var four = new Four(); four[i & 3] = i; four[0]++; foreach (int own in four) { O[i] = O[i] * 7 + own; } });
    }

    private static void Libraries()
    {
        var vectors = X.Select((x, i) => new Vector3(x, X[N - 1 - i], 1)).ToArray();
        var turn = new Complex(0.6, 0.8);
        K(i => R[i] = MathF.Min(Odd[i], Odd[(i + 1) % N]));
        K(i => R[i] = Math.Max((double)Odd[i], Odd[(i + 1) % N]));
        K(i => R[i] = MathF.Round(Odd[i]) + Math.Round(Odd[i], MidpointRounding.AwayFromZero));
        K(i => R[i] = MathF.Floor(Odd[i]) + Math.Ceiling(D[i]) + MathF.Truncate(X[i]));
        K(i => R[i] = MathF.Sqrt(Odd[i]) + Math.Abs(D[i]) + MathF.CopySign(2, Odd[i]));
        K(i => R[i] = Math.Clamp(Odd[i], -1, 1) + MathF.FusedMultiplyAdd(X[i], X[i], -3) + Math.ScaleB(D[i], i % 9));
        K(i => O[i] = Math.Min(A[i], B[i]) + Math.Max(L[i] / 2, 0) + Math.Clamp(Bytes[i], (byte)9, (byte)99) + Math.Sign(A[i]) + Math.Abs(A[i] / 2));
        K(i => O[i] = Math.Min((uint)A[i], 7u) + Math.DivRem(A[i], 13).Remainder + Math.BigMul(A[i], B[i]));
        K(i => O[i] = (float.IsNaN(Odd[i]) ? 1 : 0) + (float.IsInfinity(Odd[i]) ? 2 : 0) + (double.IsFinite(Odd[i]) ? 4 : 0));
        K(i => R[i] = double.MinNumber(Odd[i], Odd[(i + 1) % N]));
        K(i => O[i] = double.IsNaN(Math.Log(2, i % 4)) ? 1 : 0);
        K(i => R[i] = Math.Sin(D[i]) + Math.Cos(D[i]) * Math.Atan2(D[i], 2) + Math.Tanh(D[i]), 1e-14);
        K(i => R[i] = MathF.Exp(X[i]) + MathF.Log(X[i] + 5) + MathF.Pow(2, X[i]) + float.Cbrt(X[i]) + MathF.SinCos(X[i]).Cos, 1e-5);
        K(i => O[i] = BitOperations.PopCount((uint)A[i]) + 100 * BitOperations.LeadingZeroCount((ulong)L[i]) + 10_000 * BitOperations.TrailingZeroCount(A[i]));
        K(i => O[i] = BitOperations.RotateLeft((uint)A[i], B[i]) ^ (long)BitOperations.RotateRight((ulong)L[i], B[i]) ^ BitOperations.Log2((uint)A[i]));
        K(i => O[i] = BitOperations.RoundUpToPowerOf2((uint)A[i]) + (BitOperations.IsPow2(A[i]) ? 1L : 0));
        K(i => R[i] = BitConverter.Int32BitsToSingle(BitConverter.SingleToInt32Bits(X[i]) ^ 1));
        K(i => { var v = new Vector2(X[i], 1) * 2 - Vector2.One / 3; R[i] = v.X * v.Y; });
        K(i => R[i] = Vector3.Dot(Vector3.Cross(vectors[i], Vector3.UnitY), Vector3.Normalize(vectors[N - 1 - i])), 1e-5);
        K(i => R[i] = Vector4.Lerp(new(vectors[i], 2), Vector4.Abs(new(X[i])), 0.3f).Length() + Vector3.Distance(vectors[i], -Vector3.One), 1e-5);
        K(i => R[i] = Vector3.Clamp(Vector3.Reflect(vectors[i], Vector3.UnitX), Vector3.Zero, new(2)).X + (vectors[i] == vectors[0] ? 1 : 0), 1e-6);
        K(i => { Complex z = new(D[i], 1); z = z * z / turn + Complex.Conjugate(z) - 1; R[i] = z.Real + z.Imaginary; }, 1e-14);
        K(i => R[i] = Complex.Abs(Complex.Exp(new(0.5, D[i]))) + Complex.FromPolarCoordinates(2, D[i]).Phase + Complex.ImaginaryOne.Magnitude, 1e-14);
        K(i => Interlocked.Add(ref O[Bytes[i]], A[i]));
        K(i => { _ = Interlocked.Increment(ref O[i % 7]); _ = Interlocked.Decrement(ref O[i % 5]); });
        K(i => R[i] = Interlocked.CompareExchange(ref O[i], 5, i % 2) + Interlocked.Exchange(ref O[i], i) + Interlocked.Or(ref O[i], 8) + Interlocked.Add(ref O[i], 2));
        K(i => Atomic.Add(ref R[i % 10], D[i]), 1e-12);
        K(i => { var random = new Philox(7, i); O[i] = random.NextBits(); R[i] = random.NextNormal() + random.NextNormal() + random.NextDouble() + random.NextSingle(); });
    }

    private static int Gcd(int a, int b)
    {
        while (b != 0)
        {
            (a, b) = (b, a % b);
        }
        return a;
    }

    private static (int Quotient, int Left) Split(int n) => n < 0 ? (0, 0) : (n / 7, n % 7);

    private static void Swap<T>(ref T a, ref T b) => (a, b) = (b, a);

    private static ref long Larger(ref long a, ref long b) => ref a > b ? ref a : ref b;

    private static bool TryRoot(int n, out int root) => (root = (int)MathF.Sqrt(n)) * root == n;

    private static float AreaOf<T>(T shape) where T : struct, IShape => shape.Area(2);

    private static T Lerp<T>(T a, T b, T t) where T : INumber<T> => a * (T.One - t) + b * t + T.CreateChecked(2);

    private static T Twice<T>(T x) => typeof(T) == typeof(float) ? (T)(object)(2 * (float)(object)x!) : x;

    private static long Total(ReadOnlySpan<int> all)
    {
        long total = 0;
        foreach (int one in all)
        {
            total += one;
        }
        return total;
    }

    private static void Sort(Span<int> s)
    {
        for (int k = 1; k < s.Length; k++)
        {
            for (int j = k; j > 0 && s[j - 1] > s[j]; j--)
            {
                Swap(ref s[j - 1], ref s[j]);
            }
        }
    }

    private record struct Point(float X, float Y) : IShape
    {
        public readonly float Length => MathF.Sqrt(X * X + Y * Y);

        public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);

        public void Scale(float by) => (X, Y) = (X * by, Y * by);

        readonly float IShape.Area(float scale) => X * Y * scale;
    }

    private readonly struct Square(float side) : IShape
    {
        public float Area(float scale) => side * side * scale;
    }

    private readonly struct View(float[] all, int first)
    {
        public float this[int i] => all[first + i];
    }

    private struct Part
    {
        public int[] All;
        public int First;
    }

    private struct Box
    {
        public Point Low, High;
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private struct Packed
    {
        public byte Tag;
        public int Value;
        public double Real;
    }

    [StructLayout(LayoutKind.Explicit)]
    private struct Overlay
    {
        [FieldOffset(0)] public float Real;
        [FieldOffset(0)] public int Bits;
        [FieldOffset(0)] public byte Low;
    }

    [InlineArray(4)]
    private struct Four
    {
        private int first;
    }

    private sealed class Settings
    {
        public float Gain { get; init; }
        public required float[] Weights { get; init; }

        public float Weigh(float x) => Gain * x * Weights[0];
    }
}
