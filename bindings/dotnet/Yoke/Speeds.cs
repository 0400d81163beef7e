namespace Yoke;

/// <summary>What devices can be ranked by.</summary>
public enum Figure
{
    /// <summary>Arithmetic on floats.</summary>
    SingleFlops = 1,
    /// <summary>Arithmetic on doubles.</summary>
    DoubleFlops,
    /// <summary>The bandwidth of its memory.</summary>
    Memory,
    /// <summary>That of its link. A device that shares host memory is best.</summary>
    Link,
    /// <summary>The time of a launch.</summary>
    Latency,
}

/// <summary>How fast a device is. A figure that does not apply is zero.</summary>
/// <param name="SingleFlops">Operations on floats a second; a multiply-add is two.</param>
/// <param name="DoubleFlops">The same on doubles.</param>
/// <param name="MemoryBandwidth">Bytes a second that a kernel reads from the device's memory.</param>
/// <param name="UpBandwidth">Bytes a second to a discrete device.</param>
/// <param name="DownBandwidth">And from it.</param>
/// <param name="Launch">A whole launch of an empty kernel.</param>
public sealed record Speeds(double SingleFlops, double DoubleFlops, double MemoryBandwidth, double UpBandwidth,
    double DownBandwidth, TimeSpan Launch);
