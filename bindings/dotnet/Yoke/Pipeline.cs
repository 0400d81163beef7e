using Yoke.Interop;
using Yoke.Layouts;

namespace Yoke;

/// <summary>Stages that work on different frames at once. Frames leave in the order that they were pushed.</summary>
public sealed unsafe class Pipeline<TIn, TOut> : IDisposable where TIn : unmanaged where TOut : unmanaged
{
    private readonly Call functions = new(), launches = new();
    private readonly Handle handle;

    internal Pipeline(Handle context, int inputLength, Stage[] stages)
    {
        Frame[] frames = [Frame.Of<TIn>(inputLength), .. stages.Select(stage => stage.Output)];
        (InputLength, OutputLength) = (inputLength, frames[^1].LengthIn<TOut>());
        handle = Handle.Make(context, holds =>
        {
            holds.Own(functions);
            holds.Own(launches);
            yoke_stage[] native = [.. stages.Select((stage, i) =>
                stage.Describe(stage.IsFunction ? functions : launches, frames[i], frames[i + 1]))];
            return Native.yoke_pipeline_create(context, frames[0].Native, native, native.Length);
        }, Native.yoke_pipeline_release);
    }

    /// <summary>The elements in a frame that goes in.</summary>
    public int InputLength { get; }

    /// <summary>The elements in a frame that comes out.</summary>
    public int OutputLength { get; }

    /// <summary>
    /// Puts a frame in. It blocks while the pipeline is full, at four frames before each stage and after the last.
    /// </summary>
    public void Push(ReadOnlySpan<TIn> frame)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(frame.Length, InputLength);
        fixed (TIn* start = frame)
        {
            Check(Native.yoke_pipeline_push(handle, start));
        }
    }

    /// <summary>Takes the oldest result out. It blocks until there is one.</summary>
    public void Pop(Span<TOut> frame)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(frame.Length, OutputLength);
        fixed (TOut* start = frame)
        {
            Check(Native.yoke_pipeline_pop(handle, start));
        }
    }

    /// <summary>Waits until each frame has gone as far as it can, and returns how many are left to pop.</summary>
    public long Flush()
    {
        Check(Native.yoke_pipeline_flush(handle, out long left));
        return left;
    }

    /// <summary>Waits for the work that has started, and drops the other frames.</summary>
    public void Dispose() => handle.Dispose();

    // The frames before a function's failure still come out. C does not hear of an exception from a launch's Print.
    private void Check(Status status)
    {
        launches.Check(Status.Ok);
        if (status != Status.Ok)
        {
            functions.Check(status);
        }
    }
}
