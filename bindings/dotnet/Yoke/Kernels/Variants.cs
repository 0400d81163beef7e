using System.Collections.Concurrent;
using System.Diagnostics;
using Yoke.Interop;

namespace Yoke.Kernels;

/// <summary>
/// A method's programs on some devices. Each checks other sites: a launch takes the one that leaves out what Yoke's
/// analysis proves for its sizes and numbers. A set of sites is a text of a 0 or a 1 for each.
/// </summary>
internal sealed unsafe class Variants(Devices devices, KernelMethod method) : IDisposable
{
    // A kernel has at most 1,024 parameters, and each variant takes a build.
    private const int MostProbedSites = 512, MostVariants = 8;

    // Where numbers change at every launch, proofs get a twentieth of the time, and other launches check everything.
    private const int FreeProofs = 8, TimeForEachProof = 20;
    private static readonly long QuickProof = Stopwatch.Frequency / 100_000;

    private static readonly uint[] SiteCells = GC.AllocateArray<uint>(MostProbedSites, pinned: true);

    private readonly ConcurrentDictionary<string, KernelProgram> programs = new();
    private readonly Lazy<KernelProgram> probe = new(() => Compile(devices, method.SourceOfProbe()));
    private readonly string all = new('1', method.Text.Sites.Count);
    private readonly string none = new('0', method.Text.Sites.Count);
    private Proof? latest;
    private long slowProofs, nextProofAt;

    /// <summary>
    /// With `mayVary`, C may give the kernel other arrays than these, as it does frames and swapped arrays.
    /// </summary>
    public yoke_launch Describe(object? target, ReadOnlySpan<object?> args, WorkItems items, Holds holds,
        bool mayVary = false)
    {
        int count = method.Text.Imports.Count;
        var native = holds.Pin(new yoke_arg[count + 1]);
        Span<long> facts = stackalloc long[count];
        method.Bind(target, args, native, facts, holds);
        if (Math.Max(items.Global.X + items.Offset.X,
            Math.Max(items.Global.Y + items.Offset.Y, items.Global.Z + items.Offset.Z)) > int.MaxValue)
        {
            throw new ArgumentOutOfRangeException(nameof(items), "A work-item's ids must fit an int.");
        }
        var launch = items.Describe(holds.Pin(method.NameInC), native, count);
        var proof = !devices.CheckBounds || !method.ChecksBounds ? Checking(none) : mayVary ? Checking(all)
            : latest is { } known && known.Items == items && facts.SequenceEqual(known.Facts) ? known
            : Prove(launch, items, facts);
        if (proof.MayFail)
        {
            native[launch.arg_count++] = holds.Pin(holds.Watch(method.Text.Sites));
        }
        return launch with { program = holds.Keep(proof.Program.Handle) };
    }

    public void Dispose()
    {
        foreach (var program in programs.Values.Concat(probe.IsValueCreated ? [probe.Value] : []))
        {
            program.Dispose();
        }
    }

    // .NET never fuses a product and a sum.
    private static KernelProgram Compile(Devices devices, string source) =>
        devices.Compile(source, new() { Math = MathMode.Strict });

    private Proof Checking(string sites) =>
        new(programs.GetOrAdd(sites, own => Compile(devices, method.SourceChecking(own))), sites.Contains('1'));

    private Proof Prove(yoke_launch launch, WorkItems items, ReadOnlySpan<long> facts)
    {
        long start = Stopwatch.GetTimestamp();
        if (all.Length is 0 or > MostProbedSites || start < nextProofAt)
        {
            return Checking(all);
        }
        string sites = SitesThatMayFail(launch);
        long taken = Stopwatch.GetTimestamp() - start;
        if (taken > QuickProof && ++slowProofs > FreeProofs)
        {
            nextProofAt = start + TimeForEachProof * taken;
        }
        return latest = Checking(programs.Count < MostVariants || programs.ContainsKey(sites) ? sites
            : all) with
        { Items = items, Facts = [.. facts] };
    }

    private string SitesThatMayFail(yoke_launch launch)
    {
        int first = launch.arg_count;
        var args = stackalloc yoke_arg[first + all.Length];
        var footprints = stackalloc yoke_footprint[first + all.Length];
        fixed (uint* cells = SiteCells)
        {
            for (int i = 0; i < first + all.Length; i++)
            {
                args[i] = i < first ? launch.args[i]
                    : Element.Of<uint>().Array(1, isConst: false) with { @as = (long)(cells + i - first) };
            }
        }
        Native.Check(Native.yoke_launch_footprints(probe.Value.Handle,
            launch with { args = args, arg_count = first + all.Length }, footprints));
        Span<char> sites = stackalloc char[all.Length];
        for (int site = 0; site < sites.Length; site++)
        {
            sites[site] = footprints[first + site].written.End > 0 ? '1' : '0';
        }
        return new(sites);
    }

    private sealed record Proof(KernelProgram Program, bool MayFail, WorkItems Items = default, long[]? Facts = null);
}
