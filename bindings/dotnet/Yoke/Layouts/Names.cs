namespace Yoke.Layouts;

/// <summary>Finds members whose names show that they are in the wrong place.</summary>
internal static class Names
{
    public static string? Clash(Party first, Party second) =>
        Clash(new(first.TypeName, 0, first.Layout), new(second.TypeName, 0, second.Layout), []);

    // The two are structs at the same place, and their names are whole paths.
    private static string? Clash(Member ours, Member theirs, HashSet<(Layout, Layout)> seen) =>
        ours.Element.Size != theirs.Element.Size || !seen.Add((ours.Element, theirs.Element)) ? null
            : Moved(ours, theirs) ?? Counterparts(ours, theirs).Select(pair => Clash(pair.Our, pair.Their, seen))
                .FirstOrDefault(clash => clash is not null);

    private static string? Moved(Member ours, Member theirs)
    {
        Dictionary<string, Member> our = ByKey(ours.Element), their = ByKey(theirs.Element);

        // One name on both sides may be chance, as in (x, y) and (y, z), if each faces a name that is not.
        static bool FacesStranger(Member member, Layout other, Dictionary<string, Member> own) =>
            other.Members.Any(faced => faced.Covers(member.Offset) && !faced.IsPadding && !own.ContainsKey(faced.Key));

        foreach (var (key, a) in our)
        {
            if (their.TryGetValue(key, out var b) && a.Offset != b.Offset &&
                !(FacesStranger(a, theirs.Element, our) && FacesStranger(b, ours.Element, their)))
            {
                var faced = theirs.Element.Members.FirstOrDefault(member => member != b && member.Covers(a.Offset));
                return $"'{Inside(ours, a).Name}' is at byte {ours.Offset + a.Offset}, " +
                       (faced is null ? "" : $"where '{Inside(theirs, faced).Name}' is, ") +
                       $"but '{Inside(theirs, b).Name}' is at byte {theirs.Offset + b.Offset}";
            }
        }
        return null;
    }

    // Names that differ only in case or underscores could be either.
    private static Dictionary<string, Member> ByKey(Layout layout) =>
        layout.Members.Where(member => member.Name != "" && !member.IsPadding).GroupBy(member => member.Key)
            .Where(same => same.Count() == 1).ToDictionary(same => same.Key, same => same.First());

    // Either side may be a mere wrapper. In a union, only a name tells which member is meant.
    private static IEnumerable<(Member Our, Member Their)> Counterparts(Member ours, Member theirs)
    {
        if (ours.Element.Members is [{ Count: 1, Offset: 0 } our])
        {
            yield return (Inside(ours, our), theirs);
        }
        if (theirs.Element.Members is [{ Count: 1, Offset: 0 } their])
        {
            yield return (ours, Inside(theirs, their));
        }
        foreach (var a in ours.Element.Members.Where(a => a.Element.Members.Length > 0 && !a.IsPadding))
        {
            foreach (var b in theirs.Element.Members.Where(b => b.Offset == a.Offset && !b.IsPadding &&
                         (a.Key == b.Key || (IsAlone(a, ours.Element) && IsAlone(b, theirs.Element)))))
            {
                yield return (Inside(ours, a), Inside(theirs, b));
            }
        }
    }

    private static bool IsAlone(Member member, Layout layout) => layout.Members.Count(member.Overlaps) == 1;

    private static Member Inside(Member outer, Member inner) => inner with
    {
        Name = inner.Name == "" ? outer.Name : $"{outer.Name}.{inner.Name}",
        Offset = outer.Offset + inner.Offset,
    };
}
