using System.Globalization;
using System.Text;
using Yoke.Interop;
using Yoke.Layouts;

namespace Yoke.Translation;

/// <summary>A parameter of the kernel: a number, an array, or an array's length along an axis.</summary>
internal sealed record Import(HostPath Path, string Name, string Declaration)
{
    public Scalar? Scalar { get; init; }
    public Type? Element { get; init; }
    public int? Axis { get; init; }
}

/// <summary>Where a work-item may fail, and how .NET would say so.</summary>
internal sealed record Site(Location At, Type Exception, string Message);

/// <summary>
/// A kernel while it is written: its statements, variables, parameters, and the places that may fail.
/// </summary>
internal sealed class KernelText
{
    public const int MostPrivateBytes = 16 << 10;
    private const int MostStatements = 200_000;

    private readonly Dictionary<HostPath, Value> imported = [];
    private readonly SortedSet<string> typedefs = new(StringComparer.Ordinal);
    private readonly List<string> locals = [];

    public KernelText(Location start)
    {
        (At, Top) = (start, new(start, 0, []));
        Statements = Top.Body;
    }

    public Block Top { get; }
    public Location At { get; set; }
    public List<Statement> Statements { get; set; }
    public List<Import> Imports { get; } = [];
    public List<HostPath> NotNull { get; } = [];
    public List<Site> Sites { get; } = [];
    public int LoopDepth { get; set; }
    public bool HasBarriers { get; set; }

    /// <summary>Counts names and labels, so it also tells which of two things was translated first.</summary>
    public int Now { get; private set; } = 1;

    public int Next() => ++Now < MostStatements ? Now
        : throw new RefusalException(
        "With its calls inlined, this kernel is too long. Call large methods from fewer places.");

    public void Add(string text) => Statements.Add(new Line(At, text));

    /// <summary>Gives a name for the value that the expression has now.</summary>
    public string Keep(string type, string expression, bool isPure = true)
    {
        string name = $"t{Next()}";
        Statements.Add(new Line(At, $"{type} {name} = {expression};", isPure));
        return name;
    }

    public Number Keep(Kind kind, string expression, bool isPure = true) =>
        new(Keep(new Number("", kind).Type, expression, isPure), kind);

    public string Declare(Block scope, string type)
    {
        string name = $"v{Next()}";
        scope.Variables.Add(type.EndsWith('*') ? $"{type}{name};" : $"{type} {name} = 0;");
        return name;
    }

    /// <summary>Collects what an action adds.</summary>
    public List<Statement> Nest(Action add, List<Statement>? into = null)
    {
        var outer = Statements;
        var own = Statements = into ?? [];
        add();
        Statements = outer;
        return own;
    }

    public void Check<TException>(string fails, string message)
    {
        var site = new Site(At, typeof(TException), message);
        if (!Sites.Contains(site))
        {
            Sites.Add(site);
        }
        Statements.Add(new Check(At, Sites.IndexOf(site), fails));
    }

    /// <summary>OpenCL C's name for a number, or for a struct of the same size.</summary>
    public string TypeOf(Type type)
    {
        if (Scalar.Of(type) is { } scalar)
        {
            return scalar.Name;
        }
        if (ManagedLayout.HoldsReferences(type) || Nullable.GetUnderlyingType(type) is not null)
        {
            throw new RefusalException(type == typeof(string) ? Refusals.Strings
                : $"A kernel cannot use an array of {Types.NameOf(type)}. " +
                "Its elements must be numbers or structs of them. For rows, use an array of two dimensions.");
        }
        (int size, int alignment) = (Element.Of(type).Size, Types.AlignmentOf(type));
        string word = alignment switch { 1 => "uchar", 2 => "ushort", 4 => "uint", _ => "ulong" },
            name = $"{word}_times_{size / alignment}";
        _ = typedefs.Add($"typedef struct {{ {word} words[{size / alignment}]; }} {name};\n");
        return name;
    }

    /// <summary>Private memory starts as zeros each time that this is passed, or with its scope.</summary>
    public Memory Allocate(string space, Type element, long count, string name, Block? scope = null)
    {
        string own = $"v{Next()}", declaration =
            $"{space} {TypeOf(element)} {own}[{Math.Max(count, 1)}] __attribute__((aligned(8)))";
        (space == "local" ? locals : (scope ?? Top).Variables)
            .Add(scope is null ? $"{declaration};" : $"{declaration} = {{0}};");
        int born = space == "private" && scope is null && LoopDepth > 0 ? Now : 0;
        return new(space, $"({space} uchar *){own}", element, Types.AlignmentOf(element), name, born);
    }

    public Value Import(HostPath path)
    {
        if (!imported.TryGetValue(path, out var value))
        {
            imported[path] = value = ImportAnew(path);
        }
        return value;
    }

    public string Write(string name, IEnumerable<string> moreParameters, Func<Check, string?> onFailure)
    {
        var text = new StringBuilder("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
        foreach (string bits in new[] { "uchar", "ushort", "uint", "ulong" })
        {
            _ = text.Append(CultureInfo.InvariantCulture,
                $"typedef union __attribute__((packed)) {{ {bits} bits; uchar byte; }} loose_{bits};\n");
        }
        string parameters = string.Join(", ", Imports.Select(import => import.Declaration).Concat(moreParameters));
        return text.AppendJoin("", typedefs)
            .Append(CultureInfo.InvariantCulture, $"kernel void {name}({parameters}) {{\n")
            .AppendJoin("\n", locals).Append('\n').Append(new Printer(onFailure).Print([Top])).Append("}\n").ToString();
    }

    private Value ImportAnew(HostPath path)
    {
        if (path.Type == typeof(string))
        {
            throw new RefusalException(Refusals.Strings);
        }
        if (Scalar.Of(path.Type) is { } scalar)
        {
            string name = NewName(path.Name);
            _ = path.InBox(); // which may refuse it, while the line is known
            Imports.Add(new(path, name, $"{scalar.Name} {name}") { Scalar = scalar });
            return new Number($"({new Number("", scalar.Kind).Type}){name}", scalar.Kind);
        }
        if (Types.ElementOf(path.Type) is { } element)
        {
            string name = NewName(path.Name);
            Imports.Add(new(path, name, $"global {TypeOf(element)} *{name}") { Element = element });
            return new Row(new("global", $"(global uchar *){name}", element, Types.AlignmentOf(element), path.Name),
                [.. Enumerable.Range(0, path.Type.IsArray ? path.Type.GetArrayRank() : 1)
                    .Select(axis => ImportLength(path, axis))]);
        }
        return path.Type.IsValueType
            ? new Compound(path.Type, [.. Types.PartsOf(path.Type).Select(part => Import(path.Then(part)))])
            : new Captured(path);
    }

    private Number ImportLength(HostPath path, int axis)
    {
        var length = new Number(NewName($"{path.Name}_length"), Types.IsOf(path.Type, typeof(KeptArray<>)) ? Kind.Long
            : Kind.Int);
        Imports.Add(new(path, length.Text, $"{length.Type} {length.Text}") { Axis = axis });
        return length;
    }

    // Messages show it, so it is the user's own as far as C allows. The underscore keeps it from being a keyword.
    private string NewName(string written)
    {
        string name = string.Concat(written.Select(c => char.IsAsciiLetterOrDigit(c) ? c : '_')).Trim('_');
        name = name is [>= 'A', ..] ? $"{name}_" : $"a{name}_";
        return Imports.Exists(other => other.Name == name) ? $"{name}{Imports.Count}" : name;
    }
}
