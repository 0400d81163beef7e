namespace Yoke.Translation;

/// <summary>IL's arithmetic. Integers are computed without a sign, so that they wrap.</summary>
internal static class Arithmetic
{
    private static readonly Dictionary<string, string> Signs = new()
    {
        ["add"] = "+",
        ["sub"] = "-",
        ["mul"] = "*",
        ["div"] = "/",
        ["rem"] = "%",
        ["and"] = "&",
        ["or"] = "|",
        ["xor"] = "^",
        ["shl"] = "<<",
        ["shr"] = ">>",
        ["eq"] = "==",
        ["ne"] = "!=",
        ["lt"] = "<",
        ["le"] = "<=",
        ["gt"] = ">",
        ["ge"] = ">=",
    };

    public static readonly Dictionary<string, Type> Suffixes = new()
    {
        ["i1"] = typeof(sbyte),
        ["u1"] = typeof(byte),
        ["i2"] = typeof(short),
        ["u2"] = typeof(ushort),
        ["i4"] = typeof(int),
        ["u4"] = typeof(uint),
        ["i8"] = typeof(long),
        ["u8"] = typeof(ulong),
        ["i"] = typeof(long),
        ["u"] = typeof(ulong),
        ["r4"] = typeof(float),
        ["r8"] = typeof(double),
    };

    private const string Overflows = "Arithmetic overflowed";

    public static Number Binary(KernelText k, string name, Number a, Number b)
    {
        string operation = name[..Math.Min(3, name.Length)], sign = Signs[operation];
        bool isUnsigned = name.EndsWith(".un", StringComparison.Ordinal);
        if (operation is "shl" or "shr")
        {
            // OpenCL masks the count as .NET does.
            return k.Keep(a.Kind,
                $"({a.Type})({(isUnsigned || operation == "shl" ? a.Unsigned : a.Text)} {sign} {b.Text})");
        }
        (a, b) = Matched(a, b);
        if (a.IsReal)
        {
            return k.Keep(a.Kind, operation == "rem" ? $"fmod({a.Text}, {b.Text})" : $"{a.Text} {sign} {b.Text}");
        }
        if (a.Constant is >= 0 and < 1 << 15 and { } x && b.Constant is >= 0 and < 1 << 15 and { } y &&
            operation is "add" or "mul")
        {
            return Number.Of(operation == "add" ? x + y : x * y, a.Kind);
        }
        if (operation is "div" or "rem")
        {
            CheckDivisor(k, a, b, isUnsigned);
        }
        bool wraps = operation is "add" or "sub" or "mul";
        var result = k.Keep(a.Kind, wraps || isUnsigned ? $"({a.Type})({a.Unsigned} {sign} {b.Unsigned})"
            : $"{a.Text} {sign} {b.Text}",
            isPure: operation is not ("div" or "rem") || b.Constant > 0);
        if (name.Contains(".ovf", StringComparison.Ordinal))
        {
            var (left, right, own) = isUnsigned ? (a.Unsigned, b.Unsigned, result.Unsigned)
                : (a.Text, b.Text, result.Text);
            k.Check<OverflowException>(operation == "mul"
                ? $"mul_hi({left}, {right}) != {(isUnsigned ? "0" : $"({own} < 0 ? -1 : 0)")}"
                : $"{operation}_sat({left}, {right}) != {own}", Overflows);
        }
        return result;
    }

    /// <summary>Such as "lt" or "ge.un", which for reals also holds if they are unordered.</summary>
    public static Number Compare(string name, Number a, Number b)
    {
        (a, b) = Matched(a, b);
        string sign = Signs[name[..2]];
        bool isOther = name.Length > 2 && sign != "!=";
        if (a.Constant is { } x && b.Constant is { } y && !(isOther && (x < 0 || y < 0)))
        {
            return Number.Of((sign == "!=" ? x != y : sign.Contains(x < y ? '<' : x > y ? '>' : '=')) ? 1 : 0);
        }
        string opposite = sign switch { "<" => ">=", "<=" => ">", ">" => "<=", _ => "<" };
        return new(a.IsReal ? isOther ? $"(!({a.Text} {opposite} {b.Text}))" : $"({a.Text} {sign} {b.Text})"
            : isOther && sign == ">" && b.Constant == 0 ? $"({a.Text} != 0)"
            : isOther ? $"({a.Unsigned} {sign} {b.Unsigned})" : $"({a.Text} {sign} {b.Text})", Kind.Int);
    }

    public static Number Convert(KernelText k, string name, Number a)
    {
        string[] words = name.Split('.');
        if (name == "conv.r.un")
        {
            return new($"(double){a.Unsigned}", Kind.Double) { Unrounded = a.Unsigned };
        }
        bool isChecked = words[1] == "ovf";
        var to = Scalar.Of(Suffixes[words[isChecked ? 2 : 1]])!;
        return Convert(k, a, isChecked ? words[^1] == "un" : to.Name == "ulong", to, isChecked);
    }

    public static Number Convert(KernelText k, Number a, bool isUnsigned, Scalar to, bool isChecked)
    {
        var result = new Number("", to.Kind);
        string from = a.Unrounded ?? (isUnsigned && !a.IsReal ? a.Unsigned : a.Text);
        if (result.IsReal)
        {
            return k.Keep(to.Kind, $"({to.Name}){from}");
        }
        if (a.Constant is >= 0 and { } known && (known < 128 || (to.Size >= 4 && known <= int.MaxValue)))
        {
            return Number.Of(known, to.Kind);
        }
        // A real saturates, and then wraps to a type that is narrower than int.
        string whole = a.IsReal ? $"convert_{(to.Size < 4 ? "int" : to.Name)}_sat({a.Text})" : from;
        result = k.Keep(to.Kind, $"({result.Type})({to.Name}){whole}");
        if (isChecked)
        {
            string limit = $"0x1p{8 * to.Size - (to.IsUnsigned ? 0 : 1)}f";
            k.Check<OverflowException>(a.IsReal
                ? $"!(trunc({a.Text}) >= {(to.IsUnsigned ? "0" : $"-{limit}")} && {a.Text} < {limit})"
                : $"({(isUnsigned ? "u" : "")}{a.Type})({to.Name}){from} != {from} || (({to.Name}){from} < 0) != ({from} < 0)", Overflows);
        }
        return result;
    }

    /// <summary>As a store to a variable of that type leaves it.</summary>
    public static Number Narrow(KernelText k, Number a, Scalar to) =>
        a.Kind == to.Kind && to.Size >= 4 ? a : Convert(k, a, false, to, isChecked: false);

    private static (Number, Number) Matched(Number a, Number b)
    {
        static Number Widened(Number n, Number like) =>
            n.Kind >= like.Kind ? n : new($"({like.Type}){n.Text}", like.Kind, n.Constant);
        return (Widened(a, b), Widened(b, a));
    }

    private static void CheckDivisor(KernelText k, Number a, Number b, bool isUnsigned)
    {
        if (b.Constant is null or 0)
        {
            k.Check<DivideByZeroException>($"{b.Text} == 0", "An integer was divided by zero");
        }
        if (b.Constant is null or -1 && !isUnsigned)
        {
            k.Check<OverflowException>($"{b.Text} == -1 && {a.Text} == {a.Type.ToUpperInvariant()}_MIN", Overflows);
        }
    }
}
