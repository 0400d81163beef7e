using System.Runtime.InteropServices;
using Yoke.Interop;
using Yoke.Layouts;

namespace Yoke;

/// <summary>A stage on the host. It gets one frame at a time, in order, and must write all of the output.</summary>
public delegate void StageFunction<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> output);

/// <summary>One step of a <see cref="Pipeline{TIn, TOut}"/>.</summary>
public sealed unsafe class Stage
{
    private readonly Func<Call, Frame, yoke_stage> describe;
    private readonly Func<Frame> output;

    private Stage(Func<Frame> output, bool isFunction, Func<Call, Frame, yoke_stage> describe) =>
        (this.output, IsFunction, this.describe) = (output, isFunction, describe);

    /// <summary>A selector for its device. Without one, Yoke chooses.</summary>
    public string? Device { get; set; }

    internal Frame Output => output();
    internal bool IsFunction { get; }

    /// <summary>
    /// Launches, which take the frames as <see cref="Arg.StageInput"/> and <see cref="Arg.StageOutput"/>.
    /// </summary>
    public static Stage Kernels<TOut>(KernelProgram program, int outputLength, params Launch[] launches)
        where TOut : unmanaged =>
        new(() => Frame.Of<TOut>(outputLength).WrittenBy(Taking(yoke_arg_kind.StageOutput, program, launches)),
            isFunction: false, (call, input) =>
        {
            input.CheckReaders(Taking(yoke_arg_kind.StageInput, program, launches));
            return new()
            {
                program = call.Holds.Keep(program.Handle),
                launches = call.Holds.Pin([.. launches.Select(launch => call.Describe(program, launch, call.Holds))]),
                launch_count = launches.Length,
            };
        });

    /// <summary>The same for launches of methods.</summary>
    public static Stage Kernels<TOut>(Devices devices, int outputLength, params Launch[] launches)
        where TOut : unmanaged => Kernels<TOut>(devices.Carrier, outputLength, launches);

    /// <summary>A function, called on any thread. Its exception fails the pipeline, and comes out of it.</summary>
    public static Stage Function<TIn, TOut>(int outputLength, StageFunction<TIn, TOut> function)
        where TIn : unmanaged where TOut : unmanaged =>
        new(() => Frame.Of<TOut>(outputLength), isFunction: true, (call, input) =>
        {
            int inputLength = input.LengthIn<TIn>();
            bool Pass(nint from, nint to) =>
                call.Guard(() => function(new((void*)from, inputLength), new((void*)to, outputLength)));
            return new() { function = &OnFrame, user = call.Holds.Root((Func<nint, nint, bool>)Pass) };
        });

    internal yoke_stage Describe(Call call, Frame input, Frame result) => describe(call, input) with
    {
        size = sizeof(yoke_stage),
        device = call.Holds.Text(Device),
        output = result.Native,
    };

    private static IEnumerable<Party> Taking(yoke_arg_kind frame, KernelProgram program, Launch[] launches) =>
        launches.SelectMany(launch => launch.Args.Zip(launch.PartiesIn(program)))
            .Where(pair => pair.First.Kind == frame).Select(pair => pair.Second);

    [UnmanagedCallersOnly]
    private static int OnFrame(nint user, void* input, void* output) =>
        Holds.Target<Func<nint, nint, bool>>(user)((nint)input, (nint)output) ? 0 : 1;
}
