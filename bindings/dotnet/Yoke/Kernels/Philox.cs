namespace Yoke;

/// <summary>
/// Random numbers for kernels and the host, with the same bits as those of yoke_random.h. They depend on the seed and
/// the stream alone, so give every work-item another stream. Keep it in a variable that is not read-only.
/// </summary>
public struct Philox(ulong seed, long stream)
{
    private ulong block;
    private uint x, y, z, w;
    private int wordsLeft;
    private bool hasNormal;
    private float normal;

    /// <summary>32 random bits.</summary>
    public uint NextBits()
    {
        if (wordsLeft == 0)
        {
            (x, y, z, w) = Words(block++, (ulong)stream, seed);
            wordsLeft = 4;
        }
        uint bits = x;
        (x, y, z) = (y, z, w);
        wordsLeft--;
        return bits;
    }

    /// <summary>From 0 up to but not including 1.</summary>
    public float NextSingle() => (int)(NextBits() >> 8) * (1f / 16777216);

    /// <inheritdoc cref="NextSingle"/>
    public double NextDouble() => (((ulong)NextBits() << 32 | NextBits()) >> 11) * (1.0 / 9007199254740992);

    /// <summary>With mean 0 and variance 1.</summary>
    public float NextNormal()
    {
        if (!(hasNormal = !hasNormal))
        {
            return normal;
        }
        float radius = Radius(NextBits());
        uint bits = NextBits();
        float a = Fma((int)(bits >> 8), 1f / 16777216, -0.5f), t = a * a;
        float sine = a * Fma(Fma(Fma(-0.00460214913f, t, 0.0796802193f), t, -0.64596349f), t, 1.57079637f);
        float cosine = Fma(Fma(Fma(Fma(0.000903628068f, t, -0.0208600704f), t, 0.253669202f), t, -1.23370051f), t, 1);
        radius = (bits & 2) != 0 ? -radius : radius;
        normal = Fma(radius, (bits & 1) != 0 ? cosine : sine, 0);
        return Fma(radius, (bits & 1) != 0 ? sine : cosine, 0);
    }

    private static float Fma(float a, float b, float c) => MathF.FusedMultiplyAdd(a, b, c);

    private static (uint, uint, uint, uint) Words(ulong block, ulong stream, ulong key)
    {
        (uint x, uint y, uint z, uint w) = ((uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32));
        (uint low, uint high) = ((uint)key, (uint)(key >> 32));
        for (int i = 0; i < 10; i++, low += 0x9E3779B9, high += 0xBB67AE85)
        {
            (ulong first, ulong second) = (0xD2511F53UL * x, 0xCD9E8D57UL * z);
            (x, y, z, w) = ((uint)(second >> 32) ^ y ^ low, (uint)second, (uint)(first >> 32) ^ w ^ high, (uint)first);
        }
        return (x, y, z, w);
    }

    private static float Radius(uint bits)
    {
        uint u = BitConverter.SingleToUInt32Bits(bits | 1), exponent = (u - 0x3f3504f3) >> 23;
        float x = BitConverter.UInt32BitsToSingle(u - (exponent << 23)) - 1, p = Fma(-0.170666263f, x, 0.285385162f);
        p = Fma(Fma(Fma(p, x, -0.29954803f), x, 0.331559867f), x, -0.399118662f);
        p = Fma(Fma(Fma(p, x, 0.500027061f), x, -0.666683853f), x, 0.99999994f);
        float square = Fma(Fma(p, x, -2), x, (32 - (int)exponent) * 1.38629436f);
        float inverse = BitConverter.UInt32BitsToSingle(0x5f375a86 - (BitConverter.SingleToUInt32Bits(square) >> 1));
        for (int i = 0; i < 3; i++)
        {
            inverse *= Fma(-0.5f * square * inverse, inverse, 1.5f);
        }
        return square * inverse;
    }
}
