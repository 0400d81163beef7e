using System.Reflection;
using Yoke.Interop;
using Yoke.Layouts;

namespace Yoke.Translation;

/// <summary>
/// What the translator knows of a value on IL's stack. Its texts are of OpenCL C, and never change their values.
/// </summary>
internal abstract record Value;

/// <summary>The types of numbers on the stack.</summary>
internal enum Kind { Int, Long, Float, Double }

internal sealed record Number(string Text, Kind Kind, long? Constant = null) : Value
{
    public string Type => Kind switch { Kind.Int => "int", Kind.Long => "long", Kind.Float => "float", _ => "double" };

    public bool IsReal => Kind >= Kind.Float;

    /// <summary>
    /// Of an unsigned integer that has become a double, so that a float can be rounded from it just once.
    /// </summary>
    public string? Unrounded { get; init; }

    public string Unsigned => $"(u{Type}){Text}";

    public static Number Of(long value, Kind kind = Kind.Int) => kind == Kind.Int
        ? new((int)value == int.MinValue ? "INT_MIN" : FormattableString.Invariant($"({(int)value})"), kind, (int)value)
        : new(value == long.MinValue ? "LONG_MIN" : FormattableString.Invariant($"({value}L)"), kind, value);

    public static Number OfReal(double value, Kind kind)
    {
        long bits = BitConverter.DoubleToInt64Bits(value), exponent = bits >> 52 & 0x7ff;
        string size = double.IsNaN(value) ? "NAN" : double.IsInfinity(value) ? "INFINITY" : FormattableString.Invariant(
            $"0x{Math.Min(exponent, 1)}.{bits & (1L << 52) - 1:x13}p{Math.Max(exponent, 1) - 1023}{(kind == Kind.Float ? "f" : "")}");
        return new($"({(bits < 0 ? "-" : "")}({(kind == Kind.Float ? "float" : "double")}){size})", kind);
    }
}

/// <summary>A struct, or an object that never changes, such as F#'s tuples and closures.</summary>
internal sealed record Compound(Type Type, Value[] Parts) : Value;

internal sealed record Reference(Place Place) : Value;

/// <summary>
/// An array or a span.
/// </summary>
internal sealed record Row(Memory First, Number[] Lengths) : Value;

/// <summary>An object that the kernel has captured. Only its fields reach a device.</summary>
internal sealed record Captured(HostPath Path) : Value;

internal sealed record Token(MemberInfo Member) : Value;

internal sealed record Null : Value;

/// <summary>A pointer into what `stackalloc` gives, while its initializer runs.</summary>
internal sealed record Allocation(Row Row, int Offset = 0) : Value
{
    private int Size => Element.Of(Row.First.Type).Size;

    public Memory At(KernelText k, int more = 0) => Offset / Size + more < Row.Lengths[0].Constant
        ? Row.First.At(k, Number.Of(Offset / Size + more)) : throw new InvalidCastException();

    /// <summary>From literal elements, or with a byte in all places.</summary>
    public void Fill(KernelText k, Value from, int bytes)
    {
        if (from is Reference { Place: OnHost { Path.Part.Field: var data } })
        {
            Rows.Initialize(k, Row.First, data, bytes / Size);
            return;
        }
        for (int i = 0; from is not Number { Constant: 0 } && i < bytes / Size; i++)
        {
            At(k, i).Store(k, from is Reference { Place: Memory first } ? first.At(k, Number.Of(i)).Load(k)
                : Size == 1 ? from : throw new InvalidCastException());
        }
    }
}

/// <summary>A number's type in memory.</summary>
internal sealed record Scalar(string Name, Kind Kind, int Size)
{
    private static readonly Scalar?[] All =
    [
        null, new("char", Kind.Int, 1), new("uchar", Kind.Int, 1), new("short", Kind.Int, 2),
            new("ushort", Kind.Int, 2),
        new("int", Kind.Int, 4), new("uint", Kind.Int, 4), new("long", Kind.Long, 8), new("ulong", Kind.Long, 8), null,
        new("float", Kind.Float, 4), new("double", Kind.Double, 8), null,
    ];

