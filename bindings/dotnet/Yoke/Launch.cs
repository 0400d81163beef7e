using Yoke.Interop;
using Yoke.Kernels;
using Yoke.Layouts;
using Yoke.Translation;

namespace Yoke;

/// <summary>Sizes or offsets in three dimensions.</summary>
public readonly record struct Extent(long X, long Y = 0, long Z = 0);

/// <summary>The work-items of a launch. A number, or a pair or triple of them, converts to one.</summary>
public readonly record struct WorkItems
{
    /// <summary>In one dimension.</summary>
    public WorkItems(long x) => (Dimensions, Global) = (1, new(x));

    /// <summary>In two.</summary>
    public WorkItems(long x, long y) => (Dimensions, Global) = (2, new(x, y));

    /// <summary>In three.</summary>
    public WorkItems(long x, long y, long z) => (Dimensions, Global) = (3, new(x, y, z));

    /// <summary>From 1 to 3.</summary>
    public int Dimensions { get; }

    /// <summary>How many there are along each.</summary>
    public Extent Global { get; }

    /// <summary>The size of a group. Without it Yoke chooses, and any global size runs.</summary>
    public Extent Local { get; init; }

    /// <summary>The first item's ids.</summary>
    public Extent Offset { get; init; }

    /// <summary>In one dimension.</summary>
    public static implicit operator WorkItems(int x) => new(x);

    /// <summary>In one dimension.</summary>
    public static implicit operator WorkItems(long x) => new(x);

    /// <summary>In two.</summary>
    public static implicit operator WorkItems((long X, long Y) size) => new(size.X, size.Y);

    /// <summary>In three.</summary>
    public static implicit operator WorkItems((long X, long Y, long Z) size) => new(size.X, size.Y, size.Z);

    /// <summary>For F#, which converts only from exactly these types.</summary>
    public static implicit operator WorkItems((int X, int Y) size) => new(size.X, size.Y);

    /// <inheritdoc cref="op_Implicit(ValueTuple{int, int})"/>
    public static implicit operator WorkItems((int X, int Y, int Z) size) => new(size.X, size.Y, size.Z);

    /// <inheritdoc cref="op_Implicit(ValueTuple{int, int})"/>
    public static implicit operator WorkItems(Tuple<int, int> size) => new(size.Item1, size.Item2);

    /// <inheritdoc cref="op_Implicit(ValueTuple{int, int})"/>
    public static implicit operator WorkItems(Tuple<int, int, int> size) => new(size.Item1, size.Item2, size.Item3);

    internal unsafe yoke_launch Describe(byte* kernel, yoke_arg* args, int count) => new()
    {
        size = sizeof(yoke_launch),
        dimensions = Dimensions,
        global = Global,
        local = Local,
        offset = Offset,
        kernel = kernel,
        args = args,
        arg_count = count,
    };
}

/// <summary>A kernel with its work-items, arguments and options.</summary>
public sealed class Launch(string kernel, WorkItems items, params Arg[] args)
{
    /// <summary>
    /// Of a method. A parameter that is an array or a span takes any array of its elements: also a kept one, or a
    /// frame.
    /// </summary>
    public Launch(Delegate kernel, WorkItems items, params Arg[] args) : this(kernel.Method.Name, items, args) =>
        Method = new(kernel, Form.Kernel, []);

    internal Launch(Invocation call, WorkItems items) : this(call.Delegate.Method.Name, items) => Method = call;

    /// <summary>The kernel's name.</summary>
    public string Kernel => kernel;

    /// <summary>A sequence's callback may change them.</summary>
    public WorkItems Items { get; set; } = items;

    /// <summary>A sequence's callback may replace any of them.</summary>
    public IList<Arg> Args => args;

    /// <summary>A selector that picks among the program's devices.</summary>
    public string? Devices { get; set; }

    /// <summary>Deals this many equal chunks to the devices in turn, with no timing.</summary>
    public int Chunks { get; set; }

    /// <summary>A fixed weight for each device, with no timing.</summary>
    public IReadOnlyList<double> Shares { get; set; } = [];

    /// <summary>What no analysis can know about the arrays. Yoke trusts it.</summary>
    public IReadOnlyList<Declaration> Declarations { get; set; } = [];

    /// <summary>Runs whole and slowly, and checks each access. Only for a blocking launch.</summary>
    public bool Verify { get; set; }

    /// <summary>After this, it fails with <see cref="Status.Time"/>. Zero or infinite means never.</summary>
    public TimeSpan TimeLimit { get; set; }

    /// <summary>Takes the kernel's printf, on any thread, in place of standard output.</summary>
    public Action<string>? Print { get; set; }

    /// <summary>The OpenCL C that a method becomes, without its checks; else null.</summary>
    public string? Source => Method is not null && KernelMethod.Of(Method.Delegate, Method.Form) is var own
        ? own.SourceChecking(new('0', own.Text.Sites.Count)) : null;

    internal Algorithm? Algorithm { get; init; }

    internal Invocation? Method { get; }

    /// <summary>The method with the arguments that it has now.</summary>
    internal Invocation? Invocation => Method is not { Form: Form.Kernel, Args: [] } ? Method
        : Method.Delegate.Method.GetParameters() is var parameters && parameters.Length == args.Length
            ? Method with { Args = [.. args.Zip(parameters, (arg, parameter) => arg.For(parameter))] }
            : throw new ArgumentException(
            $"'{kernel}' takes {parameters.Length} arguments, but is given {args.Length}.");

    /// <summary>
    /// A loop's launch. What the body has captured is read when it starts, and after a sequence's callback.
    /// </summary>
    public static Launch For(int count, Action<int> body) =>
        new(new Invocation(body, Form.For, []), Math.Max(count, 0));

    /// <summary>The same for each x and y.</summary>
    public static Launch For(int width, int height, Action<int, int> body) =>
        new(new Invocation(body, Form.For, []), new(Math.Max(width, 0), Math.Max(height, 0)));

    internal IEnumerable<Party> PartiesIn(KernelProgram program) =>
        Method is null ? program.Signatures.Of(kernel, args.Length)
        : Method.Delegate.Method.GetParameters()
        .Select(one => Party.Of(Types.ElementOf(one.ParameterType) ?? typeof(int)));

    internal unsafe yoke_launch Describe(KernelProgram program, Holds holds, bool mayVary)
    {
        if (Algorithm is not null)
        {
            return new() { size = sizeof(yoke_launch), algorithm = Algorithm.Describe(holds) };
        }
        if (Method is null)
        {
            program.Signatures.Check(kernel, args);
        }
        mayVary |= Array.Exists(args, arg => arg.Kind is yoke_arg_kind.StageInput or yoke_arg_kind.StageOutput);
        var native = Invocation is { } call
            ? program.Devices.VariantsOf(call.Delegate, call.Form)
            .Describe(call.Delegate.Target, call.Args, Items, holds, mayVary)
            : Items.Describe(holds.Text(kernel), holds.PinAll(args), args.Length);
        return native with
        {
            devices = holds.Text(Devices),
            chunks = Chunks,
            shares = Shares.Count > 0 ? holds.Pin(Shares.ToArray()) : null,
            share_count = Shares.Count,
            declarations = Declarations.Count > 0
                ? holds.Pin(Declarations.Select(fact => fact.Describe(holds)).ToArray()) : null,
            declaration_count = Declarations.Count,
            verify = Verify ? 1 : 0,
            time_limit = TimeLimit == Timeout.InfiniteTimeSpan ? 0 : TimeLimit.TotalSeconds,
        };
    }
}
