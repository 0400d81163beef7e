using Yoke.Interop;

namespace Yoke.Layouts;

/// <summary>Finds bytes that two parties take for different numbers, however their structs are nested.</summary>
internal static class Numbers
{
    // These bound the work. What lies beyond them counts as unknown.
    private const int MostElements = 16, MostRuns = 2048;

    public static string? Clash(Party first, Party second)
    {
        List<Member> ours = RunsOf(first), theirs = RunsOf(second);
        if (ours.All(IsBytes) || theirs.All(IsBytes))
        {
            return null;
        }
        foreach (var our in ours)
        {
            foreach (var their in theirs.Where(their => our.Overlaps(their) && !Agree(our, their)))
            {
                // In a union, it is enough that some members agree.
                long at = Math.Max(our.Offset, their.Offset);
                if (!ours.Any(a => a.Covers(at) && theirs.Any(b => b.Covers(at) && Agree(a, b))))
                {
                    return $"{Shown(our)}, where {Shown(their)}";
                }
            }
        }
        return null;
    }

    private static List<Member> RunsOf(Party party)
    {
        var runs = new List<Member>();
        Add(runs, new(party.TypeName, 0, party.Layout), isPadding: false);
        return runs;
    }

    // A run is a member of numbers, with its whole path and its offset from the very start.
    private static void Add(List<Member> runs, Member member, bool isPadding)
    {
        if (member.Element.Type != yoke_type.Struct && !isPadding)
        {
            runs.Add(member);
            return;
        }
        long at = member.Offset;
        for (int i = 0; !isPadding && i < Math.Min(member.Count, MostElements) && runs.Count < MostRuns; i++)
        {
            string path = member.Count > 1 ? $"{member.Name}[{i}]" : member.Name;
            foreach (var inner in member.Element.Members)
            {
                string name = inner.Name == "" ? path : $"{path}.{inner.Name}";
                Add(runs, inner with { Name = name, Offset = at + inner.Offset }, inner.IsPadding);
            }
            at += member.Element.Size;
        }
        if (at < member.End)
        {
            runs.Add(new(member.Name, at, new(yoke_type.Bytes, member.End - at)));
        }
    }

    private static bool Agree(Member a, Member b)
    {
        if (IsOpaque(a) || IsOpaque(b) || IsInGap(a, b) || IsInGap(b, a))
        {
            return true;
        }
        // Small integers may be packed into a large one, as colours are. Halves travel as integers.
        bool isAlike = a.Element.Type == b.Element.Type || (!IsReal(a) && !IsReal(b));
        return isAlike && (Nests(a, b) || Nests(b, a));
    }

    /// <summary>Whether no number of the first straddles two of the second, or an end of it.</summary>
    private static bool Nests(Member small, Member large) =>
        small.Element.Size <= large.Element.Size && (small.Offset - large.Offset) % small.Element.Size == 0;

    private static bool IsInGap(Member run, Member vectors) => vectors.MayHaveGaps &&
        (Math.Max(run.Offset, vectors.Offset) - vectors.Offset) / vectors.Element.Size is var lane && lane % 4 == 3 &&
        Math.Min(run.End, vectors.End) <= vectors.Offset + (lane + 1) * vectors.Element.Size;

    private static bool IsReal(Member run) => run.Element.Type is yoke_type.F32 or yoke_type.F64;

    private static bool IsBytes(Member run) => run.Element.Type <= yoke_type.U8;

    private static bool IsOpaque(Member run) => run.Element.Type == yoke_type.Bytes || (IsBytes(run) && run.Count > 1);

    private static string Shown(Member run)
    {
        string what = IsReal(run) || run.Element.Type == yoke_type.F16 ? "float" : "integer";
        return $"'{run.Name}' has {(run.Count > 1 ? run.Count : "one")} {run.Element.Size * 8}-bit {what}" +
               $"{(run.Count > 1 ? "s" : "")} at byte {run.Offset}";
    }
}
