using Yoke.Interop;

namespace Yoke;

internal sealed unsafe class ArrayStream(KeptArray array, int elementSize) : Stream
{
    public override bool CanRead => true;
    public override bool CanSeek => true;
    public override bool CanWrite => true;
    public override long Length => array.Length * elementSize;

    public override long Position
    {
        get;
        set => field = value >= 0 ? value : throw new ArgumentOutOfRangeException(nameof(value));
    }

    public override int Read(byte[] buffer, int offset, int count) => Read(buffer.AsSpan(offset, count));
    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));
    public override void Flush() { }
    public override void SetLength(long value) => throw new NotSupportedException("Resize the array instead.");

    public override long Seek(long offset, SeekOrigin origin) =>
        Position = offset + origin switch { SeekOrigin.Current => Position, SeekOrigin.End => Length, _ => 0 };

    public override int Read(Span<byte> buffer)
    {
        using var alive = array.Handle.Pin(0);
        int count = (int)Math.Clamp(Length - Position, 0, buffer.Length);
        Next(count, FileAccess.Read).CopyTo(buffer);
        return count;
    }

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        using var alive = array.Handle.Pin(0);
        if (buffer.Length > Length - Position)
        {
            throw new NotSupportedException("The stream cannot grow. Resize the array first.");
        }
        bool isWhole = Position % elementSize == 0 && buffer.Length % elementSize == 0;
        buffer.CopyTo(Next(buffer.Length, isWhole ? FileAccess.Write : FileAccess.ReadWrite));
    }

    private Span<byte> Next(int count, FileAccess access)
    {
        if (count == 0)
        {
            return [];
        }
        var (first, skipped) = Math.DivRem(Position, elementSize);
        byte* start = Native.yoke_array_view(array.Handle, first, (skipped + count + elementSize - 1) / elementSize,
            access);
        Position += start != null ? count : throw Native.Failure();
        return new(start + skipped, count);
    }
}
