using System.Buffers;
using System.Runtime.InteropServices;
using Yoke.Layouts;

namespace Yoke.Interop;

/// <summary>An image's description, and the argument that has its pixels.</summary>
internal sealed unsafe record ImageArg(Arg Pixels, yoke_image Description)
{
    /// <summary>A struct's members are its channels.</summary>
    public static (yoke_type Type, long Count) ChannelsIn(Layout layout)
    {
        if (layout.Type != yoke_type.Struct)
        {
            return (layout.Type, 1);
        }
        var parts = layout.Members.Select(member => (Each: ChannelsIn(member.Element), member.Count)).ToList();
        long count = parts.Sum(part => part.Each.Count * part.Count);
        return parts.Select(part => part.Each.Type).Distinct().ToList() is [var type] &&
               count * Layout.SizeOf(type) == layout.Size ? (type, count) : (yoke_type.Bytes, 1);
    }

    public MemoryHandle Pin()
    {
        var pixels = Pixels.Pin(out var pin);
        var image = Description;
        if (pixels.kind == yoke_arg_kind.Kept)
        {
            image.array = (nint)pixels.@as;
        }
        else if (BytesOf(image) > (Int128)pixels.count * pixels.element_size)
        {
            pin.Dispose();
            throw new YokeException(Status.Argument,
                $"an image of {BytesOf(image)} bytes is given an array of {pixels.count * pixels.element_size}", null);
        }
        else
        {
            image.pixels = (nint)pixels.@as;
        }
        var own = GCHandle.Alloc(new[] { image }, GCHandleType.Pinned);
        return new((void*)own.AddrOfPinnedObject(), own, new Inner(pin));
    }

    // C is told no length, so only this stands between a wrong size and the heap.
    private static Int128 BytesOf(yoke_image image)
    {
        Int128 row = (Int128)image.width * image.channels * Layout.SizeOf(image.type);
        Int128 rows = (Int128)Math.Max(image.height, 1) * Math.Max(image.depth, 1);
        return (rows - 1) * (image.row_pitch == 0 ? row : image.row_pitch) + row;
    }

    private sealed class Inner(MemoryHandle pin) : IPinnable
    {
        public MemoryHandle Pin(int elementIndex) => throw new NotSupportedException();

        public void Unpin() => pin.Dispose();
    }
}
