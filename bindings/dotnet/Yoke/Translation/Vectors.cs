using System.Numerics;
using System.Reflection;

namespace Yoke.Translation;

/// <summary>Vector2 to Vector4, whose own IL is written for the processor's registers.</summary>
internal sealed class Vectors(KernelText k, Type type)
{
    private readonly int count = type == typeof(Vector2) ? 2 : type == typeof(Vector3) ? 3 : 4;

    public static bool IsOne(Type? type) =>
        type == typeof(Vector2) || type == typeof(Vector3) || type == typeof(Vector4);

    public Value? Call(MethodBase method, Value[] args)
    {
        if (method.IsConstructor && args[1..].All(arg => arg is Number or Compound))
        {
            Number[] given = [.. args[1..].SelectMany(arg => arg is Compound own ? own.Parts : [arg]).Cast<Number>()];
            ((Reference)args[0]).Place.Store(k, Make(i => given[i % given.Length]));
            return new Null();
        }
        Value[] values = [.. args.Select(arg => arg is Reference own ? own.Place.Load(k) : arg)];
        return values.All(value => value is Number or Compound && (value is not Compound own || own.Type == type))
            ? Call(method.Name, values) : null;
    }

    private static Number Lane(Value value, int i) => (Number)(value is Compound own ? own.Parts[i] : value);

    private static Number Real(double value) => Number.OfReal(value, Kind.Float);

    private Value? Call(string name, Value[] v) => (name, v.Length) switch
    {
        ("get_Zero" or "get_One", 0) => Make(_ => Real(name == "get_One" ? 1 : 0)),
        ("get_UnitX" or "get_UnitY" or "get_UnitZ" or "get_UnitW", 0) => Make(i => Real("XYZW"[i] == name[^1] ? 1 : 0)),
        ("op_Addition" or "Add", 2) => Each("add", v[0], v[1]),
        ("op_Subtraction" or "Subtract", 2) => Each("sub", v[0], v[1]),
        ("op_Multiply" or "Multiply", 2) => Each("mul", v[0], v[1]),
        ("op_Division" or "Divide", 2) => Each("div", v[0], v[1]),
        ("op_UnaryNegation" or "Negate", 1) => Make(i => k.Keep(Kind.Float, $"-{Lane(v[0], i).Text}")),
        ("Abs" or "SquareRoot" or "Sin" or "Cos" or "Exp" or "Log" or "Round" or "Truncate", 1) or ("Min" or "Max", 2)
            or ("FusedMultiplyAdd", 3) =>
            Make(i => Maths.Apply(k, name == "SquareRoot" ? "Sqrt" : name, [.. v.Select(own => Lane(own, i))])),
        ("Clamp", 3) => Call("Min", [Call("Max", v[..2])!, v[2]]),
        ("op_Equality" or "op_Inequality", 2) => k.Keep(Kind.Int, (name == "op_Equality" ? "(" : "!(") +
            string.Join(" & ", Enumerable.Range(0, count)
                .Select(i => Arithmetic.Compare("eq", Lane(v[0], i), Lane(v[1], i)).Text)) + ")"),
        ("Dot", 2) => Dot(v[0], v[1]),
        ("LengthSquared", 1) => Dot(v[0], v[0]),
        ("Length", 1) => Maths.Apply(k, "Sqrt", Dot(v[0], v[0])),
        ("Distance" or "DistanceSquared", 2) =>
            Call(name == "Distance" ? "Length" : "LengthSquared", [Each("sub", v[0], v[1])]),
        ("Normalize", 1) => Each("div", v[0], Call("Length", v)!),
        ("Lerp", 3) => Each("add", Each("mul", v[0], Each("sub", Real(1), v[2])), Each("mul", v[1], v[2])),
        ("Reflect", 2) => Each("sub", v[0], Each("mul", v[1], Each("mul", Real(2), Dot(v[0], v[1])))),
        ("Cross", 2) when count == 3 =>
            Each("sub", Each("mul", Turned(v[0], 1), Turned(v[1], 2)), Each("mul", Turned(v[0], 2), Turned(v[1], 1))),
        _ => null,
    };

    private Compound Make(Func<int, Number> lane) => new(type, [.. Enumerable.Range(0, count).Select(lane)]);

    private Compound Each(string operation, Value a, Value b) =>
        Make(i => Arithmetic.Binary(k, operation, Lane(a, i), Lane(b, i)));

    private Compound Turned(Value a, int by) => Make(i => Lane(a, (i + by) % count));

    // In pairs, as the processor's instruction adds them.
    private Number Dot(Value a, Value b) => Each("mul", a, b).Parts.Cast<Number>().Chunk(2).Select(Sum).Aggregate(Add);

    private Number Sum(Number[] terms) => terms.Aggregate(Add);

    private Number Add(Number a, Number b) => Arithmetic.Binary(k, "add", a, b);
}
