using System.Buffers;
using System.Reflection;
using System.Runtime.InteropServices;
using Yoke.Interop;
using Yoke.Layouts;
using Yoke.Translation;

namespace Yoke;

/// <summary>A kernel's argument. Numbers, arrays and kept arrays convert to one by themselves.</summary>
/// <remarks>Arrays are never copied, and are pinned only while a launch uses them.</remarks>
public readonly unsafe struct Arg
{
    private readonly yoke_arg native; // for an array, `as` is an offset in bytes
    private readonly object? owner; // an Array, a KeptArray, an ImageArg, or a function that pins other memory

    private Arg(yoke_arg native, object? owner = null, Type? block = null) =>
        (this.native, this.owner, Block) = (native, owner, block);

    /// <summary>In a pipeline's stage, the frame that comes in.</summary>
    public static Arg StageInput => new(new() { kind = yoke_arg_kind.StageInput });

    /// <summary>In a pipeline's stage, the frame that goes out.</summary>
    public static Arg StageOutput => new(new() { kind = yoke_arg_kind.StageOutput });

    internal bool IsSet => native.kind != 0;

    internal yoke_arg_kind Kind => native.kind;

    /// <summary>The type of a value or of elements, if it is a struct. C is told only its size.</summary>
    internal Type? Block { get; }

    internal object? Owner => owner;

    internal bool IsWhole => owner is KeptArray || (owner is Array array && array.LongLength == native.count);

    internal bool IsReadOnlyImage => owner is ImageArg { Pixels.Kind: yoke_arg_kind.HostConst };

    /// <summary>An image, of any kind. An array of images has its layers as its last size.</summary>
    /// <param name="pixels">An array or a kept array: of channels, or of structs such as Vector4 that are
    /// pixels.</param>
    /// <param name="width">In pixels.</param>
    /// <param name="height">0 for a 1-D image.</param>
    /// <param name="depth">0 for a 2-D one too.</param>
    /// <param name="channels">1, 2 or 4. By default, as many as one element has.</param>
    /// <param name="normalized">The kernel sees 8- and 16-bit integers as reals, of which the largest is 1.</param>
    /// <param name="order">Of the channels in memory.</param>
    /// <param name="rowPitch">Bytes from one row to the next. By default there are no gaps.</param>
    public static Arg Image(Arg pixels, int width, int height = 0, int depth = 0, int channels = 0,
        bool normalized = false, ChannelOrder order = ChannelOrder.Rgba, int rowPitch = 0)
    {
        if (pixels.Kind is not (yoke_arg_kind.Host or yoke_arg_kind.HostConst or yoke_arg_kind.Kept))
        {
            throw new ArgumentException("An image's pixels are an array or a kept array.", nameof(pixels));
        }
        var (type, count) = ImageArg.ChannelsIn(pixels.Block is { } block ? ManagedLayout.Of(block)
            : new(pixels.owner is KeptArray kept ? Element.Of(kept.ElementType).Type : pixels.native.type, 0));
        if (type == yoke_type.Bytes)
        {
            throw new ArgumentException("A pixel's struct must be numbers of one type, with no gaps.", nameof(pixels));
        }
        return new(new() { kind = yoke_arg_kind.Image }, new ImageArg(pixels, new()
        {
            size = sizeof(yoke_image),
            type = type,
            channels = channels == 0 ? (int)count : channels,
            normalized = normalized ? 1 : 0,
            width = width,
            height = height,
            depth = depth,
            row_pitch = rowPitch,
            order = order,
        }));
    }

    /// <summary>A sampler.</summary>
    /// <param name="addressing">What lies beyond the edge.</param>
    /// <param name="linear">It mixes the nearest pixels, rather than picking one.</param>
    /// <param name="normalized">Coordinates run from 0 to 1 across the image.</param>
    public static Arg Sampler(SamplerAddressing addressing, bool linear = false, bool normalized = false) =>
        new(new() { kind = yoke_arg_kind.Sampler, @as = (long)addressing + (linear ? 8 : 0) + (normalized ? 16 : 0) });

    /// <summary>Group-local memory, for that many of the parameter's elements.</summary>
    public static Arg Local(long count) => new(new() { kind = yoke_arg_kind.Local, count = count });

    /// <summary>A struct or vector, by value.</summary>
    public static Arg Value<T>(T value) where T : unmanaged =>
        new(new() { kind = yoke_arg_kind.Value, count = 1, element_size = sizeof(T) }, new[] { value },
            Element.Of<T>().Block);

    /// <summary>An array of any unmanaged type.</summary>
    public static Arg Of<T>(T[] array) where T : unmanaged =>
        new(Element.Of<T>().Array((array ?? throw new ArgumentNullException(nameof(array))).Length, isConst: false),
            array, Element.Of<T>().Block);

    /// <summary>An array of two dimensions, row after row.</summary>
    public static Arg Of<T>(T[,] array) where T : unmanaged => (Array)array;

    /// <summary>Memory that the kernel may write.</summary>
    public static Arg Of<T>(Memory<T> memory) where T : unmanaged => Of<T>(memory, isConst: false);

    /// <summary>Memory that the kernel must not write.</summary>
    public static Arg Of<T>(ReadOnlyMemory<T> memory) where T : unmanaged => Of(memory, isConst: true);

    /// <summary>A span that the kernel may write. Only a blocking launch can take one.</summary>
    public static SpanArg Of<T>(Span<T> span) where T : unmanaged => SpanArg.Of<T>(span, isConst: false);

    /// <summary>A span that the kernel must not write.</summary>
    public static SpanArg Of<T>(ReadOnlySpan<T> span) where T : unmanaged => SpanArg.Of(span, isConst: true);

    /// <summary>A number converts to its parameter's type as in C, and is refused where it does not fit.</summary>
    public static implicit operator Arg(long number) => new(new() { kind = yoke_arg_kind.Int, @as = number });

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(ulong number) => new(new() { kind = yoke_arg_kind.Uint, @as = (long)number });

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(double number) =>
        new(new() { kind = yoke_arg_kind.Real, @as = BitConverter.DoubleToInt64Bits(number) });

    // F# converts only from exactly these types, and C# cannot choose between long and ulong for the unsigned ones.
    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(sbyte number) => (long)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(byte number) => (ulong)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(short number) => (long)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(ushort number) => (ulong)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(int number) => (long)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(uint number) => (ulong)number;

    /// <inheritdoc cref="op_Implicit(long)"/>
    public static implicit operator Arg(float number) => (double)number;

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(sbyte[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(byte[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(short[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(ushort[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(int[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(uint[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(long[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(ulong[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(float[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[])"/>
    public static implicit operator Arg(double[] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(sbyte[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(byte[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(short[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(ushort[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(int[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(uint[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(long[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(ulong[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(float[,] array) => Of(array);

    /// <inheritdoc cref="Of{T}(T[,])"/>
    public static implicit operator Arg(double[,] array) => Of(array);

    /// <summary>An array of any unmanaged type and any rank.</summary>
    public static implicit operator Arg(Array array)
    {
        var element = Element.Of(array.GetType().GetElementType()!);
        return new(element.Array(array.LongLength, isConst: false), array, element.Block);
    }

    /// <summary>An array that stays on the devices.</summary>
    public static implicit operator Arg(KeptArray array) =>
        new(new() { kind = yoke_arg_kind.Kept }, array, array.Block);

    internal static Arg Pinned(yoke_arg native, Type? block) => new(native, block: block);

    /// <summary>As a method's parameter takes it: a number or a struct in a box, and an array as it is.</summary>
    internal object For(ParameterInfo parameter)
    {
        var type = parameter.ParameterType;
        object? value = Kind switch
        {
            yoke_arg_kind.Int => native.@as,
            yoke_arg_kind.Uint => (ulong)native.@as,
            yoke_arg_kind.Real => BitConverter.Int64BitsToDouble(native.@as),
            yoke_arg_kind.Value => ((Array)owner!).GetValue(0),
            _ => null,
        };
        if (Types.ElementOf(type) is { } element && (Kind is yoke_arg_kind.StageInput or yoke_arg_kind.StageOutput ||
            (owner is KeptArray kept ? kept.ElementType == element
                : Kind is yoke_arg_kind.Host or yoke_arg_kind.HostConst &&
                (native.type, Block) == (Element.Of(element).Type, Element.Of(element).Block))))
        {
            return this;
        }
        bool converts = Kind < yoke_arg_kind.Value && value is not null && Scalar.Of(type) is { } scalar &&
                        (value is not double || scalar.Kind >= Translation.Kind.Float) &&
                            Type.GetTypeCode(type) != TypeCode.Object;
        return value?.GetType() == type ? value : !converts
            ? throw new ArgumentException($"The argument for '{parameter.Name}' must be a {Types.NameOf(type)}.")
            : type.IsEnum ? Enum.ToObject(type, value!) : Convert.ChangeType(value!, type, null);
    }

    internal bool Is(KeptArray array) => owner == array;

    /// <summary>What `as` points to is valid until the pin is disposed.</summary>
    internal yoke_arg Pin(out MemoryHandle pin)
    {
        switch (owner)
        {
            case Array array:
                var pinned = GCHandle.Alloc(array, GCHandleType.Pinned); // which refuses elements with references
                pin = new((void*)pinned.AddrOfPinnedObject(), pinned);
                break;
            case ImageArg image:
                pin = image.Pin();
                break;
            case KeptArray kept:
                pin = kept.Handle.Pin(0);
                return Native.yoke_arg_kept(kept.Handle);
            default:
                pin = owner is Func<MemoryHandle> pinOther ? pinOther() : default;
                break;
        }
        return native with { @as = native.@as + (long)pin.Pointer };
    }

    private static Arg Of<T>(ReadOnlyMemory<T> memory, bool isConst) where T : unmanaged
    {
        var native = Element.Of<T>().Array(memory.Length, isConst);
        return MemoryMarshal.TryGetArray(memory, out var part)
            ? new(native with { @as = (long)part.Offset * sizeof(T) }, part.Array, Element.Of<T>().Block)
            : new(native, Pinner(memory), Element.Of<T>().Block);
    }

    private static Func<MemoryHandle> Pinner<T>(ReadOnlyMemory<T> memory) => () => memory.Pin();
}
