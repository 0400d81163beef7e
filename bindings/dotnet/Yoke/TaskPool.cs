using System.Collections.Concurrent;
using Yoke.Interop;

namespace Yoke;

/// <summary>Independent launches, each taken whole by the next free device.</summary>
public sealed unsafe class TaskPool : IDisposable
{
    private readonly Handle handle;
    private readonly Devices devices;
    private readonly ConcurrentQueue<Call> untilWait = new();

    internal TaskPool(Devices devices, string? selector, int capacity)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(capacity);
        this.devices = devices;
        var context = devices.Context;
        handle = Handle.Make(context, _ => Native.yoke_pool_create(context, selector, capacity), pool =>
        {
            _ = Native.yoke_pool_release(pool);
            untilWait.ToList().ForEach(call => call.Dispose());
        });
    }

    /// <summary>Brings in more of the devices.</summary>
    public void AddDevices(string selector) => Native.Check(Native.yoke_pool_add_devices(handle, selector));

    /// <summary>
    /// Queues a launch, and blocks while the queue is full. Those of one group, other than 0, run in order on one
    /// device.
    /// </summary>
    public Task<Report> Submit(KernelProgram program, Launch launch, long group = 0)
    {
        var call = new Call();
        try
        {
            Submit(program, launch, call,
                new() { group = group, done = &Call.OnTaskEnd, user = call.Holds.Root(call) });
            return call.Ended;
        }
        catch
        {
            call.Dispose();
            throw;
        }
    }

    /// <summary>The same for a method's launch.</summary>
    public Task<Report> Submit(Launch launch, long group = 0) => Submit(devices.Carrier, launch, group);

    /// <summary>
    /// Queues a launch once for each device. Its arrays stay pinned until the next <see cref="Wait"/>.
    /// </summary>
    public void SubmitToEach(KernelProgram program, Launch launch)
    {
        var call = new Call();
        try
        {
            Submit(program, launch, call, new() { on_every_device = 1 });
        }
        finally
        {
            untilWait.Enqueue(call);
        }
    }

    /// <summary>Later tasks start when all earlier ones have ended.</summary>
    public void Barrier() => Native.Check(Native.yoke_pool_barrier(handle));

    /// <summary>Blocks until all tasks have ended, and throws the first failure since the last wait.</summary>
    public void Wait()
    {
        var ended = new List<Call>();
        int count = untilWait.Count;
        if (count > 0)
        {
            Barrier(); // which throws in a task's own callback, where C would not wait and nothing may be unpinned
        }
        while (ended.Count < count && untilWait.TryDequeue(out var call))
        {
            ended.Add(call);
        }
        var failure = Native.yoke_pool_wait(handle) == Status.Ok ? null : Native.Failure();
        ended.ForEach(call => call.Dispose());
        ended.ForEach(call => call.Check(Status.Ok));
        if (failure is not null)
        {
            throw failure;
        }
    }

    /// <summary>Waits for the tasks. Unlike <see cref="Wait"/>, it does not throw their failures.</summary>
    public void Dispose() => handle.Dispose();

    private void Submit(KernelProgram program, Launch launch, Call call, yoke_task task) =>
        Native.Check(Native.yoke_pool_submit(handle, program.Handle, call.Describe(program, launch, call.Holds),
            task with { size = sizeof(yoke_task) }));
}
