using System.Runtime.InteropServices;
using Yoke.Interop;

namespace Yoke;

/// <summary>A stage on the host. It gets one frame at a time, in order, and must write all of the output.</summary>
public delegate void StageFunction<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> output);

/// <summary>One step of a <see cref="Pipeline{TIn, TOut}"/>.</summary>
public sealed unsafe class Stage
{
    private readonly Func<Call, yoke_frame, yoke_stage> describe;

    private Stage(yoke_frame output, bool isFunction, Func<Call, yoke_frame, yoke_stage> describe) =>
        (Output, IsFunction, this.describe) = (output, isFunction, describe);

    /// <summary>A selector for its device. Without one, Yoke chooses.</summary>
    public string? Device { get; set; }

    internal yoke_frame Output { get; }
    internal bool IsFunction { get; }

    /// <summary>
    /// Launches, which take the frames as <see cref="Arg.StageInput"/> and <see cref="Arg.StageOutput"/>.
    /// </summary>
    public static Stage Kernels<TOut>(KernelProgram program, int outputLength, params Launch[] launches)
        where TOut : unmanaged =>
        new(Element.Of<TOut>().Frame(outputLength), isFunction: false, (call, _) => new()
        {
            program = call.Holds.Keep(program.Handle),
            launches = call.Holds.Pin(launches.Select(launch => call.Describe(launch, call.Holds)).ToArray()),
            launch_count = launches.Length,
        });

    /// <summary>A function, called on any thread. Its exception fails the pipeline, and comes out of it.</summary>
    public static Stage Function<TIn, TOut>(int outputLength, StageFunction<TIn, TOut> function)
        where TIn : unmanaged where TOut : unmanaged =>
        new(Element.Of<TOut>().Frame(outputLength), isFunction: true, (call, input) =>
        {
            int inputLength = LengthIn<TIn>(input);
            bool Pass(nint from, nint to) =>
                call.Guard(() => function(new((void*)from, inputLength), new((void*)to, outputLength)));
            return new() { function = &OnFrame, user = call.Holds.Root((Func<nint, nint, bool>)Pass) };
        });

    internal static int LengthIn<T>(yoke_frame frame) where T : unmanaged =>
        new Element(frame.type, (int)frame.element_size) == Element.Of<T>()
            ? (int)frame.count
            : throw new ArgumentException(
                $"A frame is taken as {typeof(T).Name}, but the stage before gives another type.");

    internal yoke_stage Describe(Call call, yoke_frame input) =>
        describe(call, input) with { size = sizeof(yoke_stage), device = call.Holds.Text(Device), output = Output };

    [UnmanagedCallersOnly]
    private static int OnFrame(nint user, void* input, void* output) =>
        Holds.Target<Func<nint, nint, bool>>(user)((nint)input, (nint)output) ? 0 : 1;
}
