using System.Collections.Concurrent;
using System.Reflection;
#if !NET9_0_OR_GREATER
using System.Runtime.CompilerServices;
#endif
using Yoke.Interop;
using Yoke.Translation;

namespace Yoke.Kernels;

/// <summary>A delegate with what it is called with. An argument may also be an <see cref="Arg"/>.</summary>
internal sealed record Invocation(Delegate Delegate, Form Form, object?[] Args);

/// <summary>A translated method, and how a launch finds its kernel's arguments.</summary>
internal sealed unsafe class KernelMethod
{
    private static readonly ConcurrentDictionary<(MethodInfo, Form), KernelMethod> Known = new();

    private readonly (HostPath Box, int Offset)[] places;

    private KernelMethod(MethodInfo method, Form form)
    {
        Text = Translator.Translate(method, form);
        places = [.. Text.Imports.Select(import => import.Path.InBox())];
        Name = $"{string.Concat(Types.NameOf(method).Select(c => char.IsAsciiLetterOrDigit(c) ? c : '_')).TrimStart('_')}_kernel";
        NameInC = [.. Name.Select(c => (byte)c), 0];
        ChecksBounds = method.GetCustomAttribute<KernelAttribute>()?.CheckBounds ?? true;
    }

    public KernelText Text { get; }
    public string Name { get; }
    public byte[] NameInC { get; }
    public bool ChecksBounds { get; }

    /// <exception cref="CompileException">No device can run it.</exception>
    public static KernelMethod Of(Delegate given, Form form)
    {
        ArgumentNullException.ThrowIfNull(given);
        if (given.Method.DeclaringType is null || given.Method.IsStatic != given.Target is null ||
            !given.HasSingleTarget)
        {
            throw new ArgumentException(
                "A kernel must be one method or lambda of a compiled program. Wrap this call in a lambda.");
        }
        try
        {
            return Known.GetOrAdd((given.Method, form), key => new(key.Item1, key.Item2));
        }
        catch (RefusalException refusal)
        {
            throw new CompileException(refusal.Text);
        }
    }

    /// <summary>The kernel that checks these sites. A failure stores its site's number, from 1.</summary>
    public string SourceChecking(string sites) =>
        Text.Write(Name, sites.Contains('1') ? ["global uint *failed_site"] : [],
        check => sites[check.Site] == '1' ? $"atomic_max(failed_site, {check.Site + 1}u)" : null);

    /// <summary>
    /// One that never runs. Each site writes an array of its own, so the footprints say which can fail.
    /// </summary>
    public string SourceOfProbe() => Text.Write(Name, Text.Sites.Select((_, site) => $"global uint *site{site}"),
        check => $"atomic_inc(site{check.Site})");

    /// <summary>
    /// Also stores a number for each argument, which is all that a proof about the launch can depend on.
    /// </summary>
    public void Bind(object? target, ReadOnlySpan<object?> args, yoke_arg* native, Span<long> facts, Holds holds)
    {
        foreach (var path in Text.NotNull)
        {
            _ = path.Read(target, args);
        }
        object? value = null;
        for (int i = 0; i < places.Length; i++)
        {
            var import = Text.Imports[i];
            value = i > 0 && ReferenceEquals(places[i].Box, places[i - 1].Box) ? value!
                : places[i].Box.Read(target, args);
            native[i] = import switch
            {
                { Scalar: { } scalar } => NumberOf(HostPath.BitsOf(value, places[i].Offset, scalar), scalar),
                { Element: not null } => ArrayOf(value, holds),
                { Path.Type: { IsArray: true, IsSZArray: false }, Axis: { } axis } =>
                    new() { kind = yoke_arg_kind.Int, @as = LengthOf(import.Path, value, axis) },
                _ => new() { kind = yoke_arg_kind.Length, @as = i - 1 },
            };
            facts[i] = import.Element is null ? native[i].@as : native[i].count;
        }
    }

    private static yoke_arg NumberOf(long bits, Scalar scalar) => new()
    {
        kind = scalar.Kind >= Kind.Float ? yoke_arg_kind.Real : scalar.IsUnsigned ? yoke_arg_kind.Uint
            : yoke_arg_kind.Int,
        @as = scalar.Kind == Kind.Float ? BitConverter.DoubleToInt64Bits(BitConverter.Int32BitsToSingle((int)bits))
            : bits,
    };

    private static int LengthOf(HostPath path, object value, int axis) =>
        (value is Arg arg ? arg.Owner : value) is Array array && array.Rank == path.Type.GetArrayRank() &&
            array.GetLowerBound(axis) == 0
            ? array.GetLength(axis) : throw new ArgumentException(
            $"'{path.Name}' must be a {path.Type.Name} whose indices start at 0.");

    // The kernel knows only the elements' size.
    private static yoke_arg ArrayOf(object value, Holds holds)
    {
        var native = holds.Pin(value is Arg arg ? arg : value is KeptArray kept ? kept : (Array)value);
        return native with { type = yoke_type.Bytes };
    }
}
