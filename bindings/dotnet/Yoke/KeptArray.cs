using Yoke.Interop;

namespace Yoke;

/// <summary>An array that stays on the devices between launches.</summary>
public abstract class KeptArray : IDisposable
{
    private int disposals;

    private protected KeptArray(Handle parent, Func<Holds, nint> make, bool isAdopted) =>
        (Handle, IsAdopted) = (Handle.Make(parent, make, array => Native.yoke_array_release(array)), isAdopted);

    /// <summary>The number of elements.</summary>
    public long Length => Native.yoke_array_count(Handle);

    internal Handle Handle { get; }

    /// <inheritdoc cref="Arg.Block"/>
    internal abstract Type? Block { get; }

    internal abstract Type ElementType { get; }

    private protected bool IsAdopted { get; }

    /// <summary>
    /// New elements are zeros. Not for a slice or adopted memory, nor while another thread uses the array.
    /// </summary>
    public void Resize(long length) => Native.Check(Native.yoke_array_resize(Handle, length));

    /// <summary>The elements on the host, until the next launch that touches them.</summary>
    internal unsafe nint View(long first, long count) =>
        Native.yoke_array_view(Handle, first, count, FileAccess.ReadWrite) is var start && start != null ? (nint)start
            : throw Native.Failure();

    /// <summary>Launches in flight go on. Adopted memory is brought up to date, which waits for them.</summary>
    /// <exception cref="YokeException">Adopted memory could not be brought up to date.</exception>
    public unsafe void Dispose()
    {
        GC.SuppressFinalize(this);
        if (Interlocked.Increment(ref disposals) > 1)
        {
            return;
        }
        // The release would fetch the elements too late if a launch, slice or pipeline still holds the handle.
        using var handle = Handle;
        if (IsAdopted && Native.yoke_array_view(handle, 0, Length, FileAccess.Read) == null)
        {
            throw Native.Failure();
        }
    }
}

/// <summary>
/// An array that stays on the devices. Calls on its elements first wait for the launches that must come before.
/// </summary>
public sealed unsafe class KeptArray<T> : KeptArray where T : unmanaged
{
    internal KeptArray(Handle parent, Func<Holds, nint> make, bool isAdopted) : base(parent, make, isAdopted) { }

    internal override Type? Block => Element.Of<T>().Block;

    internal override Type ElementType => typeof(T);

    /// <summary>
    /// An element, for kernels. On the host each use is a transfer, and the reference lasts until the next launch.
    /// </summary>
    public ref T this[long index] => ref *(T*)View(index, 1);

    /// <inheritdoc cref="this[long]"/>
    public ref T this[int index] => ref this[(long)index];

    /// <summary>For F#, which converts only from exactly this type.</summary>
    public static implicit operator Arg(KeptArray<T> array) => (KeptArray)array;

    /// <summary>Fills the span with the elements from <paramref name="first"/> on.</summary>
    public void Read(Span<T> elements, long first = 0)
    {
        fixed (T* start = elements)
        {
            Native.Check(Native.yoke_array_read(Handle, first, elements.Length, start));
        }
    }

    /// <summary>Stores the elements from <paramref name="first"/> on.</summary>
    public void Write(ReadOnlySpan<T> elements, long first = 0)
    {
        fixed (T* start = elements)
        {
            Native.Check(Native.yoke_array_write(Handle, first, elements.Length, start));
        }
    }

    /// <summary>A copy of all the elements.</summary>
    public T[] ToArray()
    {
        var all = new T[Length];
        Read(all);
        return all;
    }

    /// <summary>Sets every element.</summary>
    public void Fill(T value) => Native.Check(Native.yoke_array_fill(Handle, 0, Length, &value));

    /// <summary>Copies all the elements into another array, from its element <paramref name="first"/> on.</summary>
    public void CopyTo(KeptArray<T> other, long first = 0) =>
        Native.Check(Native.yoke_array_copy(other.Handle, first, Handle, 0, Length));

    /// <summary>Some of the same elements, as an array of their own.</summary>
    public KeptArray<T> Slice(long first, long length) =>
        new(Handle, _ => Native.yoke_array_slice(Handle, first, length), IsAdopted);

    /// <summary>The array's bytes. The stream can seek, and cannot grow.</summary>
    public Stream AsStream() => new ArrayStream(this, sizeof(T));
}