    public bool IsUnsigned => Name[0] == 'u';

    public string Bits => All[2 + 2 * int.Log2(Size)]!.Name;

    public static Scalar? Of(Type type) => type == typeof(nuint) ? All[(int)yoke_type.U64]
        : type.IsPrimitive || type.IsEnum ? All[(int)Element.Of(type).Type] : null;
}

/// <summary>A field of a struct, or an element of an inline array.</summary>
internal sealed record Part(Type Owner, FieldInfo Field, int Index = 0)
{
    public Type Type => Field.FieldType;

    public int Offset => Types.IsOf(Owner, typeof(Nullable<>)) || Types.IsOf(Type, typeof(Nullable<>))
        ? throw new RefusalException("A kernel can use a Nullable only in its own variables. Pass a value and a flag.")
        { IsAboutArguments = true }
        : (int)ManagedLayout.OffsetOf(Owner, Field) + Index * Element.Of(Type).Size;
}

internal static class Types
{
    public static Part[] PartsOf(Type type)
    {
        var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
        if (type.IsValueType && ManagedLayout.RepeatedIn(type) is { } element)
        {
            return fields[0].FieldType != element
                ? throw new RefusalException($"A kernel cannot use {NameOf(type)}. Use Vector4, or single numbers.")
                : [.. Enumerable.Range(0, Element.Of(type).Size / Element.Of(element).Size)
                .Select(i => new Part(type, fields[0], i))];
        }
        return [.. fields.OrderBy(field => field.MetadataToken).Select(field => new Part(type, field))];
    }

    public static int IndexOf(Part[] parts, FieldInfo field) =>
        Array.FindIndex(parts, part => part.Field.MetadataToken == field.MetadataToken);

    public static bool IsOf(Type? type, Type generic) =>
        type is { IsGenericType: true } && type.GetGenericTypeDefinition() == generic;

    public static bool IsSpan(Type? type) => IsOf(type, typeof(Span<>)) || IsOf(type, typeof(ReadOnlySpan<>));

    /// <summary>Of an array, a span or a kept array; else null.</summary>
    public static Type? ElementOf(Type type) => type.IsArray ? type.GetElementType()
        : IsSpan(type) || IsOf(type, typeof(KeptArray<>)) ? type.GenericTypeArguments[0] : null;

    public static bool IsStruct(Type type) => type.IsValueType && Scalar.Of(type) is null && !IsSpan(type);

    /// <summary>Its fields overlap or are indexed, so they cannot be variables of their own.</summary>
    public static bool NeedsMemory(Type type) => IsStruct(type) && !ManagedLayout.HoldsReferences(type) &&
        (type.IsExplicitLayout || ManagedLayout.RepeatedIn(type) is not null);

    /// <summary>That of its widest number; or 1 if a device must not count on that, or on the numbers' types.</summary>
    public static int AlignmentOf(Type type)
    {
        if (Scalar.Of(type) is { } scalar)
        {
            return scalar.Size;
        }
        var parts = PartsOf(type).Select(part =>
            (part.Offset, Element.Of(part.Type).Size, Own: AlignmentOf(part.Type), Wide: WidestIn(part.Type)))
            .OrderBy(part => part.Offset).ToList();
        int widest = WidestIn(type);
        bool isPlain = Element.Of(type).Size % widest == 0 &&
            parts.All(part => part.Own == part.Wide && part.Offset % part.Own == 0) &&
                       parts.Zip(parts.Skip(1)).All(pair => pair.First.Offset + pair.First.Size <= pair.Second.Offset);
        return isPlain ? widest : 1;
    }

    public static string NameOf(Type type) => type.IsGenericType
        ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(NameOf))}>" : type.Name;

    /// <summary>As it was written, without what compilers add.</summary>
    public static string NameOf(MemberInfo member) =>
        member.Name.Split("g__") is [_, var local] ? local.Split('|')[0]
            : ManagedLayout.WrittenName().Match(member.Name).Value;

    private static int WidestIn(Type type) =>
        Scalar.Of(type)?.Size ?? PartsOf(type).Select(part => WidestIn(part.Type)).Append(1).Max();
}
