using System.Reflection;
using System.Runtime.CompilerServices;
using Yoke.Layouts;

namespace Yoke.Translation;

/// <summary>
/// How a launch finds a value: from an argument, the delegate's target or a static field, through some fields.
/// </summary>
internal sealed record HostPath(Type Type, string Name, int Argument = HostPath.Target, HostPath? Parent = null,
    Part? Part = null)
{
    public const int Target = -1;

    /// <summary>The field of a struct of numbers is read at its offset in the boxed struct.</summary>
    public bool IsInsideNumbers =>
        Parent is not null && Parent.Type.IsValueType && !ManagedLayout.HoldsReferences(Parent.Type);

    public static HostPath Static(FieldInfo field) =>
        new(field.FieldType, Types.NameOf(field), Part: new(field.DeclaringType!, field));

    // Closures and `this` have no names in the source.
    public HostPath Then(Part part)
    {
        bool isHidden = part.Field.Name.Contains("<>", StringComparison.Ordinal) ||
            part.Field.Name.Contains("CS$", StringComparison.Ordinal);
        string own = isHidden ? "" : Types.NameOf(part.Field);
        return new(part.Type, Name == "" || own == "" ? own : $"{Name}.{own}", Argument, this, part);
    }

    public object Read(object? target, ReadOnlySpan<object?> args) =>
        (Part is not null ? Part.Field.GetValue(Parent?.Read(target, args)) : Argument == Target ? target
            : args[Argument])
        ?? throw new ArgumentNullException(Name, $"The kernel uses '{Name}', which is null.");

    /// <summary>The outermost struct of numbers that it lies in, or else itself; and its offset there.</summary>
    public (HostPath Box, int Offset) InBox() =>
        IsInsideNumbers && Parent!.InBox() is var (box, offset) ? (box, offset + Part!.Offset) : (this, 0);

    /// <summary>Of a number in a box, with its sign extended.</summary>
    public static long BitsOf(object boxed, int offset, Scalar scalar)
    {
        long bits = 0;
        Unsafe.CopyBlockUnaligned(ref Unsafe.As<long, byte>(ref bits),
            ref Unsafe.Add(ref Unsafe.As<StrongBox<byte>>(boxed).Value, offset), (uint)scalar.Size);
        int spare = scalar.IsUnsigned ? 0 : 64 - 8 * scalar.Size;
        return bits << spare >> spare;
    }
}
