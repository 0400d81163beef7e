using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices.Marshalling;
using Yoke.Interop;
using Yoke.Layouts;

namespace Yoke;

/// <summary>Compiled source, whose kernels run on all its devices at once. Any thread may launch them.</summary>
public sealed unsafe class KernelProgram : IDisposable
{
    private const int UsualArgs = 12;

    internal KernelProgram(Devices devices, CompileOptions? options, Func<yoke_compile_options, nint> compile)
    {
        using var texts = new Holds();
        Devices = devices;
        Handle = Handle.Make(devices.Context, _ =>
            compile((options ?? new()).Describe(texts)), Native.yoke_program_release);
        Signatures = new(Handle);
    }

    /// <summary>Its kernels, in the order of the source.</summary>
    public IReadOnlyList<KernelSignature> Kernels
    {
        get
        {
            using var pin = Handle.Pin(0);
            return [.. Enumerable.Range(0, Native.yoke_kernel_count(Handle))
                .Select(i => KernelSignature.Copy(*Native.yoke_kernel_at(Handle, i)))];
        }
    }

    internal Devices Devices { get; }

    internal Handle Handle { get; }

    internal Signatures Signatures { get; }

    /// <summary>Starts every device and builds there now, so that the first launch finds them all ready.</summary>
    public void Build() => Native.Check(Native.yoke_program_build(Handle));

    /// <summary>On one of its devices, or else those that suit them all. It builds the kernel there.</summary>
    public GroupLimits LimitsOf(string kernel, Device? device = null)
    {
        var limits = new yoke_group_limits { size = sizeof(yoke_group_limits) };
        Native.Check(Native.yoke_kernel_limits(Handle, Holds.WithoutZero(kernel), device is null ? -1
            : Devices.Contains(device) ? device.Index
            : throw new ArgumentException("The device is not one of the program's.", nameof(device)), ref limits));
        return new(limits.items, limits.extent, limits.multiple, limits.local_free, limits.local_used);
    }

    /// <summary>Runs a kernel and waits for it. <see cref="Report.Last"/> then describes the launch.</summary>
    [OverloadResolutionPriority(2)]
    public void Run(string kernel, WorkItems items, params ReadOnlySpan<Arg> args)
    {
        if (args.Length > UsualArgs)
        {
            Run(new Launch(kernel, items, [.. args]));
            return;
        }
        // Nothing here allocates, because small launches would notice.
        var native = stackalloc yoke_arg[UsualArgs];
        var pins = default(Pins);
        scoped var name = default(Utf8StringMarshaller.ManagedToUnmanagedIn);
        try
        {
            name.FromManaged(Holds.WithoutZero(kernel),
                stackalloc byte[Utf8StringMarshaller.ManagedToUnmanagedIn.BufferSize]);
            for (int i = 0; i < args.Length; i++)
            {
                native[i] = args[i].Pin(out pins[i]);
            }
            Signatures.Check(kernel, args);
            Native.Check(Native.yoke_run(Handle, items.Describe(name.ToUnmanaged(), native, args.Length)));
        }
        finally
        {
            name.Free();
            foreach (ref var pin in pins[..args.Length])
            {
                pin.Dispose();
            }
        }
    }

    /// <inheritdoc cref="Run(string, WorkItems, ReadOnlySpan{Arg})"/>
    [OverloadResolutionPriority(1)]
    public void Run(string kernel, WorkItems items, params Arg[] args) =>
        Run(kernel, items, new ReadOnlySpan<Arg>(args));

    /// <summary>The same with spans among up to twelve arguments.</summary>
    public void Run(string kernel, WorkItems items, SpanArg a, SpanArg b = default, SpanArg c = default,
        SpanArg d = default, SpanArg e = default, SpanArg f = default,
        SpanArg g = default, SpanArg h = default, SpanArg i = default, SpanArg j = default, SpanArg k = default,
            SpanArg l = default)
    {
        fixed (byte* pa = a, pb = b, pc = c, pd = d, pe = e, pf = f, pg = g, ph = h, pi = i, pj = j, pk = k, pl = l)
        {
            ReadOnlySpan<Arg> all = [a.At(pa), b.At(pb), c.At(pc), d.At(pd), e.At(pe), f.At(pf),
                g.At(pg), h.At(ph), i.At(pi), j.At(pj), k.At(pk), l.At(pl)];
            int count = all.Length;
            while (count > 0 && !all[count - 1].IsSet)
            {
                count--;
            }
            Run(kernel, items, all[..count]);
        }
    }

    /// <summary>The same for a launch with options. Progress comes on any thread, from 0 to 1.</summary>
    public void Run(Launch launch, IProgress<double>? progress = null)
    {
        using var call = new Call();
        call.Check(Native.yoke_run(Handle, call.Describe(this, launch, call.Holds, progress)));
    }

    /// <summary>
    /// Starts a kernel, after the earlier launches that touch the same memory. Leave its arrays alone until it ends.
    /// </summary>
    public Task<Report> RunAsync(string kernel, WorkItems items, params Arg[] args) =>
        RunAsync(new Launch(kernel, items, args));

    /// <summary>
    /// The same for a launch with options. After a cancel, arrays hold the results of some work-items only.
    /// </summary>
    public Task<Report> RunAsync(Launch launch, IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        Call.Start(Handle, call => Native.yoke_start(Handle, call.Describe(this, launch, call.Holds, progress)),
            cancellationToken);

    /// <summary>Runs a sequence, and returns how many rounds it did.</summary>
    public long Run(Sequence sequence) => sequence.Run(this);

    /// <summary>Launches in flight finish first.</summary>
    public void Dispose() => Handle.Dispose();

    [InlineArray(UsualArgs)]
    private struct Pins
    {
        private MemoryHandle first;
    }
}
