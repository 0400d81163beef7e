using System.Buffers;
using System.Collections.Concurrent;
using Yoke.Interop;
using Yoke.Kernels;
using Yoke.Translation;

namespace Yoke;

// Kernels that are methods of C# or F#.
public sealed unsafe partial class Devices
{
    private readonly ConcurrentDictionary<KernelMethod, Variants> variants = new();
    private readonly Lazy<KernelProgram> carrier;

    /// <summary>
    /// Whether a method's indices, slices and divisions are checked where Yoke cannot prove them right. Without that, a
    /// bad index may corrupt memory.
    /// </summary>
    public bool CheckBounds { get; set; } = true;

    /// <summary>
    /// Has .NET itself run methods, one work-item after another, so that breakpoints work. Sequences, pipelines and
    /// pools still use the devices. It starts true if the variable YOKE_KERNEL_DEBUG is 1.
    /// </summary>
    public bool RunsOnHost { get; set; } = Environment.GetEnvironmentVariable("YOKE_KERNEL_DEBUG") == "1";

    /// <summary>For calls that take a program. A method's launch names its own.</summary>
    internal KernelProgram Carrier => isDisposed ? throw new ObjectDisposedException(nameof(Devices)) : carrier.Value;

    /// <summary>Like <see cref="Parallel.For(int, int, Action{int})"/> from 0, on all the devices.</summary>
    public void For(int count, Action<int> body) => Run(body, Form.For, Math.Max(count, 0), []);

    /// <summary>The same for each x and y. Neighbours in x should touch neighbours in memory.</summary>
    public void For(int width, int height, Action<int, int> body) =>
        Run(body, Form.For, new(Math.Max(width, 0), Math.Max(height, 0)), []);

    /// <summary>
    /// The sum of the results for each index. Reals are added in one order on every device; integers wrap.
    /// </summary>
    public T ForSum<T>(int count, Func<int, T> body) where T : unmanaged
    {
        var method = KernelMethod.Of(body, Form.Sum);
        if (RunsOnHost || count <= 0)
        {
            return Sum(Enumerable.Range(0, Math.Max(count, 0)).Select(body).ToArray());
        }
        int rounds = Math.Clamp(count >> 14, 1, 64), rows = (count - 1) / (rounds * Translator.SumWidth) + 1;
        var items = new WorkItems(Translator.SumWidth, rows);
        if (!method.Text.Imports.Exists(import =>
            import is { Element: not null, Path: { Type.IsArray: true, Argument: HostPath.Target } }))
        {
            using var kept = CreateArray<T>(rows * Translator.SumWidth);
            Run(body, Form.Sum, items, [count, rounds, (Arg)kept]);
            return Sum(kept);
        }
        using var room = MemoryPool<T>.Shared.Rent(rows * Translator.SumWidth);
        var sums = Arg.Of(room.Memory[..(rows * Translator.SumWidth)]);
        Run(body, Form.Sum, items, [count, rounds, sums]);
        return Fold<T>(Operation.Sum, sums);
    }

    /// <summary>Runs a method's launch, with its options, and waits.</summary>
    public void Run(Launch launch, IProgress<double>? progress = null)
    {
        if (RunsOnHost && launch.Invocation is { } call)
        {
            RunOnHost(call, launch.Items);
            return;
        }
        Carrier.Run(launch, progress);
    }

    /// <inheritdoc cref="KernelProgram.RunAsync(Launch, IProgress{double}, CancellationToken)"/>
    public Task<Report> RunAsync(Launch launch, IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        if (!RunsOnHost || launch.Invocation is null)
        {
            return Carrier.RunAsync(launch, progress, cancellationToken);
        }
        try
        {
            Run(launch);
            return Task.FromResult(new Report(default, default, "it ran on the host", null, [], new Dictionary<string,
                string>()));
        }
        catch (Exception exception)
        {
            return Task.FromException<Report>(exception);
        }
    }

    /// <summary>Runs a sequence of methods and algorithms, and returns how many rounds it did.</summary>
    public long Run(Sequence sequence) => Carrier.Run(sequence);

    internal Variants VariantsOf(Delegate kernel, Form form) =>
        variants.GetOrAdd(KernelMethod.Of(kernel, form), static (method, devices) => new(devices, method), this);

    private void Run(Delegate kernel, Form form, WorkItems items, ReadOnlySpan<object?> args)
    {
        if (RunsOnHost)
        {
            RunOnHost(new(kernel, form, [.. args]), items);
            return;
        }
        using var holds = new Holds();
        var launch = VariantsOf(kernel, form).Describe(kernel.Target, args, items, holds);
        Native.Check(Native.yoke_run(Carrier.Handle, launch));
        holds.ThrowIfFailed();
    }

    // It is translated even so, since what runs here should run on the devices too.
    private void RunOnHost(Invocation call, WorkItems items)
    {
        bool hasBarriers = KernelMethod.Of(call.Delegate, call.Form).Text.HasBarriers;
        Native.Check(Native.yoke_finish(Context));
        HostItem.Run(call, items, hasBarriers);
    }

    private void DisposeMethods()
    {
        variants.Values.ToList().ForEach(own => own.Dispose());
        if (carrier.IsValueCreated)
        {
            carrier.Value.Dispose();
        }
    }
}
