using Yoke.Interop;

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

    internal Algorithm? Algorithm { get; init; }

    internal unsafe yoke_launch Describe(KernelProgram program, Holds holds)
    {
        if (Algorithm is not null)
        {
            return new() { size = sizeof(yoke_launch), algorithm = Algorithm.Describe(holds) };
        }
        var native = holds.PinAll(args);
        program.Signatures.Check(kernel, args);
        return Items.Describe(holds.Text(kernel), native, args.Length) with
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
