namespace Yoke.Layouts;

/// <summary>One who reads or writes some memory: a kernel's parameter, or code with a .NET type.</summary>
internal sealed record Party(string Who, string TypeName, Layout Layout)
{
    public static Party Of(Type type) => new($".NET's {type.Name}", type.Name, ManagedLayout.Of(type));

    /// <summary>Sizes that differ are left to C, which refuses them, or takes them as bytes.</summary>
    public void MustAgreeWith(Party other)
    {
        bool lacksGap = Layout.Members is [{ Name: "", Count: 4, MayHaveGaps: true }] &&
                        other.Layout.Size == Layout.Size / 4 * 3;
        if ((Layout.Size == other.Layout.Size || lacksGap) &&
            (Numbers.Clash(this, other) ?? Names.Clash(this, other)) is { } clash)
        {
            throw new YokeException(Status.Argument, $"{Who} does not match {other.Who}: {clash}. " +
                "Give both the same members, in the same order and at the same offsets.", null);
        }
    }
}
