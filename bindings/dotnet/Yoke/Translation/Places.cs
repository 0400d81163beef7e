using System.Reflection;

namespace Yoke.Translation;

/// <summary>Where a value lies. Loads and stores add statements to the kernel.</summary>
internal abstract record Place
{
    public abstract Value Load(KernelText k);

    public abstract void Store(KernelText k, Value value);

    public abstract Place Field(KernelText k, FieldInfo field);
}

/// <summary>In an array, or in private memory.</summary>
/// <param name="Space">Global, local or private.</param>
/// <param name="Pointer">To its bytes.</param>
/// <param name="Type">Of what lies there.</param>
/// <param name="Alignment">That its numbers have, at most.</param>
/// <param name="Name">Of the array, for messages.</param>
/// <param name="Born">When the array was made, if a loop makes it anew in each round; else 0.</param>
internal sealed record Memory(string Space, string Pointer, Type Type, int Alignment, string Name, int Born = 0) : Place
{
    public string PointerType => $"{Space} uchar *";

    public Memory At(KernelText k, Number index) => this with
    {
        Pointer = k.Keep(PointerType, $"({PointerType})(({Space} {k.TypeOf(Type)} *){Pointer} + {index.Text})"),
    };

    public override Value Load(KernelText k) => Scalar.Of(Type) is not { } scalar
        ? new Compound(Type, [.. Types.PartsOf(Type).Select(part => Of(part).Load(k))])
        : k.Keep(scalar.Kind, Alignment >= scalar.Size ? Typed(scalar) : $"as_{scalar.Name}({Loose(scalar)})",
        isPure: false);

    public override void Store(KernelText k, Value value)
    {
        if (Scalar.Of(Type) is { } scalar && value is Number number)
        {
            string own = $"({scalar.Name}){number.Text}";
            k.Add(Alignment >= scalar.Size ? $"{Typed(scalar)} = {own};"
                : $"{Loose(scalar)} = as_{scalar.Bits}({own});");
            return;
        }
        foreach (var (part, own) in Types.PartsOf(Type).Zip(((Compound)value).Parts))
        {
            Of(part).Store(k, own);
        }
    }

    public override Place Field(KernelText k, FieldInfo field) => Scalar.Of(Type) is null ? Of(new(Type, field)) : this;

    private string Typed(Scalar scalar) => $"*({Space} {scalar.Name} *){Pointer}";

    // A packed union may lie anywhere, and be read as another type than was written.
    private string Loose(Scalar scalar) => $"(({Space} loose_{scalar.Bits} *){Pointer})->bits";

    private Memory Of(Part part) => this with { Pointer = $"({Pointer} + {part.Offset})", Type = part.Type };
}

/// <summary>Outside the kernel. A launch reads it and passes it on, so the kernel cannot change it.</summary>
internal sealed record OnHost(HostPath Path) : Place
{
    public override Value Load(KernelText k) => k.Import(Path);

    public override void Store(KernelText k, Value value) =>
        throw new RefusalException(Refusals.CapturedWrite(Path.Name)) { IsAboutArguments = true };

    public override Place Field(KernelText k, FieldInfo field) =>
        Scalar.Of(Path.Type) is null ? new OnHost(Path.Then(new(Path.Type, field))) : this;
}

/// <summary>A struct whose fields are variables of their own.</summary>
internal sealed record Scattered(Type Type, Place[] Parts) : Place
{
    public override Value Load(KernelText k) => new Compound(Type, [.. Parts.Select(part => part.Load(k))]);

    public override void Store(KernelText k, Value value)
    {
        foreach (var (part, own) in Parts.Zip(((Compound)value).Parts))
        {
            part.Store(k, own);
        }
    }

    public override Place Field(KernelText k, FieldInfo field) => Parts[Types.IndexOf(Types.PartsOf(Type), field)];
}

/// <summary>
/// A variable, or a place on the stack where branches meet. Its first value settles what cannot change on a device,
/// such
/// as which kind of memory it points to. The rest are variables of OpenCL C.
/// </summary>
internal sealed record Variable(Block Scope, Scalar? Scalar = null, string? Name = null) : Place
{
    private readonly object identity = new();
    private Value? shape;
    private int firstStored;

    // An object initializer clears its struct first. That null may be forgotten while nothing can have seen it.
    private List<Statement>? clearedIn;

    /// <summary>Nothing stores to it twice, so a constant stays one.</summary>
    public bool IsStoredOnce { get; init; }

