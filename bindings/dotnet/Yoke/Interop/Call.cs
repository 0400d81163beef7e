using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Yoke.Interop;

/// <summary>
/// Launches on their way through C. The first exception from a callback waits here until they have ended.
/// </summary>
internal sealed unsafe class Call : IDisposable
{
    private readonly TaskCompletionSource<Report> end = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private Exception? thrown;
    private Handle? started;
    private CancellationToken stop; // a registration forgets a token that was cancelled before it
    private CancellationTokenRegistration cancelling;

    public Holds Holds { get; } = new();
    public Task<Report> Ended => end.Task;

    public bool Guard(Action callback)
    {
        try
        {
            callback();
            return true;
        }
        catch (Exception exception)
        {
            _ = Interlocked.CompareExchange(ref thrown, exception, null);
            if (Volatile.Read(ref started) is { } launch)
            {
                Native.yoke_event_cancel(launch);
            }
            return false;
        }
    }

    public void Check(Status status)
    {
        if (thrown is not null)
        {
            ExceptionDispatchInfo.Throw(thrown);
        }
        Native.Check(status);
        Holds.ThrowIfFailed();
    }

    public yoke_launch Describe(KernelProgram program, Launch launch, Holds holds, IProgress<double>? progress = null,
        bool mayVary = false)
    {
        var native = launch.Describe(program, holds, mayVary);
        if (progress is not null || launch.Print is not null)
        {
            native.user = holds.Root(new Listener(this, progress, launch.Print));
            native.progress = progress is null ? null : &OnProgress;
            native.print = launch.Print is null ? null : &OnPrint;
        }
        return native;
    }

    /// <summary>Follows the event that a function starts. The call is disposed of when that ends.</summary>
    public static Task<Report> Start(Handle parent, Func<Call, nint> start, CancellationToken token) =>
        token.IsCancellationRequested ? Task.FromCanceled<Report>(token) : new Call().Follow(parent, start, token);

    private Task<Report> Follow(Handle parent, Func<Call, nint> start, CancellationToken token)
    {
        try
        {
            nint root = Holds.Root(this);
            started = Handle.Make(parent, _ => start(this), Native.yoke_event_release);
            stop = token;
            cancelling = token.UnsafeRegister(_ => Native.yoke_event_cancel(started), null);
            if (Native.yoke_event_on_end(started, &OnEnd, root) != Status.Ok)
            {
                End(Native.yoke_event_wait(started));
            }
        }
        catch (Exception exception) when (started is null)
        {
            Dispose();
            end.SetException(exception);
        }
        return Ended;
    }

    public void Dispose()
    {
        cancelling.Dispose();
        started?.Dispose();
        Holds.Dispose();
    }

    /// <summary>Arrays are free again before anyone hears of the end.</summary>
    private void End(Status status)
    {
        try
        {
            var failure = thrown ?? (status == Status.Ok ? Holds.Failure() : Native.Failure());
            var report = Report.Last;
            bool wasAsked = thrown is null && status == Status.Cancelled && stop.IsCancellationRequested;
            Dispose();
            _ = failure is null ? end.TrySetResult(report!)
                : wasAsked ? end.TrySetCanceled(stop) : end.TrySetException(failure);
        }
        catch (Exception exception) // unpinning runs the code of a caller's MemoryManager
        {
            _ = end.TrySetException(exception);
        }
    }

    [UnmanagedCallersOnly]
    private static void OnEnd(nint user, Status status) => Holds.Target<Call>(user).End(status);

    [UnmanagedCallersOnly]
    public static void OnTaskEnd(nint user, Status status, int device) => Holds.Target<Call>(user).End(status);

    [UnmanagedCallersOnly]
    private static void OnProgress(nint user, long done, long items)
    {
        var listener = Holds.Target<Listener>(user);
        _ = listener.Call.Guard(() => listener.Progress!.Report((double)done / items));
    }

    [UnmanagedCallersOnly]
    private static void OnPrint(nint user, byte* text, long length)
    {
        var listener = Holds.Target<Listener>(user);
        _ = listener.Call.Guard(() => listener.Print!(Encoding.UTF8.GetString(text, checked((int)length))));
    }

    private sealed record Listener(Call Call, IProgress<double>? Progress, Action<string>? Print);
}
