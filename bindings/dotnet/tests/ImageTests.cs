using System.Numerics;
using Yoke;
using static Check;

internal static class ImageTests
{
    private const string Kernels = """
        kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t how, float by) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, how, convert_float2(at) + (float2)(0.5f + by, 0.5f)));
        }
        """;

    private static readonly Arg Edge = Arg.Sampler(SamplerAddressing.ClampToEdge, linear: true);

    public static void BitmapsAndVectorsAreImages()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Kernels);
        byte[] bitmap = [255, 0, 0, 255, 0, 0, 255, 255, 9, 9, 9, 9, 0, 0, 0, 0, 0, 255, 0, 0];
        var colours = new Vector4[4];
        var from = Arg.Image(bitmap, 2, 2, channels: 4, normalized: true, order: ChannelOrder.Bgra, rowPitch: 12);
        program.Run("shift", (2, 2), from, Arg.Image(colours, 2, 2), Edge, 0.5f);
        Same(colours, new(0.5f, 0, 0.5f, 1), new(1, 0, 0, 1), new(0, 0.5f, 0, 0), new(0, 1, 0, 0));
    }

    public static void KeptImagesSwap()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Kernels);
        using KeptArray<float> a = devices.CreateArray<float>(4), b = devices.CreateArray<float>(4);
        a.Write([1, 2, 3, 4]);
        var step = new Launch("shift", (4, 1), Arg.Image(a, 4, 1), Arg.Image(b, 4, 1), Edge, 1);
        _ = program.Run(new Sequence(2, step).Swapping(a, b));
        Same(a.ToArray(), 3, 4, 4, 4);
    }

    public static void ImagesThatDoNotFitAreRefused()
    {
        using var devices = Devices.Open(Lineup);
        using var program = devices.Compile(Kernels);
        float[] pixels = new float[4];
        var whole = Arg.Image(pixels, 2, 2);
        _ = Throws<YokeException>(() => program.Run("shift", (2, 2), whole, Arg.Image(pixels, 2, 3), Edge, 0),
            "an image of 24 bytes is given an array of 16");
        var readOnly = Arg.Image(Arg.Of((ReadOnlyMemory<float>)pixels), 2, 2);
        _ = Throws<YokeException>(() => program.Run("shift", (2, 2), whole, readOnly, Edge, 0), "read-only memory");
        _ = Throws<ArgumentException>(() => Arg.Image(new (int, float)[1], 1, 1), "numbers of one type");
    }
}
