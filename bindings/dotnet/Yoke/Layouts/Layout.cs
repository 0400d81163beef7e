using System.Text.RegularExpressions;
using Yoke.Interop;

namespace Yoke.Layouts;

/// <summary>How a kernel or .NET lays a type out. <see cref="yoke_type.Bytes"/> stands for what is not known.</summary>
internal sealed class Layout(yoke_type type, long size, params Member[] members)
{
    public yoke_type Type => type;
    public long Size => size;
    public Member[] Members => members;

    public static long SizeOf(yoke_type number) => number switch
    {
        yoke_type.I16 or yoke_type.U16 or yoke_type.F16 => 2,
        yoke_type.I32 or yoke_type.U32 or yoke_type.F32 => 4,
        yoke_type.I64 or yoke_type.U64 or yoke_type.F64 => 8,
        _ => 1,
    };

    /// <summary>An array or a vector, which is a struct with one member that has no name.</summary>
    public static Layout Row(Layout element, long count, bool mayHaveGaps = false) =>
        new(yoke_type.Struct, element.Size * count, new Member("", 0, element, count, mayHaveGaps));
}

/// <summary>Elements in a row. With gaps, every fourth may be what follows a vector of three.</summary>
internal sealed partial record Member(string Name, long Offset, Layout Element, long Count = 1,
    bool MayHaveGaps = false)
{
    public long End => Offset + Element.Size * Count;

    /// <summary>The name, without what the languages' conventions add.</summary>
    public string Key => Ornament().Replace(Name, "").ToLowerInvariant();

    public bool IsPadding => Name != "" && PaddingKey().IsMatch(Key);

    public bool Covers(long offset) => Offset <= offset && offset < End;

    public bool Overlaps(Member other) => Offset < other.End && other.Offset < End;

    [GeneratedRegex("^m_|_")]
    private static partial Regex Ornament();

    [GeneratedRegex(@"^(|.*pad(ding)?[a-z]?|(reserved|unused).*|spare|dummy|filler|gap|ignored?|align(ment)?)\d*$")]
    private static partial Regex PaddingKey();
}
