using Yoke.Interop;

namespace Yoke;

/// <summary>What a kernel's parameter takes.</summary>
public enum ParameterKind
{
    /// <summary>A number, a vector or a struct.</summary>
    Value = 1,
    /// <summary>An array.</summary>
    Global,
    /// <summary>An array that is only read.</summary>
    Constant,
    /// <summary>A group's memory.</summary>
    Local,
    /// <summary>An image.</summary>
    Image,
    /// <summary>A sampler.</summary>
    Sampler,
    /// <summary>Eight bytes, in code that does not say whether they are a pointer.</summary>
    Any,
}

/// <summary>A kernel's parameter.</summary>
/// <param name="Name">As in the source.</param>
/// <param name="Kind">What it takes.</param>
/// <param name="TypeName">Of the value, or of one element.</param>
/// <param name="ElementSize">In bytes; 0 if it is not known.</param>
/// <param name="IsConst">Whether the kernel says that it only reads the array.</param>
public sealed record KernelParameter(string Name, ParameterKind Kind, string TypeName, long ElementSize, bool IsConst);

/// <summary>A kernel's signature.</summary>
/// <param name="Name">As in the source.</param>
/// <param name="Parameters">In their order.</param>
/// <param name="ObservesGroups">Whether its result may depend on the local size.</param>
/// <param name="RequiredLocal">The local size that it asks for, or zeros.</param>
public sealed record KernelSignature(string Name, IReadOnlyList<KernelParameter> Parameters, bool ObservesGroups,
    Extent RequiredLocal)
{
    internal static unsafe KernelSignature Copy(yoke_kernel_info info) => new(Native.Text(info.name)!,
        [.. Enumerable.Range(0, info.param_count).Select(i => Copy(*info.@params[i]))], info.observes_groups != 0,
            info.required_local);

    private static unsafe KernelParameter Copy(yoke_param_info info) =>
        new(Native.Text(info.name)!, (ParameterKind)info.kind, Native.Text(info.type_name) ?? "", info.element_size,
            info.is_const != 0);
}

/// <summary>The limits on a kernel's groups.</summary>
/// <param name="Items">In one group, at most.</param>
/// <param name="Extent">In each dimension, at most.</param>
/// <param name="Multiple">Of the group size that runs best.</param>
/// <param name="LocalBytesFree">Left for `local` arguments.</param>
/// <param name="LocalBytesUsed">By the kernel's own variables.</param>
public sealed record GroupLimits(long Items, Extent Extent, int Multiple, long LocalBytesFree, long LocalBytesUsed);
