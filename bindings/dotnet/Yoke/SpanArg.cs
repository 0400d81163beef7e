using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Yoke.Interop;

namespace Yoke;

/// <summary>An argument of a launch that has spans among them. <see cref="Arg.Of{T}(Span{T})"/> makes one.</summary>
public readonly ref struct SpanArg
{
    private readonly Arg other;
    private readonly yoke_arg native;
    private readonly Type? block;
    private readonly ref byte start;

    private SpanArg(Arg other) => this.other = other;

    private SpanArg(yoke_arg native, Type? block, ref byte start)
    {
        (this.native, this.block) = (native, block);
        this.start = ref start;
    }

    /// <summary>Any other argument may stand beside spans.</summary>
    public static implicit operator SpanArg(Arg other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(ushort other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(int other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(uint other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(long other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(ulong other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(double other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(Array other) => new(other);

    /// <inheritdoc cref="op_Implicit(Arg)"/>
    public static implicit operator SpanArg(KeptArray other) => new(other);

    internal static SpanArg Of<T>(ReadOnlySpan<T> span, bool isConst) where T : unmanaged =>
        new(Element.Of<T>().Array(span.Length, isConst), Element.Of<T>().Block,
            ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(span)));

    internal ref byte GetPinnableReference() => ref start;

    internal unsafe Arg At(byte* pinned) => other.IsSet ? other : Arg.Pinned(native with { @as = (long)pinned }, block);
}