    public static Place For(KernelText k, Block scope, Type type, string? name = null) =>
        Types.NeedsMemory(type) ? k.Allocate("private", type, 1, name ?? Types.NameOf(type), scope)
        : Types.IsStruct(type) ? Scatter(k, scope, type) : new Variable(scope, Scalar.Of(type), name);

    public static Scattered Scatter(KernelText k, Block scope, Type type) =>
        new(type, [.. Types.PartsOf(type).Select(part => For(k, scope, part.Type, Types.NameOf(part.Field)))]);

    public bool Equals(Variable? other) => identity == other?.identity;

    public override int GetHashCode() => identity.GetHashCode();

    public override Value Load(KernelText k)
    {
        clearedIn = null;
        shape ??= Scalar is null ? null : Declare(k, new Number("", Scalar.Kind));
        return shape is null or Number { Constant: not null } ? shape ?? new Null()
            : Map(shape, (type, text) => k.Keep(type, text));
    }

    public override void Store(KernelText k, Value value)
    {
        value = Scalar is not null && value is Number number ? Arithmetic.Narrow(k, number, Scalar) : Named(value);
        if (shape is null || (shape is Null && clearedIn == k.Statements))
        {
            clearedIn = k.Statements;
            firstStored = k.Now;
            shape = IsStoredOnce && value is Number { Constant: not null } ? value : Declare(k, value);
        }
        if (shape is not Number { Constant: not null })
        {
            shape = Assign(k, shape, value);
        }
    }

    // A number's one field is the number itself.
    public override Place Field(KernelText k, FieldInfo field) => Scalar is not null ? this
        : throw new RefusalException($"A kernel cannot use '{field.Name}' of {Types.NameOf(field.DeclaringType!)}.");

    /// <summary>The same value with each text that may vary replaced.</summary>
    private static Value Map(Value value, Func<string, string, string> replace) => value switch
    {
        Number n => new Number(replace(n.Type, n.Text), n.Kind),
        Compound c => c with { Parts = [.. c.Parts.Select(part => Map(part, replace))] },
        Reference { Place: Memory m } => new Reference(m with { Pointer = replace(m.PointerType, m.Pointer) }),
        Row r => new Row(r.First with { Pointer = replace(r.First.PointerType, r.First.Pointer) },
            [.. r.Lengths.Select(length => (Number)Map(length, replace))]),
        _ => value,
    };

    private Value Named(Value value) =>
        value is Row { First.Name: "" } row && Name is not null ? row with { First = row.First with { Name = Name } }
            : value;

    private Value Declare(KernelText k, Value like) => Map(like, (type, _) => k.Declare(Scope, type));

    private Value Assign(KernelText k, Value to, Value from)
    {
        switch (to, from)
        {
            case (Number a, Number b) when a.Kind >= b.Kind || Scalar is not null:
                k.Add($"{a.Text} = {b.Text};");
                return a;
            case (Compound a, Compound b) when a.Type == b.Type:
                return a with { Parts = [.. a.Parts.Zip(b.Parts, (own, other) => Assign(k, own, other))] };
            case (Reference { Place: Memory a }, Reference { Place: Memory b }):
                return new Reference(Assign(k, a, b));
            case (Row a, Row b):
                return new Row(Assign(k, a.First, b.First),
                    [.. a.Lengths.Zip(b.Lengths, (own, other) => (Number)Assign(k, own, other))]);
            default:
                return to == from ? to : throw new RefusalException(to is Null || from is Null
                    ? "A kernel cannot use null. Give the variable an array or a value from the start."
                    : "A kernel cannot choose here, while it runs, which variable or object is meant. Choose between their values, or use an array.");
        }
    }

    private Memory Assign(KernelText k, Memory to, Memory from)
    {
        if (to.Space != from.Space || from.Alignment < Math.Min(to.Alignment, Types.AlignmentOf(to.Type)))
        {
            throw new RefusalException(
                $"A kernel cannot choose between '{to.Name}' and '{from.Name}', which lie in different kinds of memory. Give each a variable of its own.");
        }
        if (from.Born > firstStored)
        {
            throw new RefusalException(
                "A kernel cannot keep an array from an earlier round of the loop that makes it. Make both arrays before the loop.");
        }
        k.Add($"{to.Pointer} = {from.Pointer};");
        const string or = "' or '";
        return to with
        {
            Name = string.Join(or, to.Name.Split(or).Union(from.Name.Split(or))),
            Born = Math.Max(to.Born, from.Born)
        };
    }
}
