using Yoke.Interop;

namespace Yoke.Layouts;

/// <summary>What passes between stages. Each reader must agree with its writer.</summary>
internal sealed record Frame(Element Element, int Length, Party Writer)
{
    public yoke_frame Native => Element.Frame(Length);

    public static Frame Of<T>(int length) where T : unmanaged => new(Element.Of<T>(), length, Party.Of(typeof(T)));

    /// <summary>Where a kernel says what it writes, the stage's own type gives only the size.</summary>
    public Frame WrittenBy(IEnumerable<Party> parameters) => this with
    {
        Writer = parameters.LastOrDefault(parameter =>
            parameter.Layout.Type == yoke_type.Struct && parameter.Layout.Size == Element.Size) ?? Writer,
    };

    public void CheckReaders(IEnumerable<Party> readers)
    {
        foreach (var reader in Element.Block is null ? [] : readers)
        {
            reader.MustAgreeWith(Writer);
        }
    }

    public int LengthIn<T>() where T : unmanaged
    {
        if (Element.Of<T>() with { Managed = Element.Managed } != Element)
        {
            throw new ArgumentException(
                $"A frame is taken as {typeof(T).Name}, but the stage before gives another type.");
        }
        CheckReaders([Party.Of(typeof(T))]);
        return Length;
    }
}
