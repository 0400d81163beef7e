// A pipeline: two kernels find what moves in a video, and a C# function counts it.
using Yoke;

const string source = """
    kernel void threshold(global const uchar *grey, global uchar *is_lit) {
        is_lit[get_global_id(0)] = grey[get_global_id(0)] > 127;
    }
    kernel void changes(global const uchar *is_lit, global uchar *before, global uchar *has_changed) {
        size_t i = get_global_id(0);
        has_changed[i] = is_lit[i] != before[i];
        before[i] = is_lit[i];
    }
    """;
const int pixels = 640 * 480, frames = 30, ahead = 4;

using var devices = Devices.Open();
using var program = devices.Compile(source);
using var before = devices.CreateArray<byte>(pixels);
using var pipeline = devices.CreatePipeline<byte, int>(pixels,
    Stage.Kernels<byte>(program, pixels, new Launch("threshold", pixels, Arg.StageInput, Arg.StageOutput)),
    Stage.Kernels<byte>(program, pixels, new Launch("changes", pixels, Arg.StageInput, before, Arg.StageOutput)),
    Stage.Function<byte, int>(1, (changed, count) => count[0] = changed.Count((byte)1)));

// Each frame lights 100 more pixels.
byte[] frame = new byte[pixels];
int[] moved = new int[1];
int right = 0;
for (int i = 0; i < frames + ahead; i++)
{
    if (i < frames)
    {
        frame.AsSpan(100 * i, 100).Fill(200);
        pipeline.Push(frame);
    }
    if (i >= ahead)
    {
        pipeline.Pop(moved);
        right += moved[0] == 100 ? 1 : 0;
    }
}
Console.WriteLine($"{right} of {frames} frames show the right motion.");
