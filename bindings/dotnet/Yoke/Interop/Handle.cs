using System.Buffers;
using System.Runtime.InteropServices;

namespace Yoke.Interop;

/// <summary>Any object of the C library. It holds what that object needs, so handles may go in any order.</summary>
internal sealed class Handle : SafeHandle, IPinnable
{
    private readonly Action<nint> release;
    private readonly Holds holds;

    private Handle(nint address, Action<nint> release, Holds holds) : base(0, ownsHandle: true)
    {
        (this.release, this.holds) = (release, holds);
        SetHandle(address);
    }

    public override bool IsInvalid => handle == 0;

    public static Handle Make(Handle? parent, Func<Holds, nint> make, Action<nint> release)
    {
        var holds = new Holds();
        try
        {
            _ = parent is null ? 0 : holds.Keep(parent);
            nint address = make(holds);
            return address != 0 ? new Handle(address, release, holds) : throw Native.Failure();
        }
        catch
        {
            holds.Dispose();
            throw;
        }
    }

    /// <summary>Keeps the object from being released until the pin is disposed.</summary>
    public unsafe MemoryHandle Pin(int elementIndex)
    {
        bool added = false;
        DangerousAddRef(ref added);
        return new((byte*)handle + elementIndex, pinnable: this);
    }

    public void Unpin() => DangerousRelease();

    protected override bool ReleaseHandle()
    {
        release(handle);
        holds.Dispose();
        return true;
    }
}
