using System.Buffers;
using Yoke.Interop;

namespace Yoke;

/// <summary>
/// Memory that a GPU reaches with no staging copy. Only disposing frees it: a span would not keep it alive.
/// </summary>
public sealed unsafe class PageLockedMemory<T> : MemoryManager<T> where T : unmanaged
{
    private readonly Handle handle;
    private readonly int length;

    internal PageLockedMemory(Handle context, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        this.length = length;
        handle = Handle.Make(context, holds =>
        {
            _ = holds.Root(this);
            return Native.yoke_locked_alloc(context, (long)length * sizeof(T));
        }, memory => Native.yoke_locked_free(context.DangerousGetHandle(), memory));
        GetSpan().Clear();
    }

    /// <summary>All of it, as an argument.</summary>
    public static implicit operator Arg(PageLockedMemory<T> memory) => Arg.Of(memory.Memory);

    /// <inheritdoc/>
    public override Span<T> GetSpan() =>
        handle.IsClosed ? throw new ObjectDisposedException(nameof(PageLockedMemory<>)) : new(
            (void*)handle.DangerousGetHandle(), length);

    /// <inheritdoc/>
    public override MemoryHandle Pin(int elementIndex = 0)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan((uint)elementIndex, (uint)length);
        return new((T*)handle.Pin(0).Pointer + elementIndex, pinnable: handle);
    }

    /// <inheritdoc/>
    public override void Unpin() => handle.Unpin();

    /// <summary>Launches in flight finish first.</summary>
    public void Dispose() => handle.Dispose();

    /// <inheritdoc/>
    protected override void Dispose(bool disposing) => handle.Dispose();
}
