using System.Runtime.CompilerServices;

namespace Yoke.Interop;

internal readonly record struct Element(yoke_type Type, int Size, Type Managed)
{
    /// <inheritdoc cref="Arg.Block"/>
    public Type? Block => Type == yoke_type.Struct ? Managed : null;

    public static Element Of<T>() where T : unmanaged => Known<T>.Element;

    public static Element Of(Type type) => new(System.Type.GetTypeCode(type) switch
    {
        TypeCode.SByte => yoke_type.I8,
        TypeCode.Byte or TypeCode.Boolean => yoke_type.U8,
        TypeCode.Int16 => yoke_type.I16,
        TypeCode.UInt16 or TypeCode.Char => yoke_type.U16,
        TypeCode.Int32 => yoke_type.I32,
        TypeCode.UInt32 => yoke_type.U32,
        TypeCode.Int64 => yoke_type.I64,
        TypeCode.UInt64 => yoke_type.U64,
        TypeCode.Single => yoke_type.F32,
        TypeCode.Double => yoke_type.F64,
        _ when type == typeof(nint) || type == typeof(nuint) => yoke_type.I64,
        _ => type == typeof(Half) ? yoke_type.F16 : yoke_type.Struct,
    }, RuntimeHelpers.SizeOf(type.TypeHandle), type);

    public yoke_frame Frame(long count) => new() { count = count, element_size = Size, type = Type };

    public yoke_arg Array(long count, bool isConst) =>
        new()
        {
            kind = isConst
            ? yoke_arg_kind.HostConst : yoke_arg_kind.Host,
            type = Type,
            count = count,
            element_size = Size
        };

    private static class Known<T>
    {
        public static readonly Element Element = Of(typeof(T));
    }
}
