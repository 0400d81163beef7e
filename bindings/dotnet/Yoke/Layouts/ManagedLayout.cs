using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Yoke.Interop;

namespace Yoke.Layouts;

/// <summary>The layouts of .NET's types, as they are in memory.</summary>
internal static partial class ManagedLayout
{
    private static readonly ConcurrentDictionary<Type, Layout> Known = new();

    public static Layout Of(Type type) => Known.GetOrAdd(type, Read);

    private static Layout Read(Type type)
    {
        var element = Element.Of(type);
        if (element.Type != yoke_type.Struct)
        {
            return new(element.Type, element.Size);
        }
        if (!type.IsValueType || Nullable.GetUnderlyingType(type) is not null || HoldsReferences(type))
        {
            return new(yoke_type.Bytes, element.Size);
        }
        return RepeatedIn(type) is { } repeated
            ? Layout.Row(Of(repeated), element.Size / Of(repeated).Size)
            : new(yoke_type.Struct, element.Size, [.. FieldsOf(type).Select(field => MemberFor(type, field))]);
    }

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "A field that is gone is not compared.")]
    private static FieldInfo[] FieldsOf(Type type) =>
        type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);

    public static bool HoldsReferences(Type type) => type.IsValueType
        ? !type.IsPrimitive && FieldsOf(type).Any(field => HoldsReferences(field.FieldType))
        : !type.IsPointer && !type.IsFunctionPointer;

    // The fields of these show one element, or mere storage.
    public static Type? RepeatedIn(Type type)
    {
        if (type.IsGenericType &&
            (type.Namespace == "System.Runtime.Intrinsics" || type.GetGenericTypeDefinition() == typeof(Vector<>)))
        {
            return type.GenericTypeArguments[0];
        }
        bool isRow = type.IsDefined(typeof(InlineArrayAttribute)) || type.IsDefined(typeof(UnsafeValueTypeAttribute));
        return isRow && FieldsOf(type) is [var only] ? only.FieldType : null;
    }

    // The private names in a Guid and the like say nothing of what the caller means.
    private static Member MemberFor(Type type, FieldInfo field)
    {
        bool hasName = field.IsPublic || type.Assembly != typeof(object).Assembly;
        string name = hasName ? WrittenName().Match(field.Name).Value : "";
        var layout = Of(field.FieldType);
        return layout.Members is [{ Name: "", Offset: 0 } row] && row.End == layout.Size
            ? row with { Name = name, Offset = OffsetOf(type, field) }
            : new(name, OffsetOf(type, field), layout);
    }

    // Marshal.OffsetOf answers for a marshalled copy, in which bool and char have other sizes. So set it, and look.
    public static unsafe long OffsetOf(Type type, FieldInfo field)
    {
        int size = RuntimeHelpers.SizeOf(type.TypeHandle);
        object zeros = Filled(type, 0);
        field.SetValue(zeros, Filled(field.FieldType.IsValueType ? field.FieldType : typeof(nint), 1));
        var pin = GCHandle.Alloc(zeros, GCHandleType.Pinned);
        int offset = new ReadOnlySpan<byte>((void*)pin.AddrOfPinnedObject(), size).IndexOfAnyExcept((byte)0);
        pin.Free();
        return offset;
    }

    private static object Filled(Type type, byte with)
    {
        var bytes = new byte[RuntimeHelpers.SizeOf(type.TypeHandle)];
        Array.Fill(bytes, with);
        return RuntimeHelpers.Box(ref bytes[0], type.TypeHandle)!;
    }

    // C# makes "<Mass>k__BackingField" and "<mass>P", and F# makes "Mass@".
    [GeneratedRegex("[^<>@]+")]
    public static partial Regex WrittenName();
}
