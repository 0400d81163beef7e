using System.Numerics;
using System.Reflection;

namespace Yoke.Translation;

/// <summary>The functions of Math, MathF, BitOperations, BitConverter and the numbers' own types.</summary>
internal static class Maths
{
    // {0} and so on are the arguments, T is the first one's type, and B that of its bits.
    private static readonly Dictionary<string, string> OfReals = Table("""
        Abs/1 fabs({0}); Ceiling/1 ceil({0}); Truncate/1 trunc({0}); Round/1 rint({0}); FusedMultiplyAdd/3 fma({0}, {1}, {2});
        IEEERemainder/2 remainder({0}, {1}); Ieee754Remainder/2 remainder({0}, {1}); ScaleB/2 ldexp({0}, {1});
        ReciprocalEstimate/1 1 / {0}; ReciprocalSqrtEstimate/1 rsqrt({0});
        IsNaN/1 isnan({0}); IsInfinity/1 isinf({0}); IsFinite/1 isfinite({0}); IsNegative/1 signbit({0});
        MultiplyAddEstimate/3 fma({0}, {1}, {2});
        Min/2 {0} < {1} ? {0} : {1} < {0} ? {1} : as_T(as_B({0}) | as_B({1}));
        Max/2 {0} > {1} ? {0} : {1} > {0} ? {1} : {0} == {1} ? as_T(as_B({0}) & as_B({1})) : {0} + {1};
        Clamp/3 {0} < {1} ? {1} : {0} > {2} ? {2} : {0}; Sign/1 ({0} > 0) - ({0} < 0);
        SingleToInt32Bits/1 as_int({0}); SingleToUInt32Bits/1 as_int({0}); DoubleToInt64Bits/1 as_long({0});
        DoubleToUInt64Bits/1 as_long({0})
        """);

    private static readonly Dictionary<string, string> OfIntegers = Table("""
        Abs/1 abs({0}); Min/2 min({0}, {1}); Max/2 max({0}, {1}); Clamp/3 min(max({0}, {1}), {2}); Sign/1 ({0} > 0) - ({0} < 0);
        PopCount/1 popcount({0}); LeadingZeroCount/1 clz({0}); TrailingZeroCount/1 ctz({0});
        Log2/1 8 * (int)sizeof(T) - 1 - (int)clz((T)({0} | 1)); RotateLeft/2 rotate({0}, (T){1}); RotateRight/2 rotate({0}, (T)-(uint){1});
        RoundUpToPowerOf2/1 {0} - 1 > (T)-1 / 2 ? 0 : (T)1 << 8 * sizeof(T) - clz({0} - 1);
        Int32BitsToSingle/1 as_float({0}); UInt32BitsToSingle/1 as_float({0}); Int64BitsToDouble/1 as_double({0});
        UInt64BitsToDouble/1 as_double({0})
        """);

    private static readonly HashSet<string> NamedAlike = [.. """
        Acos Acosh Asin Asinh Atan Atanh Cbrt Cos Cosh CosPi Exp Exp2 Exp10 Floor Log Log2 Log10 Sin Sinh SinPi Sqrt Tan Tanh TanPi
        Atan2 CopySign Hypot Pow
        """.Split([' ', '\r', '\n'])];

    /// <summary>Null for one that is translated from its own IL.</summary>
    public static Value? Call(KernelText k, MethodInfo method, Value[] args)
    {
        var owner = method.DeclaringType!;
        var types = method.GetParameters().Select(parameter => Scalar.Of(parameter.ParameterType)).ToArray();
        bool isOurs = owner.IsPrimitive || owner == typeof(Math) || owner == typeof(MathF) ||
                      owner == typeof(BitOperations) || owner == typeof(BitConverter);
        if (!isOurs || !method.IsStatic || types is not [{ } first, ..] || types.Contains(null))
        {
            return null;
        }
        Number[] numbers = [.. args.Cast<Number>()];
        if (method.Name == "SinCos")
        {
            return new Compound(method.ReturnType, [Apply(k, "Sin", numbers[0]), Apply(k, "Cos", numbers[0])]);
        }
        if (Scalar.Of(method.ReturnType) is not { } result)
        {
            return null;
        }
        if (method.Name is "CreateChecked" or "CreateTruncating" or "CreateSaturating")
        {
            bool saturates = result.Kind < Kind.Float && method.Name != "CreateChecked" &&
                (numbers[0].IsReal || method.Name == "CreateSaturating");
            return saturates ? k.Keep(result.Kind, $"convert_{result.Name}_sat(({first.Name}){numbers[0].Text})")
                : Arithmetic.Convert(k, numbers[0], first.IsUnsigned, result, method.Name == "CreateChecked");
        }
        if (method.Name == "Round" && method.GetParameters()[^1].ParameterType == typeof(MidpointRounding) &&
            numbers is [var x, { Constant: >= 0 and < 5 and { } mode }])
        {
            return k.Keep(x.Kind, $"{"rint round trunc floor ceil".Split(' ')[mode]}({x.Text})");
        }
        string? text = TextOf(method.Name, first,
            [.. numbers.Zip(types, (number, type) => $"({type!.Name}){number.Text}")]);
        return text is null ? null : k.Keep(result.Kind, $"({result.Name})({text})");
    }

    /// <summary>A function of reals.</summary>
    public static Number Apply(KernelText k, string name, params Number[] args) => k.Keep(args[0].Kind,
        TextOf(name, Scalar.Of(args[0].Kind == Kind.Float ? typeof(float) : typeof(double))!,
            [.. args.Select(arg => arg.Text)])!);

    private static string? TextOf(string name, Scalar first, string[] args)
    {
        bool isReal = first.Kind >= Kind.Float;
        if (!(isReal ? OfReals : OfIntegers).TryGetValue($"{name}/{args.Length}", out string? text))
        {
            return isReal && NamedAlike.Contains(name) && (name, args.Length) != ("Log", 2)
                ? $"{name.ToLowerInvariant()}({string.Join(", ", args)})" : null;
        }
        return string.Format(null, text.Replace("T", first.Name, StringComparison.Ordinal)
            .Replace("B", first.Bits, StringComparison.Ordinal), args);
    }

    private static Dictionary<string, string> Table(string text) => text.Split(';', StringSplitOptions.TrimEntries)
        .Select(entry => entry.Split(' ', 2)).ToDictionary(entry => entry[0], entry => entry[1]);
}
