using System.Collections;
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text;
using Yoke.Interop;

namespace Yoke;

/// <summary>
/// Devices that launches share. Any thread may use them. They close once all that was made from them has.
/// </summary>
public sealed unsafe partial class Devices : IReadOnlyList<Device>, IDisposable
{
    // By address, because a callback may still be on its way when a context closes.
    private static readonly ConcurrentDictionary<nint, WeakReference<Devices>> Opened = new();

    private readonly Handle handle;
    private readonly Device[] all;
    private bool isDisposed;

    private Devices(Func<Holds, nint> open)
    {
        handle = Handle.Make(null, open, Close);
        carrier = new(() => Compile("kernel void _(void) {}"));
        all = [.. Enumerable.Range(0, Native.yoke_device_count(handle)).Select(index => new Device(handle, index))];
        Opened[handle.DangerousGetHandle()] = new(this);
        Native.Check(Native.yoke_on_device_lost(handle, &OnLost, handle.DangerousGetHandle()));
    }

    /// <summary>Raised on any thread, once for a device. A handler's exception becomes an unobserved task's.</summary>
    public event EventHandler<DeviceLostEventArgs>? DeviceLost;

    /// <inheritdoc/>
    public int Count => all.Length;

    internal Handle Context => isDisposed ? throw new ObjectDisposedException(nameof(Devices)) : handle;

    /// <inheritdoc/>
    public Device this[int index] => all[index];

    /// <summary>
    /// Opens what a selector names, such as "gpu" or "all,-cpu". Null means $YOKE_DEVICES, or else all.
    /// </summary>
    public static Devices Open(string? selector = null) => new(_ => Native.yoke_open(selector));

    /// <summary>Opens some of other, open devices anew, in this order.</summary>
    public static Devices Open(IEnumerable<Device> chosen)
    {
        using var sources = new Holds();
        var infos = new List<nint>();
        foreach (var device in chosen)
        {
            _ = sources.Keep(device.Context);
            infos.Add(device.Info);
        }
        return new(_ => Native.yoke_open_devices([.. infos], infos.Count));
    }

    /// <summary>Measures one figure, and gives the devices with the best first. That takes a moment for each.</summary>
    public IReadOnlyList<Device> Rank(Figure figure)
    {
        nint[] ranked = new nint[Count];
        Native.Check(Native.yoke_device_rank(Context, figure, ranked));
        return [.. ranked.Select(info => all.First(device => device.Info == info))];
    }

    /// <summary>Reads and checks OpenCL C.</summary>
    /// <exception cref="CompileException">It has an error.</exception>
    public KernelProgram Compile(string source, CompileOptions? options = null) =>
        Compile(Encoding.UTF8.GetBytes(source), options);

    /// <summary>The same for bytes, which may also be SPIR-V or a CUBIN.</summary>
    public KernelProgram Compile(byte[] code, CompileOptions? options = null) =>
        new(this, options, native => Native.yoke_compile_bytes(Context, code, code.Length, native));

    /// <summary>The same for a file, which may also be PTX or CUDA C.</summary>
    public KernelProgram CompileFile(string path, CompileOptions? options = null) =>
        new(this, options, native => Native.yoke_compile_file(Context, Holds.WithoutZero(path), native));

    /// <inheritdoc cref="CreateArray{T}(long)"/>
    /// <remarks>F# does not widen a product of ints.</remarks>
    public KeptArray<T> CreateArray<T>(int length) where T : unmanaged => CreateArray<T>((long)length);

    /// <summary>An array of zeros that stays on the devices between launches.</summary>
    public KeptArray<T> CreateArray<T>(long length) where T : unmanaged =>
        new(Context, _ => Native.yoke_array_create(Context, length, Element.Of<T>().Type, sizeof(T)), isAdopted: false);

    /// <summary>
    /// The same around your memory, which is pinned until the array is disposed, and up to date again then.
    /// </summary>
    public KeptArray<T> Adopt<T>(Memory<T> memory) where T : unmanaged =>
        new(Context, holds => Native.yoke_array_adopt(Context, holds.Keep(memory.Pin()), memory.Length,
            Element.Of<T>().Type, sizeof(T)), isAdopted: true);

    /// <summary>
    /// Zeroed memory that a GPU reaches with no staging copy. It is slow to allocate, and must be disposed.
    /// </summary>
    public PageLockedMemory<T> AllocatePageLocked<T>(int length) where T : unmanaged => new(Context, length);

    /// <summary>Stages that work on different frames at once. A frame that goes in has that many elements.</summary>
    public Pipeline<TIn, TOut> CreatePipeline<TIn, TOut>(int inputLength, params Stage[] stages)
        where TIn : unmanaged where TOut : unmanaged => new(Context, inputLength, stages);

    /// <summary>
    /// A queue of independent launches, for the devices that a selector picks. A capacity of 0 means 256.
    /// </summary>
    public TaskPool CreatePool(string? selector = null, int capacity = 0) => new(this, selector, capacity);

    /// <inheritdoc/>
    public IEnumerator<Device> GetEnumerator() => all.AsEnumerable().GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <inheritdoc/>
    public void Dispose()
    {
        isDisposed = true;
        DisposeMethods();
        handle.Dispose();
    }

    // Through this delegate, whatever holds the context also keeps the handlers of DeviceLost.
    private void Close(nint context)
    {
        _ = Opened.TryRemove(context, out _);
        Native.yoke_close(context);
        DeviceLost = null;
    }

    [UnmanagedCallersOnly]
    private static void OnLost(nint context, int index, byte* why)
    {
        try
        {
            if (Opened.TryGetValue(context, out var weak) && weak.TryGetTarget(out var devices))
            {
                devices.DeviceLost?.Invoke(devices, new(devices[index], Native.Text(why)!));
            }
        }
        catch (Exception exception)
        {
            _ = Task.FromException(exception);
        }
    }
}
