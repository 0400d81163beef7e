using Yoke.Interop;

namespace Yoke;

/// <summary>What an algorithm does. A result is an array of one element.</summary>
public enum Operation
{
    /// <summary>Inputs and a result, in whose type they are added.</summary>
    Sum = 1,
    /// <summary>Two arrays and a result.</summary>
    Dot,
    /// <summary>Inputs and a result.</summary>
    Min,
    /// <summary>Inputs and a result.</summary>
    Max,
    /// <summary>An array, and a result for the index of its first least element.</summary>
    MinIndex,
    /// <summary>An array, and a result for the index of its first greatest element.</summary>
    MaxIndex,
    /// <summary>Inputs and a result, by <see cref="Algorithm.Combine"/>.</summary>
    Reduce,
    /// <summary>Inputs, and an array for the sums up to and with each element.</summary>
    InclusiveScan,
    /// <summary>Inputs, and an array for the sums before each element.</summary>
    ExclusiveScan,
    /// <summary>
    /// Inputs, an array for the elements for which the expression holds, and a result for their number.
    /// </summary>
    Select,
    /// <summary>An array, and one for the counts in equal bins.</summary>
    Histogram,
    /// <summary>Keys, and perhaps values: rising, stable and in place.</summary>
    Sort,
}

/// <summary>An algorithm with its inputs and then its outputs, to run, to start, or as a step of a sequence.</summary>
public sealed class Algorithm(Operation operation, params Arg[] args)
{
    /// <summary>A sequence's callback may replace any of them.</summary>
    public IList<Arg> Args => args;

    /// <summary>OpenCL C for the value that stands for element <c>i</c>, such as "(x - y) * (x - y)".</summary>
    public string? Expression { get; set; }

    /// <summary>That the expression has for the inputs, with commas between. By default "x, y, z".</summary>
    public string? Names { get; set; }

    /// <summary>Of a reduction, such as "a * b". The order of combining must not matter.</summary>
    public string? Combine { get; set; }

    /// <summary>Of a reduction, such as "1".</summary>
    public string? Identity { get; set; }

    /// <summary>Where a histogram's first bin starts.</summary>
    public double Low { get; set; }

    /// <summary>Where its last bin ends.</summary>
    public double High { get; set; }

    /// <inheritdoc cref="Launch.Devices"/>
    public string? Devices { get; set; }

    /// <inheritdoc cref="Launch.Chunks"/>
    public int Chunks { get; set; }

    /// <inheritdoc cref="Launch.Shares"/>
    public IReadOnlyList<double> Shares { get; set; } = [];

    /// <summary>As a step of a sequence.</summary>
    public static implicit operator Launch(Algorithm algorithm) => new("", 0) { Algorithm = algorithm };

    internal unsafe yoke_algorithm* Describe(Holds holds) => holds.Pin<yoke_algorithm>([new()
    {
        size = sizeof(yoke_algorithm),
        operation = operation,
        args = holds.PinAll(args),
        arg_count = args.Length,
        chunks = Chunks,
        expression = holds.Text(Expression),
        names = holds.Text(Names),
        combine = holds.Text(Combine),
        identity = holds.Text(Identity),
        low = Low,
        high = High,
        devices = holds.Text(Devices),
        shares = Shares.Count > 0 ? holds.Pin(Shares.ToArray()) : null,
        share_count = Shares.Count,
    }]);
}
