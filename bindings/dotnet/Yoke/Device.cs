using Yoke.Interop;

namespace Yoke;

/// <summary>What a device is.</summary>
public enum DeviceKind
{
    /// <summary>A graphics processor.</summary>
    Gpu = 1,
    /// <summary>The host's own processor.</summary>
    Cpu,
    /// <summary>Any other hardware.</summary>
    Accelerator,
    /// <summary>A stand-in for a discrete GPU, for tests.</summary>
    Sim,
}

/// <summary>One of the <see cref="Devices"/>.</summary>
public sealed unsafe class Device
{
    internal Device(Handle context, int index)
    {
        var info = Native.yoke_device_at(context, index);
        (Context, Info, Index) = (context, (nint)info, index);
        (Id, Name) = (Native.Text(info->id)!, Native.Text(info->name)!);
        (Vendor, Driver) = (Native.Text(info->vendor) ?? "", Native.Text(info->driver) ?? "");
        (Memory, Kind, Units) = (info->memory, info->kind, info->units);
        (HasDoubles, SharesHostMemory) = (info->fp64 != 0, info->shares_host_memory != 0);
    }

    internal Handle Context { get; }
    internal nint Info { get; }

    /// <summary>Its place among its devices.</summary>
    public int Index { get; }

    /// <summary>A selector term that picks it, such as "cuda:0".</summary>
    public string Id { get; }

    /// <summary>Its model.</summary>
    public string Name { get; }

    /// <summary>Its maker.</summary>
    public string Vendor { get; }

    /// <summary>The driver, with its version.</summary>
    public string Driver { get; }

    /// <summary>In bytes.</summary>
    public long Memory { get; }

    /// <summary>What it is.</summary>
    public DeviceKind Kind { get; }

    /// <summary>Cores or multiprocessors.</summary>
    public int Units { get; }

    /// <summary>Whether it has double precision.</summary>
    public bool HasDoubles { get; }

    /// <summary>Whether it works in place on the caller's arrays.</summary>
    public bool SharesHostMemory { get; }

    /// <summary>Takes a second or two. Other work on the machine lowers the figures.</summary>
    public Speeds Measure()
    {
        var own = new yoke_speeds { size = sizeof(yoke_speeds) };
        Native.Check(Native.yoke_device_measure(Context, Index, ref own));
        return new(own.single_flops, own.double_flops, own.memory_bandwidth, own.up_bandwidth, own.down_bandwidth,
            TimeSpan.FromSeconds(own.launch_seconds));
    }

    /// <inheritdoc/>
    public override string ToString() => $"{Id} ({Name})";
}

/// <summary>A device that has been dropped. The others go on.</summary>
public sealed class DeviceLostEventArgs(Device device, string reason) : EventArgs
{
    /// <summary>Which.</summary>
    public Device Device => device;

    /// <summary>What its driver said.</summary>
    public string Reason => reason;
}
