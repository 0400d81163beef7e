using Yoke.Interop;
using Input = (string Name, Yoke.Arg Value);

namespace Yoke;

// An expression is OpenCL C. It calls the array x, the element's index i, and further inputs by their names.
public sealed unsafe partial class Devices
{
    /// <summary>Runs an algorithm and waits for it. <see cref="Report.Last"/> then covers all its launches.</summary>
    public void Run(Algorithm algorithm)
    {
        using var holds = new Holds();
        Native.Check(Native.yoke_algorithm_run(Context, algorithm.Describe(holds)));
    }

    /// <summary>Starts an algorithm, like a launch. A sort that has begun cannot be cancelled.</summary>
    public Task<Report> RunAsync(Algorithm algorithm, CancellationToken cancellationToken = default) =>
        Call.Start(Context, call => Native.yoke_algorithm_start(Context, algorithm.Describe(call.Holds)),
            cancellationToken);

    /// <summary>Integers wrap. A sum of reals has the same bits on every device.</summary>
    public T Sum<T>(T[] x) where T : unmanaged => Fold<T>(Operation.Sum, Arg.Of(x));

    /// <inheritdoc cref="Sum{T}(T[])"/>
    public T Sum<T>(KeptArray<T> x) where T : unmanaged => Fold<T>(Operation.Sum, x);

    /// <summary>The sum in another type, or of an expression such as "x * x" or "x > limit".</summary>
    public T Sum<T>(Arg x, string? expression = null, params Input[] inputs) where T : unmanaged =>
        Reduce<T>(Operation.Sum, x, expression, inputs);

    /// <summary>The sum of the products.</summary>
    public T Dot<T>(T[] x, T[] y) where T : unmanaged => Fold<T>(Operation.Dot, Arg.Of(x), Arg.Of(y));

    /// <inheritdoc cref="Dot{T}(T[], T[])"/>
    public T Dot<T>(KeptArray<T> x, KeptArray<T> y) where T : unmanaged => Fold<T>(Operation.Dot, x, y);

    /// <summary>NaN if there is one.</summary>
    public T Min<T>(T[] x) where T : unmanaged => Fold<T>(Operation.Min, Arg.Of(x));

    /// <inheritdoc cref="Min{T}(T[])"/>
    public T Min<T>(KeptArray<T> x) where T : unmanaged => Fold<T>(Operation.Min, x);

    /// <inheritdoc cref="Min{T}(T[])"/>
    public T Max<T>(T[] x) where T : unmanaged => Fold<T>(Operation.Max, Arg.Of(x));

    /// <inheritdoc cref="Min{T}(T[])"/>
    public T Max<T>(KeptArray<T> x) where T : unmanaged => Fold<T>(Operation.Max, x);

    /// <summary>Of the first least element, or the first NaN.</summary>
    public long MinIndex(Arg x) => Fold<long>(Operation.MinIndex, x);

    /// <summary>Of the first greatest element, or the first NaN.</summary>
    public long MaxIndex(Arg x) => Fold<long>(Operation.MaxIndex, x);

    /// <summary>By OpenCL C such as "a * b" and "1". The order of combining must not matter.</summary>
    public T Reduce<T>(Arg x, string combine, string identity, string? expression = null, params Input[] inputs)
        where T : unmanaged => Reduce<T>(Operation.Reduce, x, expression, inputs, combine, identity);

    /// <summary>The running sums.</summary>
    public T[] Scan<T>(T[] x, bool exclusive = false) where T : unmanaged
    {
        var sums = GC.AllocateUninitializedArray<T>(x.Length);
        Scan(Arg.Of(x), Arg.Of(sums), exclusive);
        return sums;
    }

    /// <summary>The same into an array of any type, which may be <paramref name="x"/> itself.</summary>
    public void Scan(Arg x, Arg sums, bool exclusive = false) =>
        Run(new Algorithm(exclusive ? Operation.ExclusiveScan : Operation.InclusiveScan, x, sums));

    /// <summary>The elements for which OpenCL C such as "x > limit" holds, in order.</summary>
    public T[] Select<T>(T[] x, string condition, params Input[] inputs) where T : unmanaged
    {
        var selected = GC.AllocateUninitializedArray<T>(x.Length);
        return selected[..(int)Select(Arg.Of(x), Arg.Of(selected), condition, inputs)];
    }

    /// <summary>The same into an array, as far as it has room. Returns how many there are.</summary>
    public long Select(Arg x, Arg selected, string condition, params Input[] inputs)
    {
        long[] count = [0];
        Run(new Algorithm(Operation.Select, [x, .. inputs.Select(input => input.Value), selected, count])
        {
            Expression = condition,
            Names = NamesOf(inputs),
        });
        return count[0];
    }

    /// <summary>The counts in equal bins. Each holds its lower edge, and the last also its upper one.</summary>
    public long[] Histogram(Arg x, int bins, double low, double high)
    {
        long[] counts = new long[bins];
        Run(new Algorithm(Operation.Histogram, x, counts) { Low = low, High = high });
        return counts;
    }

    /// <summary>In place, rising and stable, with NaN last.</summary>
    public void Sort(Arg keys) => Run(new Algorithm(Operation.Sort, keys));

    /// <summary>The same, and values of any type move with their keys.</summary>
    public void Sort(Arg keys, Arg values) => Run(new Algorithm(Operation.Sort, keys, values));

    private static string NamesOf(Input[] inputs) => string.Join(",", inputs.Select(input => input.Name).Prepend("x"));

    private T Fold<T>(Operation operation, params Arg[] inputs) where T : unmanaged
    {
        var result = new T[1];
        Run(new Algorithm(operation, [.. inputs, Arg.Of(result)]));
        return result[0];
    }

    private T Reduce<T>(Operation operation, Arg x, string? expression, Input[] inputs, string? combine = null,
        string? identity = null) where T : unmanaged
    {
        var result = new T[1];
        Run(new Algorithm(operation, [x, .. inputs.Select(input => input.Value), Arg.Of(result)])
        {
            Expression = expression,
            Names = NamesOf(inputs),
            Combine = combine,
            Identity = identity,
        });
        return result[0];
    }
}
